"""Tied values. A Gaussian component that sits on one of them gains likelihood without bound."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import listing
from priorscope.tasks.seeds import task_rng

# In standard deviations:
_SAME, _FINEST_ROUNDING, _WIDEST_NOISE = 1e-9, 0.05, 0.5
# A point mass holds this many rows, this share of them, and this many times the others' mean.
_MASS_ROWS, _MASS_SHARE, _MASS_RATIO = 8, 0.03, 8


def spread_ties(rows: Floats, names: np.ndarray, seed: int) -> tuple[Floats, list[str]]:
    """Standardised (N, D) rows with noise on their tied cells, and notes that name the columns."""
    ordered = np.sort(rows.T)
    notes: list[str] = []
    if _only_repeats(rows, ordered):
        return rows, notes
    if (steps := rounding_steps(ordered)).any():
        notes.append(
            f"Many values are tied in {listing(names[steps > 0])}. They were spread at "
            "random within their rounding step, so that ties don't pass for clusters."
        )
        rows = rows + steps * task_rng(seed, "unround").uniform(-0.5, 0.5, rows.shape)
    run = max(_MASS_ROWS, int(_MASS_SHARE * len(rows))) - 1
    suspects = (ordered[:, run:] == ordered[:, :-run]).any(axis=1) & (steps == 0)
    widths = {j: _point_mass_widths(rows[:, j], run + 1) for j in np.flatnonzero(suspects)}
    if massed := [j for j in widths if widths[j].any()]:
        notes.append(
            f"Many rows share one value in {listing(names[massed])}, as at a floor or a ceiling. "
            "They were spread at random around it, so that the tie doesn't pass for a cluster."
        )
        rows, rng = rows.copy(), task_rng(seed, "point masses")
        for j in massed:
            rows[:, j] += rng.normal(0, widths[j])
    return rows, notes


def rounding_steps(ordered: Floats) -> Floats:
    """The smallest step in each coarse column with three or more values, mostly tied; else 0.

    `ordered` is (D, N), each column's values in rising order.
    """
    rises = np.diff(ordered, axis=1)
    steps = rises.min(axis=1, where=rises > _SAME, initial=np.inf)
    levels = _levels(ordered)
    coarse = (levels <= ordered.shape[1] / 2) & (levels > 2) & (steps > _FINEST_ROUNDING)
    return np.where(coarse, steps, 0.0)


def _levels(ordered: Floats) -> np.ndarray:
    return 1 + (np.diff(ordered, axis=1) > _SAME).sum(axis=1)


def _only_repeats(rows: Floats, ordered: Floats) -> bool:
    """Whole rows that repeat, with no mixing of their values, are clusters and not rounding."""
    most = _levels(ordered).max()
    return len(ordered) > 1 and most <= len(rows) / 2 and len(np.unique(rows, axis=0)) == most


def _point_mass_widths(cells: Floats, fewest: int) -> Floats:
    """Each cell's noise: 0, or for a point mass enough to be about as dense as the nearest rows."""
    values, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    widths = np.zeros(len(values))
    others = (len(cells) - counts) / max(len(values) - 1, 1)
    for level in np.flatnonzero(
        (counts >= fewest) & (counts >= _MASS_RATIO * others) & (others > 0)
    ):
        distances = np.sort(np.abs(cells[codes != level] - values[level]))
        nearest = min(max(counts[level], len(cells) // 4), len(distances) // 2)
        widths[level] = min(distances[nearest] - distances[0], _WIDEST_NOISE)
    return widths[codes]
