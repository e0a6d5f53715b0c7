"""Finding the row that names a table's columns, among titles, group names and units."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.io.grid import Grid, extent
from priorscope.names import tidy
from priorscope.tables.cells import sort_of, value_of
from priorscope.tables.naming import titles_names

_SAMPLED_COLUMNS = 200
_UNIT = re.compile(r"[(\[].*[)\]]|units?|[%°$€].?|[kcmµn]?[gmsl]|<\w+>", re.IGNORECASE)


@dataclass(frozen=True)
class Head:
    """Rows before `top` are titles, and the data begin at `start`. `names` is one row between."""

    top: int
    start: int
    names: int | None = None


class Sample:
    """The first rows of a grid, each compared with what its columns hold further down.

    A column is typed if it mostly holds numbers, answers or dates. A row has a fit for each typed
    column in which it holds the same, and a misfit for each in which it holds something else.
    """

    def __init__(self, grid: Grid, stop: int) -> None:
        wide = len(grid.rows[stop - 1]) > 2_000
        depth = min(stop, 12 if wide else 120)
        self.grid, self.depth = grid, depth
        self.rows: list[list[str]] = list(grid.rows[:depth])
        lower = self.rows[depth // 2 :] + list(grid.rows[max(stop - 2, depth) : stop])
        self.width = max(map(extent, lower))
        seen = min(self.width, _SAMPLED_COLUMNS)
        self.types = [_usual_sort(row[c] for row in lower if c < len(row)) for c in range(seen)]
        self.typed = [column for column, sort in enumerate(self.types) if sort != "word"]
        self.filled = [sum(bool(cell.strip()) for cell in row) for row in self.rows]
        self.span = max(sum(bool(cell.strip()) for cell in row) for row in lower)

    def fits(self, cells: list[str]) -> tuple[int, int]:
        """The numbers of fits and misfits."""
        sorts = [(sort_of(cells[c]), self.types[c]) for c in self.typed if c < len(cells)]
        fits = sum(own == usual for own, usual in sorts)
        return fits, sum(own != "blank" for own, _ in sorts) - fits

    def is_wordy(self, row: int) -> bool:
        """Whether a row has words over most columns of numbers."""
        fits, misfits = self.fits(self.aligned(row))
        broad = self.filled[row] > 1 or len(self.typed) == 1 or self.lacks_corner(row)
        return misfits > 0 and misfits >= max(fits, len(self.typed) / 2) and broad

    def is_narrow(self, row: int) -> bool:
        return self.filled[row] < self.span and self.filled[row] <= max(self.span / 2, 1)

    def starts_triangle(self, row: int) -> bool:
        steps = np.diff([extent(cells) for cells in self.rows[row : row + 4]])
        return len(steps) > 1 and bool((steps == 1).all())

    def aligned(self, row: int) -> list[str]:
        return [""] * self.lacks_corner(row) + self.rows[row]

    def lacks_corner(self, row: int) -> bool:
        """Whether a row is a header with no cell above the row names, as R writes it."""
        cells, below = self.rows[row], self.rows[row + 1 :]
        if self.grid.separator is None or not below or titles_names(cells[0]):
            return False
        firsts = [other[0] for other in below]
        if len(cells) > 2 and cells[:3] == firsts[:3] and self.types[0] == "word":
            return True
        if len(cells) != self.width - 1 or len(set(firsts)) < 0.8 * len(firsts):
            return False
        counts = all(first.isdecimal() for first in firsts) and (
            len(cells) > 1 or firsts[:2] == ["1", "2"]
        )
        if len(cells) == 1 and (" " in cells[0] or self.grid.follows_gap(row + 1)):
            return False
        full = sum(len(other) == self.width for other in below) > len(below) / 2
        is_name_row = len(cells) > 1 or not self.fits(below[0])[1]
        named = self.types[0] == "word" or counts
        return named and is_name_row and (full or self.starts_triangle(row + 1))

    def column(self, column: int, start: int) -> list[str]:
        return [tidy(row[column]) for row in self.rows[start:] if column < len(row)]


def find_head(sample: Sample) -> Head:
    """Where the titles end, which row holds the names, and where the data begin."""
    top = _after_preamble(sample)
    while top < sample.depth - 1 and _is_title(sample, top):
        top += 1
    if not sample.typed:
        return Head(top, top) if _recurs_below(sample, top) else Head(top, top + 1, top)
    if not sample.is_wordy(top):
        return Head(top, top + 1, top) if _is_header_of_numbers(sample, top) else Head(top, top)
    start = after_header(sample, top)
    if start < sample.depth - 1 and _is_header_of_numbers(sample, start, below_words=True):
        return Head(top, start + 1, start)
    return Head(top, start, max(range(top, start), key=lambda row: _merit_as_names(sample, row)))


def after_header(sample: Sample, row: int) -> int:
    """The first row of data below a header row, past any units or further names."""
    start = row + 1
    while start < min(sample.depth - 1, row + 5) and _continues_header(sample, start, row):
        start += 1
    return start


def _continues_header(sample: Sample, row: int, first: int) -> bool:
    cells = sample.rows[row]
    fits, misfits = sample.fits(cells)
    if fits:
        return False
    if misfits:
        # With one column of numbers, a word there may be a slip in the first row of data.
        alone = len(sample.typed) == 1 < sample.width and sample.filled[row] == sample.filled[first]
        return not alone or any(_UNIT.fullmatch(cell.strip()) for cell in cells)
    if {cell.strip() for cell in cells} <= {"", "-", "–"} and not sample.starts_triangle(row):
        return True
    # pandas puts the name of the index on a row of its own, below a header of several rows.
    return row > first + 1 and sample.filled[row] == 1 and not sample.starts_triangle(row)


def _usual_sort(cells: Iterable[str]) -> str:
    sorts = Counter(map(sort_of, cells))
    words = sorts.pop("word", 0) + sorts.pop("letter", 0)
    sorts.pop("blank", 0)
    usual = max(sorts, key=sorts.__getitem__, default="word")
    return usual if sorts[usual] >= max(words, 1) else "word"


def _after_preamble(sample: Sample) -> int:
    """The first row after an empty one, if only details such as "Raters, 30" come before it."""
    top = 0
    for row in range(1, min(sample.depth - 1, 40)):
        if sample.filled[row - 1] > max(2, sample.span / 2) or sample.starts_triangle(row - 1):
            break
        wider = sample.filled[row] > max(sample.filled[:row]) and not sample.is_narrow(row)
        headed = any(sample.is_wordy(above) for above in range(row)) and sample.span > 2
        if sample.grid.follows_gap(row) and (sample.is_wordy(row) or (wider and not headed)):
            top = row
    return top


def _is_title(sample: Sample, row: int) -> bool:
    if sample.starts_triangle(row) and sample.filled[row] <= 2 and not sample.is_wordy(row + 1):
        return False
    if sample.rows[row][0].strip().endswith(":") and sample.filled[row] <= 2:
        return True
    if sample.lacks_corner(row):
        return False
    # Spaces and commas cut a sentence into cells, but rarely into as many as the table has.
    if sample.is_wordy(row) and len(sample.rows[row]) != len(sample.rows[row + 1]):
        lengths = {len(cells) for cells in sample.rows[row + 2 : row + 5]}
        set_apart = sample.is_wordy(row + 1) or sample.grid.follows_gap(row + 1)
        if set_apart and len(lengths) == 1 and len(sample.rows[row]) not in lengths:
            return True
    if not sample.is_narrow(row):
        return False
    header_below = any(map(sample.is_wordy, range(row + 1, min(row + 12, sample.depth - 1))))
    lone_count = len(sample.rows[row]) == 1
    return (
        header_below or lone_count or not (sample.fits(sample.rows[row])[0] or sample.is_wordy(row))
    )


def _merit_as_names(sample: Sample, row: int) -> tuple[bool, int, int]:
    """Names differ from each other more than group names and units do."""
    cells = [cell for cell in map(tidy, sample.rows[row]) if cell]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) / 2
    repeats_groups = row > 0 and sample.filled[row] > sample.filled[row - 1]
    return not units, len(set(cells)) + repeats_groups, row if sample.width == 1 else -row


def _recurs_below(sample: Sample, row: int) -> bool:
    """In a table of words, a first row is data if most of its cells come again in their columns."""
    cells = [tidy(cell) for cell in sample.rows[row][:_SAMPLED_COLUMNS]]
    again = sum(cell in sample.column(c, row + 1) for c, cell in enumerate(cells) if cell)
    is_prose = len(cells) < 3 and any(cell.count(" ") > 12 for cell in cells)
    return again >= len(cells) / 2 or is_prose


def _is_header_of_numbers(sample: Sample, row: int, below_words: bool = False) -> bool:
    """Whether a row of numbers, such as wavelengths or years, names the columns."""
    if row + 1 >= sample.depth:
        return False
    cells = [tidy(cell) for cell in sample.aligned(row)[:_SAMPLED_COLUMNS]]
    corner, labels = cells[0], [cell for cell in cells[1:] if cell]
    if len(set(labels)) < len(labels) or len(labels) < max(min(sample.span, len(cells)) - 1, 2):
        return False
    firsts = sample.column(0, row + 1)
    shared = min(len(labels), len(firsts))
    mirrored = shared > 1 and (labels[:shared] == firsts[:shared] or set(labels) == set(firsts))
    if corner and titles_names(corner):
        return True
    # The first row of a symmetric matrix mirrors its first column too, but starts with a number.
    if mirrored and shared > 2 and sort_of(corner) != "number" and _are_whole(labels):
        return True
    if below_words:
        return False

    numeric = [c for c in sample.typed if c < len(cells) and sort_of(cells[c]) == "number"]
    values = np.array([value_of(cells[column]) for column in numeric])
    rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
    ordered = len(values) > 1 and bool(rises.all() or falls.all())
    whole = _are_whole([cells[column] for column in numeric])
    names_below = sample.types[0] == "word"
    if not corner and all(firsts) and (names_below or all(map(str.isdecimal, firsts))):
        return names_below or ordered or (whole and firsts == sorted(set(firsts), key=int))
    if sample.fits(cells)[1]:
        return ordered or (whole and len(set(firsts)) == len(firsts) and sort_of(corner) == "word")
    triangle = extent(sample.rows[row + 1]) < len(cells) and not sample.starts_triangle(row + 1)
    if mirrored or triangle:
        return ordered and whole and _stands_apart(sample, row, numeric[1:], values[1:], False)
    return ordered and _stands_apart(sample, row, numeric, values, True)


def _are_whole(cells: list[str]) -> bool:
    return all(value_of(cell) % 1 == 0 for cell in cells)


def _stands_apart(
    sample: Sample, row: int, columns: list[int], values: Floats, may_count: bool
) -> bool:
    """Whether ordered numbers are unlike those below them: far outside, or counting 0, 1, 2..."""
    rows = [cells + [""] * sample.width for cells in sample.rows[row + 1 :]]
    below = np.array([[value_of(cells[column]) for column in columns] for cells in rows])
    below = below[np.isfinite(below)]
    if not len(below):
        return False
    if may_count and values[0] in (0, 1) and (np.diff(values) == 1).all():
        pointed = np.mean(["." in cells[column] for cells in rows for column in columns])
        counts = all(sample.rows[row][column].strip().isdecimal() for column in columns)
        unlike = (counts and pointed > 0.8) or (len(values) > 3 and values[-1] > below.max() + 1)
        return bool(len(values) > 7 or unlike)
    margin = np.ptp(below)
    outside = (values > below.max() + margin) | (values < below.min() - margin)
    return bool(len(rows) > 2 and outside.mean() > 0.7)
