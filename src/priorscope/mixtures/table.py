"""A user's table as one row of numbers for each case."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.names import listing
from priorscope.tables.cases import Cases, find_cases, require_no_units, split_units
from priorscope.tables.codings import derived_columns, two_valued
from priorscope.tables.encoder import UNKNOWN, Encoder, fit_encoder

_FEW_LEVELS, _CASES_PER_LEVEL = 5, 3


@dataclass(frozen=True, kw_only=True, eq=False)
class CaseTable:
    """`values` (cases, variables), as the `encoder` gives them, and the case `of_row` each row.

    `text` names the columns that hold neither numbers nor categories.
    """

    encoder: Encoder
    values: Floats
    of_row: Integers
    row_names: tuple[str | int, ...]
    text: list[str]
    notes: list[str]


def case_table(frame: pd.DataFrame, unit: object, by_column: bool) -> CaseTable:
    """With `by_column`, text is read as categories, and columns that recode others count once."""
    frame, units = split_units(frame, unit)
    cases = find_cases(frame, units=units)
    rows = frame.iloc[cases.kept]
    if unit is None:
        require_no_units(rows)
    encoder, notes = fit_encoder(rows, recode=by_column)
    values = _one_row_each(encoder.values(rows), cases, encoder.categorical)
    usable = ~encoder.categorical | (by_column & _repeating(encoder, values))
    encoder, values = encoder.keeping(usable), values[:, usable]
    text = encoder.unread

    derived = derived_columns(values, encoder.categorical) if by_column and usable.any() else {}
    if derived:
        names = encoder.variable_names
        pairs = [f"{names[at]}, from {names[source]}" for at, source in derived.items()]
        notes.append(f"Left out, as each follows from another column: {listing(pairs)}.")
        own = ~np.isin(np.arange(len(names)), list(derived))
        encoder, values = encoder.keeping(own), values[:, own]
    return CaseTable(
        encoder=encoder,
        values=values,
        of_row=cases.of_row,
        row_names=row_names(frame),
        text=text,
        notes=[*cases.notes, *notes],
    )


def row_names(frame: pd.DataFrame) -> tuple[str | int, ...]:
    return tuple(name if isinstance(name, int) else str(name) for name in frame.index.tolist())


def _one_row_each(values: Floats, cases: Cases, categorical: Flags) -> Floats:
    """Each case's mean of a number, and its commonest value of a category."""
    if len(values) == len(cases):
        return values
    known = ~np.isnan(values) * cases.shares[:, None]
    totals = pd.DataFrame(values * known).groupby(cases.of_kept).sum()
    merged = (totals / pd.DataFrame(known).groupby(cases.of_kept).sum()).to_numpy(copy=True)
    # A value that a case always has must not gain a rounding error.
    grouped = pd.DataFrame(values).groupby(cases.of_kept)
    merged = np.clip(merged, grouped.min().to_numpy(), grouped.max().to_numpy())
    for place in np.flatnonzero(categorical | two_valued(values)):
        shares = pd.Series(cases.shares).groupby([cases.of_kept, values[:, place]]).sum()
        for case, value in shares.groupby(level=0).idxmax():
            merged[case, place] = value
    return merged


def _repeating(encoder: Encoder, values: Floats) -> Flags:
    """The variables whose levels recur, unlike names or remarks."""
    levels = np.array([0 if own.marks else len(own.levels or ()) for own in encoder.variables])
    most = np.maximum(_FEW_LEVELS, (~np.isnan(values)).sum(axis=0) // _CASES_PER_LEVEL)
    return (levels <= most) & ~(values == UNKNOWN).any(axis=0)
