"""Choosing how each of a table's columns is modelled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, Option, choose
from priorscope.mixtures.arcsinh import Arcsinh, needed_arcsinh
from priorscope.mixtures.background import fit_marginals
from priorscope.mixtures.columns import column_kind
from priorscope.mixtures.components import COMPONENTS, Family
from priorscope.mixtures.components.mixed import COUNT, NUMBER
from priorscope.mixtures.coordinates import WIDE
from priorscope.mixtures.data import Data, acceptable, projected, require_suitable
from priorscope.mixtures.projection import Projection, fit_projection, needs_projection
from priorscope.mixtures.scaling import standard_numbers
from priorscope.mixtures.screening import unrelated_columns
from priorscope.mixtures.table import CaseTable
from priorscope.names import counted, listing
from priorscope.tables.encoder import Encoder
from priorscope.tables.scaling import wild_cell_notes, wild_cells
from priorscope.tasks.seeds import task_rng

# The choices of component that look at what each column holds.
BY_COLUMN = ("auto", "mixed")
MOST_ROWS = 2_000_000
MOST_CELLS = 50_000_000
# Rows times statistics per row. One split of that much work takes about a second.
_MOST_STATISTICS = 500_000_000
_LEAST_COMPLETE_SHARE = 0.25


class _Plan(NamedTuple):
    """The `kinds` of all columns, and the places of those in the clusters and those outside."""

    component: str
    kinds: Integers
    used: Integers
    unrelated: Integers


class _Numbers(NamedTuple):
    """The columns of numbers that are kept, and their rows after all but the projection."""

    places: Integers
    rows: Floats
    centre: Floats
    spread: Floats
    notes: tuple[str, ...] = ()
    transform: Arcsinh | None = None
    projection: Projection | None = None


def require_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise InputError(
            f"The table is too large: the limits are {MOST_ROWS:,} rows and {MOST_CELLS:,} cells. "
            "Fit a sample, and label the rest with predict."
        )


def prepare(table: CaseTable, component: str, seed: int) -> tuple[Data, list[str]]:
    """The data for a kind of component ("auto" picks one), and notes on what was done."""
    values, names = table.values, np.array(table.encoder.variable_names, dtype=object)
    plan = _plan(values, table.encoder, component)
    notes, mixed = _plan_notes(plan, names), plan.component == "mixed"
    kinds = plan.kinds if mixed else np.full(len(names), NUMBER)
    used = plan.used[np.argsort(kinds[plan.used], kind="stable")]
    # A missing category is integrated out within the fit.
    needed = used[kinds[used] <= COUNT]
    complete = _complete_rows(values[:, needed], names[needed].tolist())
    if not complete.all():
        notes.append(
            f"{counted(int((~complete).sum()), 'row')} with missing cells took no part in the fit, "
            "and got labels from the cells that are present."
        )

    family = COMPONENTS["gaussian" if mixed else plan.component]
    if component not in BY_COLUMN:
        _require_affordable(len(values), len(used), family, component)
    places, discrete = used[kinds[used] == NUMBER], used[kinds[used] != NUMBER]
    rows = values[complete][:, places]
    if family.continuous and len(places):
        numbers = _scaled_numbers(rows, places, names, family, component, mixed, seed)
    else:
        numbers = _Numbers(places, rows, np.zeros(len(places)), np.ones(len(places)))
    # Any two values become 0 and 1.
    low, high = np.fmin.reduce(values[:, discrete]), np.fmax.reduce(values[:, discrete])
    low, step = np.where(kinds[discrete] == 2, [low, high - low], [[0.0], [1.0]])
    rows = np.hstack([numbers.rows, (values[complete][:, discrete] - low) / step])
    used = np.concatenate([numbers.places, discrete])
    first_rows = np.unique(table.of_row, return_index=True)[1]
    data = Data(
        component="gaussian" if numbers.projection and not mixed else plan.component,
        row_names=table.row_names,
        encoder=table.encoder,
        values=values[table.of_row],
        originals=first_rows[table.of_row],
        fitted=np.isin(np.arange(len(table.of_row)), first_rows[complete]),
        used=used,
        centre=np.concatenate([numbers.centre, low]),
        spread=np.concatenate([numbers.spread, step]),
        rows=np.ascontiguousarray(projected(rows, numbers.projection)),
        kinds=tuple(kinds[used].tolist()) if mixed else (),
        projection=numbers.projection,
        transform=numbers.transform,
        background=fit_marginals(values, plan.unrelated, plan.kinds),
    )
    _require_affordable(len(values), data.rows.shape[1], data.family, data.component)
    modelled = np.union1d(plan.used, plan.unrelated)
    measured = modelled[plan.kinds[modelled] <= COUNT]
    cells, case_names = values[:, measured], [table.row_names[row] for row in first_rows]
    treatment = "It does not set the column's scale."
    wild = wild_cell_notes(
        cells, wild_cells(cells), case_names, names[measured].tolist(), treatment
    )
    return data, [*table.notes, *notes, *numbers.notes, *wild]


def known_component(component: str) -> str:
    """The component that a user's spelling names."""
    return choose(Option("component"), component, {key: key for key in (*BY_COLUMN, *COMPONENTS)})


def _plan(values: Floats, encoder: Encoder, component: str) -> _Plan:
    names = np.array(encoder.variable_names, dtype=object)
    levels = np.array([len(variable.levels or ()) for variable in encoder.variables])
    used, kinds = _informative_columns(values), np.full(len(names), NUMBER)
    unrelated = used[:0]
    if component in BY_COLUMN:
        kinds[used] = _kinds(values[:, used], levels[used])
        if component == "auto":
            aside = _unrelated(values[:, used], kinds[used])
            used, unrelated = used[~aside], used[aside]
        has_text = bool(levels[used].any())
        component = _suitable_component(values[:, used], kinds[used], component, has_text)
    if component != "mixed":
        require_suitable(values[:, used], names[used].tolist(), component)
    return _Plan(component, kinds, used, unrelated)


def _plan_notes(plan: _Plan, names: np.ndarray) -> list[str]:
    modelled, notes = np.union1d(plan.used, plan.unrelated), []
    if len(modelled) < len(names):
        notes.append(f"Left out, as constant or empty: {listing(np.delete(names, modelled))}.")
    if plan.component != "binary":
        notes += _kind_notes(names[modelled], plan.kinds[modelled])
    if len(plan.unrelated):
        notes.append(
            "Unrelated to the other columns, and so given one distribution in all clusters: "
            f"{listing(names[plan.unrelated])}."
        )
    return notes


def _scaled_numbers(
    rows: Floats,
    places: Integers,
    names: np.ndarray,
    family: Family,
    asked: str,
    mixed: bool,
    seed: int,
) -> _Numbers:
    wide = asked in BY_COLUMN and len(places) > WIDE
    standard = standard_numbers(rows, names[places], family.correlated and not wide, seed)
    rows, places, notes = standard.rows, places[standard.kept], list(standard.notes)
    projection = transform = None
    if asked == "auto" and (transform := needed_arcsinh(rows)):
        rows = transform(rows)
        notes.append(
            "Skewed or heavy-tailed, and so modelled on an arcsinh scale, which is much like "
            f"a logarithm: {listing(names[places[transform.columns]])}."
        )
    if wide and (mixed or needs_projection(rows, task_rng(seed, "groups"))):
        projection = fit_projection(rows)
        notes.append(_projection_note(projection))
    return _Numbers(
        places, rows, standard.centre, standard.spread, tuple(notes), transform, projection
    )


def _informative_columns(values: Floats) -> Integers:
    """The columns that vary. If none does the rows are all alike, and any column will show it."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low).all():
        raise InputError("Every cell is missing, so there is nothing to cluster.")
    return np.flatnonzero(low < high if (low < high).any() else low == high)


def _kinds(values: Floats, levels: Integers) -> Integers:
    kinds = np.array([column_kind(cells) for cells in values.T])
    if (kinds[levels == 0] <= COUNT).sum() > WIDE:
        # Many counts, such as pixels or words, are correlated, which only numbers can be here.
        kinds[kinds == COUNT] = NUMBER
    return np.where(levels > 1, levels, kinds)


def _unrelated(values: Floats, kinds: Integers) -> Flags:
    complete = ~np.isnan(values[:, kinds <= COUNT]).any(axis=1)
    return unrelated_columns(values[complete], kinds)


def _suitable_component(values: Floats, kinds: Integers, asked: str, has_text: bool) -> str:
    if asked == "auto" and not has_text and acceptable(values, "binary").all():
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
        notes.append(f"Modelled as categories: {listing(names[categories])}.")
    return notes


def _projection_note(projection: Projection) -> str:
    columns, rank = projection.axes.shape
    return (
        f"The {columns:,} columns of numbers were modelled through "
        f"{counted(rank, 'principal component')}, with the rest as noise."
    )


def _require_affordable(rows: int, columns: int, family: Family, component: str) -> None:
    if columns > family.most_columns or rows * family.widths(columns)[0] > _MOST_STATISTICS:
        cure = "Choose diagonal components, or keep" if family.correlated else "Keep"
        raise InputError(
            f"{rows:,} rows of {columns:,} columns are too many for {component} components. "
            f"{cure} fewer columns (at most {family.most_columns:,})."
        )


def _complete_rows(values: Floats, names: Sequence[str]) -> Flags:
    missing = np.isnan(values)
    complete = missing.sum(axis=1) == 0
    if complete.mean() < _LEAST_COMPLETE_SHARE:
        counts = missing.sum(axis=0)
        worst = [names[j] for j in np.argsort(-counts, kind="stable") if counts[j]]
        raise InputError(
            f"Only {complete.sum():,} of {len(values):,} rows have no missing cell, too few to "
            f"stand for the rest. Fill in or drop the columns with most gaps: {listing(worst)}."
        )
    return complete
