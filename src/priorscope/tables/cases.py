"""Which rows of a table are one case: copies of each other, or measures of one person or thing."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, Option
from priorscope.names import counted, fold, locate
from priorscope.tables.coincidences import distinctive_rows, measured_columns, patterns
from priorscope.tables.encoder import Encoder, fit_encoder, labels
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
    frame: pd.DataFrame,
    target: Floats | None = None,
    units: pd.Series | None = None,
    encoder: Encoder | None = None,
) -> Cases:
    """The `units` if they are given, or else each row with its copies.

    `target` has a number or a class's code for each row. A row with no unit is a case of its own.
    Give the `encoder` if one has been fitted to this frame.
    """
    encoder = encoder or fit_encoder(frame)[0]
    values, categorical = encoder.values(frame), encoder.categorical
    if units is None:
        # Numbering the rows does not make copies differ.
        data = ~_serial_numbers(values)
        values, categorical = values[:, data], categorical[data]
    inputs = np.ones(len(categorical), dtype=bool)
    if target is not None:
        values = np.column_stack([values, target])
        categorical, inputs = np.append(categorical, False), np.append(inputs, False)
    if units is None:
        groups = _with_copies(values, categorical, inputs)
    else:
        codes = pd.factorize(labels(units))[0]
        groups = np.where(codes < 0, -1 - np.arange(len(codes)), codes)
    of_row = pd.factorize(groups)[0]
    pairs = pd.factorize(of_row * len(values) + patterns(values))[0]
    _, kept, counts = np.unique(pairs, return_index=True, return_counts=True)
    sizes = np.bincount(of_row)
    return Cases(
        of_row=of_row,
        kept=kept,
        shares=counts / sizes[of_row[kept]],
        notes=_notes(len(of_row), len(sizes), units),
    )


def _serial_numbers(values: Floats) -> Flags:
    """The columns with a different whole number in every row, unless there are no others."""
    serial = (values % 1 == 0).all(axis=0)
    serial[serial] = np.diff(np.sort(values[:, serial], axis=0), axis=0).all(axis=0)
    return serial & ~serial.all()


def _with_copies(values: Floats, categorical: Flags, inputs: Flags) -> Integers:
    """A number for each row, which it shares with its copies."""
    # A label such as a batch does not make copies of measurements differ, so those are tried alone.
    measured, every = measured_columns(values, categorical), np.ones_like(inputs)
    for compared in (measured | ~inputs, every) if measured.any() else (every,):
        alike = patterns(values[:, compared])
        _, first, counts = np.unique(alike, return_index=True, return_counts=True)
        if len(first) == len(values):
            return alike
        copied = np.zeros(len(counts), dtype=bool)
        for kind in distinctive_rows(values[first][:, compared], counts, categorical[compared]):
            copied[kind.rows] = kind.are_copied(int((counts[kind.rows] - 1).sum()), len(values))
        if copied.any():
            break
    same_inputs = patterns(values[:, compared & inputs])
    return _dealt_out(alike, ~copied[alike], same_inputs, _copies_per_case(counts, copied))


def _copies_per_case(counts: Integers, copied: Flags) -> float:
    if not copied.any():
        # Only copying the whole table makes many counts all multiples of one number.
        return float(np.gcd.reduce(counts)) if len(counts) >= _FEWEST_MULTIPLES else 1.0
    # A few rows that were copied far more than the rest say nothing of other rows.
    most = 2 * np.quantile(counts[copied], 0.9, method="lower")
    return float(np.minimum(counts[copied], most).mean())


def _dealt_out(alike: Integers, coinciding: Flags, same_inputs: Integers, size: float) -> Integers:
    """`alike`, with the rows that may coincide put in cases of about `size` rows.

    Rows with the same inputs are dealt in order of their targets, so that each stays as common.
    """
    rest = np.flatnonzero(coinciding)
    rest = rest[np.lexsort((alike[rest], same_inputs[rest]))]
    _, starts, block, sizes = np.unique(
        same_inputs[rest], return_index=True, return_inverse=True, return_counts=True
    )
    cases = np.maximum(np.round(sizes / size), 1).astype(int)
    position = np.arange(len(rest)) - starts[block]
    groups = alike.copy()
    groups[rest] = len(alike) + starts[block] + position * cases[block] // sizes[block]
    return groups


def _notes(rows: int, cases: int, units: pd.Series | None) -> tuple[str, ...]:
    if cases == rows:
        return ()
    found = f"The {rows:,} rows are {counted(cases, 'case')}"
    if units is None:
        return (f"{found}: rows repeat more often than chance allows, and copies count once.",)
    shared = "a unit" if units.name is None else f"a value of {units.name!r}"
    return (f"{found}, as rows that share {shared} count as one.",)
