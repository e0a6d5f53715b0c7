"""Clusters with no links between them."""

from collections.abc import Iterator, Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.form import Form, one_each
from priorscope.forms.skeleton import Move, Pair, Skeleton


class Partition(Form):
    name = "partition"

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        return []

    def arrange(self, gaps: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(gaps), [])

    def openings(self, move: Move, near: Sequence[int]) -> Iterator[tuple[Move, int]]:
        opened = move.copy()
        yield opened, opened.add_node()
