"""A user's table as learners are trained on it."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.standardize import standardize
from priorscope.errors import InputError, Option
from priorscope.names import counted
from priorscope.tables.objects import ObjectTable

MOST_OBJECTS = 500
FEWER_OBJECTS = (
    "Choose some with ",
    Option("objects"),
    ", or use ",
    Option("transpose"),
    " if the objects are in columns.",
)


def training_values(table: ObjectTable, command: str) -> tuple[Floats, list[str]]:
    """The standardised features, and notes on what was left out. Errors name the `command`."""
    if table.kind != "features":
        raise InputError(
            f"{command} trains on objects by features, but this is a {table.kind} matrix. If its "
            "columns are features, give ",
            Option("kind", "features"),
            "; otherwise look for its form.",
        )
    values = table.values[:, ~np.isnan(table.values).all(axis=0)]
    empty = table.values.shape[1] - values.shape[1]
    if len(values) < 3 or values.shape[1] < 2:
        raise InputError(
            f"{command} needs at least 3 objects and 2 features, but this table has {len(values)} "
            f"and {values.shape[1]}. If the objects are in columns, use ",
            Option("transpose"),
            ".",
        )
    if len(values) > MOST_OBJECTS:
        raise InputError(
            f"{command} takes up to {MOST_OBJECTS} objects, but this table has {len(values):,}. ",
            *FEWER_OBJECTS,
        )
    # Rounding removes the last trace of the units, which could otherwise tip a search.
    values = np.ascontiguousarray(standardize(values).round(10) + 0.0)
    return values, [f"Left out {empty} features that have no values."] if empty else []


def missing_cell_notes(values: Floats) -> list[str]:
    """What to say of missing cells when `values` serve as probes."""
    missing = int(np.isnan(values).sum())
    if not missing:
        return []
    return [
        f"To measure bias, the table's mean stands in for {counted(missing, 'missing cell')}: "
        "a gap can't be rotated."
    ]
