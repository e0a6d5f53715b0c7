"""Judging a covariance on features that it was not fitted to."""

import numpy as np
from scipy.linalg import solve_triangular

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Block, Scatter
from priorscope.tasks.seeds import task_rng

NUM_FOLDS = 5


def in_canonical_order(values: Floats) -> Floats:
    """The columns sorted by their contents, so that their order in a file can't matter."""
    scale = np.nanmax(np.abs(values))
    return values[:, np.lexsort(np.nan_to_num(np.round(values / scale, 9), nan=2.0))]


def feature_folds(num_features: int, seed: int) -> list[Integers]:
    """The features that each fold holds out."""
    return np.array_split(task_rng(seed, "folds").permutation(num_features), NUM_FOLDS)


def padded_scatter(values: Floats) -> Scatter:
    """The scatter of some features, plus one more that is pure noise of their mean variance.

    Objects that differ only in the features left out would otherwise be fitted as identical, and
    each such difference would then be all but impossible.
    """
    data = Scatter.of_features(values)
    count = data.num_objects
    noise = np.eye(count) * max(float(np.nanmean(values**2)), 1e-6)
    whole = [block for block in data.blocks if len(block.rows) == count]
    rest = [block for block in data.blocks if len(block.rows) < count]
    scatter, features = (whole[0].scatter, whole[0].count) if whole else (0.0, 0)
    return Scatter(count, (Block(np.arange(count), scatter + noise, features + 1), *rest))


def feature_log_likelihoods(covariance: Floats, values: Floats) -> Floats:
    """The log density of each column's observed cells, of shape (M,)."""
    patterns, pattern_of = np.unique(~np.isnan(values.T), axis=0, return_inverse=True)
    densities = np.zeros(values.shape[1])
    for index, rows in enumerate(patterns):
        if rows.any():
            columns = pattern_of.ravel() == index
            root = np.linalg.cholesky(covariance[np.ix_(rows, rows)])
            white = solve_triangular(root, values[np.ix_(rows, columns)], lower=True)
            log_det = 2 * np.log(root.diagonal()).sum() + len(root) * np.log(2 * np.pi)
            densities[columns] = -(log_det + (white**2).sum(axis=0)) / 2
    return densities
