"""Which columns and rows are data: those that the user sets aside, and the one that names rows."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import fold, listing, locate, matches, split_lists
from priorscope.tables.choices import Choices
from priorscope.tables.columns import TEXT, drop_rows
from priorscope.tables.sheet import Sheet

_NAME_TITLES = re.compile(
    r"(objects?|items?|stimulus|stimuli|concept|row|sample|subject|participant|case|record|doc"
    r"|document)?(names?|ids?)?|index|idx|obs|#|n[or]\.?|num|number"
    # What pandas and R's readr call a column whose header cell was blank.
    r"|unnamed:\d+(\.\d+)?|\.\.\.\d+"
)
_ID_TITLES = re.compile(
    r".*(?:[-_. ](?i:id|no\.?|nr\.?)|[a-z](?:Id|ID))"
    r"|(?i:id[-_. ].*|[up]?id|subj|subject|participant|patient|respondent)"
)
_SAMPLED_ROWS, _SAMPLED_COLUMNS = 20_000, 50


def titles_names(title: str) -> bool:
    """Whether a header cell such as "object" or "animal_id" announces names."""
    return bool(_NAME_TITLES.fullmatch(fold(title)) or _ID_TITLES.fullmatch(title))


def take_named_columns(sheet: Sheet, choices: Choices) -> None:
    """Apply `labels` and `names`. A column of labels stays in the table, even if it names rows."""
    indexed = sheet.names is not None and sheet.title not in sheet.cells
    if indexed and any(matches(choices.labels, [sheet.title])):
        sheet.cells = sheet.cells | {sheet.title: sheet.names}
    columns, names = sheet.columns, choices.names
    sheet.labels = [*sheet.labels, *columns_named(choices.labels, columns)]
    if names is None and choices.like and choices.like.names:
        names = choices.like.names if matches([choices.like.names], columns)[0] else None
    if names is None:
        return
    if matches([names], columns)[0] or fold(names) not in ("none", fold(sheet.title)):
        [column] = columns_named([names], columns)
        if column in sheet.labels:
            sheet.name_rows(sheet.text(column), column)
        else:
            sheet.name_rows_by(column)


def columns_named(typed: Sequence[str], columns: list[str]) -> list[str]:
    """The columns that a user means. A number that is no column's name is a position."""
    meant = [
        columns[int(name) - 1]
        if not places and name.isdecimal() and 0 < int(name) <= len(columns)
        else name
        for name, places in zip(typed, matches(typed, columns), strict=True)
    ]
    return [columns[place] for place in locate(meant, columns, "column")]


def to_drop(
    typed: Sequence[str], known: Sequence[str], notes: list[str]
) -> tuple[list[int], list[str]]:
    """The positions of the `known` names that the user drops, and the typed names that are left."""
    found = matches(typed, known)
    places = sorted(set().union(*found))
    if places:
        notes.append(f"Left out, as asked: {listing(known[place] for place in places)}.")
    return places, [name for name, own in zip(typed, found, strict=True) if not own]


def drop_named_columns(sheet: Sheet, choices: Choices) -> list[str]:
    """Apply `drop` to the columns. Returns the names that match none."""
    typed = split_lists(choices.drop, [*sheet.columns, *sheet.row_names()]) if choices.drop else []
    earlier = split_lists(choices.like.drop, sheet.columns) if choices.like else []
    columns = sheet.columns
    places, rest = to_drop([*typed, *earlier], columns, sheet.notes)
    sheet.drop_columns([columns[place] for place in places])
    return [name for name in rest if name in typed]


def drop_named_rows(sheet: Sheet, typed: Sequence[str], choices: Choices) -> list[str]:
    """Apply `drop` to the rows. Returns the names that match none."""
    names = sheet.row_names() if typed else []
    rows, rest = to_drop(typed, names, sheet.notes)
    if rows:
        sheet.name_rows(names, sheet.title)
        drop_rows(sheet, np.isin(np.arange(len(names)), rows), choices)
    return rest


def name_objects(sheet: Sheet, choices: Choices) -> None:
    """Take the objects' names from the likeliest column, and leave out columns of identifiers."""
    if sheet.is_array or not sheet.columns or (choices.names and sheet.names is None):
        return
    if not choices.names and (sheet.names is None or _are_row_numbers(sheet.row_names())):
        column = _likeliest_text(sheet)
        if column is None and sheet.names is None and _numbers_are_names(sheet, choices):
            column = sheet.columns[0]
        if column is not None:
            if not _is_titled(sheet, column) and sheet.text_columns != sheet.columns[:1]:
                sheet.notes.append(f"Column {column!r} was read as names.")
            sheet.name_rows_by(column)
    for column, values in list(islice(sheet.numbers.items(), _SAMPLED_COLUMNS)):
        if sheet.headed and column not in sheet.untitled:
            numbering = titles_names(column) and len(values) > 2 and _are_identifiers(values)
        else:
            leads = column == next(iter(sheet.cells)) and not _is_edge_of_square(sheet)
            numbering = leads and len(values) > 3 and _counts(values)
        if numbering and not choices.keeps(column):
            sheet.notes.append(f"Left out column {column!r}, which numbers the rows.")
            sheet.drop_columns([column])


def name_records(sheet: Sheet, choices: Choices) -> None:
    """Take the rows' names from a column that is titled as names. No identifier is a number."""
    if sheet.is_array or len(sheet.columns) < 2 or not sheet.headed:
        return
    data, first = {*sheet.labels, *choices.trained(sheet.columns)}, sheet.columns[0]
    titled = [
        column
        for column in sheet.columns
        if column.casefold() in ("id", "name")
        or (column in sheet.numbers and _ID_TITLES.fullmatch(column))
        or (column == first and _is_titled(sheet, column))
        if column not in data and not choices.keeps(column)
    ]
    if choices.names and sheet.names is None:
        return
    # Numbers go first: left among the columns, they would pass for a measurement.
    for column in sorted(titled, key=lambda column: column not in sheet.numbers):
        numbers = sheet.numbers.get(column)
        distinct = _could_name(sheet, column) if numbers is None else _are_identifiers(numbers)
        which = "The untitled first column" if column in sheet.untitled else f"Column {column!r}"
        if distinct and sheet.names is None:
            sheet.notes.append(f"{which} names the rows.")
            sheet.name_rows_by(column)
        elif distinct and numbers is not None:
            sheet.notes.append(f"Left out column {column!r}, which numbers the rows.")
            sheet.drop_columns([column])
        elif numbers is not None and _ID_TITLES.fullmatch(column) and _are_codes(numbers):
            sheet.notes.append(f"{which} holds identifiers, so it was read as text.")
            sheet.labels, sheet.types[column] = [*sheet.labels, column], TEXT
            sheet.drop_numbers([column])


def _is_titled(sheet: Sheet, column: str) -> bool:
    return sheet.headed and (column in sheet.untitled or titles_names(column))


def _could_name(sheet: Sheet, column: str) -> bool:
    names = sheet.cells[column][:_SAMPLED_ROWS].tolist()
    return _are_short(names[:100]) and len(set(names)) >= 0.9 * len(names)


def _are_short(names: Sequence[object]) -> bool:
    return sum(str(name).count(" ") for name in names) < 4 * len(names)


def _likeliest_text(sheet: Sheet) -> str | None:
    """The text column that the header repeats, or else has the most distinct short entries."""

    def merit(column: str) -> tuple[bool, bool, bool, bool, float]:
        names = sheet.text(column)[:_SAMPLED_ROWS]
        share, mirrored = len(set(names) - {""}) / len(names), mirrors_header(sheet, column)
        return (
            share > 0.5,
            mirrored,
            _are_short(names[:100].tolist()),
            titles_names(column),
            min(share, 0.75),
        )

    first, texts = sheet.columns[0], sheet.text_columns
    merits = {column: merit(column) for column in texts}
    best = max(merits, key=merits.__getitem__, default=None)
    if best is None or not merits[best][0]:
        return first if first in texts and sheet.names is None else None
    return None if first not in texts and mirrors_header(sheet, first) else best


def _numbers_are_names(sheet: Sheet, choices: Choices) -> bool:
    """Whether a first column of numbers, such as wavelengths, names the rows."""
    column, values = sheet.columns[0], sheet.values
    if values.shape[1] < 2 or choices.keeps(column):
        return False
    first, rest = values[:, 0], values[:, 1:]
    if mirrors_header(sheet, column) or column in sheet.untitled:
        return True
    if _is_titled(sheet, column):
        return len(set(sheet.text(column))) > len(first) / 2
    if not _are_identifiers(first) or len(first) < 4 or _is_edge_of_square(sheet):
        return False
    highest = np.max(rest, where=np.isfinite(rest), initial=-np.inf)
    if _counts(first):
        return len(first) >= 8 or first[-1] > highest or bool((rest[np.isfinite(rest)] % 1).any())
    square = rest.shape[1] == len(first) and not (rest > rest.T).any()
    rising = (np.diff(first) > 0).all()
    return bool(first.min() > highest and rest.shape[1] > 2 and (square or rising))


def _is_edge_of_square(sheet: Sheet) -> bool:
    """Whether the first column could be the first object's distances: 0, 1, 2 along a chain."""
    values = sheet.values
    square = len(values) == values.shape[1]
    return square and bool((np.isnan(values[0]) | (values[0] == values[:, 0])).all())


def mirrors_header(sheet: Sheet, column: str) -> bool:
    """Whether a column holds the other columns' names, as the side of a square does."""
    if not sheet.headed or sheet.height > len(sheet.columns):
        return False
    names = set(sheet.text(column))
    titles = set(sheet.columns)
    shared = [name for name in names if name in titles or f"X{name}" in titles]
    return len(names) == sheet.height and len(shared) >= max(len(names) - 1, 2)


def _are_row_numbers(names: list[str]) -> bool:
    return all(name.isdecimal() for name in names) and min(map(int, names)) < 2 * len(names)


def _are_identifiers(values: Floats) -> bool:
    whole = np.isfinite(values).all() and (values == np.floor(values)).all()
    return bool(whole and len(np.unique(values)) == len(values))


def _are_codes(values: Floats) -> bool:
    levels = np.unique(values[np.isfinite(values)])
    return len(levels) > 2 and not (levels % 1).any()


def _counts(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (values[1:] == values[:-1] + 1).all())
