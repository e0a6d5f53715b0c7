"""A labelled table whose rows are objects."""

from collections import Counter
from dataclasses import dataclass, replace
from html import escape
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import counted, distinct, listing, locate
from priorscope.tables.arranging import arranged
from priorscope.tables.cleaning import (
    blank_infinities,
    missing_code_notes,
    require_dropped,
    split_lists,
)
from priorscope.tables.dominance import dominance_notes
from priorscope.tables.kinds import kind_of
from priorscope.tables.matrix import Matrix
from priorscope.tables.options import Options
from priorscope.tables.sheet import as_sheet

_PLURALS = {"similarity": "similarities", "distance": "distances"}


@dataclass(frozen=True, kw_only=True, eq=False)
class ObjectTable:
    """Objects by features, or objects by objects, with NaN for a missing cell.

    `kind` is "features", "similarity" or "distance". Names are distinct. `notes` say what was read
    and left out. `text` holds columns of words, such as a category, with one entry per object.
    """

    values: Floats
    objects: tuple[str, ...]
    features: tuple[str, ...]
    kind: str = "features"
    notes: tuple[str, ...] = ()
    text: dict[str, tuple[str, ...]] | None = None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=list(self.objects), columns=list(self.features))

    def __repr__(self) -> str:
        return f"<ObjectTable of {_described(self.values, self.kind)}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return notes + self.to_frame().to_html(max_rows=12, max_cols=12)


def as_objects(data: Any, *, kind: str | None = None) -> ObjectTable:
    """An `ObjectTable` from a table, DataFrame or array, cleaned by the same rules as a file."""
    options = Options(kind=kind)
    if isinstance(data, str | PathLike):
        raise InputError(f"Read the file first: priorscope.read_objects({str(data)!r}).")
    if isinstance(data, ObjectTable) and options.kind in (None, data.kind):
        return data
    sheet = as_sheet(data.to_frame() if isinstance(data, ObjectTable) else data)
    table = finished(*arranged(sheet, options), options)
    if isinstance(data, ObjectTable) and table.objects == data.objects:
        return replace(table, text=data.text)
    return table


def finished(matrix: Matrix, unmatched: list[str], options: Options) -> ObjectTable:
    """Keep the objects wanted and those with data, settle the kind, and say what was read."""
    require_dropped(unmatched, [*matrix.columns, *matrix.rows])
    notes = matrix.notes
    matrix = _with_distinct_names(matrix)
    blank_infinities(matrix.values, notes)
    if options.objects:
        typed = split_lists(options.objects, matrix.rows)
        kept = list(dict.fromkeys(locate(typed, matrix.rows)))
        notes.append(f"Kept {len(kept):,} of {counted(len(matrix.rows), 'object')}, as asked.")
    else:
        kept = list(range(len(matrix.rows)))
    kind = options.kind or "features"
    if matrix.paired and not options.kind:
        kind, reason = kind_of(matrix)
        notes.append(f"Taken as {_PLURALS[kind]} because {reason}; --kind says otherwise.")
    matrix = _without_empty(matrix.with_rows(kept) if options.objects else matrix)
    values = np.ascontiguousarray(matrix.values)
    if matrix.paired and options.standardize:
        raise InputError(
            f"--standardize is for features, and {matrix.name} holds {_PLURALS[kind]}."
        )
    if not matrix.paired:
        values = _ones_and_blanks(values, notes)
    notes += missing_code_notes(values)
    if options.standardize:
        values = _standardized(values)
        notes.append("Each feature was given mean 0 and variance 1.")
    elif not matrix.paired:
        notes += dominance_notes(values, matrix.rows, matrix.columns)
    return ObjectTable(
        values=values,
        objects=tuple(matrix.rows),
        features=tuple(matrix.columns),
        kind=kind,
        notes=(f"Read {matrix.name}: {_described(values, kind)}.", *dict.fromkeys(notes)),
        text={title: tuple(words) for title, words in matrix.text.items()} or None,
    )


def _described(values: Floats, kind: str) -> str:
    objects, gaps = counted(len(values), "object"), np.isnan(values)
    if kind == "features":
        missing = counted(int(gaps.sum()), "missing cell")
        return f"{objects}, {counted(values.shape[1], 'feature')}, {missing}"
    missing = counted(int(np.triu(gaps & gaps.T, 1).sum()), "missing pair")
    return f"{_PLURALS[kind]} between {objects}, {missing}"


def _with_distinct_names(matrix: Matrix) -> Matrix:
    """A repeated name may be a slip, or two kinds of frog, so its rows are all kept."""
    for side in (matrix.rows, matrix.columns):
        if repeated := [name for name, uses in Counter(side).items() if uses > 1]:
            matrix.notes.append(
                f"Repeated names were kept apart and numbered, as in '{repeated[0]} (2)': "
                f"{listing(repeated)}."
            )
    return replace(matrix, rows=[*distinct(matrix.rows)], columns=[*distinct(matrix.columns)])


def _without_empty(matrix: Matrix) -> Matrix:
    seen = ~np.isnan(matrix.values)
    if matrix.paired:
        np.fill_diagonal(seen, False)
    if not seen.any():
        wanted = "pairs with a value" if matrix.paired else "numbers"
        raise InputError(f"There are no {wanted} in {matrix.name}.")
    rows, columns = seen.any(axis=1), seen.any(axis=0)
    if not rows.all():
        empty = listing(matrix.rows[row] for row in np.flatnonzero(~rows))
        matrix.notes.append(f"Left out objects with no data: {empty}.")
        matrix = matrix.with_rows(np.flatnonzero(rows))
    if not matrix.paired and not columns.all():
        empty = listing(matrix.columns[column] for column in np.flatnonzero(~columns))
        matrix.notes.append(f"Left out features with no data: {empty}.")
        matrix = matrix.with_columns(np.flatnonzero(columns))
    return matrix


def _ones_and_blanks(values: Floats, notes: list[str]) -> Floats:
    """A table with nothing but ones marks what is present, so its blanks are zeros."""
    if np.nanmin(values) == 1 == np.nanmax(values) and np.isnan(values).any():
        notes.append("Every value is 1, so blank cells were read as 0.")
        return np.nan_to_num(values)
    return values


def _standardized(values: Floats) -> Floats:
    constant = np.nanmin(values, axis=0) == np.nanmax(values, axis=0)
    values = values / np.where(constant, np.inf, np.nanmax(np.abs(values), axis=0))
    values -= np.nanmean(values, axis=0)
    return values / np.where(constant, 1, np.nanstd(values, axis=0))
