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
    shape: Floats, rows: Floats, labels: Integers, prior: Floats, rng: np.random.Generator
) -> Floats:
    """Draw a precision for each component, then the shape given those.

    A component's rows are matrix-t, so the precision may be among its columns or among its rows.
    It pins the shape down as ν observations would in the first case, and as the rows do in the
    second. The chain moves further with the fewer.
    """
    count, d = len(rows), len(shape)
    lent, nu = prior_scatter(prior, 0), prior[DOF] + d - 1
    root = np.linalg.cholesky(shape)
    whiten = np.linalg.inv(root)
    batches = list(_scatter_roots(rows[:, :d] @ whiten.T / lent**0.5, labels, prior[SHRINKAGE]))
    # All is in whitened terms from here, where the present shape is I.
    rate, observations = (d + 1) * root.T @ root, nu * len(np.unique(labels))
    if 2 * d <= count < observations:
        inverse_rate = np.zeros((d, d))
        for sizes, roots in batches:
            few: Floats = roots if roots.shape[1] <= d else np.asarray(np.linalg.qr(roots, "r"))
            weighted = (_precision_roots(nu + sizes, few @ few.mT, rng).mT @ few).reshape(-1, d)
            inverse_rate += weighted.T @ weighted
        drawn = _inverse_gaussian_step(count - d - 1, rate, inverse_rate, rng)
    else:
        sizes, scatters = map(
            np.concatenate, zip(*((n, u.mT @ u) for n, u in batches), strict=True)
        )
        factors = _precision_roots(nu + sizes, scatters, rng)
        rate += (factors @ factors.mT).sum(axis=0)
        factor = _wishart_roots(np.array([d + 1 + observations]), rate[None], rng)[0]
        drawn = factor @ factor.T
    drawn = root @ drawn @ root.T
    return (drawn + drawn.T) / 2 if np.linalg.eigvalsh(drawn)[0] > _LEAST_VARIANCE else shape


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


def _precision_roots(dofs: Floats, scatters: Floats, rng: np.random.Generator) -> Floats:
    # The prior lends I, unless rounding would lose that.
    ridge = max(1.0, _ROUNDING * scatters.max())
    return _wishart_roots(dofs, scatters + ridge * np.eye(scatters.shape[1]), rng)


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
