"""A structure without its lengths, and changes to one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from priorscope.arrays import Integers

Pair = tuple[int, int]
Group = Sequence[int]
Layout = tuple[tuple[int, ...], ...]


def pair(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


class Skeleton:
    """The node that each object hangs from, and the links between those nodes.

    Objects are nodes 0 to n − 1, and cluster nodes follow with no gaps. A product form also has a
    `layout`: its nodes, row by row.
    """

    def __init__(self, seats: Iterable[int], links: Iterable[Pair], layout: Layout = ()) -> None:
        self.seats = tuple(seats)
        self.links = tuple(pair(a, b) for a, b in links)
        self.layout = layout
        last = max(max(self.seats), max((b for _, b in self.links), default=0))
        self.nodes = range(len(self.seats), last + 1)

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """Every edge. Object i's is the ith."""
        return (*enumerate(self.seats), *self.links)

    @cached_property
    def edges(self) -> Integers:
        return np.array(self.pairs, np.int64)

    @cached_property
    def members(self) -> dict[int, list[int]]:
        members: dict[int, list[int]] = {node: [] for node in self.nodes}
        for member, node in enumerate(self.seats):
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

    def step(self, node: int, goal: int) -> int:
        """In a tree, the neighbour of `node` on the way to another node."""
        parents, spans = self._rooted
        place, parent = spans[goal].start, parents[node]
        below = (other for other in self.neighbours[node] if other != parent)
        return next((child for child in below if place in spans[child]), parent)

    @cached_property
    def _rooted(self) -> tuple[dict[int, int], dict[int, range]]:
        """Each node's parent, and the places that its subtree has in a depth-first order."""
        root = self.nodes.start
        parents, order, stack = {root: root}, [], [root]
        while stack:
            order.append(node := stack.pop())
            children = [other for other in self.neighbours[node] if other not in parents]
            parents.update(dict.fromkeys(children, node))
            stack += children
        sizes = dict.fromkeys(order, 1)
        for node in order[:0:-1]:
            sizes[parents[node]] += sizes[node]
        return parents, {n: range(place, place + sizes[n]) for place, n in enumerate(order)}


class Move:
    """Edges to cut from a skeleton and edges to join. The editing methods return the move."""

    __slots__ = ("before", "cut", "joined", "layout", "next_node", "spare")

    def __init__(self, before: Skeleton) -> None:
        self.before = before
        self.cut: set[Pair] = set()
        self.joined: set[Pair] = set()
        self.layout = before.layout
        self.spare: tuple[int, ...] = ()
        self.next_node = before.nodes.stop

    def copy(self) -> Move:
        twin = Move(self.before)
        twin.cut, twin.joined = self.cut.copy(), self.joined.copy()
        twin.layout, twin.spare, twin.next_node = self.layout, self.spare, self.next_node
        return twin

    def link(self, a: int, b: int) -> Move:
        edge = (a, b) if a < b else (b, a)
        if edge in self.cut:
            self.cut.remove(edge)
        else:
            self.joined.add(edge)
        return self

    def unlink(self, a: int, b: int) -> Move:
        edge = (a, b) if a < b else (b, a)
        if edge in self.joined:
            self.joined.remove(edge)
        else:
            self.cut.add(edge)
        return self

    def lift(self, group: Group) -> Move:
        for member in group:
            self.unlink(member, self.before.seats[member])
        return self

    def seat(self, group: Group, node: int) -> Move:
        for member in group:
            self.link(member, node)
        return self

    def neighbours(self, node: int) -> list[int]:
        """The cluster nodes linked to `node` after the edits so far."""
        found = [n for n in self.before.neighbours.get(node, ()) if pair(n, node) not in self.cut]
        for a, b in self.joined:
            if a >= self.before.nodes.start and node in (a, b):
                found.append(a + b - node)
        return found

    def links_at(self, nodes: Iterable[int]) -> set[Pair]:
        return {pair(node, other) for node in nodes for other in self.neighbours(node)}

    def remove_node(self, node: int) -> list[int]:
        """Cut a node loose, and return its former neighbours."""
        former = self.neighbours(node)
        for other in former:
            self.unlink(node, other)
        self.spare += (node,)
        return former

    def add_node(self) -> int:
        # Reusing a removed node makes a move that changes nothing come out empty.
        if self.spare:
            node, self.spare = self.spare[-1], self.spare[:-1]
            return node
        self.next_node += 1
        return self.next_node - 1

    def add_node_on(self, link: Pair) -> int:
        node = self.add_node()
        self.unlink(*link).link(link[0], node).link(node, link[1])
        return node

    def add_node_beside(self, *others: int) -> int:
        node = self.add_node()
        for other in others:
            self.link(node, other)
        return node

    def apply(self) -> tuple[Skeleton, list[int], dict[int, int]]:
        """The new skeleton; the source of each of its edges; and each surviving node's new number.

        A source is a position among the old edges, or past them among `joined`.
        """
        objects = len(self.before.seats)
        edges = [*self.before.pairs, *self.joined]
        seats, links = [0] * objects, []
        for source, edge in enumerate(edges):
            if edge not in self.cut:
                if edge[0] < objects:
                    seats[edge[0]] = source
                else:
                    links.append(source)
        alive = [node for row in self.layout for node in row] or sorted(
            {edges[source][1] for source in seats} | {n for source in links for n in edges[source]}
        )
        number = {node: new for new, node in enumerate([*range(objects), *alive])}
        after = Skeleton(
            [number[edges[source][1]] for source in seats],
            [(number[edges[source][0]], number[edges[source][1]]) for source in links],
            tuple(tuple(number[node] for node in row) for row in self.layout),
        )
        return after, seats + links, number
