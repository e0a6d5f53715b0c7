"""Any tree of clusters, with objects at every node."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from priorscope.arrays import Floats
from priorscope.forms.form import Form, exchanges, one_each
from priorscope.forms.skeleton import Move, Pair, Skeleton

_BREAKS_FROM_EACH_END = 5


class Hierarchy(Form):
    name = "hierarchy"

    def log_arrangements(self, size: int) -> float:
        return (size - 2) * math.log(size)

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        """Each new node hangs from a random earlier one."""
        return [(int(rng.random() * node), node) for node in range(1, num_nodes)]

    def arrange(self, gaps: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        starts, ends = minimum_spanning_tree(np.triu(gaps + 1, 1)).nonzero()
        yield one_each(len(gaps), list(zip(starts.tolist(), ends.tolist(), strict=True)))

    def openings(self, move: Move, near: Sequence[int]) -> Iterator[tuple[Move, int]]:
        yield from super().openings(move, near)
        for node in near:
            opened = move.copy()
            yield opened, opened.add_node_beside(node)

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        return Skeleton(skeleton.seats, skeleton.links) if skeleton.is_path else None

    def rewirings(self, skeleton: Skeleton, node: int, near: Sequence[int]) -> Iterator[Move]:
        """Link `node` to a near node and break the cycle; or merge or swap it with a neighbour."""
        for other in near:
            cycle = [other]
            while cycle[-1] != node:
                cycle.append(skeleton.step(cycle[-1], node))
            links = list(pairwise(cycle)) if len(cycle) > 2 else []
            del links[_BREAKS_FROM_EACH_END:-_BREAKS_FROM_EACH_END]
            for link in links:
                yield Move(skeleton).unlink(*link).link(node, other)

        members, neighbours = skeleton.members[node], skeleton.neighbours[node]
        yield from exchanges(skeleton, node, neighbours)
        for heir in neighbours if len(neighbours) > 2 else ():
            merged = Move(skeleton).lift(members).seat(members, heir)
            for other in merged.remove_node(node):
                if other != heir:
                    merged.link(heir, other)
            yield merged
