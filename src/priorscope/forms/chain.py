"""Clusters along a line."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.form import Form, one_each
from priorscope.forms.skeleton import Move, Pair, Skeleton
from priorscope.forms.tours import GAP, path_links, relinked, rerouted, short_path


class Chain(Form):
    name = "chain"

    def log_arrangements(self, size: int) -> float:
        return math.lgamma(size + 1) - math.log(2)

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        return path_links(range(num_nodes))

    def arrange(self, gaps: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(gaps), path_links(short_path(gaps, rng)))

    def openings(self, move: Move, near: Sequence[int]) -> Iterator[tuple[Move, int]]:
        yield from super().openings(move, near)
        ends = move.before.walk[:2] + move.before.walk[-2:]
        walk = [node for node in ends if node not in move.spare]
        for end in {*walk[:1], *walk[-1:]}:
            opened = move.copy()
            yield opened, opened.add_node_beside(end)

    def rewirings(self, skeleton: Skeleton, node: int, near: Sequence[int]) -> Iterator[Move]:
        walk = skeleton.walk
        yield from rerouted(skeleton, [*walk, GAP], node, [*near, GAP])
        if len(walk) > 2 and node != walk[-1]:
            # Join the ends, and break the line here instead.
            yield relinked(skeleton, [(node, walk[walk.index(node) + 1])], [(walk[0], walk[-1])])

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        return Skeleton(skeleton.seats, skeleton.links) if skeleton.is_path else None

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        return skeleton.walk, None
