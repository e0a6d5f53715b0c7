"""Finding the column that names a table's rows."""

import re
from collections.abc import Iterable

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import fold
from priorscope.tables.columns import UNIT, text_columns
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
            if not _is_titled_names(sheet, column) and (column > 0 or text != [0]):
                sheet.notes.append(
                    f"Column {sheet.columns[column]!r} was read as names; --names chooses another."
                )
            sheet = sheet.named_by(column)
        elif sheet.rows is None and sheet.headed and len(sheet.lines) != len(sheet.columns):
            sheet.notes.append(
                "The rows are numbered, as no column seems to name them; see --names."
            )
    if fixed and sheet.rows is None:
        return sheet
    counters = [column for column in range(len(sheet.columns))[:50] if _is_counter(sheet, column)]
    for column in counters:
        sheet.notes.append(f"Left out column {sheet.columns[column]!r}, which numbers the rows.")
    return sheet.without_columns(counters)


def with_record_names(sheet: Sheet, keep: set[str]) -> Sheet:
    """Take the rows' names from a column that is titled as names and has few repeats."""
    if sheet.bare or sheet.rows is not None or len(sheet.columns) < 2:
        return sheet
    text = text_columns(sheet)
    titled = [
        column
        for column, title in enumerate(sheet.columns)
        if title not in keep
        and (_is_titled_names(sheet, 0) if column == 0 else title.casefold() in ("id", "name"))
    ]
    # Numbers go first: left among the columns, they would pass for a measurement.
    for column in sorted(titled, key=text.__contains__):
        if _could_name_rows(sheet, column, column in text):
            title = sheet.columns[column]
            which = "The untitled first column" if title in sheet.unnamed else f"Column {title!r}"
            sheet.notes.append(f"{which} names the rows; --names none reads it as data.")
            return sheet.named_by(column)
    return sheet


def _could_name_rows(sheet: Sheet, column: int, is_text: bool) -> bool:
    if not is_text:
        return _are_distinct_whole(sheet.numbers[:, column])
    names = sheet.cells[column]
    return _are_short(names[:100]) and len(set(names)) >= 0.9 * len(names)


def _are_short(names: Iterable[str]) -> bool:
    return bool(np.mean([name.count(" ") for name in names] or [0]) < 4)


def _is_titled_names(sheet: Sheet, column: int) -> bool:
    title = sheet.columns[column]
    return sheet.headed and (title in sheet.unnamed or titles_names(title))


def _likeliest_text(sheet: Sheet, text: list[int]) -> int | None:
    """The text column with the most distinct short entries; a fitting title, then order, decide."""

    def merit(column: int) -> tuple[bool, bool, bool, float]:
        names = [name for name in sheet.text(column) if name]
        share = len(set(names)) / len(sheet.lines)
        titled = titles_names(sheet.columns[column])
        return share > 0.5, _are_short(names), titled, min(share, 0.75)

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
    if not _are_distinct_whole(first) or len(first) < 4 or _is_edge_of_square(sheet):
        return False
    if sheet.styles.get(0) == UNIT and list(sheet.styles.values()).count(UNIT) == 1:
        return True
    highest = np.max(rest, where=np.isfinite(rest), initial=-np.inf)
    if _counts(first):
        return len(first) >= 8 or first[-1] > highest or bool((rest[np.isfinite(rest)] % 1).any())
    apart = first.min() > highest and len(sheet.columns) > 3
    square = rest.shape[1] == len(first) and not (rest > rest.T).any()
    return bool(apart and (square or (np.diff(first) > 0).all()))


def _is_edge_of_square(sheet: Sheet) -> bool:
    """Whether the first column could be the first object's distances: 0, 1, 2 along a chain."""
    numbers = sheet.numbers
    if len(numbers) != numbers.shape[1]:
        return False
    return bool((np.isnan(numbers[0]) | (numbers[0] == numbers[:, 0])).all())


def _matches_header(sheet: Sheet) -> bool:
    names = set(sheet.text(0))
    shared = names & {name.removeprefix("X") for name in sheet.columns[1:]}
    fits = sheet.headed and len(names) == len(sheet.lines) < len(sheet.columns)
    return fits and len(shared) >= max(len(names) - 1, 2)


def _is_counter(sheet: Sheet, column: int) -> bool:
    values = sheet.numbers[:, column]
    if _is_titled_names(sheet, column) and sheet.columns[column] not in sheet.unnamed:
        return len(values) > 2 and _are_distinct_whole(values)
    unnamed = sheet.columns[column] in sheet.unnamed or not sheet.headed
    return (
        column == 0
        and unnamed
        and len(values) > 3
        and _counts(values)
        and not _is_edge_of_square(sheet)
    )


def _are_row_numbers(names: list[str]) -> bool:
    return all(name.isdecimal() for name in names) and min(map(int, names)) < 2 * len(names)


def _are_distinct_whole(values: Floats) -> bool:
    whole = np.isfinite(values).all() and (values % 1 == 0).all()
    return bool(whole and len(np.unique(values)) == len(values))


def _counts(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (values[1:] == values[:-1] + 1).all())
