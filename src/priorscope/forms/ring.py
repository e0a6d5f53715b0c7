"""Clusters around a circle."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.form import Form, one_each
from priorscope.forms.skeleton import Move, Pair, Skeleton
from priorscope.forms.tours import cycle_links, rerouted, short_cycle


class Ring(Form):
    name = "ring"

    def log_arrangements(self, size: int) -> float:
        return math.lgamma(size) - math.log(2)

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        return cycle_links(range(num_nodes))

    def arrange(self, gaps: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(gaps), cycle_links(short_cycle(gaps, rng)))

    def openings(self, move: Move, near: Sequence[int]) -> Iterator[tuple[Move, int]]:
        if len(move.before.nodes) - len(move.spare) > 2:
            yield from super().openings(move, near)
        else:
            opened = move.copy()
            others = (node for node in move.before.nodes if node not in move.spare)
            yield opened, opened.add_node_beside(*others)

    def rewirings(self, skeleton: Skeleton, node: int, near: Sequence[int]) -> Iterator[Move]:
        return rerouted(skeleton, skeleton.walk, node, near)

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        return Skeleton(skeleton.seats, skeleton.links) if skeleton.is_cycle else None

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        return skeleton.walk, None
