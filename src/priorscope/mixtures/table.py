"""A user's table as one row of numbers for each case."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.names import listing
from priorscope.tables.cases import Cases, find_cases, require_no_units, split_units
from priorscope.tables.codings import derived_columns, two_valued
from priorscope.tables.encoder import MAX_LEVELS, Encoder, fit_encoder, holds_numbers, labels

_FEW_LEVELS, _CASES_PER_LEVEL = 5, 3


@dataclass(frozen=True, kw_only=True, eq=False)
class CaseTable:
    """`values` (cases, variables), as the `encoder` gives them, and the case `of_row` each row.

    `text` names the columns that hold neither numbers nor categories, which the encoder never saw.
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
    encoder, notes = fit_encoder(frame)
    cases = find_cases(frame, units=units, encoder=encoder)
    rows = frame.iloc[cases.kept]
    if unit is None:
        require_no_units(rows)
    is_text = np.array([not holds_numbers(dtype) for dtype in rows.dtypes])
    for place in np.flatnonzero(is_text & by_column):
        is_text[place] = not _is_category(rows.iloc[:, place], cases)
    text, rows = list(map(str, rows.columns[is_text])), rows.loc[:, ~is_text]
    if rows.shape != frame.shape or not by_column:
        encoder, notes = fit_encoder(rows, recode=by_column)
    values = _one_row_each(encoder.values(rows), cases, encoder.categorical)

    derived = derived_columns(values, encoder.categorical) if by_column and values.size else {}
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


def _is_category(cells: pd.Series, cases: Cases) -> bool:
    """Whether a column's levels recur among the cases, unlike names or remarks."""
    known = len(np.unique(cases.of_kept[cells.notna().to_numpy()]))
    return labels(cells).nunique() <= min(MAX_LEVELS, max(_FEW_LEVELS, known // _CASES_PER_LEVEL))
