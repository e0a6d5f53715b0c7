"""Columns of numbers, made fit for Gaussian components."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.ties import spread_ties
from priorscope.names import listing
from priorscope.tables.scaling import standardised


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
