"""Finding the row that names a table's columns, among titles, group names and units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from priorscope.errors import Option
from priorscope.names import fold, tidy
from priorscope.tables.cells import cell_type, is_filled, scale_point, value_of, written
from priorscope.tables.choices import Choices, ask
from priorscope.tables.naming import titles_names

# The cells of each row that holds any, by its number from 1.
Rows = dict[int, list[Any]]

_SAMPLED_ROWS, _SAMPLED_COLUMNS, _MOST_SKIPPED = 120, 100, 40
_UNIT = re.compile(r"[(\[].*[)\]]|units?|[%°$€].?|[kcmµn]?[gmsl]|<\w+>", re.IGNORECASE)


class Header(NamedTuple):
    """Rows count from 0, among those that hold any cells."""

    row: int  # The row of names, or else the first row of data.
    start: int  # The first row of data.
    names: Sequence[str] = ()


def extent(row: Sequence[Any]) -> int:
    """The length of a row without the blank cells at its end."""
    return next((at for at in range(len(row), 0, -1) if is_filled(row[at - 1])), 0)


def find_header(rows: Rows, name: str, choices: Choices, delimited: bool) -> Header:
    """The row that the user chose, or the likeliest row of words, or a row of numbers as names."""
    sample = _Sample(rows, delimited)
    chosen = (
        [0] if choices.header else [r for r in sample.searched if choices.heads(sample.rows[r])]
    )
    top = sample.after_titles()
    worded = chosen[:1] or sample.rows_of_words(top)
    if worded:
        row, start = max(worded, key=sample.merit), sample.after_header(worded[-1])
        if not chosen and sample.announces_names(start):
            row, start = start, start + 1
    else:
        named = sample.numbers_are_names(top) if sample.typed else sample.words_are_names(top, rows)
        if named is None and choices.header is None:
            raise ask(
                f"The first row of {name} runs {', '.join(sample.aligned(top)[:5])}, and could be "
                "names or data.",
                {Option("header", sample.lines[top]): "for names", Option("header", 0): "for data"},
            )
        row, start = top, top + bool(named)
    if row == start or choices.header == 0:
        return Header(row, row)
    return Header(row, start, sample.names(row, start))


def _without_labels(rows: list[list[str]]) -> list[list[str]]:
    """A cell such as "7 - Very similar" is a number if it recurs, unlike a title "1. Size"."""
    uses = Counter(chain.from_iterable({tuple(row[:_SAMPLED_COLUMNS]) for row in rows}))
    points = {cell: scale_point(cell) for cell, count in uses.items() if count > 2}
    numbers = {
        cell: written(point)
        for cell, point in points.items()
        if point is not None and cell_type(cell) == "word"
    }
    return [[numbers.get(cell, cell) for cell in row] for row in rows] if numbers else rows


class _Sample:
    """The first rows of a table, each compared with what its columns hold further down.

    A column is typed if it mostly holds numbers, answers or dates. A row has a fit for each typed
    column in which it holds the same, and a misfit for each in which it holds something else.
    """

    def __init__(self, rows: Rows, delimited: bool) -> None:
        lines = list(rows)
        depth = _SAMPLED_ROWS if len(rows[lines[-1]]) < 1_000 else 12
        self.delimited, self.lines = delimited, lines[:depth]
        self.searched = range(min(len(self.lines) - 1, _MOST_SKIPPED))
        cells = (rows[line] if delimited else map(written, rows[line]) for line in self.lines)
        self.rows = _without_labels([list(map(str.strip, row)) for row in cells])
        self.filled = [len(row) - row.count("") for row in self.rows]
        lower = self.rows[len(self.rows) // 2 :] + [rows[line] for line in lines[depth:][-2:]]
        self.width = max(map(extent, lower)) or 1
        self.span = max(len(row) - row.count("") for row in lower)
        self.typed = {}
        for column in range(min(self.width, _SAMPLED_COLUMNS)):
            types = [cell_type(row[column]) for row in lower if column < len(row)]
            usual = max(("number", "measure", "answer"), key=types.count)
            if types.count(usual) >= max(types.count("word") + types.count("letter"), 1):
                self.typed[column] = usual

    # Headers of words.

    def after_titles(self) -> int:
        """The first row below any titles, and details such as "Raters,30"."""
        top = 0
        for row in filter(self.follows_gap, self.searched):
            # In a table of two columns, only a header below shows that such a row is a detail.
            keyed = "number" not in (cell_type(cells[0]) for cells in self.rows[:row])
            details = keyed and max(self.filled[:row]) <= 2 and self.is_words(row)
            if details or not any(map(self.belongs, range(top, row))):
                top = row
        while top < len(self.rows) - 1 and self.is_title(top):
            top += 1
        return top

    def rows_of_words(self, top: int) -> list[int]:
        """The rows of group names, names and units that come before the data."""
        found: list[int] = []
        for row in self.searched[top:] if self.typed else ():
            details = self.is_narrow(row) and self.is_narrow(max(found, default=row))
            if self.is_words(row) and (not found or self.continues_header(row, found[-1])):
                found.append(row)
            elif any(self.fits(row)) and not details:
                break
        return found

    def merit(self, row: int) -> tuple[bool, bool, int, int, int]:
        """Names are as many as the columns, and differ more than group names and units do."""
        cells = self.aligned(row)
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > self.filled[row] / 2
        gaps = sum(map(self.follows_gap, range(row + 1)))
        varied = len(set(cells) - {""}) + (row > 0 and self.filled[row] > self.filled[row - 1])
        return self.is_whole(row), not units, gaps, varied, row if self.width == 1 else -row

    def after_header(self, row: int) -> int:
        """The first row of data below a header, past any units or further names."""
        start = row + 1
        while start < min(len(self.rows) - 1, row + 5) and not self.starts_triangle(start):
            dashes = self.filled[start] and set(self.rows[start]) <= {"", "-", "–"}
            words = self.fits(start)[1] and self.continues_header(start, row)
            if not (dashes or words or self.names_the_index(start)):
                break
            start += 1
        return start

    def names(self, row: int, start: int) -> list[str]:
        """The columns' names. A row of group names fills gaps, and tells repeated names apart."""
        names = list(map(tidy, self.aligned(row)))
        if self.names_the_index(start - 1) and start > row + 1:
            names[0] = tidy(self.rows[start - 1][0])
        grouped = row > 0 and self.filled[row - 1] > 1 and not self.rows[row - 1][0].endswith(":")
        if not grouped or self.follows_gap(row) or self.lacks_corner(row):
            return names
        uses, group = Counter(names), ""
        for column, above in enumerate(map(tidy, self.rows[row - 1][: len(names)])):
            group, own = above or group, names[column]
            names[column] = f"{group} {own}".strip() if own and uses[own] > 1 else own or above
        return names

    def words_are_names(self, row: int, every: Rows) -> bool:
        """In a table of words, a first row is data if it comes again below, or is a sentence."""
        cells, below = self.rows[row][:_SAMPLED_COLUMNS], self.rows[row + 1 :]
        sentences = [c for c in cells if (c.count(" ") >= 5 or len(c) > 60) and c[-1] not in "?:"]
        if sentences and len(cells) < 3 and "text" not in map(fold, cells):
            return False
        if len(cells) in (2, 3) and not {fold(cell) for cell in cells[2:]} & {"winner", "choice"}:
            # In a list of links, a name may come again at the other end.
            ends = (other[:2] for line, other in every.items() if line > self.lines[row])
            if any(cells[0] in pair or cells[1] in pair for pair in ends) and all(cells[:2]):
                return False
        again = [any(r[c : c + 1] == [cell] for r in below) for c, cell in enumerate(cells) if cell]
        return sum(again) < len(cells) / 2

    # Headers of numbers.

    def announces_names(self, row: int) -> bool:
        """Whether a row of numbers has "object" in its corner, or repeats the first column."""
        labels = self.labels(row)
        if not labels:
            return False
        corner, below = self.aligned(row)[0], self.rows[row + 1 :]
        if cell_type(corner) == "word" and titles_names(corner):
            return True
        firsts = [other[0] for other in below]
        shared = min(len(labels), len(firsts))
        mirrored = labels[:shared] == firsts[:shared] or sorted(labels) == sorted(firsts)
        # The first row of a symmetric matrix does that too, but its corner is on the diagonal.
        hollow = all(len(r) <= at or cell_type(r[at]) == "blank" for at, r in enumerate(below, 1))
        unlike = (
            cell_type(corner) == "word" or not hollow or not any(value_of(c) % 1 for c in labels)
        )
        return mirrored and shared > 2 and cell_type(corner) != "number" and unlike

    def numbers_are_names(self, row: int) -> bool | None:
        """Whether a row such as wavelengths or years is unlike the data; None if unclear."""
        if not self.labels(row) or self.announces_names(row):
            return bool(self.labels(row))
        cells, below = self.aligned(row), self.rows[row + 1 :]
        firsts, named = [other[0] for other in below], 0 not in self.typed
        columns = [c for c in self.typed if c < len(cells) and cell_type(cells[c]) == "number"]
        texts = [[r[c] if c < len(r) else "" for c in columns] for r in [cells, *below[:40]]]
        numbers = np.array([list(map(value_of, own)) for own in texts])
        values, others, steps = numbers[0], numbers[1:], np.diff(numbers[0])
        whole, seen = not (values % 1).any(), others[np.isfinite(others)]
        ordered = len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())
        if not cells[0] and all(firsts) and (named or all(map(str.isdecimal, firsts))):
            return named or ordered or (whole and firsts == sorted(set(firsts), key=int))
        symmetric = np.array_equal(values[1 : len(others) + 1], others[: len(steps), :1].ravel())
        triangle = np.count_nonzero(np.isfinite(others[-1])) <= 1 < len(steps)
        if not len(seen) or (len(steps) > 1 and (symmetric or triangle)):
            return False
        far = np.abs(values - (seen.max() + seen.min()) / 2) > 1.5 * np.ptp(seen)
        pointed = [not cell.lstrip("-").isdecimal() for own in texts[1:] for cell in own if cell]
        rounder = np.mean(pointed) > 0.8 and all(map(str.isdecimal, texts[0]))
        counts = ordered and values[0] in (0, 1) and (steps == 1).all()
        beyond = len(steps) > 6 or (len(steps) > 2 and values[-1] > seen.max() + 1)
        if counts and (rounder or beyond):
            return True
        if len(others) > 2 and len(steps) and (far.mean() > 0.7):
            return True if ordered or (whole and set(seen) <= {0, 1}) else None
        # Rising in equal steps, or for long, is rare by chance, unless the other rows do it too.
        rising = ordered and steps[0] > 0 and (np.diff(others) > 0).all(axis=1).mean() < 0.5
        even = rising and len(steps) > 2 - named and (np.ptp(steps) == 0 or len(steps) > 4)
        outside = len(steps) > 1 and len(others) > 4 and (values > seen.max()).mean() >= 0.5
        return None if whole and (even or outside or (rounder and len(steps) > 1)) else False

    def labels(self, row: int) -> list[str]:
        """The cells after a row's corner, if they are distinct and enough to be names."""
        cells = self.aligned(row)[:_SAMPLED_COLUMNS] if row + 1 < len(self.rows) else []
        labels = list(filter(None, cells[1:]))
        enough = len(labels) >= max(min(self.span, len(cells)) - 1, 2)
        return labels if enough and len(set(labels)) == len(labels) else []

    # What one row looks like.

    def fits(self, row: int) -> tuple[int, int]:
        """The numbers of fits and misfits."""
        cells = self.aligned(row)
        types = [(cell_type(cells[c]), usual) for c, usual in self.typed.items() if c < len(cells)]
        fits = sum(own == usual for own, usual in types)
        return fits, sum(own != "blank" for own, _ in types) - fits

    def is_words(self, row: int) -> bool:
        """Whether a row has words over most columns of numbers."""
        fits, misfits = self.fits(row)
        broad = self.filled[row] > 1 or len(self.typed) == 1 or self.lacks_corner(row)
        return misfits > 0 and misfits >= max(fits, len(self.typed) / 2) and broad

    def continues_header(self, row: int, above: int) -> bool:
        # With one column of numbers, a word there may be a mistake in the first row of data.
        alone = len(self.typed) == 1 < self.width and self.filled[row] == self.filled[above]
        units = any(map(_UNIT.fullmatch, self.rows[row]))
        mistaken = alone and not units and not self.follows_gap(row)
        return not mistaken and (not self.fits(row)[0] or self.is_narrow(above))

    def names_the_index(self, row: int) -> bool:
        """pandas puts the name of the index on a row of its own, below a header of several rows."""
        alone = self.filled[row] == 1 < self.width and self.rows[row][0] and not self.fits(row)[0]
        return bool(alone) and row > 1 and self.is_words(row - 2)

    def belongs(self, row: int) -> bool:
        """Whether a row has the table's shape."""
        full = self.filled[row] > min(2, self.span - 1) or self.is_words(row)
        return (self.is_whole(row) and full) or self.starts_triangle(row)

    def is_title(self, row: int) -> bool:
        cells = self.rows[row]
        if cells[0].endswith(":") and self.filled[row] <= 2:
            return self.span > 2 or not self.is_words(row) or self.is_words(row + 1)
        if self.starts_triangle(row) or self.lacks_corner(row) or self.is_words(row):
            return False
        # Files of word vectors open with their numbers of rows and columns.
        sizes = len(cells) == 2 and all(map(str.isdecimal, cells)) and 0 not in self.typed
        return self.is_narrow(row) and (len(cells) == 1 or sizes or not self.fits(row)[0])

    def is_whole(self, row: int) -> bool:
        return len(self.aligned(row)) in (len(self.rows[-1]), self.width)

    def is_narrow(self, row: int) -> bool:
        return self.filled[row] <= self.span / 2

    def follows_gap(self, row: int) -> bool:
        return row > 0 and self.lines[row] > self.lines[row - 1] + 1

    def starts_triangle(self, row: int) -> bool:
        steps = np.diff([extent(cells) for cells in self.rows[row : row + 4]])
        return len(steps) > 1 and bool((steps == 1).all())

    def aligned(self, row: int) -> list[str]:
        return [""] * self.lacks_corner(row) + self.rows[row]

    def lacks_corner(self, row: int) -> bool:
        """Whether a row is a header with no cell above the row names, as R writes it."""
        cells, below = self.rows[row], self.rows[row + 1 :]
        if not self.delimited or not below or titles_names(cells[0]) or cells[0].endswith(":"):
            return False
        firsts, named = [other[0] for other in below], 0 not in self.typed
        if len(cells) > 2 and cells[:3] == firsts[:3] and named:
            return True
        if len(cells) != self.width - 1 or len(set(firsts)) < 0.8 * len(firsts):
            return False
        # A single cell may as well be a title.
        titles = " " in cells[0] or self.follows_gap(row + 1) or cell_type(below[0][-1]) == "word"
        counts = all(map(str.isdecimal, firsts)) and (len(cells) > 1 or firsts[:2] == ["1", "2"])
        full = sum(len(other) == self.width for other in below) > len(below) / 2
        shaped = full or self.starts_triangle(row + 1)
        return (named or counts) and shaped and not (len(cells) == 1 and titles)
