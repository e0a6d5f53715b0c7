"""Importance sampling of a Gaussian above lower limits, by minimax tilting (Botev 2017).

With x = Lz, each z_k is drawn in turn from a unit normal, cut off where x_k would fall below its
limit (Genz 1992), and shifted by the μ_k that makes the largest possible weight smallest.
"""

import math

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtri_exp
from scipy.stats import qmc

from priorscope.arrays import Floats, Integers

NEGLIGIBLE_VARIANCE = 1e-10

_BATCH = 2048
_NEWTON_STEPS = 200


class Tilting:
    """Weighted draws of x ~ N(0, `correlation`) given x > `lower`. The rank must be full."""

    def __init__(self, correlation: Floats, lower: Floats) -> None:
        self._order, self._root = ordered_root(correlation, lower)
        self._lower = lower[self._order]
        self._tilt = _minimax_tilt(self._root, self._lower)
        self.cost = _BATCH * len(lower) * (1 + len(lower) / 200)

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draws, (d, count), and log weights whose exponentials average to P(x > lower)."""
        lower = np.broadcast_to(self._lower[:, None], (len(self._lower), _BATCH))
        normals, log_weights = draw_in_turn(self._root, lower, self._tilt, rng)
        return (self._root @ normals)[np.argsort(self._order)], log_weights


def draw_in_turn(
    root: Floats, lower: Floats, tilt: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw z, (d, count), with `root` z above each column of `lower`; also the log weights.

    A variable that earlier ones determine can only pass or fail.
    """
    size, count = lower.shape
    points = qmc.Sobol(size, seed=rng).random_base2(math.ceil(math.log2(count)))
    # Shuffled, so that two uses on the same draws stay independent.
    log_uniforms = np.log1p(-points[rng.permutation(len(points))[:count]].T)
    normals, log_weights = np.zeros((size, count)), np.zeros(count)
    for k in range(size):
        slack = root[k, :k] @ normals[:k] - lower[k]
        if root[k, k] == 0:
            log_weights[slack <= 0] = -np.inf
            continue
        log_mass = log_ndtr(slack / root[k, k] + tilt[k])
        normals[k] = tilt[k] - ndtri_exp(np.minimum(log_uniforms[k] + log_mass, -1e-16))
        log_weights += log_mass + tilt[k] * (tilt[k] / 2 - normals[k])
    return normals, log_weights


def ordered_root(covariance: Floats, lower: Floats) -> tuple[Integers, Floats]:
    """An order that puts the limit hardest to meet first, and the Cholesky factor in that order.

    Variables with no variance left come last, with zeros on the diagonal.
    """
    size = len(lower)
    root = np.zeros((size, size))
    variances, slack = covariance.diagonal().copy(), -lower
    waiting = np.ones(size, dtype=bool)
    order = []
    for k in range(size):
        free = np.flatnonzero(waiting & (variances > NEGLIGIBLE_VARIANCE))
        if not len(free):
            break
        margins = slack[free] / np.sqrt(variances[free])
        pick = free[margins.argmin()]
        column = (covariance[pick] - root[:, :k] @ root[pick, :k]) / np.sqrt(variances[pick])
        root[waiting, k] = column[waiting]
        variances -= root[:, k] ** 2
        slack = slack + root[:, k] * truncated_mean(margins.min())
        waiting[pick] = False
        order.append(pick)
    full_order = np.array([*order, *np.flatnonzero(waiting)])
    return full_order, root[full_order]


def truncated_mean(margin: Floats) -> Floats:
    """E[z | z > −margin] for a standard normal, which is φ(margin)/Φ(margin)."""
    return math.sqrt(2 / math.pi) / erfcx(-margin / math.sqrt(2))


def _minimax_tilt(root: Floats, lower: Floats) -> Floats:
    """Solve for the saddle point by damped Newton steps. Any tilt leaves the estimate unbiased.

    Scale L to a unit diagonal, and let t be each variable's margin over its limit l and
    m = φ(t)/Φ(t). Botev's conditions reduce to t + l = (LLᵀ − I)m, and then μ = (L − I)ᵀm.
    """
    identity = np.eye(len(root))
    unit, limits = root / root.diagonal()[:, None], lower / root.diagonal()
    coupling = unit @ unit.T - identity

    def residual(margins: Floats) -> Floats:
        return margins + limits - coupling @ truncated_mean(margins)

    margins = np.zeros(len(root))
    for _ in range(_NEWTON_STEPS):
        means, miss = truncated_mean(margins), residual(margins)
        slopes = np.clip(means * (margins + means), 0, 1 - 1e-12)
        step = np.linalg.solve(identity + coupling * slopes, -miss)
        while np.linalg.norm(residual(margins + step)) > np.linalg.norm(miss):
            step /= 2
        margins += step
        if np.abs(step).max() < 1e-8:
            break
    return (unit - identity).T @ truncated_mean(margins)
