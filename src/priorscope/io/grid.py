"""A file's rows as lists of cells, before it is known which are titles, headers and data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.tables.sheet import Cells

Body = tuple[Floats, dict[int, Cells]]


@dataclass(kw_only=True, eq=False)
class Grid:
    """`rows` leaves out empty rows, which show as gaps in `lines`, the rows' numbers from 1.

    `comment` is the comment just above the first row, where NumPy writes a header.
    """

    name: str
    rows: Sequence[list[str]]
    lines: Sequence[int]
    line_word: str = "row"
    separator: str | None = None
    comment: list[str] | None = None
    notes: list[str] = field(default_factory=list)

    def body(self, start: int, stop: int, named: int) -> Body:
        """Some rows as a sheet's `numbers` and `cells`, under a header of `named` cells."""
        return padded(self.rows[start:stop], named)

    def starting_at(self, row: int) -> "Grid":
        return replace(self, rows=self.rows[row:], lines=self.lines[row:])

    def follows_gap(self, row: int) -> bool:
        return row > 0 and self.lines[row] > self.lines[row - 1] + 1


def padded(rows: Sequence[list[str]], least: int) -> Body:
    """Rows of any lengths as columns of cells, none of them read yet."""
    width = max(least, max(map(len, rows)))
    cells = np.full((len(rows), width), "", dtype=object)
    for index, row in enumerate(rows):
        cells[index, : len(row)] = row
    return np.full(cells.shape, np.nan), dict(enumerate(cells.T))


def extent(row: list[str]) -> int:
    """The length of a row without the blank cells at its end."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length
