"""A table whose rows are cases and whose columns may hold numbers or categories."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.names import counted, distinct, listing, matches, tidy
from priorscope.tables.cells import MISSING_ANYWHERE, usual_spellings
from priorscope.tables.cleaning import (
    blank_infinities,
    missing_code_notes,
    prepared,
    require_dropped,
    without_named_rows,
)
from priorscope.tables.columns import ANSWERS, require_numbers, spelling_notes, text_columns
from priorscope.tables.dates import UnclearDatesError, days_since_1970
from priorscope.tables.naming import with_record_names
from priorscope.tables.options import Options
from priorscope.tables.sheet import Cells, Sheet, as_cells

_MAX_CATEGORIES = 10_000
_LONGEST_CATEGORY = 80
_COLUMNS_CHECKED_FOR_CODES = 500


@dataclass(frozen=True, kw_only=True, eq=False)
class Records:
    """`frame` has float columns and text columns, with NaN for a missing cell in either.

    Its index holds the rows' names if the file has them, else their numbers from 1. `notes` say
    what was read and left out. `answers` has, for each column of yes and no that was read as 1 and
    0, the user's own words for 0 and for 1.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    answers: dict[str, tuple[str, str]] = field(default_factory=dict)


def records_of(sheet: Sheet, options: Options) -> Records:
    """Give each column of a sheet one type. No named column is left out unless the user asks."""
    sheet = sheet.joined()
    if options.transpose:
        sheet = sheet.transposed()
    labels = {sheet.columns[c] for found in matches(options.labels, sheet.columns) for c in found}
    sheet, unmatched = prepared(sheet, options)
    if options.names is None:
        sheet = with_record_names(sheet, keep=labels)
    sheet, unmatched = without_named_rows(sheet, unmatched)
    require_dropped(unmatched, [*sheet.columns, *(sheet.rows or ())])
    if not sheet.columns:
        raise InputError(f"No columns of {sheet.name} are left to read.")
    wordy = text_columns(sheet, categories=True)
    numeric = sheet.without_columns(wordy)
    require_numbers(numeric)
    blank_infinities(numeric.numbers, sheet.notes)
    sheet.notes += spelling_notes(numeric)
    for column, name in enumerate(numeric.columns[:_COLUMNS_CHECKED_FOR_CODES]):
        sheet.notes += missing_code_notes(numeric.numbers[:, column], f" of column {name!r}")

    names = distinct(sheet.columns)
    if repeated := [new for old, new in zip(sheet.columns, names, strict=True) if old != new]:
        sheet.notes.append(f"Repeated column names were numbered: {listing(repeated)}.")
    frame = pd.DataFrame(numeric.numbers, columns=np.delete(as_cells(names), wordy), copy=False)
    if wordy:
        text = {names[c]: _text(sheet, c, options, sheet.columns[c] in labels) for c in wordy}
        frame = pd.concat([frame, pd.DataFrame(text)], axis=1)[list(names)]
    frame.index = _index(sheet)
    answers = {
        names[column]: _own_answers(sheet, column)
        for column, style in sheet.styles.items()
        if style == ANSWERS and column not in wordy
    }
    return Records(
        frame=frame, notes=(_described(frame, sheet.name), *sheet.notes), answers=answers
    )


def _index(sheet: Sheet) -> pd.Index:
    if sheet.rows is None:
        return pd.RangeIndex(1, len(sheet.lines) + 1)
    return pd.Index(distinct(sheet.row_names()), name=sheet.row_title or None)


def _described(frame: pd.DataFrame, name: str) -> str:
    text = [column for column, dtype in frame.dtypes.items() if dtype.kind != "f"]
    of_text = f" (text in {listing(text)})" if text else ""
    missing = counted(int(frame.isna().to_numpy().sum()), "missing cell")
    rows, columns = counted(len(frame), "row"), counted(frame.shape[1], "column")
    return f"Read {name}: {rows}, {columns}{of_text}, {missing}."


def _own_answers(sheet: Sheet, column: int) -> tuple[str, str]:
    no, yes = (sheet.cells[column][sheet.numbers[:, column] == value][:1] for value in (0, 1))
    return tidy(no[0]) if len(no) else "no", tidy(yes[0]) if len(yes) else "yes"


def _text(sheet: Sheet, column: int, options: Options, verbatim: bool) -> Any:
    """A column of words, or of days if they are all dates. Each distinct cell is read once."""
    codes, cells = pd.factorize(sheet.cells[column])
    texts = as_cells(
        tidy(cell) if len(cell) <= _LONGEST_CATEGORY else cell.strip() for cell in cells
    )
    missing = MISSING_ANYWHERE.union(options.missing)
    given = np.array([text not in missing for text in texts])
    name, count = sheet.columns[column], int((~np.isnan(sheet.numbers[:, column])).sum())
    if not verbatim and given.any():
        try:
            days = days_since_1970(texts[given].tolist())
        except UnclearDatesError:
            days = None
            sheet.notes.append(
                f"Dates such as {texts[given][0]!r} in column {name!r} could have the day or the "
                "month first, so they were kept as text. Write them as 2024-01-31, or use --drop."
            )
        if days is not None:
            sheet.notes.append(f"The dates in column {name!r} were read as days since 1970.")
            values = np.full(len(texts), np.nan)
            values[given] = days
            return values[codes]
    if count >= len(codes) / 10 and sheet.styles.get(column) != ANSWERS:
        word = listing(sheet.cells[column][sheet.words[column]][:1])
        sheet.notes.append(
            f"Column {name!r} mixes numbers with words such as {word}, so it was read as text. "
            "If the words mean missing, use --missing."
        )
    if len(texts) <= min(_MAX_CATEGORIES, len(codes)):
        texts = _one_spelling(texts, np.bincount(codes).tolist(), name, sheet.notes)
    return np.where(given, texts, np.nan)[codes]


def _one_spelling(texts: Cells, counts: list[int], name: str, notes: list[str]) -> Cells:
    merged = as_cells(usual_spellings(texts.tolist(), counts))
    if (changed := merged != texts).any():
        pairs = zip(texts[changed][:3], merged[changed], strict=False)
        examples = ", ".join(f"{old!r} as {new!r}" for old, new in pairs)
        notes.append(f"Spellings in column {name!r} were merged: {examples}.")
    return merged
