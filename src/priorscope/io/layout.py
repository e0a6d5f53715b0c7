"""From a file's rows to the table among them, saying what lay above and below it."""

import re
from bisect import bisect_left

import numpy as np

from priorscope.errors import InputError
from priorscope.io.grid import Grid, extent
from priorscope.io.headers import Head, Sample, after_header, find_head
from priorscope.names import listing, tidy
from priorscope.tables.cells import sort_of
from priorscope.tables.naming import titles_names
from priorscope.tables.sheet import Sheet

_REMARK = re.compile(
    r"[*†©]|(notes?|sources?|quelle|copyright|exported|generated|created|downloaded)\b|n ?=",
    re.IGNORECASE,
)
_MAX_FOOTER_ROWS = 20


def find_table(grid: Grid, header: int | None) -> Sheet:
    """The table in a grid. `header` is the number of the row of names, or 0 if there is none."""
    stop = _before_footer(grid)
    if header:
        grid, stop = _from_line(grid, header, stop)
    sample = Sample(grid, stop)
    head = Head(0, after_header(sample, 0), 0) if header else find_head(sample)
    if header == 0:
        head = Head(head.top, head.top)
    names = _names(sample, head, trust_comment=header is None)
    if head.start >= stop:
        raise InputError(
            f"{grid.name} has a header but no rows of data. If its one row is data, use --header 0."
        )
    grid.notes += _layout_notes(sample, head, stop, guessed=header is None, named=bool(names))
    numbers, cells = grid.body(head.start, stop, len(names))
    names += [""] * (numbers.shape[1] - len(names))
    empty = [c for c, column in cells.items() if not names[c] and not any(map(str.strip, column))]
    positions = np.cumsum(~np.isin(np.arange(len(names)), empty))
    columns = [name or str(position) for name, position in zip(names, positions, strict=True)]
    headed = any(names)
    if headed:
        columns = [name or f"column {at}" for name, at in zip(names, columns, strict=True)]
    return Sheet(
        name=grid.name,
        numbers=numbers,
        cells=cells,
        columns=columns,
        headed=headed,
        unnamed=frozenset(set(columns) - set(names) if headed else ()),
        lines=np.array(grid.lines[head.start : stop]),
        line_word=grid.line_word,
        separator=grid.separator,
        notes=grid.notes,
    ).without_columns(empty)


def _from_line(grid: Grid, header: int, stop: int) -> tuple[Grid, int]:
    row = bisect_left(grid.lines, header)
    if row >= stop or grid.lines[row] != header:
        raise InputError(
            f"--header {header} points to no row of the table: {grid.line_word} {header} of "
            f"{grid.name} is empty, a comment or past its end."
        )
    return grid.starting_at(row), stop - row


def _before_footer(grid: Grid) -> int:
    """The end of the table: remarks follow an empty row, or open with a word such as "Source"."""
    count = len(grid.rows)
    usual_length = len(grid.rows[count // 2])
    first = max(count - (4 if usual_length > 2_000 else _MAX_FOOTER_ROWS), 0)
    rows = grid.rows[first:]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    stop = count
    for index in range(len(rows) - 1, 1, -1):
        span = max(filled[:index])
        opening = _opening(rows[index])
        remark = bool(_REMARK.match(opening))
        numbers = sum(sort_of(cell) == "number" for cell in rows[index][:50])
        sparse = filled[index] == 1 < span or filled[index] <= span / 2
        sparse |= numbers == 0 and len(rows[index]) != usual_length
        if sort_of(opening) != "word" or not (sparse or (remark and ":" in opening)):
            break
        in_one_cell = filled[index] == 1 and (len(rows[index]) == 1 or opening.count(" ") > 3)
        gap = grid.follows_gap(first + index) and not grid.follows_gap(first + index - 1)
        ends_triangle = extent(rows[index - 1]) == 2 < span
        if remark or (gap and numbers == 0) or (in_one_cell and not ends_triangle):
            stop = first + index
    return stop


def _opening(row: list[str]) -> str:
    return tidy(next((cell for cell in row if cell.strip()), ""))


def _names(sample: Sample, head: Head, trust_comment: bool) -> list[str]:
    """The columns' names. Other header rows fill gaps in them, and tell repeated names apart."""
    if head.names is None:
        comment = sample.grid.comment or []
        fitting = len(comment) == sample.width and not sample.fits(comment)[0] and head.top == 0
        return list(map(tidy, comment)) if trust_comment and fitting and sample.typed else []
    names = list(map(tidy, sample.aligned(head.names)))
    for row in range(head.names + 1, head.start):
        names_the_index = sample.filled[row] == 1 < sample.width and row > head.top + 1
        if names_the_index and sample.rows[row][0].strip():
            names[0] = tidy(sample.rows[row][0])
    if head.names == 0 or sample.grid.follows_gap(head.names):
        return names
    groups = list(map(tidy, sample.rows[head.names - 1]))
    groups += [""] * (len(names) - len(groups))
    if sample.filled[head.names - 1] < 2:
        return names
    given = [name for name in names if name]
    if len(set(given)) == len(given):
        return [name or group for name, group in zip(names, groups, strict=False)]
    group, joined = "", []
    for name, own_group in zip(names, groups, strict=False):
        group = own_group or group
        joined.append(
            f"{group} {name}".strip() if name and given.count(name) > 1 else name or own_group
        )
    return joined


def _names_look_like_data(sample: Sample, row: int) -> bool:
    announced = sample.rows[row][0] and titles_names(sample.rows[row][0])
    return bool(sample.typed) and not announced and not sample.is_wordy(row)


def _layout_notes(sample: Sample, head: Head, stop: int, guessed: bool, named: bool) -> list[str]:
    grid, notes = sample.grid, []

    def where(start: int, end: int) -> str:
        first, last = grid.lines[start], grid.lines[end - 1]
        opening = listing([_opening(grid.rows[start])])
        span = f" {first}" if first == last else f"s {first} to {last}"
        return f"{grid.line_word}{span} ({opening})"

    if head.top:
        notes.append(f"Skipped {where(0, head.top)} above the table.")
    if head.names is None and guessed:
        found = "The columns' names are from the comment" if named else "Found no header"
        notes.append(
            f"{found}, so the data begin at {where(head.top, head.top + 1)}; see --header."
        )
    elif head.names is not None:
        line = f"{grid.line_word} {grid.lines[head.names]}"
        if head.start - head.top > 1:
            notes.append(
                f"The header is {where(head.top, head.start)}, and the names are those in {line}; "
                "--header chooses others."
            )
        elif guessed and _names_look_like_data(sample, head.names):
            notes.append(
                f"The numbers in {line} were read as names; --header 0 reads them as data."
            )
        if sample.lacks_corner(head.names):
            notes.append("The header is one cell short, so the first column names the rows.")
    if stop < len(grid.rows):
        notes.append(f"Skipped {where(stop, len(grid.rows))} below the table.")
    return notes
