"""Finding the row that names a table's columns, among titles, group names and units."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import tidy
from priorscope.tables.cells import sort_of, value_of, written
from priorscope.tables.choices import Choices
from priorscope.tables.naming import titles_names

# The cells of each row that holds any, by its number from 1.
Rows = dict[int, list[Any]]

_SAMPLED_ROWS, _SAMPLED_COLUMNS, _MOST_SKIPPED = 120, 100, 40
_UNIT = re.compile(r"[(\[].*[)\]]|units?|[%°$€].?|[kcmµn]?[gmsl]|<\w+>", re.IGNORECASE)


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell == cell


def extent(row: Sequence[Any]) -> int:
    """The length of a row without the blank cells at its end."""
    return next((at for at in range(len(row), 0, -1) if is_filled(row[at - 1])), 0)


class Sample:
    """The first rows of a table, each compared with what its columns hold further down.

    A column is typed if it mostly holds numbers, answers or dates. A row has a fit for each typed
    column in which it holds the same, and a misfit for each in which it holds something else.
    """

    def __init__(self, rows: Rows, lines: list[int], name: str, delimited: bool) -> None:
        depth = _SAMPLED_ROWS if len(rows[lines[-1]]) < 1_000 else 12
        self.name, self.delimited, self.lines = name, delimited, lines[:depth]
        cells = (rows[line] if delimited else map(written, rows[line]) for line in self.lines)
        self.rows = [list(map(str.strip, row)) for row in cells]
        self.filled = [len(row) - row.count("") for row in self.rows]
        lower = self.rows[len(self.rows) // 2 :] + [rows[line] for line in lines[depth:][-2:]]
        self.width = max(map(extent, lower)) or 1
        self.span = max(len(row) - row.count("") for row in lower)
        self.types = []
        for column in range(min(self.width, _SAMPLED_COLUMNS)):
            sorts = Counter(sort_of(row[column]) for row in lower if column < len(row))
            usual = max(("number", "measure", "answer"), key=sorts.__getitem__)
            self.types.append(
                usual if sorts[usual] >= max(sorts["word"] + sorts["letter"], 1) else "word"
            )
        self.typed = [column for column, sort in enumerate(self.types) if sort != "word"]

    def find_header(self, choices: Choices) -> tuple[int | None, int]:
        """The row of names, if there is one, and the first row of data."""
        if choices.header:
            return 0, self.after_header(0)
        row, start = self.likeliest_header(choices)
        return (None, row) if row is not None and choices.header == 0 else (row, start)

    def likeliest_header(self, choices: Choices) -> tuple[int | None, int]:
        searched = range(min(len(self.rows) - 1, _MOST_SKIPPED))
        # New rows have the training file's names, unless it had none.
        if (like := choices.like) and (like.header or not "".join(like.columns).isdecimal()):
            for row in searched:
                if len(choices.trained(self.rows[row])) > len(like.columns) / 2:
                    return row, self.after_header(row)
        top, heads = self.after_details(), list[int]()
        for row in searched[top:]:
            if self.is_wordy(row) and (not heads or self.continues_header(row, heads[-1])):
                heads.append(row)
            elif any(self.fits(row)) and not (
                self.is_narrow(row) and self.is_narrow(max(heads, default=row))
            ):
                break
        if heads:
            row, start = max(heads, key=self.merit), self.after_header(heads[-1])
            return (start, start + 1) if self.announces_names(start) else (row, start)
        while top < len(self.rows) - 1 and self.is_title(top):
            top += 1
        if not self.typed:
            return (None, top) if self.recurs(top) else (top, top + 1)
        named = self.announces_names(top) or self.stands_apart(top, refuse=choices.header is None)
        return (top, top + 1) if named else (None, top)

    def after_header(self, row: int) -> int:
        """The first row of data below a header, past any units or further names."""
        start = row + 1
        while start < min(len(self.rows) - 1, row + 5) and not self.starts_triangle(start):
            dashes = self.filled[start] and set(self.rows[start]) <= {"", "-", "–"}
            worded = self.fits(start)[1] and self.continues_header(start, row)
            if not (dashes or worded or self.names_the_index(start)):
                break
            start += 1
        return start

    def names(self, row: int, start: int) -> list[str]:
        """The columns' names. Other header rows fill gaps, and tell repeated names apart."""
        names = list(map(tidy, self.aligned(row)))
        if self.names_the_index(start - 1) and start > row + 1:
            names[0] = tidy(self.rows[start - 1][0])
        if row == 0 or self.follows_gap(row) or self.filled[row - 1] < 2 or self.lacks_corner(row):
            return names
        uses, group = Counter(names), ""
        for column, above in enumerate(map(tidy, self.rows[row - 1][: len(names)])):
            group, own = above or group, names[column]
            names[column] = f"{group} {own}".strip() if own and uses[own] > 1 else own or above
        return names

    def fits(self, row: int) -> tuple[int, int]:
        """The numbers of fits and misfits."""
        cells = self.aligned(row)
        sorts = [(sort_of(cells[c]), self.types[c]) for c in self.typed if c < len(cells)]
        fits = sum(own == usual for own, usual in sorts)
        return fits, sum(own != "blank" for own, _ in sorts) - fits

    def is_wordy(self, row: int) -> bool:
        """Whether a row has words over most columns of numbers."""
        fits, misfits = self.fits(row)
        broad = self.filled[row] > 1 or len(self.typed) == 1 or self.lacks_corner(row)
        return misfits > 0 and misfits >= max(fits, len(self.typed) / 2) and broad

    def continues_header(self, row: int, above: int) -> bool:
        # With one column of numbers, a word there may be a slip in the first row of data.
        alone = len(self.typed) == 1 < self.width and self.filled[row] == self.filled[above]
        slip = alone and not self.follows_gap(row) and not any(map(_UNIT.fullmatch, self.rows[row]))
        return not slip and (not self.fits(row)[0] or self.is_narrow(above))

    def names_the_index(self, row: int) -> bool:
        """pandas puts the name of the index on a row of its own, below a header of several rows."""
        alone = self.filled[row] == 1 < self.width and self.rows[row][0] and not self.fits(row)[0]
        return bool(alone) and row > 1 and self.is_wordy(row - 2)

    def merit(self, row: int) -> tuple[bool, bool, int, int, int]:
        """Names are as many as the columns, and differ more than group names and units do."""
        cells = self.aligned(row)
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > self.filled[row] / 2
        gaps = sum(map(self.follows_gap, range(row + 1)))
        varied = len(set(cells) - {""}) + (row > 0 and self.filled[row] > self.filled[row - 1])
        return self.is_whole(row), not units, gaps, varied, row if self.width == 1 else -row

    def after_details(self) -> int:
        """The first row after an empty one, if only titles and details come before it."""
        top = 0
        for row in range(1, min(len(self.rows) - 1, _MOST_SKIPPED)):
            # In a table of two columns, only a header below shows that "Raters,30" is a detail.
            if self.follows_gap(row) and self.is_wordy(row) and max(self.filled[:row]) <= 2:
                top = row
            elif self.follows_gap(row) and not self.follows_gap(row + 1):
                top = top if any(map(self.belongs, range(top, row))) else row
        return top

    def belongs(self, row: int) -> bool:
        """Whether a row has the table's shape."""
        full = self.filled[row] > min(2, self.span - 1) or self.is_wordy(row)
        return (self.is_whole(row) and full) or self.starts_triangle(row)

    def is_whole(self, row: int) -> bool:
        return len(self.aligned(row)) in (len(self.rows[-1]), self.width)

    def is_title(self, row: int) -> bool:
        if (self.starts_triangle(row) and self.filled[row] <= 2) or self.lacks_corner(row):
            return False
        if self.rows[row][0].endswith(":") and self.filled[row] <= 2:
            return True
        return self.is_narrow(row) and (len(self.rows[row]) == 1 or not self.fits(row)[0])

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
        if not self.delimited or not below or titles_names(cells[0]):
            return False
        firsts, named = [other[0] for other in below], self.types[0] == "word"
        if len(cells) > 2 and cells[:3] == firsts[:3] and named:
            return True
        if len(cells) != self.width - 1 or len(set(firsts)) < 0.8 * len(firsts):
            return False
        # A single cell may as well be a title.
        titles = " " in cells[0] or self.follows_gap(row + 1) or sort_of(below[0][-1]) == "word"
        counts = all(map(str.isdecimal, firsts)) and (len(cells) > 1 or firsts[:2] == ["1", "2"])
        full = sum(len(other) == self.width for other in below) > len(below) / 2
        shaped = full or self.starts_triangle(row + 1)
        return (named or counts) and shaped and not (len(cells) == 1 and titles)

    def recurs(self, row: int) -> bool:
        """In a table of words, a first row is data if most of its cells come again below it."""
        cells, below = self.rows[row][:_SAMPLED_COLUMNS], self.rows[row + 1 :]
        again = [any(r[c : c + 1] == [cell] for r in below) for c, cell in enumerate(cells) if cell]
        is_prose = len(cells) < 3 and any(cell.count(" ") > 12 for cell in cells)
        return sum(again) >= len(cells) / 2 or is_prose

    def announces_names(self, row: int) -> bool:
        """Whether a row of numbers has "object" in its corner, or repeats the first column."""
        if not (labels := self.labels(row)):
            return False
        corner, below = self.aligned(row)[0], self.rows[row + 1 :]
        if corner and titles_names(corner):
            return True
        # The first row of a symmetric matrix does that too, but its corner is on the diagonal.
        hollow = all(len(r) <= at or sort_of(r[at]) == "blank" for at, r in enumerate(below, 1))
        unlike = sort_of(corner) == "word" or not hollow or not any(value_of(c) % 1 for c in labels)
        return self.is_mirrored(row, 3) and sort_of(corner) != "number" and unlike

    def stands_apart(self, row: int, refuse: bool) -> bool:
        """Whether a row of numbers, such as wavelengths or years, is unlike the data below it."""
        if not self.labels(row):
            return False
        cells, below = self.aligned(row), self.rows[row + 1 :]
        firsts, named = [other[0] for other in below], self.types[0] == "word"
        columns = [c for c in self.typed if c < len(cells) and sort_of(cells[c]) == "number"]
        numbers = [
            [value_of(r[c]) if c < len(r) else np.nan for c in columns]
            for r in [cells, *below[:40]]
        ]
        values, others = np.array(numbers[0]), np.array(numbers[1:])
        steps, whole = np.diff(values), bool((values == np.floor(values)).all())
        ordered = len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())
        if not cells[0] and all(firsts) and (named or all(map(str.isdecimal, firsts))):
            return named or ordered or (whole and firsts == sorted(set(firsts), key=int))
        if self.fits(row)[1]:
            unique = len(set(firsts)) == len(firsts)
            return ordered or (whole and unique and sort_of(cells[0]) == "word")
        triangle = extent(below[0]) < len(cells) and not self.starts_triangle(row + 1)
        if self.is_mirrored(row, 2) or triangle:
            return ordered and whole and _is_far(values[1:], others[:, 1:])
        symmetric = np.array_equal(values[1 : len(others) + 1], others[: len(steps), :1].ravel())
        if not ordered or symmetric or np.isnan(others).all():
            return False
        pointed = [not r[c].lstrip("-").isdecimal() for r in below for c in columns if c < len(r)]
        fractions = np.mean(pointed) > 0.8 and cells[columns[0]].isdecimal()
        unlike = (
            len(steps) > 6 or fractions or (len(steps) > 2 and values[-1] > np.nanmax(others) + 1)
        )
        if _is_far(values, others) or (values[0] in (0, 1) and (steps == 1).all() and unlike):
            return True
        # Rising in equal steps, or for long, is rare by chance, unless the other rows do it too.
        even = (
            whole
            and len(steps) > 2 - named
            and steps[0] > 0
            and (np.ptp(steps) == 0 or len(steps) > 4)
        )
        if refuse and even and (np.diff(others) > 0).all(axis=1).mean() < 0.5:
            raise InputError(
                f"The first row of {self.name} runs {', '.join(cells[:5])}, and could be names or "
                f"data. Use --header {self.lines[row]} if it names the columns, or else --header 0."
            )
        return False

    def labels(self, row: int) -> list[str]:
        """The cells after a row's corner, if they are distinct and enough to be names."""
        cells = self.aligned(row)[:_SAMPLED_COLUMNS] if row + 1 < len(self.rows) else []
        labels = list(filter(None, cells[1:]))
        enough = len(labels) >= max(min(self.span, len(cells)) - 1, 2)
        return labels if enough and len(set(labels)) == len(labels) else []

    def is_mirrored(self, row: int, least: int) -> bool:
        labels, firsts = self.labels(row), [other[0] for other in self.rows[row + 1 :]]
        shared = min(len(labels), len(firsts))
        return shared >= least and (
            labels[:shared] == firsts[:shared] or set(labels) == set(firsts)
        )


def _is_far(values: Floats, others: Floats) -> bool:
    """Whether most of a row's numbers lie far outside those of the rows below."""
    if len(others) < 3 or not len(seen := others[np.isfinite(others)]):
        return False
    return bool(np.mean(np.abs(values - (seen.max() + seen.min()) / 2) > 1.5 * np.ptp(seen)) > 0.7)
