"""Centred kernel alignment (Kornblith et al., 2019), with the unbiased HSIC of Song et al. (2012).

The usual estimator nears 1 for any two wide layers, since their diagonals come to dominate. The
debiased one leaves the diagonals out, and is 0 on average for unrelated layers of any width.
"""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats

LEAST_OBJECTS = 4
PERMUTATIONS = 999
_ROUNDING = 1e-10


def debiased_cka(covariances: Sequence[Floats]) -> Floats:
    """The debiased CKA of every pair of covariances over the same objects.

    Parameters
    ----------
    covariances : sequence of L arrays, (N, N)
        Gram matrices, in any units.

    Returns
    -------
    ndarray, (L, L)
        From −1 to 1. NaN for under four objects, or a covariance in which all pairs are alike.
    """
    pairs = np.triu_indices(len(covariances[0]), 1)
    vectors = np.array([_normalised(covariance)[pairs] for covariance in covariances])
    return np.clip(2 * vectors @ vectors.T, -1, 1)


def cka_p_value(first: Floats, second: Floats, rng: np.random.Generator) -> float:
    """How often shuffling one covariance's objects gives at least the CKA observed.

    Parameters
    ----------
    first, second : ndarray, (N, N)
        Gram matrices over the same objects.
    rng : Generator
        Draws the permutations.

    Returns
    -------
    float
        A one-sided p value of at least 0.001, or NaN where the CKA is.
    """
    fixed, moved = _normalised(first), _normalised(second)
    observed = np.vdot(fixed, moved)
    if np.isnan(observed):
        return np.nan
    orders = (rng.permutation(len(moved)) for _ in range(PERMUTATIONS))
    shuffled = np.array([np.vdot(fixed, moved[order][:, order]) for order in orders])
    return float((1 + (shuffled >= observed - _ROUNDING).sum()) / (1 + PERMUTATIONS))


def _normalised(covariance: Floats) -> Floats:
    """U-centred (Székely and Rizzo, 2014) and of unit norm, so that CKA is an inner product."""
    size = len(covariance)
    if size < LEAST_OBJECTS:
        return np.full((size, size), np.nan)
    apart = ~np.eye(size, dtype=bool)
    sums = (covariance * apart).sum(axis=1) / (size - 2)
    centred = (covariance - sums - sums[:, None] + sums.sum() / (size - 1)) * apart
    norm = np.linalg.norm(centred)
    return centred / (norm if norm > _ROUNDING * np.linalg.norm(covariance) else np.nan)
