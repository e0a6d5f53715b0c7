"""What grids and cylinders share: nodes in rows and columns, none of which may be empty."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import ClassVar

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.folding import fold
from priorscope.forms.form import Drawn, Form, exchanges
from priorscope.forms.skeleton import Group, Layout, Move, Pair, Skeleton
from priorscope.forms.tours import cycle_links, path_links, short_cycle, short_path


class Product(Form):
    """Each column is a path. Each row is a cycle if `wraps`, and otherwise a path."""

    wraps: ClassVar[bool]
    difficulty = 2.0

    @abstractmethod
    def row_counts(self, num_nodes: int) -> list[int]:
        """The numbers of rows that a graph with this many nodes may have."""

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        choices = self.row_counts(num_nodes)
        rows = choices[int(rng.random() * len(choices))]
        return sorted(lattice_links(numbered(rows, num_nodes // rows, 0), self.wraps))

    def draw_by_splits(self, num_objects: int, splits: int, rng: np.random.Generator) -> Drawn:
        """Each split adds a row or a column, with equal chance."""
        rows = 1 + int(rng.binomial(splits, 0.5))
        columns = splits + 2 - rows
        links = sorted(lattice_links(numbered(rows, columns, 0), self.wraps))
        return Drawn(rows * columns, links, rng.integers(rows * columns, size=num_objects).tolist())

    def arrange(self, gaps: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        count = len(gaps)
        order = (short_cycle if self.wraps else short_path)(gaps, rng)
        yield self.from_cells(np.zeros(count, int), np.argsort(order))
        if self.wraps:
            yield self.from_cells(np.argsort(short_path(gaps, rng)), np.zeros(count, int))
        for rows in range(2, count // 2 + 1):
            columns = -(-count // rows)
            if rows in self.row_counts(rows * columns) and rows <= 2 * columns:
                yield self.from_cells(*fold(gaps, rows, columns, self.wraps, rng))

    def from_cells(self, rows: np.ndarray, columns: np.ndarray) -> Skeleton:
        """Each object at its row and column, with the empty rows and columns closed up."""
        rows, columns = (np.unique(part, return_inverse=True)[1] for part in (rows, columns))
        layout = numbered(int(rows.max()) + 1, int(columns.max()) + 1, len(rows))
        seats = [layout[row][column] for row, column in zip(rows, columns, strict=True)]
        return Skeleton(seats, sorted(lattice_links(layout, self.wraps)), layout)

    def relocations(self, skeleton: Skeleton, group: Group, near: Sequence[int]) -> Iterator[Move]:
        places = [(skeleton.layout, node) for node in near]
        for layout, node in places + _new_lines(skeleton.layout, tuple(near[:2]), self.wraps):
            yield self._move(skeleton, layout, dict.fromkeys(group, node))

    def rewirings(self, skeleton: Skeleton, node: int, near: Sequence[int]) -> Iterator[Move]:
        yield from exchanges(skeleton, node, near)
        row, column = divmod(node - skeleton.nodes.start, len(skeleton.layout[0]))
        for turned, line, place in ((False, row, column), (True, column, row)):
            lines = _turn(skeleton.layout, turned)
            yield from self._slides(skeleton, lines[line], place, self.wraps and not turned)
            if place > 0:
                continue
            # The first node of each row or column speaks for the whole of it.
            if len(lines) > 1:
                merged = _carried(skeleton, lines[line], lines[line - 1])
                yield self._move(skeleton, skeleton.layout, merged)
            for other in range(line + 1, len(lines)):
                before, part, after = lines[:line], lines[line : other + 1], lines[other + 1 :]
                orders = {part[::-1], part[1:] + part[:1], part[-1:] + part[:-1]}
                for order in sorted(orders):
                    yield self._move(skeleton, _turn(before + order + after, turned), {})
            if 0 < line < len(lines) and len(lines[0]) > 1:
                mirrored = lines[:line] + tuple(nodes[::-1] for nodes in lines[line:])
                yield self._move(skeleton, _turn(mirrored, turned), {})

    def _slides(
        self, skeleton: Skeleton, line: tuple[int, ...], place: int, wraps: bool
    ) -> Iterator[Move]:
        """Push the objects at `place` along their line, and others with them as far as a gap."""
        for way in (line[place:], line[place::-1]) if not wraps else _both_ways(line, place):
            gap = next(
                (i for i, node in enumerate(way) if not skeleton.members[node]), len(way) - 1
            )
            if gap > 1:
                seats = _carried(skeleton, way[:gap], way[1:])
                if wraps:
                    seats |= _carried(skeleton, way[gap : gap + 1], way[:1])
                yield self._move(skeleton, skeleton.layout, seats)

    def _move(self, skeleton: Skeleton, layout: Layout, seats: dict[int, int]) -> Move:
        """Take up a new layout and reseat some objects, then close any line left empty."""
        move = Move(skeleton).lift(list(seats))
        after = list(skeleton.seats)
        for member, node in seats.items():
            move.link(member, node)
            after[member] = node
        move.layout = _without_empty_lines(layout, frozenset(after))
        if seats and _cells(after, move.layout) == _cells(skeleton.seats, skeleton.layout):
            return Move(skeleton)
        if move.layout != skeleton.layout:
            old, new = (lattice_links(part, self.wraps) for part in (skeleton.layout, move.layout))
            move.cut |= old - new
            move.joined |= new - old
        return move

    def tidy(self, skeleton: Skeleton) -> list[int]:
        return list(skeleton.nodes)


@lru_cache(maxsize=1024)
def numbered(rows: int, columns: int, first: int) -> Layout:
    starts = range(first, first + rows * columns, columns)
    return tuple(tuple(range(start, start + columns)) for start in starts)


@lru_cache(maxsize=4096)
def lattice_links(layout: Layout, wraps: bool) -> frozenset[Pair]:
    along = [link for row in layout for link in (cycle_links if wraps else path_links)(row)]
    return frozenset(along + [link for column in _turn(layout) for link in path_links(column)])


@lru_cache(maxsize=4096)
def _new_lines(layout: Layout, near: tuple[int, ...], wraps: bool) -> list[tuple[Layout, int]]:
    """Layouts with a new row or column beside a near node, each with the new node beside it."""
    spots = set()
    for node in near:
        row, column = divmod(node - layout[0][0], len(layout[0]))
        for side in (0, 1):
            spots.add((False, row + side, column))
            spots.add((True, (column + side) % len(layout[0]) if wraps else column + side, row))
    found = []
    for turned, line, place in sorted(spots):
        lines = _turn(layout, turned)
        (fresh,) = numbered(1, len(lines[0]), layout[-1][-1] + 1)
        found.append((_turn((*lines[:line], fresh, *lines[line:]), turned), fresh[place]))
    return found


def _turn(layout: Layout, turned: bool = True) -> Layout:
    return tuple(zip(*layout, strict=True)) if turned else layout


@lru_cache(maxsize=4096)
def _without_empty_lines(layout: Layout, occupied: frozenset[int]) -> Layout:
    for _ in range(2):
        layout = _turn(tuple(line for line in layout if not occupied.isdisjoint(line)))
    return layout


def _both_ways(cycle: tuple[int, ...], start: int) -> tuple[tuple[int, ...], ...]:
    forward = cycle[start:] + cycle[:start]
    return forward, forward[:1] + forward[:0:-1]


def _carried(skeleton: Skeleton, sources: Group, targets: Group) -> dict[int, int]:
    moves = zip(sources, targets, strict=False)
    return {member: target for source, target in moves for member in skeleton.members[source]}


def _cells(seats: Group, layout: Layout) -> tuple[int, list[int]]:
    """The width of a layout and each object's place in it, whatever the nodes are called."""
    return len(layout[0]), list(map(_places(layout).__getitem__, seats))


@lru_cache(maxsize=4096)
def _places(layout: Layout) -> dict[int, int]:
    return {node: place for place, node in enumerate(node for row in layout for node in row)}
