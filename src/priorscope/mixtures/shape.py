"""A covariance shape that Gaussian components share, as closely as `dof` says.

The inverse-Wishart's scale matrix becomes dof · scale · M, with M ~ Wishart(D + 1, I / (D + 1)).
On rows whitened by M that is the usual diagonal prior, so the samplers need not know of it.
"""

from collections.abc import Iterator

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.components.normal import DOF, SHRINKAGE, prior_scatter

# The prior is cut off here. A direction in which no component varies would shrink without end.
_LEAST_VARIANCE = 1e-6
_ROUNDING = 1e-12
# A step by rows takes up to this many times as long as one by columns.
_COST_BY_ROWS = 3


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
    shape: Floats,
    rows: Floats,
    labels: Integers,
    totals: Floats,
    prior: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Draw a precision for each component, then the shape given those.

    A component's rows are matrix-t, so the precision may be among its columns or among its rows.
    It pins the shape down as ν observations would in the first case, and as the rows do in the
    second. The chain moves further with the fewer.

    `totals` (K, W) and `prior` are those of Gaussian components on `rows` whitened by `shape`.
    """
    d = len(shape)
    if 2 * d <= len(rows) < len(totals) * (prior[DOF] + d - 1) / _COST_BY_ROWS:
        drawn = _by_rows(shape, rows, labels, prior, rng)
        # Rows that lie in a plane would take it past the cut-off every time.
        if np.linalg.eigvalsh(drawn)[0] > _LEAST_VARIANCE:
            return drawn
    drawn = _by_columns(shape, totals, prior, rng)
    return drawn if np.linalg.eigvalsh(drawn)[0] > _LEAST_VARIANCE else shape


def _by_columns(shape: Floats, totals: Floats, prior: Floats, rng: np.random.Generator) -> Floats:
    d = len(shape)
    moments = totals[:, : (d + 1) ** 2].reshape(-1, d + 1, d + 1)
    sizes, sums = moments[:, 0, 0], moments[:, 1:, :1]
    lent, nu = prior_scatter(prior, 0), prior[DOF] + d - 1
    scatters = moments[:, 1:, 1:] - sums * sums.mT / (prior[SHRINKAGE] + sizes)[:, None, None]
    # The subtraction can lose more digits than a tiny prior scatter adds.
    ridge = max(lent, _ROUNDING * moments.max())
    roots = _wishart_roots(nu + sizes, scatters + ridge * np.eye(d), rng)
    whiten = np.linalg.inv(np.linalg.cholesky(shape))
    rate = (d + 1) * np.eye(d) + lent * whiten.T @ (roots @ roots.mT).sum(axis=0) @ whiten
    root = _wishart_roots(np.array([d + 1 + len(sizes) * nu]), rate[None], rng)[0]
    return root @ root.T


def _by_rows(
    shape: Floats, rows: Floats, labels: Integers, prior: Floats, rng: np.random.Generator
) -> Floats:
    """The work is in whitened terms, where both the shape and the prior's scatter are I."""
    d, root = len(shape), np.linalg.cholesky(shape)
    white = whitened(rows[:, :d], shape) / prior_scatter(prior, 0) ** 0.5
    inverse_rate = np.zeros((d, d))
    for sizes, roots in _scatter_roots(white, labels, prior[SHRINKAGE]):
        few: Floats = roots if roots.shape[1] <= d else np.asarray(np.linalg.qr(roots, "r"))
        products = few @ few.mT
        rates = products + max(1.0, _ROUNDING * products.max()) * np.eye(few.shape[1])
        weighted = (_wishart_roots(prior[DOF] + d - 1 + sizes, rates, rng).mT @ few).reshape(-1, d)
        inverse_rate += weighted.T @ weighted
    inverse_rate += _ROUNDING * max(inverse_rate.max(), 1.0) * np.eye(d)
    step = _inverse_gaussian_step(len(rows) - d - 1, (d + 1) * root.T @ root, inverse_rate, rng)
    drawn = root @ step @ root.T
    return (drawn + drawn.T) / 2


def _scatter_roots(
    rows: Floats, labels: Integers, shrinkage: float
) -> Iterator[tuple[Integers, Floats]]:
    """Batches of components of like size: (K,) sizes, and U (K, n, D) with UᵀU each one's scatter.

    U is padded with zeros. The scatter includes the mean's distance from the prior's.
    """
    order, sizes = np.argsort(labels, kind="stable"), np.unique(labels, return_counts=True)[1]
    starts, batch = sizes.cumsum() - sizes, np.ceil(np.log2(sizes) / 2)
    for members in batch == np.unique(batch)[:, None]:
        n = sizes[members, None, None]
        places = np.arange(n.max())
        there = places[:, None] < n
        own = there * rows[order.take(starts[members, None] + places, mode="clip")]
        shift = (1 - np.sqrt(shrinkage / (shrinkage + n))) * own.sum(axis=1, keepdims=True) / n
        yield sizes[members], own - there * shift


def _inverse_gaussian_step(
    dof: int, rate: Floats, inverse_rate: Floats, rng: np.random.Generator
) -> Floats:
    """A step from I that keeps a matrix generalised inverse Gaussian distribution.

    Its density is |M|^−(dof + D + 1)/2 exp(−tr(rate M + inverse_rate M⁻¹)/2).
    Adding a Wishart and inverting swaps the two rates (Letac and Wesołowski, 2000).
    """
    matrix = np.eye(len(rate))
    for each in (rate, inverse_rate):
        factor = np.linalg.solve(np.linalg.cholesky(each).T, rng.normal(size=(len(rate), dof)))
        matrix = np.linalg.inv(matrix + factor @ factor.T)
    return matrix


def _wishart_roots(dofs: Floats, rates: Floats, rng: np.random.Generator) -> Floats:
    """F, where F Fᵀ is a draw for each of (K, D, D) inverse scale matrices (Bartlett, 1933)."""
    diagonal = np.arange(rates.shape[1])
    factors = np.tril(rng.normal(size=rates.shape), -1)
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(dofs[:, None] - diagonal))
    return np.linalg.solve(np.linalg.cholesky(rates).mT, factors)
