"""A structure without its lengths."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from priorscope.arrays import Integers

Pair = tuple[int, int]
Layout = tuple[tuple[int, ...], ...]


def pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


class Skeleton:
    """The node that each object hangs from, and the links between those nodes.

    Objects are nodes 0 to n − 1, and cluster nodes follow with no gaps. A product form also has a
    `layout`: its nodes, row by row.
    """

    def __init__(
        self, assignments: Iterable[int], links: Iterable[Pair], layout: Layout = ()
    ) -> None:
        self.assignments = tuple(assignments)
        self.links = tuple(pair(a, b) for a, b in links)
        self.layout = layout
        last = max(max(self.assignments), max((b for _, b in self.links), default=0))
        self.nodes = range(len(self.assignments), last + 1)

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """Every edge. Object i's is the ith."""
        return (*enumerate(self.assignments), *self.links)

    @cached_property
    def edges(self) -> Integers:
        return np.array(self.pairs, np.int64)

    @cached_property
    def members(self) -> dict[int, list[int]]:
        members: dict[int, list[int]] = {node: [] for node in self.nodes}
        for member, node in enumerate(self.assignments):
            members[node].append(member)
        return members

    @cached_property
    def neighbours(self) -> dict[int, list[int]]:
        neighbours: dict[int, list[int]] = {node: [] for node in self.nodes}
        for a, b in self.links:
            neighbours[a].append(b)
            neighbours[b].append(a)
        return neighbours

    @cached_property
    def walk(self) -> list[int]:
        """The nodes of a chain or ring, in order."""
        node = min(self.nodes, key=lambda node: len(self.neighbours[node]))
        order = [node]
        while len(order) < len(self.nodes):
            order.append(next(n for n in self.neighbours[order[-1]] if n not in order[-2:]))
        return order

    @property
    def is_path(self) -> bool:
        return self._is_unbranched(len(self.nodes) - 1)

    @property
    def is_cycle(self) -> bool:
        """Two nodes count as a cycle if they are linked, and so does one."""
        return self._is_unbranched(len(self.nodes)) if len(self.nodes) > 2 else self.is_path

    def _is_unbranched(self, num_links: int) -> bool:
        narrow = all(len(others) <= 2 for others in self.neighbours.values())
        return narrow and len(self.links) == num_links and all(self.members.values())
