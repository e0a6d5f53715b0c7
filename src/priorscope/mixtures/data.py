"""A user's table, made ready for a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, choose
from priorscope.mixtures.columns import Categories, column_kind
from priorscope.mixtures.components import COMPONENTS, Family, Mixed
from priorscope.mixtures.components.mixed import COUNT, NUMBER
from priorscope.mixtures.coordinates import WIDE, Coordinates
from priorscope.mixtures.projection import Projection, fit_projection, needs_projection
from priorscope.mixtures.scaling import standard_numbers
from priorscope.mixtures.shape import whitened
from priorscope.names import counted, listing
from priorscope.results import freeze_arrays
from priorscope.tables.oddities import dominant_cell_notes
from priorscope.tasks.seeds import task_rng

# The choices of component that look at what each column holds.
BY_COLUMN = ("auto", "mixed")
MOST_ROWS = 2_000_000
MOST_CELLS = 50_000_000
# Rows times statistics per row. One split of that much work takes about a second.
_MOST_STATISTICS = 500_000_000
_LEAST_COMPLETE_SHARE = 0.25


@dataclass(frozen=True, kw_only=True, eq=False)
class Data:
    """`values` is the table as given, and `rows` what the model sees of it.

    That is the `complete` rows and the `used` columns, less `centre` and over `spread`, with the
    numbers replaced by their scores if there is a `projection`. A mixed table has `kinds`, one for
    each used column and in rising order. Its `categories` name the levels that `values` number.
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
    kinds: tuple[int, ...] = ()
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    projection: Projection | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def family(self) -> Family:
        if not self.kinds:
            return COMPONENTS[self.component]
        discrete = self.kinds[self._numbers :]
        return Mixed((NUMBER,) * (self.rows.shape[1] - len(discrete)) + discrete)

    @property
    def used_names(self) -> list[str]:
        return [self.column_names[j] for j in self.used]

    @property
    def log_unit(self) -> float:
        """What a fitted row's log density loses, on average, on the way back to the table."""
        return -float(self.log_remainder(self.values[self.complete]).mean())

    @property
    def _numbers(self) -> int:
        return self.kinds.count(NUMBER) if self.kinds else len(self.used)

    def coordinates(self, shape: Floats | None = None) -> Coordinates:
        """The fitted rows as points, in few enough dimensions to look for valleys."""
        return self.family.coordinates(whitened(self.rows, shape)).reduced()

    def encode(self, values: Floats) -> Floats:
        """New rows in the model's columns and units."""
        return _projected(self._rescaled(values), self.projection)

    def log_remainder(self, values: Floats) -> Floats:
        """The log density of rows in the table's columns and units, less that of their encoding."""
        numbers = self._rescaled(values)[:, : self._numbers]
        units = ~np.isnan(numbers) @ np.log(self.spread[: self._numbers])
        return self.projection.log_remainder(numbers) - units if self.projection else -units

    def _rescaled(self, values: Floats) -> Floats:
        if not self.kinds:
            _require_suitable(values[:, self.used], self.used_names, self.component)
        # The cap keeps squares finite.
        cells = np.clip((values[:, self.used] - self.centre) / self.spread, -1e100, 1e100)
        for j, kind in enumerate(self.kinds[self._numbers :], start=self._numbers):
            known = cells[:, j] >= 0 if kind == COUNT else np.isin(cells[:, j], range(kind))
            cells[~known, j] = np.nan
        return cells


def prepare(
    values: Floats,
    row_names: Sequence[str | int],
    column_names: Sequence[str],
    categories: Categories,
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

    kinds = np.full(len(names), NUMBER)
    if automatic := component in BY_COLUMN:
        kinds[used] = _kinds(values[:, used], names[used].tolist(), categories)
        component = _suitable_component(values[:, used], kinds[used], component, bool(categories))
    if mixed := component == "mixed":
        used = used[np.argsort(kinds[used], kind="stable")]
        notes += _kind_notes(names[used], kinds[used])
    else:
        kinds[:] = NUMBER
        _require_suitable(values[:, used], names[used].tolist(), component)
    numbers, discrete = used[kinds[used] == NUMBER], used[kinds[used] != NUMBER]
    # A missing category is integrated out within the fit.
    needed = used[kinds[used] <= COUNT]
    complete = _complete_rows(values[:, needed], names[needed].tolist())
    if not complete.all():
        notes.append(
            f"{counted(int((~complete).sum()), 'row')} with missing cells took no part in the fit, "
            "and got labels from the cells that are present."
        )

    rows = values[complete][:, numbers]
    centre, spread, projection = np.zeros(len(numbers)), np.ones(len(numbers)), None
    family = COMPONENTS["gaussian" if mixed else component]
    if not automatic:
        _require_affordable(len(values), len(used), family, component)
    if family.continuous and len(numbers):
        wide = automatic and len(numbers) > WIDE
        standard = standard_numbers(rows, names[numbers], family.correlated and not wide, seed)
        rows, centre, spread = standard.rows, standard.centre, standard.spread
        numbers, notes = numbers[standard.kept], notes + standard.notes
        if wide and (mixed or needs_projection(rows, task_rng(seed, "groups"))):
            projection, component = fit_projection(rows), "mixed" if mixed else "gaussian"
            notes.append(_projection_note(projection))

    # Any two values become 0 and 1.
    low, high = np.fmin.reduce(values[:, discrete]), np.fmax.reduce(values[:, discrete])
    low, step = np.where(kinds[discrete] == 2, [low, high - low], [[0.0], [1.0]])
    rows = _projected(np.hstack([rows, (values[complete][:, discrete] - low) / step]), projection)
    used = np.concatenate([numbers, discrete])
    data = Data(
        component=component,
        row_names=tuple(row_names),
        column_names=tuple(column_names),
        values=values,
        complete=complete,
        used=used,
        centre=np.concatenate([centre, low]),
        spread=np.concatenate([spread, step]),
        rows=np.ascontiguousarray(rows),
        kinds=tuple(kinds[used].tolist()) if mixed else (),
        categories=dict(categories),
        projection=projection,
    )
    _require_affordable(len(values), rows.shape[1], data.family, component)
    measured = used[kinds[used] <= COUNT]
    return data, notes + dominant_cell_notes(
        values[:, measured], list(map(str, row_names)), names[measured].tolist()
    )


def known_component(component: str) -> str:
    """The component that a user's spelling names."""
    return choose("component", component, {key: key for key in (*BY_COLUMN, *COMPONENTS)})


def _informative_columns(values: Floats) -> Integers:
    """The columns that vary. If none does the rows are all alike, and any column will show it."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low).all():
        raise InputError("Every cell is missing, so there is nothing to cluster.")
    return np.flatnonzero(low < high if (low < high).any() else low == high)


def _kinds(values: Floats, names: Sequence[str], categories: Categories) -> Integers:
    levels = np.array([len(categories.get(name, ())) for name in names])
    kinds = np.array([column_kind(cells) for cells in values.T])
    if (kinds[levels == 0] <= COUNT).sum() > WIDE:
        # Many counts, such as pixels or words, are correlated, which only numbers can be here.
        kinds[kinds == COUNT] = NUMBER
    return np.where(levels > 1, levels, kinds)


def _suitable_component(values: Floats, kinds: Integers, asked: str, has_text: bool) -> str:
    if asked == "auto" and not has_text and _acceptable(values, "binary").all():
        return "binary"
    if asked == "mixed" or (kinds != NUMBER).any():
        return "mixed"
    rows, columns = values.shape
    affordable = rows * COMPONENTS["gaussian"].widths(columns)[0] <= _MOST_STATISTICS
    return "gaussian" if affordable and columns <= WIDE else "diagonal"


def _kind_notes(names: np.ndarray, kinds: Integers) -> list[str]:
    notes = []
    if (counts := kinds == COUNT).any():
        notes.append(f"Modelled as counts: {listing(names[counts])}.")
    if (categories := kinds > COUNT).any():
        notes.append(
            f"Modelled as categories: {listing(names[categories])}. Drop any that holds the answer."
        )
    return notes


def _projection_note(projection: Projection) -> str:
    columns, rank = projection.axes.shape
    return (
        f"The {columns:,} columns of numbers were modelled through "
        f"{counted(rank, 'principal component')}, with the rest as noise."
    )


def _projected(cells: Floats, projection: Projection | None) -> Floats:
    if projection is None:
        return cells
    numbers, discrete = np.hsplit(cells, [len(projection.axes)])
    return np.hstack([projection.scores(numbers), discrete])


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


def _require_affordable(rows: int, columns: int, family: Family, component: str) -> None:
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
