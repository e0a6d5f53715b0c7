"""What grids and cylinders share: nodes in rows and columns, none of which may be empty."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.folding import affinities, fold, num_swaps
from priorscope.forms.form import Drawn, Form, exchanges
from priorscope.forms.layouts import (
    lattice_links,
    numbered,
    places,
    turn,
    with_line,
    without_empty_lines,
)
from priorscope.forms.skeleton import Group, Layout, Move, Pair, Skeleton
from priorscope.forms.tours import short_cycle, short_path

# A new line rarely pays for itself with one cluster on it, unless the line is short.
_LONGEST_LINE_FOR_A_SPLIT = 10
_LONGEST_LINE_BESIDE_HOME = 4
_LONGEST_LINE_ELSEWHERE = 2


class Product(Form):
    """Each column is a path. Each row is a cycle if `wraps`, and otherwise a path."""

    wraps: ClassVar[bool]
    difficulty = 2.0
    sparse = False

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
        affinity = affinities(gaps, rng)
        for rows in range(2, count):
            columns = -(-count // rows) + (count > 6 and rng.random() < 0.2)
            if rows in self.row_counts(rows * columns) and rows <= 2 * columns:
                yield self.from_cells(*fold(affinity, rows, columns, self.wraps, rng))

    def arranging_work(self, num_nodes: int) -> float:
        return 2e5 + num_swaps(num_nodes) * (30 + num_nodes)

    def from_cells(self, rows: np.ndarray, columns: np.ndarray) -> Skeleton:
        """Each object at its row and column, with the empty rows and columns closed up."""
        rows, columns = (np.unique(part, return_inverse=True)[1] for part in (rows, columns))
        layout = numbered(int(rows.max()) + 1, int(columns.max()) + 1, len(rows))
        seats = [layout[row][column] for row, column in zip(rows, columns, strict=True)]
        return Skeleton(seats, sorted(lattice_links(layout, self.wraps)), layout)

    def relocations(self, skeleton: Skeleton, group: Group, near: Sequence[int]) -> Iterator[Move]:
        home, layout = skeleton.seats[group[0]], skeleton.layout
        splits = len(group) < len(skeleton.members[home])
        targets = [(layout, node) for node in near if node != home]
        for node in near[:4]:
            longest = _LONGEST_LINE_FOR_A_SPLIT if splits else _LONGEST_LINE_BESIDE_HOME
            for turned, lines, line, place in _lines_through(layout, node):
                if len(lines[0]) <= (longest if node == home else _LONGEST_LINE_ELSEWHERE):
                    fresh = skeleton.nodes.stop + place
                    targets += [(with_line(layout, turned, line + side), fresh) for side in (0, 1)]
        for target, node in dict.fromkeys(targets):
            yield self._move(skeleton, target, dict.fromkeys(group, node))

    def rewirings(self, skeleton: Skeleton, node: int, near: Sequence[int]) -> Iterator[Move]:
        yield from exchanges(skeleton, node, near)
        for turned, lines, line, place in _lines_through(skeleton.layout, node):
            occupied = [other for other in lines[line] if skeleton.members[other]]
            if len(lines) > 1 and node in occupied:
                for seats in _slides(skeleton, lines[line], place, self.wraps and not turned):
                    yield self._move(skeleton, skeleton.layout, seats)
            # The first occupied node of each line speaks for the whole of it.
            if node == occupied[0] and len(lines) > 1:
                for seats in _squeezes(skeleton, lines, line):
                    yield self._move(skeleton, skeleton.layout, seats)
                others = [i for i, nodes in enumerate(lines) if not set(nodes).isdisjoint(near)]
                for order in _reorderings(lines, line, [0, *others, len(lines) - 1]):
                    yield self._move(skeleton, turn(order, turned), {})

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        as_row = skeleton.is_cycle if self.wraps else skeleton.is_path
        if not (as_row or skeleton.is_path):
            return None
        along = np.array([skeleton.walk.index(seat) for seat in skeleton.seats])
        return self.from_cells(0 * along, along) if as_row else self.from_cells(along, 0 * along)

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        layout = skeleton.layout
        layout = turn(layout, not self.wraps and len(layout) > len(layout[0]))
        return list(places(layout)), (len(layout), len(layout[0]))

    def _move(self, skeleton: Skeleton, layout: Layout, seats: dict[int, int]) -> Move:
        """Take up a new layout and reseat some objects, then close any line left empty."""
        move = Move(skeleton).lift(list(seats))
        after = list(skeleton.seats)
        for member, node in seats.items():
            move.link(member, node)
            after[member] = node
        move.layout = without_empty_lines(layout, set(after))
        if move.layout == skeleton.layout:
            return move
        if _cells(after, move.layout) == _cells(skeleton.seats, skeleton.layout):
            return Move(skeleton)
        old, new = (lattice_links(part, self.wraps) for part in (skeleton.layout, move.layout))
        move.cut |= old - new
        move.joined |= new - old
        return move


def _lines_through(layout: Layout, node: int) -> Iterator[tuple[bool, Layout, int, int]]:
    """For rows and then columns: the lines, the one that holds `node`, and its place in that."""
    row, column = divmod(node - layout[0][0], len(layout[0]))
    yield False, layout, row, column
    yield True, turn(layout), column, row


def _slides(
    skeleton: Skeleton, line: tuple[int, ...], place: int, wraps: bool
) -> Iterator[dict[int, int]]:
    """Push the objects at `place` along their line, and others with them as far as a gap."""
    for way in (line[place:] + line[:place] * wraps, line[place::-1] + line[:place:-1] * wraps):
        gap = next((i for i, node in enumerate(way) if not skeleton.members[node]), len(way))
        if 1 < gap < len(way):
            yield _carried(skeleton, way[:gap], way[1:])
        elif gap > 2 and wraps and place == 0:
            yield _carried(skeleton, way, way[1:] + way[:1])


def _squeezes(skeleton: Skeleton, lines: Layout, line: int) -> Iterator[dict[int, int]]:
    """Empty a line: into the one before it, or by pushing each cluster toward the nearest gap."""
    yield _carried(skeleton, lines[line], lines[line - 1])
    seats: dict[int, int] = {}
    for across in turn(lines):
        gaps = [i for i, node in enumerate(across) if not skeleton.members[node]]
        gap = min(gaps, key=lambda i: abs(i - line), default=line - 1 if line else 1)
        way = across[line : gap + 1] if gap >= line else across[gap : line + 1][::-1]
        seats |= _carried(skeleton, way, way[1:])
    if len(lines[0]) > 1:
        yield seats


def _reorderings(lines: Layout, line: int, others: Sequence[int]) -> list[Layout]:
    """Reverse or rotate the lines from here to another, or mirror all those from here on."""
    found = [lines[line:] + lines[:line]]
    if line > 0:
        found.append(lines[:line] + tuple(nodes[::-1] for nodes in lines[line:]))
    for other in others:
        start, stop = min(line, other), max(line, other) + 1
        part = lines[start:stop]
        for order in (part[::-1], part[1:] + part[:1], part[-1:] + part[:-1]):
            found.append(lines[:start] + order + lines[stop:])
    return list(dict.fromkeys(found))


def _carried(skeleton: Skeleton, sources: Group, targets: Group) -> dict[int, int]:
    moves = zip(sources, targets, strict=False)
    return {member: target for source, target in moves for member in skeleton.members[source]}


def _cells(seats: Group, layout: Layout) -> tuple[int, list[int]]:
    """The width of a layout and each object's place in it, whatever the nodes are called."""
    return len(layout[0]), list(map(places(layout).__getitem__, seats))
