"""A table whose rows are cases and whose columns may hold numbers or categories."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.names import counted, distinct, listing, locate, tidy
from priorscope.tables.cells import MISSING_ANYWHERE, sort_of, usual_spellings, written
from priorscope.tables.choices import Choices
from priorscope.tables.columns import require_numbers, type_columns
from priorscope.tables.naming import drop_named_rows, name_records, set_aside
from priorscope.tables.oddities import missing_code_notes, serial_date_notes, without_infinities
from priorscope.tables.sheet import Sheet
from priorscope.tables.totals import drop_total_rows

_MOST_COMPARED = 10_000  # Categories, for spellings of one word.
_MOST_SAVED = 50  # Categories, for new rows.
_LONGEST_CATEGORY = 80


@dataclass(frozen=True, kw_only=True, eq=False)
class Records:
    """`frame` has float columns and text columns, with NaN for a missing cell in either.

    Its index holds the rows' names if the file has them, else their numbers from 1. `notes` say
    what was read and left out. `answers` has, for each column of yes and no that was read as 1 and
    0, the user's own words for 0 and for 1. `choices` say how it was read: give them to
    `read_records` as `like`, to read new rows in the same way.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    answers: dict[str, tuple[str, str]] = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)


def records_of(sheets: Sequence[Sheet], choices: Choices) -> Records:
    """Give each column of a sheet one type. No named column is left out unless the user asks."""
    sheet, *others = sheets
    if others:
        raise InputError("That is a stack of matrices. Give one table, with a row per case.")
    # New rows are turned as the training file was, unless its columns' names head them already.
    turned = choices.like and choices.like.transpose
    if choices.transpose or (turned and not (sheet.headed and choices.heads(sheet.columns))):
        if sheet.names is None and sort_of(sheet.frame.iat[0, 0]) in ("word", "letter"):
            sheet.name_rows_by(sheet.columns[0])
        sheet = sheet.transposed()
    sheet.labels = ()  # Vectors that were saved beside a matrix are data here.
    rows_to_drop = set_aside(sheet, choices)
    type_columns(sheet, choices, records=True)
    if drop_total_rows(sheet):
        type_columns(sheet, choices, records=True)
    name_records(sheet, choices)
    if unknown := drop_named_rows(sheet, rows_to_drop):
        locate(unknown, [*sheet.columns, *sheet.row_names()], "column or row in --drop")
    if not sheet.columns:
        raise InputError(f"No columns of {sheet.name} are left to read.")
    require_numbers(sheet, choices)

    numeric, texts = sheet.numbers.columns.tolist(), sheet.text_columns
    frame, values = sheet.numbers.reset_index(drop=True), sheet.numbers.to_numpy()
    if (finite := without_infinities(values, sheet.notes)) is not values:
        frame, values = pd.DataFrame(finite, columns=numeric), finite
    sheet.notes += missing_code_notes(values, numeric, alike=False)
    sheet.notes += serial_date_notes(values, numeric)
    missing = np.count_nonzero(np.isnan(values))
    if texts:
        text = pd.DataFrame({name: _categories(sheet, name, choices) for name in texts})
        frame = pd.concat([frame, text], axis=1)[sheet.columns]
        missing += text.isna().to_numpy().sum()
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    if sheet.names is not None:
        ready = sheet.names.is_unique and sheet.names.ne("").all()
        names = sheet.names if ready else distinct(sheet.row_names())
        frame.index = pd.Index(names).rename(sheet.title or None)
    types = {name: sheet.types[name] for name in sheet.columns}
    of_text = f" (text in {listing(texts)})" if texts else ""
    read = (
        f"Read {sheet.name}: {counted(len(frame), 'row')}, {counted(len(types), 'column')}"
        f"{of_text}, {counted(int(missing), 'missing cell')}."
    )
    return Records(
        frame=frame,
        notes=tuple(dict.fromkeys([read, *sheet.notes])),
        answers={n: (t.words[0], t.words[1]) for n, t in types.items() if t.kind == "answer"},
        choices=replace(
            choices,
            names=sheet.title or None if sheet.names is not None else None,
            separator=sheet.separator,
            decimal=choices.decimal or (sheet.decimal if len(sheet.decimal) == 1 else None),
            columns=types,
            like=None,
        ),
    )


def _categories(sheet: Sheet, name: str, choices: Choices) -> Any:
    """A column of text, with one spelling for each category."""
    codes, cells = pd.factorize(sheet.frame[name].to_numpy(object), use_na_sentinel=False)
    texts = [tidy(t) if len(t) <= _LONGEST_CATEGORY else t.strip() for t in map(written, cells)]
    missing, own = MISSING_ANYWHERE.union(choices.missing), sheet.types[name]
    if len(texts) <= _MOST_COMPARED:
        uses = pd.Series(np.bincount(codes)).groupby(np.array(texts, object), sort=False).sum()
        uses = uses[~uses.index.isin(missing)]
        usual = usual_spellings(uses.index.tolist(), uses.tolist(), own.words)
        merged = {old: new for old, new in zip(uses.index, usual, strict=True) if old != new}
        if merged:
            examples = ", ".join(f"{old!r} as {new!r}" for old, new in list(merged.items())[:3])
            sheet.notes.append(f"Spellings in column {name!r} were merged: {examples}.")
        texts, levels = [merged.get(text, text) for text in texts], sorted(set(usual))
        if len(levels) <= _MOST_SAVED and all(len(text) <= _LONGEST_CATEGORY for text in levels):
            sheet.types[name] = replace(own, words=tuple(levels))
    return np.array([np.nan if text in missing else text for text in texts], object)[codes]
