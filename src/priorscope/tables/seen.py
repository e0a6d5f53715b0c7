"""Recognising the training cases among new rows, from digests that can be saved with a model."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.tables.coincidences import Distinctive, canonical, distinctive_rows, patterns
from priorscope.tables.encoder import labels


@dataclass(frozen=True, kw_only=True, eq=False)
class SeenCases:
    """Digests of the distinctive training rows of each kind, and of the `unit` column's values."""

    kinds: tuple[Distinctive, ...]
    unit: str | None
    units: Integers

    def among(self, values: Floats, units: pd.Series | None = None) -> Flags:
        """Which new rows are copies of training rows, or belong to a training unit."""
        digests, seen = _row_digests(values), np.zeros(len(values), dtype=bool)
        for kind in self.kinds:
            matched = np.isin(digests, kind.rows)
            seen |= matched & kind.are_copied(int(matched.sum()), len(values))
        if units is not None:
            known = units.notna().to_numpy()
            seen[known] |= np.isin(_unit_digests(units), self.units)
        return seen


def seen_cases(values: Floats, categorical: Flags, units: pd.Series | None) -> SeenCases:
    """What to keep of training rows with these `values`, and of any column of `units`."""
    _, first, counts = np.unique(patterns(values), return_index=True, return_counts=True)
    rows = values[first]
    kinds = tuple(
        Distinctive(_row_digests(rows[kind.rows]), kind.chance)
        for kind in distinctive_rows(rows, counts, categorical)
    )
    # Only units that came in a column can be looked up in new rows.
    unit = None if units is None else units.name
    named = digests_of([]) if unit is None or units is None else np.unique(_unit_digests(units))
    return SeenCases(kinds=kinds, unit=unit, units=named)


def _row_digests(values: Floats) -> Integers:
    return digests_of(row.tobytes() for row in canonical(values).astype("<f8"))


def _unit_digests(units: pd.Series) -> Integers:
    return digests_of(label.encode() for label in labels(units).dropna())


def digests_of(contents: Iterable[bytes]) -> Integers:
    joined = b"".join(hashlib.sha256(content).digest()[:8] for content in contents)
    return np.frombuffer(joined, dtype="<i8")
