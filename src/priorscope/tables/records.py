"""A table whose rows are cases and whose columns may hold numbers or categories."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.names import counted, distinct, listing, locate, matches, tidy
from priorscope.tables.cells import MISSING_ANYWHERE, usual_spellings, written
from priorscope.tables.choices import Choices
from priorscope.tables.codes import require_no_codes
from priorscope.tables.columns import require_numbers, type_columns
from priorscope.tables.naming import drop_named_columns, drop_named_rows, name_records
from priorscope.tables.sheet import Sheet
from priorscope.tables.squares import is_symmetric, mirrored
from priorscope.tables.titles import mentioning

_MOST_COMPARED = 10_000  # Categories, for spellings of one word.
_MOST_SAVED = 50  # Categories, for new rows.
_LONGEST_CATEGORY = 80


@dataclass(frozen=True, kw_only=True, eq=False)
class Records:
    """`frame` has float columns and text columns, with NaN for a missing cell in either.

    Its index holds the rows' names if the file has them, else their numbers from 1. `notes` say
    what was read and left out. `answers` has, for each column of yes and no that was read as 1 and
    0, the user's own words for 0 and for 1. `choices` say how it was read: give them to
    `read_records` as `like`, to read new rows in the same way. The index numbers repeated names
    apart, and `names` has them as they were written.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    answers: dict[str, tuple[str, str]] = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)
    names: pd.Series | None = None


def records_of(sheets: Sequence[Sheet], choices: Choices, *, screen: bool = True) -> Records:
    """The cases in a typed sheet. To `screen` them is to refuse codes for missing cells."""
    sheet, *others = sheets
    if others:
        raise InputError("That is a stack of matrices. Give one table, with a row per case.")
    if sheet.saved_beside:
        # A vector such as `y` that was saved beside a matrix is data here.
        asked = [name for name in sheet.labels if any(matches(choices.labels, [name]))]
        sheet.labels = [name for name in sheet.labels if name not in sheet.saved_beside] + asked
        type_columns(sheet, choices)
    drop = drop_named_columns(sheet, choices)
    name_records(sheet, choices)
    unknown = drop_named_rows(sheet, drop, choices)
    if unknown:
        locate(unknown, [*sheet.columns, *sheet.row_names()], "column or row to drop")
    if not sheet.columns:
        raise InputError(f"No columns of {sheet.name} are left to read.")
    require_numbers(sheet, choices)

    values, numeric, texts = sheet.values, list(sheet.numbers), sheet.text_columns
    accepted = require_no_codes(values, numeric, choices, alike=False) if screen else []
    index = _index(sheet)
    frame, missing = pd.DataFrame(values, index, numeric, copy=False), np.isnan(values).sum()
    if texts:
        text = pd.DataFrame({name: _categories(sheet, name, choices) for name in texts}, index)
        frame = pd.concat([frame, text], axis=1)[sheet.columns]
        missing += text.isna().to_numpy().sum()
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
            keep=(*choices.keep, *accepted),
            columns=types,
            like=None,
        ),
        names=None if sheet.names is None else pd.Series(sheet.names, index, dtype=object),
    )


def _index(sheet: Sheet) -> pd.Index:
    if sheet.names is None:
        return pd.RangeIndex(1, sheet.height + 1)
    used = set(sheet.names.tolist())
    ready = len(used) == sheet.height and "" not in used
    return pd.Index(
        sheet.names if ready else distinct(sheet.row_names()), object, name=sheet.title or None
    )


def require_cases(records: Records) -> None:
    """Refuse a table that compares its rows with each other: its columns are no measurements."""
    numbers = records.frame.select_dtypes("number")
    values = numbers.to_numpy()
    # The first column may number the rows.
    square = len(values) > 3 and values.shape[1] - len(values) in (0, 1)
    paired = square and is_symmetric(mirrored(values[:, -len(values) :]))
    texts = [records.frame[name] for name in records.frame if name not in numbers]
    if len(texts) > 1 and mentioning(list(numbers), "(dis)?similarity|dissim|sim|distance"):
        stocks = [set(column.dropna()) for column in texts[:12]]
        pairs = (
            len(values) >= math.comb(len(a | b), 2) > 3 and len(a ^ b) <= 2
            for a, b in combinations(stocks, 2)
        )
        paired = paired or (values.shape[1] <= 2 and any(pairs))
    if paired:
        raise InputError(
            "The table holds similarities or distances between objects, and not measurements of "
            "cases. To find its clusters or another structure, use `priorscope forms`."
        )


def _categories(sheet: Sheet, name: str, choices: Choices) -> Any:
    """A column of text, with one spelling for each category."""
    codes, cells = pd.factorize(sheet.cells[name].astype(object), use_na_sentinel=False)
    texts = [tidy(t) if len(t) <= _LONGEST_CATEGORY else t.strip() for t in map(written, cells)]
    missing, own = MISSING_ANYWHERE.union(choices.missing), sheet.types[name]
    if len(texts) <= _MOST_COMPARED:
        uses = Counter[str]()
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            if text not in missing:
                uses[text] += count
        usual = usual_spellings([*uses], [*uses.values()], own.words)
        merged = {old: new for old, new in zip(uses, usual, strict=True) if old != new}
        if merged:
            examples = ", ".join(f"{old!r} as {new!r}" for old, new in list(merged.items())[:3])
            sheet.notes.append(f"Spellings in column {name!r} were merged: {examples}.")
        texts, levels = [merged.get(text, text) for text in texts], sorted(set(usual))
        if len(levels) <= _MOST_SAVED and all(len(text) <= _LONGEST_CATEGORY for text in levels):
            sheet.types[name] = replace(own, words=tuple(levels))
    return np.array([np.nan if text in missing else text for text in texts], object)[codes]
