"""A covariance shape that Gaussian components share, as closely as `dof` says.

The inverse-Wishart's scale matrix becomes dof · scale · M, with M ~ Wishart(D + 1, I / (D + 1)).
On rows whitened by M that is the usual diagonal prior, so the samplers need not know of it.
"""

import numpy as np

from priorscope.arrays import Floats
from priorscope.mixtures.components.normal import DOF, SHRINKAGE, prior_scatter

# The prior is cut off here. A direction in which no component varies would shrink without end.
_LEAST_VARIANCE = 1e-6
_ROUNDING = 1e-12


def whitened(rows: Floats, shape: Floats | None) -> Floats:
    """`rows` with their first D columns whitened by a (D, D) shape, if there is one."""
    if shape is None:
        return rows
    whiten = np.linalg.inv(np.linalg.cholesky(shape))
    return np.hstack([rows[:, : len(shape)] @ whiten.T, rows[:, len(shape) :]])


def log_jacobian(shape: Floats | None) -> float:
    """What to add to a whitened row's log density."""
    return 0.0 if shape is None else -float(np.linalg.slogdet(shape)[1]) / 2


def resample_shape(
    shape: Floats, totals: Floats, prior: Floats, rng: np.random.Generator
) -> Floats:
    """A Gibbs step: draw each component's precision, then the shape given those.

    `totals` (K, W) and `prior` are those of Gaussian components on rows whitened by `shape`.
    """
    d = len(shape)
    moments = totals[:, : (d + 1) ** 2].reshape(-1, d + 1, d + 1)
    sizes, sums = moments[:, 0, 0], moments[:, 1:, :1]
    lent, nu = prior_scatter(prior, 0), prior[DOF] + d - 1
    scatters = (
        moments[:, 1:, 1:] - sums * sums.swapaxes(1, 2) / (prior[SHRINKAGE] + sizes)[:, None, None]
    )
    # The subtraction can lose more digits than a tiny prior scatter adds.
    ridge = max(lent, _ROUNDING * moments.max())
    precision = _draw_wisharts(nu + sizes, scatters + ridge * np.eye(d), rng).sum(axis=0)
    whiten = np.linalg.inv(np.linalg.cholesky(shape))
    rate = (d + 1) * np.eye(d) + lent * whiten.T @ precision @ whiten
    drawn = _draw_wisharts(np.array([d + 1 + len(sizes) * nu]), rate[None], rng)[0]
    return drawn if np.linalg.eigvalsh(drawn)[0] > _LEAST_VARIANCE else shape


def _draw_wisharts(dofs: Floats, rates: Floats, rng: np.random.Generator) -> Floats:
    """One draw for each of (K, D, D) inverse scale matrices, by Bartlett's decomposition."""
    diagonal = np.arange(rates.shape[1])
    factors = np.tril(rng.normal(size=rates.shape), -1)
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(dofs[:, None] - diagonal))
    roots = np.linalg.solve(np.linalg.cholesky(rates).swapaxes(1, 2), factors)
    return roots @ roots.swapaxes(1, 2)
