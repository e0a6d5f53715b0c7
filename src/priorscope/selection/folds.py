"""Splitting independent units into folds."""

import numpy as np

from priorscope.arrays import Integers

Split = tuple[Integers, Integers]


def held_out_splits(
    units: int | Integers, folds: int, rng: np.random.Generator, strata: Integers | None = None
) -> list[Split]:
    """The training and the held-out rows of each fold. Every row is held out once.

    `units` is a number of rows, or else numbers each row's unit from 0. Its rows stay together.
    `strata` gives each row a class, whose units are then spread evenly over the folds.
    """
    unit_of = units if isinstance(units, np.ndarray) else np.arange(units)
    order = rng.permutation(int(unit_of.max()) + 1)
    if strata is not None:
        stratum_of = np.zeros(len(order), dtype=int)
        stratum_of[unit_of] = strata
        order = order[np.argsort(stratum_of[order], kind="stable")]
    fold_of = (np.argsort(order) % folds)[unit_of]
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(min(folds, len(order)))
    ]
