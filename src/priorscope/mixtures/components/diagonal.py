"""Gaussian clusters whose columns are independent, each under a normal–inverse-χ² prior."""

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
from priorscope.numerics.jit import lean_subroutine
from priorscope.numerics.products import multiplied

# Rounding can take a factor to zero or below.
_LEAST_FACTOR = 1e-100


class Diagonal(Normal):
    """Statistics: x, then x². Cache: posterior means, 1 / Ψₙ, constants to join and to stay."""

    @staticmethod
    def widths(columns: int) -> tuple[int, int]:
        return 2 * columns, 2 * columns + 2

    @staticmethod
    def parameter_count(columns: int) -> int:
        return 2 * columns

    @staticmethod
    def draw_cluster(prior: Floats, size: int, rng: np.random.Generator) -> Floats:
        scatter = np.array([prior_scatter(prior, j) for j in range(len(prior) - 3)])
        deviation = np.sqrt(scatter / rng.chisquare(prior[DOF], len(scatter)))
        centre = rng.normal(size=len(scatter)) / math.sqrt(prior[SHRINKAGE])
        return (centre + rng.normal(size=(size, len(scatter)))) * deviation

    @staticmethod
    def fitted_log_density(rows: Floats, weights: Floats, points: Floats) -> Floats:
        size = weights.sum()
        mean = weights @ rows / size
        variance = (weights @ (rows - mean) ** 2 + EM_RIDGE) / (size + EM_RIDGE)
        return -((points - mean) ** 2 @ (1 / variance) + np.log(2 * np.pi * variance).sum()) / 2

    def focus_on(self, i: int) -> None:
        d = self.rows.shape[1]
        for j in range(d):
            self.focus[j] = self.rows[i, j]
            self.focus[d + j] = self.rows[i, j] ** 2

    def log_marginal(self, k: int) -> float:
        d, n = self.rows.shape[1], self.sizes[k]
        dof, kappa = self.prior[DOF], self.prior[SHRINKAGE]
        total = d * (math.log(kappa / (kappa + n)) - n * math.log(math.pi))
        for j in range(d):
            lent = prior_scatter(self.prior, j)
            scatter = max(self.totals[k, d + j] - self.totals[k, j] ** 2 / (kappa + n), 0.0)
            total += dof * math.log(lent) - (dof + n) * math.log(lent + scatter)
        return total / 2 + d * (math.lgamma((dof + n) / 2) - math.lgamma(dof / 2))

    def recache(self, k: int) -> None:
        d, n = self.rows.shape[1], self.sizes[k]
        log_det = 0.0
        for j in range(d):
            mean = self.totals[k, j] / (self.prior[SHRINKAGE] + n)
            scatter = max(self.totals[k, d + j] - self.totals[k, j] * mean, 0.0)
            scatter += prior_scatter(self.prior, j)
            self.cache[k, j], self.cache[k, d + j] = mean, 1 / scatter
            log_det += math.log(scatter)
        for absent in range(2):
            others = max(n - absent, 0.0)
            dof, kappa = self.prior[DOF] + others, self.prior[SHRINKAGE] + others
            constant = math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2)
            constant += math.log(kappa / (kappa + 1) / math.pi) / 2
            self.cache[k, 2 * d + absent] = d * constant - log_det / 2

    def log_joining(self, k: int) -> float:
        d, n = self.rows.shape[1], self.sizes[k]
        kappa = self.prior[SHRINKAGE] + n
        growth = _log_growth(self.focus, self.cache[k], d, kappa / (kappa + 1))
        return self.cache[k, 2 * d] - (self.prior[DOF] + n + 1) / 2 * growth

    def log_staying(self, k: int) -> float:
        d, n = self.rows.shape[1], self.sizes[k]
        kappa = self.prior[SHRINKAGE] + n
        growth = _log_growth(self.focus, self.cache[k], d, -kappa / (kappa - 1))
        return self.cache[k, 2 * d + 1] + (self.prior[DOF] + n - 1) / 2 * growth


@lean_subroutine
def _log_growth(row: Floats, cache: Floats, d: int, weight: float) -> float:
    """The change in log |Ψₙ| from adding the row's squared offsets, times `weight`."""
    total, product = 0.0, 1.0
    for j in range(d):
        factor = max(1 + weight * (row[j] - cache[j]) ** 2 * cache[d + j], _LEAST_FACTOR)
        total, product = multiplied(total, product, factor)
    return total + math.log(product)
