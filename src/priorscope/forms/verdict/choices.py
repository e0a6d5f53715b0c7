"""Luce's choice model for triplets: a pair is chosen with odds of exp(−its dissimilarity)."""

import numpy as np
from scipy.optimize import minimize

from priorscope.arrays import Floats, Integers

# Of the Gaussian prior on a dissimilarity. A pair that was never chosen would have no finite one.
PRECISION = 0.1
_MOST_STEPS = 30


def chances(dissimilarities: Floats, pairs: Integers) -> Floats:
    """Of each of the `pairs` that `Trials` gives, (3, trials)."""
    odds = np.exp(dissimilarities.min() - dissimilarities).ravel()
    odds[0] = 0.0
    offered = odds[pairs]
    return offered / offered.sum(axis=0)


def log_losses(dissimilarities: Floats, pairs: Integers) -> Floats:
    return -np.log(chances(dissimilarities, pairs)[0])


def hits(dissimilarities: Floats, pairs: Integers) -> Floats:
    """1 for a choice that was predicted, and a share of that if several pairs tie."""
    own = chances(dissimilarities.round(9), pairs)
    likeliest = own == own.max(axis=0)
    return likeliest[0] / likeliest.sum(axis=0)


def objective(cells: Floats, pairs: Integers, weights: Floats) -> tuple[float, Floats]:
    """The negative log posterior of a free dissimilarity for each cell, and its gradient."""
    own = chances(cells, pairs)
    loss = PRECISION * cells @ cells / 2 - weights @ np.log(own[0])
    own[0] -= 1
    return loss, PRECISION * cells - np.bincount(pairs.ravel(), (weights * own).ravel(), len(cells))


def free_dissimilarities(pairs: Integers, weights: Floats, size: int) -> tuple[Floats, Floats]:
    """The most probable for each of size² cells, and how often each was on offer."""
    offered = np.bincount(pairs.ravel(), np.tile(weights, 3), size**2).astype(float)
    used = np.union1d([0], np.flatnonzero(offered))
    own_pairs = np.searchsorted(used, np.arange(size**2))[pairs]
    # In these units, the curvature is near one for every cell.
    steps = 1 / np.sqrt(PRECISION + offered[used] / 6)

    def scaled(point: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(steps * point, own_pairs, weights)
        return loss, steps * gradient

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-6}
    found = minimize(scaled, np.zeros(len(used)), method="L-BFGS-B", jac=True, options=options)
    cells = np.zeros(size**2)
    cells[used] = steps * found.x
    return cells, offered


def best_scale(dissimilarities: Floats, pairs: Integers, weights: Floats) -> float:
    """The multiple of them that best predicts the choices, by Newton's method from one."""
    values, scale = dissimilarities.ravel()[pairs], 1.0
    for _ in range(3):
        own = chances(scale * dissimilarities, pairs)
        means = (own * values).sum(axis=0)
        curvature = weights @ (own * (values - means) ** 2).sum(axis=0)
        step = weights @ (means - values[0]) / (curvature + PRECISION)
        scale = float(np.clip(scale + step, scale / 2, 2 * scale))
    return scale
