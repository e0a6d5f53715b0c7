"""Which rows of a table are one case: copies of each other, or measures of one person or thing."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, Option
from priorscope.names import counted, fold, locate
from priorscope.tables.coincidences import distinctive_rows, patterns
from priorscope.tables.encoder import fit_encoder, labels
from priorscope.tables.sheet import as_pandas

NO_UNIT, EACH_ROW = "none", "row"

_WHO = "participant|subject|subj|patient|person|respondent|individual|user|customer"
_UNIT_TITLE = re.compile(rf"id|pid|({_WHO})[ .-]?(id|no\.?|nr|num|number|code|name)?")
_FEWEST_MULTIPLES = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Cases:
    """`of_row` numbers each row's case, from 0 in order of appearance.

    `kept` are the rows that stand for the rest: the first of the identical rows in each case.
    `shares` say how much of its case each of those stands for.
    """

    of_row: Integers
    kept: Integers
    shares: Floats
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def of_kept(self) -> Integers:
        return self.of_row[self.kept]


def split_units(frame: pd.DataFrame, unit: Any) -> tuple[pd.DataFrame, pd.Series | None]:
    """The table without any column that `unit` names, and each row's unit."""
    if unit is None:
        return frame, None
    if not isinstance(unit, str):
        given = np.asarray(as_pandas(unit), dtype=object)
        if given.shape != (len(frame),):
            raise InputError(
                Option("unit"), f" must name a column, or label each of the {len(frame):,} rows."
            )
        return frame, pd.Series(given, frame.index)
    if unit in (NO_UNIT, EACH_ROW) and unit not in frame:
        return frame, pd.Series(np.nan, frame.index) if unit == EACH_ROW else None
    name = frame.columns[locate([unit], list(map(str, frame.columns)), "column")[0]]
    if frame.shape[1] == 1:
        raise InputError(f"The table has no column of data beside {name!r}.")
    return frame.drop(columns=name), frame[name]


def require_no_units(frame: pd.DataFrame) -> None:
    """Refuse to take rows as independent if a column says that they come from the same people."""
    for name, cells in frame.loc[:, [bool(_UNIT_TITLE.fullmatch(fold(n))) for n in frame]].items():
        if 2 < cells.nunique() < cells.count():
            raise InputError(
                f"Column {name!r} has {cells.nunique():,} values in {cells.count():,} rows. If "
                "rows that share one are measures of one person or thing, use ",
                Option("unit", name),
                ". If they are independent, use ",
                Option("unit", NO_UNIT),
                ".",
            )


def find_cases(
    frame: pd.DataFrame, target: Floats | None = None, units: pd.Series | None = None
) -> Cases:
    """The `units` if they are given, or else each row with its copies.

    `target` has a number or a class's code for each row. A row with no unit is a case of its own.
    """
    encoder, _ = fit_encoder(frame)
    values, categorical = encoder.values(frame), encoder.categorical
    if units is None and values.shape[1] > 1:
        # Numbering the rows does not make copies differ.
        data = ~_counters(values)
        values, categorical = values[:, data], categorical[data]
    if target is not None:
        values, categorical = np.column_stack([values, target]), np.append(categorical, False)
    alike = patterns(values)
    if units is not None:
        codes = pd.factorize(labels(units))[0]
        groups = np.where(codes < 0, -1 - np.arange(len(codes)), codes)
    elif alike.max() + 1 == len(alike):
        groups = alike
    else:
        same_inputs = alike if target is None else patterns(values[:, :-1])
        groups = _with_copies(values, categorical, alike, same_inputs)
    of_row = pd.factorize(groups)[0]
    pairs = pd.factorize(of_row * len(alike) + alike)[0]
    _, kept, counts = np.unique(pairs, return_index=True, return_counts=True)
    sizes = np.bincount(of_row)
    return Cases(
        of_row=of_row,
        kept=kept,
        shares=counts / sizes[of_row[kept]],
        notes=_notes(len(of_row), len(sizes), units),
    )


def _counters(values: Floats) -> Flags:
    """The columns that hold each whole number of some range once."""
    counters = np.ptp(values, axis=0) == len(values) - 1
    counters[counters] = (np.diff(np.sort(values[:, counters], axis=0), axis=0) == 1).all(axis=0)
    return counters & ~counters.all()


def _with_copies(
    values: Floats, categorical: Flags, alike: Integers, same_inputs: Integers
) -> Integers:
    """A number for each row, which it shares with its copies."""
    _, first, counts = np.unique(alike, return_index=True, return_counts=True)
    copied = np.zeros(len(counts), dtype=bool)
    for kind in distinctive_rows(values[first], counts, categorical):
        copied[kind.rows] = kind.are_copied(int((counts[kind.rows] - 1).sum()), len(values))
    if copied.any():
        copies = counts[copied]
        # A few rows that were copied far more than the rest say nothing of other rows.
        factor = np.minimum(copies, 2 * np.quantile(copies, 0.9, method="lower")).mean()
    else:
        # Only copying the whole table makes many counts all multiples of one number.
        factor = np.gcd.reduce(counts) if len(counts) >= _FEWEST_MULTIPLES else 1

    # The other rows were presumably copied as often. They are dealt out among rows with the same
    # inputs, in order of their targets, so that no target becomes more or less common.
    rest = np.flatnonzero(~copied[alike])
    rest = rest[np.lexsort((alike[rest], same_inputs[rest]))]
    _, starts, block, sizes = np.unique(same_inputs[rest], True, True, True)
    cases = np.maximum(np.round(sizes / factor), 1).astype(int)
    position = np.arange(len(rest)) - starts[block]
    groups = alike.copy()
    groups[rest] = len(counts) + starts[block] + position * cases[block] // sizes[block]
    return groups


def _notes(rows: int, cases: int, units: pd.Series | None) -> tuple[str, ...]:
    if cases == rows:
        return ()
    found = f"The {rows:,} rows are {counted(cases, 'case')}"
    if units is None:
        return (f"{found}: rows repeat more often than chance allows, and copies count once.",)
    shared = "a unit" if units.name is None else f"a value of {units.name!r}"
    return (f"{found}, as rows that share {shared} count as one.",)
