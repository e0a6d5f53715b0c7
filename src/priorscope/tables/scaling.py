"""The centre and scale of columns of numbers, and the cells that would swamp them."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.names import counted

_TAME_WIDTHS = 5
_WIDEST_RANGE = 1e5  # standard deviations
_TIMES_FURTHER = 5
_FEWEST_CELLS = 8
_TAIL_CELLS, _IMPLAUSIBLE = 10, 0.01
_MOST_CELLS_NAMED = 3


def moments(values: Floats) -> tuple[float, float]:
    """The mean, and the standard deviation or else 1, at any magnitude."""
    if not len(values) or values.min() == values.max():
        return float(values[:1].sum()), 1.0
    size = np.abs(values).max()
    return float(size * np.mean(values / size)), float(size * np.std(values / size))


def standardised(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Complete (N, D) rows as standard scores, with each column's centre and spread."""
    # Dividing by a power of two first keeps squares in range whatever the units, and is exact.
    unit = np.ldexp(0.5, np.frexp(np.abs(rows).max(axis=0))[1])
    scaled = rows / unit
    # A wild value must not set the scale, or the other rows would all look alike.
    low, high = np.quantile(scaled, [0.05, 0.95], axis=0, method="nearest")
    reach = np.where(low < high, _TAME_WIDTHS * (high - low), np.inf)
    tame = np.clip(scaled, low - reach, high + reach)
    centre, spread = tame.mean(axis=0), np.where(np.ptp(tame, axis=0) > 0, tame.std(axis=0), 1.0)
    # Squares of values further out would round away the other rows' part in a sum.
    standard = np.clip((scaled - centre) / spread, -_WIDEST_RANGE, _WIDEST_RANGE)
    return standard, centre * unit, spread * unit


def wild_cells(values: Floats) -> Flags:
    """Which cells of `values` (rows, columns) hold most of their column's variance.

    Such a cell is also five times as far from the median as any other, and further than the tail
    of the others would lead one to expect. NaN is a missing cell.
    """
    wild = np.zeros(values.shape, dtype=bool)
    for place, column in enumerate(values.T):
        known = np.flatnonzero(~np.isnan(column))
        if len(known) < _FEWEST_CELLS:
            continue
        distances = np.abs(column[known] - np.median(column[known]))
        furthest = distances.argmax()
        rest = np.delete(distances, furthest)
        # Where the rest are all alike, the cell is a rare answer, and there is no spread to swamp.
        apart = 0 < rest.max() < distances[furthest] / _TIMES_FURTHER
        if apart and distances[furthest] > np.hypot.reduce(rest):
            wild[known[furthest], place] = _chance_of_lead(distances) < _IMPLAUSIBLE
    return wild


def _chance_of_lead(distances: Floats) -> float:
    """That the largest would lead the next by so much, in a Pareto tail like that of the others.

    There the spacings of the sorted logarithms, each times its rank, are alike and exponential.
    """
    logs = np.sort(np.log(distances[distances > 0]))[::-1]
    spacings = -np.diff(logs[: min(_TAIL_CELLS, len(logs) // 2) + 2])
    others = spacings[1:] @ np.arange(2, len(spacings) + 1)
    return float((others / (others + spacings[0])) ** (len(spacings) - 1))


def wild_cell_notes(
    values: Floats, wild: Flags, rows: Sequence[object], columns: Sequence[str], treatment: str
) -> list[str]:
    """Name the first few `wild` cells, each with a sentence on its `treatment`."""
    found, notes = np.argwhere(wild.T), []
    for column, row in found[:_MOST_CELLS_NAMED]:
        rest = np.delete(values[:, column], row)
        notes.append(
            f"Row {rows[row]}, column {columns[column]!r} holds {values[row, column]:g}, where the "
            f"other values run from {np.nanmin(rest):g} to {np.nanmax(rest):g}. {treatment}"
        )
    if len(found) > _MOST_CELLS_NAMED:
        more = counted(len(found) - _MOST_CELLS_NAMED, "more column")
        notes.append(f"There is also such a cell in {more}.")
    return notes
