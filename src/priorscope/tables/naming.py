"""Finding the column that names a table's rows."""

import re

import numpy as np

from priorscope.arrays import Floats
from priorscope.tables.columns import text_columns
from priorscope.tables.names import fold
from priorscope.tables.sheet import Sheet

_NAME_TITLES = re.compile(
    r"(objects?|items?|stimulus|stimuli|concept|row|sample|subject|participant|case|record|doc"
    r"|document)?(names?|ids?)?|index|idx|#|nr\.?|no\."
)
# What pandas and R's readr call a column whose header cell was blank.
_PLACEHOLDERS = re.compile(r"unnamed:\d+(\.\d+)?|\.\.\.\d+")


def titles_names(title: str) -> bool:
    """Whether a header cell such as "object" or "ID" announces names."""
    return bool(_NAME_TITLES.fullmatch(fold(title)) or _PLACEHOLDERS.fullmatch(fold(title)))


def with_object_names(sheet: Sheet, *, fixed: bool) -> Sheet:
    """Take the objects' names from the likeliest column, and leave out columns of row numbers.

    With `fixed`, the user has chosen the names.
    """
    if sheet.bare:
        return sheet
    text = text_columns(sheet)
    if not fixed and (sheet.rows is None or _are_row_numbers(sheet.rows)):
        column = _likeliest_text(sheet, text)
        if column is None and sheet.rows is None and _first_column_is_names(sheet):
            column = 0
        if column is not None:
            if column not in text or len(text) > 1 or column > 0:
                sheet.notes.append(
                    f"Column {sheet.columns[column]!r} was read as names; --names chooses another."
                )
            sheet = sheet.named_by(column)
    counters = [column for column in range(len(sheet.columns))[:50] if _is_counter(sheet, column)]
    for column in counters:
        sheet.notes.append(f"Left out column {sheet.columns[column]!r}, which numbers the rows.")
    return sheet.without_columns(counters)


def with_record_names(sheet: Sheet, keep: set[str]) -> Sheet:
    """Take the rows' names from a first column that is titled as names and has no repeats."""
    if sheet.bare or sheet.rows is not None or len(sheet.columns) < 2 or sheet.columns[0] in keep:
        return sheet
    if not _is_titled_names(sheet, 0):
        return sheet
    if not (0 in text_columns(sheet) or _are_distinct_whole(sheet.numbers[:, 0])):
        return sheet
    named = sheet.named_by(0)
    names = named.row_names()
    is_prose = np.mean([name.count(" ") for name in names[:100]]) > 5
    if is_prose or len(set(names)) < 0.9 * len(names):
        return sheet
    sheet.notes.append(
        f"Column {sheet.columns[0]!r} was read as the rows' names; --names none reads it as data."
    )
    return named


def _is_titled_names(sheet: Sheet, column: int) -> bool:
    title = sheet.columns[column]
    return sheet.headed and (title in sheet.unnamed or titles_names(title))


def _likeliest_text(sheet: Sheet, text: list[int]) -> int | None:
    """The text column with the most distinct short entries; a fitting title, then order, decide."""

    def merit(column: int) -> tuple[bool, bool, bool, float]:
        names = [name for name in sheet.text(column) if name]
        share = len(set(names)) / len(sheet.lines)
        short = np.mean([name.count(" ") for name in names] or [0]) < 4
        titled = titles_names(sheet.columns[column])
        return share > 0.5, bool(short), titled, min(share, 0.75)

    best = max(text, key=merit, default=None)
    if best is None or not merit(best)[0]:
        return 0 if 0 in text and not sheet.rows else None
    return None if best > 0 and _matches_header(sheet) else best


def _first_column_is_names(sheet: Sheet) -> bool:
    """Whether a first column of numbers, such as wavelengths, names the rows."""
    if len(sheet.columns) < 2:
        return False
    first, rest = sheet.numbers[:, 0], sheet.numbers[:, 1:]
    if _matches_header(sheet):
        return True
    if _is_titled_names(sheet, 0):
        return sheet.columns[0] in sheet.unnamed or len(set(sheet.text(0))) > len(first) / 2
    if not _are_distinct_whole(first) or len(first) < 4 or np.isnan(rest).all():
        return False
    if _counts(first):
        return len(first) >= 8 or first[-1] > np.nanmax(rest) or np.nanmax(rest % 1) > 0
    apart = first.min() > np.nanmax(rest) and len(sheet.columns) > 3
    return bool(apart and ((np.diff(first) > 0).all() or rest.shape[1] == len(first)))


def _matches_header(sheet: Sheet) -> bool:
    names = set(sheet.text(0))
    shared = names & {name.removeprefix("X") for name in sheet.columns[1:]}
    return sheet.headed and len(names) == len(sheet.lines) and len(shared) >= max(len(names) - 1, 2)


def _is_counter(sheet: Sheet, column: int) -> bool:
    values = sheet.numbers[:, column]
    if _is_titled_names(sheet, column) and sheet.columns[column] not in sheet.unnamed:
        return len(values) > 2 and _are_distinct_whole(values)
    unnamed = sheet.columns[column] in sheet.unnamed or not sheet.headed
    return column == 0 and unnamed and len(values) > 3 and _counts(values)


def _are_row_numbers(names: list[str]) -> bool:
    return all(name.isdecimal() for name in names) and min(map(int, names)) < 2 * len(names)


def _are_distinct_whole(values: Floats) -> bool:
    whole = np.isfinite(values).all() and (values % 1 == 0).all()
    return bool(whole and len(np.unique(values)) == len(values))


def _counts(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
