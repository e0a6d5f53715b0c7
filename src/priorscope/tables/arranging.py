"""From a sheet to labelled numbers whose rows are objects."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations

import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import listing, matches, split_lists
from priorscope.tables.cells import sort_of
from priorscope.tables.choices import USE_RELATIONS, Choices
from priorscope.tables.columns import require_numbers, type_columns
from priorscope.tables.link_columns import titled_ends
from priorscope.tables.matrix import as_square
from priorscope.tables.naming import drop_named_rows, name_objects, set_aside
from priorscope.tables.oddities import without_infinities
from priorscope.tables.pairs import of_features, of_pairs, pair_columns
from priorscope.tables.sheet import Sheet, numbered_apart
from priorscope.tables.totals import drop_total_columns, drop_total_rows


@dataclass(kw_only=True, eq=False)
class Arranged:
    """A sheet's numbers, with a row for each object."""

    frame: pd.DataFrame
    sheet: Sheet
    paired: bool  # Whether the columns are the objects again.
    drop: Sequence[str] = ()  # What --drop names that has not been found yet.
    text: pd.DataFrame | None = None
    raters: dict[str, Floats] = field(default_factory=dict)
    directed: Floats | None = None  # The raters' mean before their triangles were mirrored.


def arrange(sheet: Sheet, choices: Choices) -> Arranged:
    """Type the columns, find the names and the layout, and set aside what is not data."""
    if choices.drop and abs(len(sheet.frame) - len(sheet.columns)) <= 2:
        # Dropping a row or a column first could hide that the table is a square or a triangle.
        with suppress(InputError):
            whole = arrange(sheet.copy(), replace(choices, drop=()))
            names = whole.frame.index.tolist()
            if whole.paired and all(matches(typed := split_lists(choices.drop, names), names)):
                return replace(whole, drop=typed)
    transpose = choices.transpose or sheet.objects_in_columns
    drop = set_aside(sheet, replace(choices, labels=()) if transpose else choices)
    type_columns(sheet, choices)
    if drop_total_rows(sheet):
        type_columns(sheet, choices)
    if ends := pair_columns(sheet, choices.kind):
        pairs, raters = of_pairs(sheet, ends, choices.kind)
        require_numbers(sheet, choices)
        return Arranged(frame=pairs, sheet=sheet, paired=True, drop=drop, raters=raters)
    if not choices.kind and len(sheet.columns) <= 3 and titled_ends(sheet):
        sheet.notes.append(USE_RELATIONS)
    frame, text = of_features(sheet, choices), None
    if frame is None:
        name_objects(sheet, choices)
        # A name on both sides leaves both.
        both_sides = sheet.names is not None and sheet.headed
        absent = drop_named_rows(sheet, choices.drop if both_sides else drop)
        drop = [name for name in drop if name in absent]
        drop_total_columns(sheet)
        sheet = _turned(sheet, choices) if transpose else sheet
        frame, text = _numbers_and_text(sheet)
    else:
        sheet.name_rows_by(sheet.columns[0])
        sheet.headed = True
    require_numbers(sheet, choices)
    square = as_square(frame, sheet, choices.kind or sheet.kind)
    frame = frame if square is None else square
    return Arranged(frame=frame, sheet=sheet, paired=square is not None, drop=drop, text=text)


def _turned(sheet: Sheet, choices: Choices) -> Sheet:
    """With objects in columns, a row of words describes them, and a column of words does not."""
    wordy = [c for c in sheet.text_columns if "number" not in map(sort_of, sheet.frame[c])]
    if wordy := [*wordy, *(c for c in sheet.labels if c in sheet.frame and c not in wordy)]:
        sheet.notes.append(f"Not read as data, being text or labels: {listing(wordy)}.")
    sheet.drop_columns(wordy)
    turned = sheet.transposed()
    set_aside(turned, Choices(labels=choices.labels))
    type_columns(turned, choices)
    return turned


def _numbers_and_text(sheet: Sheet) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    texts = sheet.text_columns
    if not sheet.columns:
        raise InputError(f"{sheet.name} has no column of numbers beside its names.")
    if texts == sheet.columns:
        line = sheet.frame.index[0]
        raise InputError(
            f"There is no column of numbers: {sheet.place(line, texts[0])} holds "
            f"{listing([sheet.frame.iat[0, 0]])}. Features must be numbers, or yes and no."
            + f" {USE_RELATIONS}"
            * _could_list_links(sheet)
        )
    if texts:
        sheet.notes.append(f"Not read as data, being text or labels: {listing(texts)}.")
    names = numbered_apart(sheet.row_names(), sheet.notes)
    values = without_infinities(sheet.numbers.to_numpy(), sheet.notes)
    words = {column: sheet.text(column).tolist() for column in texts}
    text = pd.DataFrame(words, names, dtype=object) if texts else None
    return pd.DataFrame(values, names, sheet.numbers.columns, copy=False), text


def _could_list_links(sheet: Sheet) -> bool:
    """Whether two columns of words draw on the same names, as winners and losers do."""
    columns = [set(sheet.row_names()), *(set(sheet.text(own)) for own in sheet.columns[:12])]
    return any(first & second - {""} for first, second in combinations(columns, 2))
