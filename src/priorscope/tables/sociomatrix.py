"""A square of links or counts as it is printed: a marked diagonal, margins, or uneven sides."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.names import counted, listing
from priorscope.tables.arranging import arrange
from priorscope.tables.cells import sort_of
from priorscope.tables.choices import Choices
from priorscope.tables.matrix import name_keys
from priorscope.tables.objects import ObjectTable, objects_of
from priorscope.tables.sheet import Sheet, as_sheet


def of_square(sheet: Sheet, choices: Choices, absent: float | None) -> ObjectTable:
    """The table from row to column. `absent` is the user's value for a pair that is not given."""
    sheet = _without_diagonal_marks(sheet)
    try:
        return objects_of([sheet.copy()], choices)
    except InputError:
        arranged = arrange(sheet, replace(choices, kind="features"))
        rows, columns = (set(name_keys(side)) for side in arranged.frame.axes)
        if rows == columns or (not sheet.headed and len(rows) == len(columns)):
            raise
    if sheet.names is None or not sheet.headed or 2 * len(rows & columns) <= len(rows | columns):
        raise InputError(
            f"{sheet.name} is neither a square table nor a list of links: it has "
            f"{counted(len(rows), 'row')} and {counted(len(columns), 'column')} of numbers. "
            "Title a list's two ends 'from' and 'to'. For objects by features, use `forms`."
        )
    square = as_sheet(_evened(arranged.frame, sheet, absent), sheet.name)
    square.notes = sheet.notes
    return objects_of([square], Choices(kind="counts", objects=choices.objects, drop=arranged.drop))


def _without_diagonal_marks(sheet: Sheet) -> Sheet:
    """Blank a mark such as X or * that stands wherever a row meets the column of its own name."""
    if not sheet.headed or not sheet.columns or len(sheet.frame) > 2 * len(sheet.columns):
        return sheet
    names = sheet.text(sheet.columns[0]) if sheet.names is None else sheet.names
    place = {key: at for at, key in enumerate(name_keys(sheet.frame.columns))}
    own = [(row, place[key]) for row, key in enumerate(name_keys(pd.Index(names))) if key in place]
    marks = {sheet.frame.iat[cell] for cell in own}
    if len(own) < 3 or not all(sort_of(mark) in ("word", "letter") for mark in marks):
        return sheet
    sheet = replace(sheet.copy(), frame=sheet.frame.copy())
    for cell in own:
        sheet.frame.iat[cell] = ""
    return sheet


def _evened(frame: pd.DataFrame, sheet: Sheet, absent: float | None) -> pd.DataFrame:
    """Drop margins that are sums, and give every other name both a row and a column."""
    keys = [name_keys(side) for side in frame.axes]
    names = dict(zip(keys[1], frame.columns, strict=True))
    names |= dict(zip(keys[0], frame.index, strict=True))
    frame = pd.DataFrame(frame.to_numpy(), *keys)
    shared = frame.index.intersection(frame.columns, sort=False)
    core, margins = frame.loc[shared, shared], []
    for sides, sums in ((frame.loc[shared], core.sum(axis=1)), (frame[shared].T, core.sum())):
        margins += [key for key in sides if key not in shared and (sides[key] == sums).all()]
    if margins:
        sheet.notes.append(f"Left out {listing(names[key] for key in margins)}, being sums.")
        frame = frame.drop(index=margins, columns=margins, errors="ignore")
    lacking = frame.index.symmetric_difference(frame.columns, sort=False)
    if len(lacking):
        who = listing(names[key] for key in lacking)
        if absent is None and not _is_cross_tabulated(frame.rename(names).rename(columns=names)):
            raise InputError(
                f"In {sheet.name}, only the rows or only the columns have {who}. Correct a name, "
                "or use --drop for what is no object, or --absent zero if they have no such links."
            )
        meaning = "missing" if absent else "0"
        sheet.notes.append(f"Only one side has {who}, so their other links are {meaning}.")
    order = frame.index.union(frame.columns, sort=False)
    labels = [names[key] for key in order]
    square = frame.reindex(index=order, columns=order, fill_value=absent or 0.0)
    return pd.DataFrame(square.to_numpy(), labels, labels)


def _is_cross_tabulated(frame: pd.DataFrame) -> bool:
    """Whether the table looks as pandas' `crosstab` or R's `table` leaves one.

    They sort both sides, and omit the row of one who never wins. So no row or column is empty.
    """
    sortings = (str, str.casefold, lambda name: (len(name), name))
    in_order = any(
        all(list(side) == sorted(side, key=key) for side in frame.axes) for key in sortings
    )
    used = frame.to_numpy() > 0
    filled = used.any(axis=0).all() and used.any(axis=1).all()
    return bool(in_order and filled and not np.isnan(frame.to_numpy()).any())
