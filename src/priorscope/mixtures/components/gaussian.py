"""Gaussian clusters with full covariance, under a normal–inverse-Wishart prior.

With z = (1, x), the posterior is one matrix A = diag(κ, Ψ) + Σ z zᵀ, and |A| = κₙ |Ψₙ|. The
Student-t predictive depends on x only through q = zᵀA⁻¹z: one dot product of A⁻¹ with the row's
statistics z zᵀ. The inverse-Wishart has ν = dof + D - 1, so leaving out columns changes nothing
for the others.

In many columns, scattered rows take clusters of one or a few. For n such rows A⁻¹ is kept as a
diagonal less n terms u uᵀ, which costs nD or n²D operations where the whole matrix costs D² or D³.
"""

import math

import numpy as np

from priorscope.arrays import Floats
from priorscope.mixtures.components.normal import (
    DOF,
    EM_RIDGE,
    SHRINKAGE,
    Normal,
    prior_scatter,
)
from priorscope.numerics.jit import inlined, lean_subroutine
from priorscope.numerics.products import multiplied

# A cluster's cache holds A⁻¹, or for a few rows the diagonal and each u; then these.
_LOG_DET, _JOINING, _STAYING = -3, -2, -1
# A rank-one update that changes |A| by more than this factor loses too many digits.
_LARGEST_UPDATE = 1e3
_ROUNDING = 1e-14


class Gaussian(Normal):
    correlated = True
    most_columns = 150

    @staticmethod
    def widths(columns: int) -> tuple[int, int]:
        padded = 16 * math.ceil((columns + 1) ** 2 / 16)  # Whole blocks of vector instructions.
        return padded, padded + 3

    @staticmethod
    def parameter_count(columns: int) -> int:
        return columns * (columns + 3) // 2

    @staticmethod
    def draw_cluster(prior: Floats, size: int, rng: np.random.Generator) -> Floats:
        from scipy.stats import invwishart

        scatter = np.diag([prior_scatter(prior, j) for j in range(len(prior) - 3)])
        covariance = invwishart.rvs(prior[DOF] + len(scatter) - 1, scatter, random_state=rng)
        noise = rng.normal(size=(size, len(scatter)))
        centre = rng.normal(size=len(scatter)) / math.sqrt(prior[SHRINKAGE])
        return (centre + noise) @ np.linalg.cholesky(np.atleast_2d(covariance)).T

    @staticmethod
    def fitted_log_density(rows: Floats, weights: Floats, points: Floats) -> Floats:
        size = weights.sum()
        mean = weights @ rows / size
        offsets = rows - mean
        scatter = (offsets.T * weights) @ offsets + EM_RIDGE * np.eye(len(mean))
        whiten = np.linalg.inv(np.linalg.cholesky(scatter / (size + EM_RIDGE)))
        white = (points - mean) @ whiten.T
        peak = np.log(whiten.diagonal() / math.sqrt(2 * math.pi)).sum()
        return peak - np.einsum("ij,ij->i", white, white) / 2

    def focus_on(self, i: int) -> None:
        m = self.rows.shape[1] + 1
        self.focus[0] = 1.0
        for a in range(1, m):
            self.focus[a] = self.rows[i, a - 1]
        for a in range(1, m):
            factor = self.focus[a]
            for b in range(m):
                self.focus[_at(a, b, m)] = factor * self.focus[b]

    def log_marginal(self, k: int) -> float:
        d, n = self.rows.shape[1], self.sizes[k]
        nu, kappa = self.prior[DOF] + d - 1, self.prior[SHRINKAGE]
        if _are_few(n, d + 1):
            log_det = _factor_few(self.totals[k], self.prior, self.scratch, d + 1)
        else:
            log_det = _log_determinant(self.totals[k], self.prior, self.scratch, d + 1)
        total = -(nu + n) * (log_det - math.log(kappa + n)) - n * d * math.log(math.pi)
        total += d * math.log(kappa / (kappa + n))
        logs, product = 0.0, 1.0
        for j in range(d):
            logs, product = multiplied(logs, product, prior_scatter(self.prior, j))
        total += nu * (logs + math.log(product))
        return total / 2 + _log_gamma_ratio(self.prior[DOF], n, d)

    def recache(self, k: int) -> None:
        d, cache = self.rows.shape[1], self.cache[k]
        if _are_few(self.sizes[k], d + 1):
            cache[_LOG_DET] = _factor_few(self.totals[k], self.prior, cache, d + 1)
        else:
            cache[_LOG_DET] = _invert(self.totals[k], self.prior, cache, d + 1)
        cache[_JOINING] = _log_constant(self.prior, self.sizes[k], d) - cache[_LOG_DET] / 2
        cache[_STAYING] = _log_constant(self.prior, self.sizes[k] - 1, d) - cache[_LOG_DET] / 2

    def shift_cache(self, k: int, sign: float) -> None:
        m, cache, solved = self.rows.shape[1] + 1, self.cache[k], self.scratch
        ratio = 0.0  # Unless the cache is and stays a whole matrix, it is made afresh.
        if not _are_few(self.sizes[k] - max(sign, 0.0), m):
            ratio = 1.0
            for a in range(m):
                total = 0.0
                for b in range(m):
                    total += cache[_at(a, b, m)] * self.focus[b]
                solved[a] = total
                ratio += sign * total * self.focus[a]
        if not 1 / _LARGEST_UPDATE < ratio < _LARGEST_UPDATE:
            self.recache(k)
            return
        for a in range(m):  # Sherman and Morrison's formula.
            factor = sign * solved[a] / ratio
            for b in range(m):
                cache[_at(a, b, m)] -= factor * solved[b]
        change, n = math.log(ratio), self.sizes[k]
        cache[_LOG_DET] += change
        # Staying among n rows is joining n - 1, so one of the two constants is known already.
        if sign > 0:
            cache[_STAYING] = cache[_JOINING] - change / 2
            cache[_JOINING] = _log_constant(self.prior, n, m - 1) - cache[_LOG_DET] / 2
        else:
            cache[_JOINING] = cache[_STAYING] - change / 2
            cache[_STAYING] = _log_constant(self.prior, n - 1, m - 1) - cache[_LOG_DET] / 2

    def log_joining(self, k: int) -> float:
        power = (self.prior[DOF] + self.rows.shape[1] + self.sizes[k]) / 2
        return self.cache[k, _JOINING] - power * math.log(1 + max(_distance(self, k), 0.0))

    def log_staying(self, k: int) -> float:
        power = (self.prior[DOF] + self.rows.shape[1] + self.sizes[k]) / 2 - 1
        return self.cache[k, _STAYING] + power * math.log(max(1 - _distance(self, k), 1e-300))


@inlined
def _are_few(n: float, m: int) -> bool:
    """Whether factoring n rows afresh costs less than updating a whole matrix."""
    return n * n <= 2 * m


@inlined
def _distance(clusters: Gaussian, k: int) -> float:
    """q for the row in hand."""
    q, m, cache, focus = 0.0, clusters.rows.shape[1] + 1, clusters.cache, clusters.focus
    if not _are_few(clusters.sizes[k], m):
        for j in range(len(focus)):
            q += cache[k, j] * focus[j]
        return q
    for a in range(m):
        q += cache[k, a] * focus[a] ** 2
    for r in range(1, int(clusters.sizes[k]) + 1):
        along = 0.0
        for a in range(m):
            along += cache[k, _at(r, a, m)] * focus[a]
        q -= along**2
    return q


@lean_subroutine
def _at(a: int, b: int, m: int) -> np.uint64:
    """Entry (a, b) of a flat m × m matrix. An unsigned index needs no check for wrapping."""
    return np.uint64(a * m + b)


@lean_subroutine
def _pivot(matrix: Floats, prior: Floats, p: int, m: int) -> float:
    # The data's share of a pivot can be negative only through rounding.
    return max(matrix[_at(p, p, m)], 0.0) + (prior_scatter(prior, p - 1) if p else prior[SHRINKAGE])


@lean_subroutine
def _log_determinant(totals: Floats, prior: Floats, matrix: Floats, m: int) -> float:
    """log |A| by elimination in `matrix`. A is symmetric, so its upper triangle is enough."""
    for j in range(m * m):
        matrix[j] = totals[j]
    logs, product = 0.0, 1.0
    for p in range(m):
        pivot = _pivot(matrix, prior, p, m)
        logs, product = multiplied(logs, product, pivot)
        for a in range(p + 1, m):
            factor = matrix[_at(p, a, m)] / pivot
            for b in range(a, m):
                matrix[_at(a, b, m)] -= factor * matrix[_at(p, b, m)]
    return logs + math.log(product)


@lean_subroutine
def _invert(totals: Floats, prior: Floats, matrix: Floats, m: int) -> float:
    """Leave A⁻¹ in `matrix`, by Gauss–Jordan elimination, and return log |A|."""
    for j in range(m * m):
        matrix[j] = totals[j]
    log_det = 0.0
    for p in range(m):
        pivot = _pivot(matrix, prior, p, m)
        log_det += math.log(pivot)
        matrix[_at(p, p, m)] = 1.0
        for a in range(m):
            if a != p:
                factor = matrix[_at(a, p, m)] / pivot
                matrix[_at(a, p, m)] = 0.0
                for b in range(m):
                    matrix[_at(a, b, m)] -= factor * matrix[_at(p, b, m)]
        for b in range(m):
            matrix[_at(p, b, m)] /= pivot
    return log_det


@lean_subroutine
def _factor_few(totals: Floats, prior: Floats, factors: Floats, m: int) -> float:
    """Leave the diagonal and then each u in `factors`, and return log |A|."""
    n = int(totals[0])
    _low_rank_root(totals, factors, n, m)
    logs, product = 0.0, 1.0
    for a in range(m):
        lent = prior_scatter(prior, a - 1) if a else prior[SHRINKAGE]
        logs, product = multiplied(logs, product, lent)
        factors[a] = 1 / lent
    for r in range(1, n + 1):  # Sherman and Morrison's formula turns each w into its u.
        for a in range(m):
            factors[_at(n + 1, a, m)] = factors[a] * factors[_at(r, a, m)]
        for s in range(1, r):
            along = 0.0
            for a in range(m):
                along += factors[_at(s, a, m)] * factors[_at(r, a, m)]
            for a in range(m):
                factors[_at(n + 1, a, m)] -= along * factors[_at(s, a, m)]
        q = 0.0
        for a in range(m):
            q += factors[_at(n + 1, a, m)] * factors[_at(r, a, m)]
        growth = 1 + max(q, 0.0)
        logs, product = multiplied(logs, product, growth)
        factor = growth**-0.5
        for a in range(m):
            factors[_at(r, a, m)] = factor * factors[_at(n + 1, a, m)]
    return logs + math.log(product)


@lean_subroutine
def _low_rank_root(totals: Floats, root: Floats, n: int, m: int) -> None:
    """Fill rows 1 to n of `root` with w, so that Σ w wᵀ is `totals`: pivoted Cholesky."""
    for a in range(m if n > 1 else 1):  # Row 0 holds what is left of the diagonal.
        root[a] = totals[_at(a, a, m)]
    p = 0
    for r in range(1, n + 1):
        # Rows that repeat leave nothing but rounding errors.
        factor = root[p] ** -0.5 if root[p] > _ROUNDING * (totals[_at(p, p, m)] + 1) else 0.0
        for a in range(m):
            root[_at(r, a, m)] = factor * totals[_at(p, a, m)]
        for s in range(1, r):
            along = factor * root[_at(s, p, m)]
            for a in range(m):
                root[_at(r, a, m)] -= along * root[_at(s, a, m)]
        largest = 0.0
        for a in range(m if r < n else 0):
            root[a] -= root[_at(r, a, m)] ** 2
            if root[a] > largest:
                p, largest = a, root[a]


@lean_subroutine
def _log_gamma_ratio(dof: float, n: float, d: int) -> float:
    """Σⱼ log Γ((dof + n + j)/2) − log Γ((dof + j)/2), for j from 0 to d − 1.

    Legendre's duplication formula joins the terms in pairs, and each pair follows from the last.
    """
    total, pair = 0.0, math.lgamma(dof + n) - math.lgamma(dof) - n * math.log(2)
    for j in range(0, d - 1, 2):
        total += pair
        pair += math.log((1 + n / (dof + j)) * (1 + n / (dof + j + 1)))
    if d % 2:
        total += math.lgamma((dof + n + d - 1) / 2) - math.lgamma((dof + d - 1) / 2)
    return total


@lean_subroutine
def _log_constant(prior: Floats, n: float, d: int) -> float:
    """The part of the log predictive that depends only on the cluster's size."""
    dof, kappa = prior[DOF] + max(n, 0.0), prior[SHRINKAGE] + max(n, 0.0)
    logs = dof * math.log1p(1 / kappa) + math.log(kappa) - d * math.log(math.pi)
    return math.lgamma((dof + d) / 2) - math.lgamma(dof / 2) + logs / 2
