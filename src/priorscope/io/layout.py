"""Finding the table among a file's rows: titles, then the header, the data, and remarks below."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from priorscope.arrays import Integers
from priorscope.errors import InputError, Option
from priorscope.io.header import Rows, extent, find_header
from priorscope.names import listing, tidy
from priorscope.tables.cells import as_cell, cell_type, is_filled, written
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import Sheet, numbered_apart, require_cells

_REMARK = re.compile(
    r"[*†©]|(notes?|sources?|quelle|copyright|exported|generated|created|downloaded)\b|n ?=",
    re.IGNORECASE,
)


def rows_of(values: Iterable[Sequence[Any]]) -> Rows:
    """The rows of a workbook or an array that hold any cells."""
    cells = {line: list(map(as_cell, row)) for line, row in enumerate(values, 1)}
    rows = {line: row for line, row in cells.items() if extent(row)}
    width = max(map(extent, rows.values()), default=0)
    return {line: row[:width] for line, row in rows.items()}


@dataclass(eq=False)
class Layout:
    """A file's `header`, which is empty if it has none, and its rows of data."""

    name: str
    header: list[str]
    body: Rows
    notes: list[str]
    separator: str | None
    captions: list[Any]

    def titles(self) -> list[str]:
        width = max(map(len, self.body.values()))
        return self.header + [""] * (width - len(self.header))

    def sheet(self) -> Sheet:
        width = len(self.titles())
        require_cells(len(self.body) * width, self.name)
        rows = [row + [""] * (width - len(row)) for row in self.body.values()]
        return self.sheet_of(list(np.array(rows, object).T), np.array([*self.body]))

    def sheet_of(self, cells: list[Any], lines: Integers, decimal: str = "") -> Sheet:
        """These columns under the header, without those that are untitled and empty."""
        titles, headed, notes = self.titles(), any(self.header), self.notes
        kept = [at for at, title in enumerate(titles) if title or any(map(is_filled, cells[at]))]
        numbered = "column {}" if headed else "{}"
        columns = [titles[at] or numbered.format(place) for place, at in enumerate(kept, 1)]
        columns = numbered_apart(columns, notes)
        return Sheet(
            name=self.name,
            cells={column: cells[at] for column, at in zip(columns, kept, strict=True)},
            lines=lines,
            notes=notes,
            headed=headed,
            untitled={c for c, at in zip(columns, kept, strict=True) if headed and not titles[at]},
            captions=dict(zip(titles, map(written, self.captions), strict=False)),
            row_word="line" if self.separator else "row",
            separator=self.separator,
            decimal=decimal,
        )


def find_layout(
    rows: Rows, name: str, choices: Choices, notes: list[str], separator: str | None = None
) -> Layout:
    """The header and the data among some rows, with notes on what lay above and below them."""
    asked, word = choices.header, "line" if separator else "row"
    if asked and asked not in rows:
        fault = f"{word} {asked} of {name} is empty, a comment or past its end"
        raise InputError(Option("header", asked), f" points to no row of the table: {fault}.")
    lines = [line for line in rows if line >= (asked or 0)]
    footer = _footer(rows, lines)
    lines = lines[: len(lines) - len(footer)]
    header = find_header({line: rows[line] for line in lines}, name, choices, bool(separator))
    if header.start >= len(lines):
        fault = f"{name} has a header but no rows of data."
        raise ask(fault, {Option("header", 0): "if its one row is data"})
    top, *between = lines[header.row : max(header.start, header.row + 1)]
    below = lines[header.start :]
    # Files that were joined end to end repeat their header.
    titled = header.names and "number" not in map(cell_type, rows[top][:20])
    repeats = [line for line in below[1:] if titled and rows[line] == rows[top]]
    remarks = {
        "Skipped {} above the table.": lines[: header.row],
        "Found no header, so the data begin at {}.": [] if header.names or asked == 0 else [top],
        "Skipped {} below the names.": between,
        "Skipped the repeated header in {}.": repeats[:1],
        "Skipped {} below the table.": footer,
    }
    for remark, own in remarks.items():
        if own:
            span = f" {own[0]}" if len(own) == 1 else f"s {own[0]} to {own[-1]}"
            notes.append(remark.format(f"{word}{span} ({listing([_opening(rows[own[0]])])})"))
    body = {line: rows[line] for line in sorted({*below}.difference(repeats))}
    if max(map(len, body.values())) == 1:
        body = _with_empty_cells(body, bool(separator), notes)
    return Layout(
        name, [*header.names], body, notes, separator, rows[between[0]] if between else []
    )


def _with_empty_cells(column: Rows, delimited: bool, notes: list[str]) -> Rows:
    """A spreadsheet saves an empty cell of its only column as an empty row."""
    lone = [after - 1 for before, after in pairwise(column) if after - before == 2]
    if not lone or len(lone) == len(column) - 1:
        return column
    if delimited and cell_type(column[max(column)][0]) != "word":
        notes.append('Empty lines are not rows. Write NA or "" for a missing cell.')
        return column
    return dict(sorted((column | {line: [""] for line in lone}).items()))


def _opening(row: Sequence[Any]) -> str:
    return tidy(written(next(filter(is_filled, row), "")))


def _footer(rows: Rows, lines: list[int]) -> list[int]:
    """Remarks follow an empty row, stand alone on their line, or open as "Source" does."""
    usual, last = rows[lines[len(lines) // 2]], lines[-20:]
    filled = [sum(map(is_filled, rows[line][:50])) for line in last]
    stop = len(last)
    for at in range(len(last) - 1, 1, -1):
        row, span = rows[last[at]], max(filled[:at])
        opening, has_numbers = _opening(row), "number" in map(cell_type, row[:50])
        remark = _REMARK.match(opening) and (span > 1 or cell_type(_opening(usual)) != "word")
        sparse = filled[at] <= span / 2 or (len(row) != len(usual) and not has_numbers)
        if cell_type(opening) != "word" or not (sparse or (remark and ":" in opening)):
            break
        alone = filled[at] == 1 and (len(row) == 1 or opening.count(" ") > 3)
        gap = last[at] - last[at - 1] > 1 == last[at - 1] - last[at - 2]
        ends_triangle = extent(rows[last[at - 1]]) == 2 < span
        # A case may be called Source, or be starred: a remark has no number that fits a column.
        is_case = has_numbers and len(row) == len(usual) and ":" not in opening
        if (remark and not is_case) or (gap and not has_numbers) or (alone and not ends_triangle):
            stop = at
    return last[stop:]
