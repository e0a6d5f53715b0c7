"""Small operations on a covariance or on second moments."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from priorscope.arrays import Floats, Integers


def inverse(matrix: Floats) -> tuple[Floats, float]:
    """The inverse of a positive definite matrix, and the matrix's log determinant."""
    root, failed = dpotrf(matrix, lower=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    whitener = dtrtri(root, lower=True)[0]
    return whitener.T @ whitener, 2 * float(np.log(root.diagonal()).sum())


def centred(matrix: Floats) -> Floats:
    """With the means of rows and columns removed."""
    matrix = matrix - matrix.mean(axis=0)
    return matrix - matrix.mean(axis=1, keepdims=True)


def correlation_of(covariance: Floats) -> Floats:
    """An object with no variance has no correlation."""
    spreads = np.sqrt(covariance.diagonal())
    spreads = np.where(spreads > 0, spreads, 1)
    return covariance / spreads / spreads[:, None]


def squared_distances(moments: Floats) -> Floats:
    """The mean squared difference between each two objects."""
    return np.maximum(moments.diagonal() + moments.diagonal()[:, None] - 2 * moments, 0)


def cluster_distances(moments: Floats, assignments: Integers) -> Floats:
    """The squared distances between the clusters' means, (K, K)."""
    means = np.eye(assignments.max() + 1)[assignments] / np.bincount(assignments)
    return squared_distances(means.T @ moments @ means)
