"""Drawing partitions and data from the infinite mixture's prior."""

from collections.abc import Mapping

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, choose, require_count
from priorscope.mixtures.components import COMPONENTS
from priorscope.mixtures.hyperparameters import hyperprior_for, require_hyperparameter
from priorscope.mixtures.preparing import MOST_CELLS, MOST_ROWS
from priorscope.numerics.restaurant import draw_seating
from priorscope.tasks.seeds import task_rng


def sample_partition(rows: int, *, concentration: float = 1.0, seed: int = 0) -> Integers:
    """Labels from the Chinese restaurant process, numbered in order of first appearance.

    Parameters
    ----------
    rows : int
    concentration : float
        The process's α. Larger values give more clusters.
    seed : int

    Returns
    -------
    ndarray of int, shape (rows,)
    """
    rows = require_count("rows", rows, 1, MOST_ROWS)
    concentration = require_hyperparameter("concentration", concentration)
    return draw_seating(rows, concentration, task_rng(seed, "partition"))


def sample_mixture(
    rows: int = 200,
    *,
    columns: int = 2,
    component: str = "gaussian",
    concentration: float = 1.0,
    prior: Mapping[str, float] | None = None,
    seed: int = 0,
) -> tuple[Floats, Integers]:
    """Draw a partition, then each cluster's parameters from the prior, then its rows.

    Parameters
    ----------
    rows, columns : int
    component : {"gaussian", "diagonal", "binary", "count"}
    concentration : float
        The Chinese restaurant's α.
    prior : mapping, optional
        Hyperparameters by name. The others take their hyperpriors' medians.
    seed : int

    Returns
    -------
    values : ndarray, shape (rows, columns)
    labels : ndarray of int, shape (rows,)
    """
    family = choose("component", component, COMPONENTS)
    columns = require_count("columns", columns, 1, family.most_columns)
    labels = sample_partition(rows, concentration=concentration, seed=seed)
    if rows * columns > MOST_CELLS:
        raise InputError(f"Ask for at most {MOST_CELLS:,} cells, not {rows * columns:,}.")
    named = hyperprior_for(family, np.empty((1, 0)), prior).medians
    hyperparameters = np.append(named, [family.typical_column_value] * columns)
    rng = task_rng(seed, "clusters")
    values = np.empty((rows, columns))
    values[np.argsort(labels, kind="stable")] = np.concatenate(
        [family.draw_cluster(hyperparameters, size, rng) for size in np.bincount(labels)]
    )
    return values, labels
