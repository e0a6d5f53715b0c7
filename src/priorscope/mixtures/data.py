"""A user's table, made ready for a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, choose
from priorscope.mixtures.components import COMPONENTS, Component
from priorscope.names import counted, listing
from priorscope.results import freeze_arrays
from priorscope.tasks.seeds import task_rng

MOST_ROWS = 2_000_000
MOST_CELLS = 50_000_000
# Rows times statistics per row. One split of that much work takes about a second.
_MOST_STATISTICS = 500_000_000
_WIDEST_AUTOMATIC_FULL = 50
_LEAST_COMPLETE_SHARE = 0.25
_TAME_WIDTHS = 5
# In standard deviations:
_FINEST_ROUNDING, _WIDEST_RANGE = 0.05, 1e5


@dataclass(frozen=True, kw_only=True, eq=False)
class Data:
    """`values` is the table as given, and `rows` what the model sees of it.

    That is the `complete` rows and the `used` columns, less `centre` and over `spread`.
    """

    component: str
    row_names: tuple[str | int, ...]
    column_names: tuple[str, ...]
    values: Floats
    complete: Flags
    used: Integers
    centre: Floats
    spread: Floats
    rows: Floats

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def family(self) -> type[Component]:
        return COMPONENTS[self.component]

    @property
    def used_names(self) -> list[str]:
        return [self.column_names[j] for j in self.used]

    @property
    def log_unit(self) -> float:
        """What a complete row's log density loses on the way back to the table's own units."""
        return float(np.log(self.spread).sum())

    def encode(self, values: Floats) -> Floats:
        """New rows in the model's columns and units."""
        _require_suitable(values[:, self.used], self.used_names, self.component)
        # The cap keeps squares finite.
        return np.clip((values[:, self.used] - self.centre) / self.spread, -1e100, 1e100)


def prepare(
    values: Floats,
    row_names: Sequence[str | int],
    column_names: Sequence[str],
    component: str,
    seed: int,
) -> tuple[Data, list[str]]:
    """The data for a kind of component ("auto" picks one), and notes on what was done."""
    if len(values) > MOST_ROWS or values.size > MOST_CELLS:
        raise InputError(
            f"The table is too large: the limits are {MOST_ROWS:,} rows and {MOST_CELLS:,} cells. "
            "Fit a sample, and label the rest with predict."
        )
    names, notes = np.array(column_names, dtype=object), []
    used = _informative_columns(values)
    if len(used) < len(names):
        notes.append(f"Left out, as constant or empty: {listing(np.delete(names, used))}.")

    component = choose("component", component, {key: key for key in ("auto", *COMPONENTS)})
    if component == "auto":
        component = _suitable_component(values[:, used])
    family = COMPONENTS[component]
    _require_suitable(values[:, used], names[used].tolist(), component)
    _require_affordable(len(values), len(used), component)

    complete = _complete_rows(values[:, used], names[used].tolist())
    if not complete.all():
        notes.append(
            f"{counted(int((~complete).sum()), 'row')} with missing cells took no part in the fit, "
            "and got labels from the cells that are present."
        )
    rows = values[complete][:, used]
    centre, spread = np.zeros(len(used)), np.ones(len(used))
    if family.continuous:
        rows, centre, spread = _standardised(rows)
    if family.correlated and len(implied := _implied_columns(rows)):
        notes.append(f"Left out, as implied by earlier columns: {listing(names[used[implied]])}.")
        kept = np.delete(np.arange(len(used)), implied)
        rows, centre, spread, used = rows[:, kept], centre[kept], spread[kept], used[kept]
    if family.continuous and (steps := _rounding_steps(rows)).any():
        notes.append(
            f"Many values are tied in {listing(names[used[steps > 0]])}. They were spread at "
            "random within their rounding step, so that ties don't pass for clusters."
        )
        rows = rows + steps * task_rng(seed, "unround").uniform(-0.5, 0.5, rows.shape)

    data = Data(
        component=component,
        row_names=tuple(row_names),
        column_names=tuple(column_names),
        values=values,
        complete=complete,
        used=used,
        centre=centre,
        spread=spread,
        rows=np.ascontiguousarray(rows),
    )
    return data, notes


def _informative_columns(values: Floats) -> Integers:
    """The columns that vary. If none does the rows are all alike, and any column will show it."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low).all():
        raise InputError("Every cell is missing, so there is nothing to cluster.")
    return np.flatnonzero(low < high if (low < high).any() else low == high)


def _suitable_component(values: Floats) -> str:
    if _acceptable(values, "binary").all():
        return "binary"
    rows, columns = values.shape
    affordable = rows * COMPONENTS["gaussian"].widths(columns)[0] <= _MOST_STATISTICS
    return "gaussian" if affordable and columns <= _WIDEST_AUTOMATIC_FULL else "diagonal"


def _acceptable(values: Floats, component: str) -> Flags:
    return COMPONENTS[component].accepts(values) | np.isnan(values)


def _require_suitable(values: Floats, names: Sequence[str], component: str) -> None:
    if not (fine := _acceptable(values, component)).all():
        i, j = divmod(int(fine.argmin()), fine.shape[1])
        raise InputError(
            f"{component.capitalize()} components need {COMPONENTS[component].requirement}, but "
            f"column {names[j]!r} has {values[i, j]:g} in row {i + 1}. Correct it, drop the "
            "column, or choose another component."
        )


def _require_affordable(rows: int, columns: int, component: str) -> None:
    family = COMPONENTS[component]
    if columns > family.most_columns or rows * family.widths(columns)[0] > _MOST_STATISTICS:
        cure = "Choose diagonal components, or keep" if family.correlated else "Keep"
        raise InputError(
            f"{rows:,} rows of {columns:,} columns are too many for {component} components. "
            f"{cure} fewer columns (at most {family.most_columns:,})."
        )


def _complete_rows(values: Floats, names: Sequence[str]) -> Flags:
    gaps = np.isnan(values)
    complete = gaps.sum(axis=1) == 0
    if complete.mean() < _LEAST_COMPLETE_SHARE:
        worst = [names[j] for j in np.argsort(-gaps.sum(axis=0), kind="stable") if gaps[:, j].any()]
        raise InputError(
            f"Only {complete.sum():,} of {len(values):,} rows have no missing cell, too few to "
            f"stand for the rest. Fill in or drop the columns with most gaps: {listing(worst)}."
        )
    return complete


def _standardised(rows: Floats) -> tuple[Floats, Floats, Floats]:
    # Dividing by a power of two first keeps squares in range whatever the units, and is exact.
    unit = np.ldexp(0.5, np.frexp(np.abs(rows).max(axis=0))[1])
    scaled = rows / unit
    # A wild value must not set the scale, or the other rows would all look alike.
    low, high = np.quantile(scaled, [0.05, 0.95], axis=0, method="nearest")
    reach = np.where(low < high, _TAME_WIDTHS * (high - low), np.inf)
    tame = np.clip(scaled, low - reach, high + reach)
    centre, extent = tame.mean(axis=0), np.ptp(scaled, axis=0)
    spread = np.where(extent > 0, np.maximum(tame.std(axis=0), extent / _WIDEST_RANGE), 1.0)
    return (scaled - centre) / spread, centre * unit, spread * unit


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


def _rounding_steps(rows: Floats) -> Floats:
    """The smallest gap in each coarse column with three or more values, mostly tied; else 0."""
    gaps = np.diff(np.sort(rows.T), axis=1)
    distinct = gaps > 1e-9
    levels = 1 + distinct.sum(axis=1)
    steps = gaps.min(axis=1, where=distinct, initial=np.inf)
    tied = levels <= len(rows) / 2
    coarse = tied & (levels > 2) & (steps > _FINEST_ROUNDING)
    # Whole rows that repeat, with no mixing of their values, are clusters and not rounding.
    if tied.all() and len(levels) > 1 and len(np.unique(rows, axis=0)) == levels.max():
        coarse[:] = False
    return np.where(coarse, steps, 0.0)
