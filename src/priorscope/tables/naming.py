"""Which columns and rows are data: those that the user sets aside, and the one that names rows."""

import re
from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import fold, listing, locate, matches, split_lists
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import Sheet

_NAME_TITLES = re.compile(
    r"(objects?|items?|stimulus|stimuli|concept|row|sample|subject|participant|case|record|doc"
    r"|document)?(names?|ids?)?|index|idx|#|nr\.?|no\."
    # What pandas and R's readr call a column whose header cell was blank.
    r"|unnamed:\d+(\.\d+)?|\.\.\.\d+"
)
_ID_TITLES = re.compile(r".*(?:[-_. ](?i:id|no\.?|nr\.?)|[a-z](?:Id|ID))|(?i:id[-_. ].*|uid|pid)")
_SAMPLED_ROWS = 20_000


def titles_names(title: str) -> bool:
    """Whether a header cell such as "object" or "animal_id" announces names."""
    return bool(_NAME_TITLES.fullmatch(fold(title)) or _ID_TITLES.fullmatch(title))


def to_drop(
    typed: Sequence[str], known: Sequence[str], notes: list[str]
) -> tuple[list[int], list[str]]:
    """The positions of the `known` names that --drop means, and what it names besides."""
    typed = split_lists(typed, known)
    found = matches(typed, known)
    if places := sorted(set().union(*found)):
        notes.append(f"Left out, as asked: {listing(known[place] for place in places)}.")
    return places, [name for name, own in zip(typed, found, strict=True) if not own]


def set_aside(sheet: Sheet, choices: Choices) -> list[str]:
    """Apply --names, --drop and `labels` to the columns. Returns what --drop may mean of rows."""
    like, columns = choices.like or Choices(), sheet.columns
    sheet.labels = [*sheet.labels, *_columns_named(choices.labels, columns)]
    names = choices.names
    if names is None and like.names and matches([like.names], columns)[0]:
        names = like.names
    settled = names is None or fold(names) in ("none", fold(sheet.title))
    rows = sheet.row_names() if choices.drop else []
    typed = split_lists(choices.drop, [*columns, *rows])
    rest = [name for name, own in zip(typed, matches(typed, columns), strict=True) if not own]
    if names is not None and (matches([names], columns)[0] or not settled):
        sheet.name_rows_by(*_columns_named([names], columns))
    places, _ = to_drop([*typed, *like.drop], sheet.columns, sheet.notes)
    sheet.drop_columns(sheet.frame.columns[places])
    return rest


def drop_named_rows(sheet: Sheet, typed: Sequence[str]) -> list[str]:
    """Apply --drop to the rows. Returns the names that match none."""
    names = sheet.row_names() if typed else []
    rows, rest = to_drop(typed, names, sheet.notes)
    if rows:
        sheet.name_rows(names, sheet.title)
        sheet.drop_rows(sheet.frame.index[rows])
    return rest


def name_objects(sheet: Sheet, choices: Choices) -> None:
    """Take the objects' names from the likeliest column, and leave out columns of identifiers."""
    if sheet.is_array or not sheet.columns or (choices.names and sheet.names is None):
        return
    if not choices.names and (sheet.names is None or _are_row_numbers(sheet.row_names())):
        first, column = sheet.columns[0], _likeliest_text(sheet)
        if column is None and sheet.names is None and _numbers_are_names(sheet):
            column = first
        if column is not None:
            if not _is_titled(sheet, column) and sheet.text_columns != [first]:
                sheet.notes.append(f"Column {column!r} was read as names; --names chooses another.")
            sheet.name_rows_by(column)
        elif sheet.names is None and sheet.headed and len(sheet.frame) != len(sheet.columns):
            sheet.notes.append(
                "The rows are numbered, as no column seems to name them; see --names."
            )
    for column in sheet.numbers.columns[:50]:
        values = sheet.numbers[column].to_numpy()
        nameless = column in sheet.untitled or not sheet.headed
        counts = len(values) > 3 and _counts(values) and not _is_edge_of_square(sheet)
        titled = not nameless and titles_names(column) and len(values) > 2
        if (titled and _are_identifiers(values)) or (
            counts and nameless and column == sheet.columns[0]
        ):
            sheet.notes.append(f"Left out column {column!r}, which numbers the rows.")
            sheet.drop_columns([column])
        elif counts:
            sheet.notes.append(f"Column {column!r} counts the rows. If it is not data, use --drop.")


def name_records(sheet: Sheet, choices: Choices) -> None:
    """Take the rows' names from a column that is titled as names and has few repeats."""
    if sheet.is_array or choices.names or len(sheet.columns) < 2 or not sheet.headed:
        return
    data, first = {*sheet.labels, *choices.trained(sheet.columns)}, sheet.columns[0]
    titled = [
        column
        for column in sheet.columns
        if column not in data
        if column.casefold() in ("id", "name")
        or (column in sheet.numbers and _ID_TITLES.fullmatch(column))
        or (column == first and _is_titled(sheet, column))
    ]
    # Numbers go first: left among the columns, they would pass for a measurement.
    for column in sorted(titled, key=lambda column: column not in sheet.numbers):
        numeric = column in sheet.numbers
        if not (_are_identifiers(sheet.numbers[column]) if numeric else _could_name(sheet, column)):
            continue
        which = "The untitled first column" if column in sheet.untitled else f"Column {column!r}"
        if sheet.names is None:
            sheet.notes.append(f"{which} names the rows; --names none reads it as data.")
            sheet.name_rows_by(column)
        elif numeric:
            sheet.notes.append(f"{which} looks like an identifier. If it is, use --drop.")


def _columns_named(typed: Sequence[str], columns: list[str]) -> list[str]:
    """A number that is no column's name is a position."""
    meant = [
        columns[int(name) - 1]
        if not places and name.isdecimal() and 0 < int(name) <= len(columns)
        else name
        for name, places in zip(typed, matches(typed, columns), strict=True)
    ]
    return [columns[place] for place in locate(meant, columns, "column")]


def _is_titled(sheet: Sheet, column: str) -> bool:
    return sheet.headed and (column in sheet.untitled or titles_names(column))


def _could_name(sheet: Sheet, column: str) -> bool:
    names = sheet.frame[column].head(_SAMPLED_ROWS).tolist()
    return _are_short(names[:100]) and len(set(names)) >= 0.9 * len(names)


def _are_short(names: Sequence[object]) -> bool:
    return bool(np.mean([str(name).count(" ") for name in names] or [0]) < 4)


def _likeliest_text(sheet: Sheet) -> str | None:
    """The text column that the header repeats, or else has the most distinct short entries."""

    def merit(column: str) -> tuple[bool, bool, bool, bool, float]:
        names = [name for name in sheet.text(column) if name]
        share, mirrored = len(set(names)) / len(sheet.frame), _mirrors_header(sheet, column)
        return share > 0.5, mirrored, _are_short(names), titles_names(column), min(share, 0.75)

    first, texts = sheet.columns[0], sheet.text_columns
    best = max(texts, key=merit, default=None)
    if best is None or not merit(best)[0]:
        return first if first in texts and sheet.names is None else None
    return None if first not in texts and _mirrors_header(sheet, first) else best


def _numbers_are_names(sheet: Sheet) -> bool:
    """Whether a first column of numbers, such as wavelengths, names the rows."""
    column, values = sheet.columns[0], sheet.numbers.to_numpy()
    if values.shape[1] < 2:
        return False
    first, rest = values[:, 0], values[:, 1:]
    if _mirrors_header(sheet, column) or column in sheet.untitled:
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
    values = sheet.numbers.to_numpy()
    square = len(values) == values.shape[1]
    return square and bool((np.isnan(values[0]) | (values[0] == values[:, 0])).all())


def _mirrors_header(sheet: Sheet, column: str) -> bool:
    if not sheet.headed or len(sheet.frame) >= len(sheet.columns):
        return False
    names = set(sheet.text(column))
    shared = names & {*sheet.columns, *(title.removeprefix("X") for title in sheet.columns)}
    return len(names) == len(sheet.frame) and len(shared) >= max(len(names) - 1, 2)


def _are_row_numbers(names: list[str]) -> bool:
    return all(name.isdecimal() for name in names) and min(map(int, names)) < 2 * len(names)


def _are_identifiers(values: Floats) -> bool:
    whole = np.isfinite(values).all() and (values == np.floor(values)).all()
    return bool(whole and len(np.unique(values)) == len(values))


def _counts(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (values[1:] == values[:-1] + 1).all())
