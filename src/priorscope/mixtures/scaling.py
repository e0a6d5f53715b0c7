"""Columns of numbers, made fit for Gaussian components."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.ties import spread_ties
from priorscope.names import listing

_TAME_WIDTHS = 5
# In standard deviations:
_WIDEST_RANGE = 1e5


class Numbers(NamedTuple):
    """`rows` holds the `kept` columns, less `centre` and over `spread`."""

    rows: Floats
    kept: Integers
    centre: Floats
    spread: Floats
    notes: list[str]


def standard_numbers(cells: Floats, names: np.ndarray, drop_implied: bool, seed: int) -> Numbers:
    """Standardise (N, D) complete cells, and spread out those that are tied."""
    rows, centre, spread = standardised(cells)
    kept, notes = np.arange(len(names)), []
    if drop_implied and len(implied := _implied_columns(rows)):
        notes.append(f"Left out, as implied by earlier columns: {listing(names[implied])}.")
        kept = np.delete(kept, implied)
        rows = rows[:, kept]
    rows, tied_notes = spread_ties(rows, names[kept], seed)
    return Numbers(rows, kept, centre[kept], spread[kept], notes + tied_notes)


def standardised(rows: Floats) -> tuple[Floats, Floats, Floats]:
    # Dividing by a power of two first keeps squares in range whatever the units, and is exact.
    unit = np.ldexp(0.5, np.frexp(np.abs(rows).max(axis=0))[1])
    scaled = rows / unit
    # A wild value must not set the scale, or the other rows would all look alike.
    low, high = np.quantile(scaled, [0.05, 0.95], axis=0, method="nearest")
    reach = np.where(low < high, _TAME_WIDTHS * (high - low), np.inf)
    tame = np.clip(scaled, low - reach, high + reach)
    centre, spread = tame.mean(axis=0), np.where(np.ptp(tame, axis=0) > 0, tame.std(axis=0), 1.0)
    # Squares of values further out would round away the other rows' part in a cluster's totals.
    standard = np.clip((scaled - centre) / spread, -_WIDEST_RANGE, _WIDEST_RANGE)
    return standard, centre * unit, spread * unit


def _implied_columns(rows: Floats) -> Integers:
    """Columns that are linear in earlier ones, such as totals: they'd make densities infinite."""
    count, columns = rows.shape
    if count <= columns + 1 or not np.ptp(rows, axis=0).all():
        return np.array([], dtype=int)
    left = np.atleast_2d(np.corrcoef(rows.T))
    implied = []
    for j in range(columns):
        if left[j, j] < 1e-13:
            implied.append(j)
        else:
            left = left - np.outer(left[j], left[j]) / left[j, j]
    return np.array(implied, dtype=int)
