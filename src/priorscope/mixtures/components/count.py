"""Clusters of independent Poisson columns, under gamma priors.

Column j's rate has the column's mean as its prior mean, and shape `strength`.
"""

import math
from typing import Any

import numpy as np
from scipy.special import gammaln

from priorscope.arrays import Floats
from priorscope.mixtures.components.base import EM_SMOOTHING, Component, LogNormal
from priorscope.mixtures.coordinates import Coordinates, continuous, root_counts
from priorscope.numerics.jit import lean_subroutine


class Count(Component):
    """Statistics: x, then Σ log x!. Cache: log(bₙ + 1) for each column, then log p(all zeros)."""

    requirement = "whole numbers from 0 to a billion"
    typical_column_value = 5.0
    hyperpriors = {"strength": LogNormal(2.0, 1.5)}  # noqa: RUF012

    @staticmethod
    def widths(columns: int) -> tuple[int, int]:
        return columns + 1, columns + 1

    @staticmethod
    def accepts(values: Floats) -> Any:
        return (values >= 0) & (values <= 1e9) & (values == np.round(values))

    @staticmethod
    def coordinates(rows: Floats) -> Coordinates:
        return continuous(root_counts(rows))

    @staticmethod
    def column_hyperpriors(rows: Floats) -> list[LogNormal]:
        return [LogNormal(mean, 0.0) for mean in (rows.sum(axis=0) + 0.5) / len(rows)]

    @staticmethod
    def draw_cluster(prior: Floats, size: int, rng: np.random.Generator) -> Floats:
        rates = rng.gamma(prior[0], prior[1:] / prior[0])
        return rng.poisson(rates, (size, len(rates))).astype(float)

    @staticmethod
    def fitted_log_density(rows: Floats, weights: Floats, points: Floats) -> Floats:
        rates = (weights @ rows + EM_SMOOTHING) / (weights.sum() + EM_SMOOTHING)
        return points @ np.log(rates) - rates.sum() - gammaln(points + 1).sum(axis=1)

    def focus_on(self, i: int) -> None:
        self.focus[-1] = 0.0
        for j in range(self.rows.shape[1]):
            self.focus[j] = self.rows[i, j]
            self.focus[-1] += _log_rising(1.0, self.rows[i, j])

    def log_marginal(self, k: int) -> float:
        shape, total = self.prior[0], -self.totals[k, -1]
        for j in range(self.rows.shape[1]):
            rate, events = shape / self.prior[1 + j], self.totals[k, j]
            total += math.lgamma(shape + events) - math.lgamma(shape) + shape * math.log(rate)
            total -= (shape + events) * math.log(rate + self.sizes[k])
        return total

    def recache(self, k: int) -> None:
        shape, all_zeros = self.prior[0], 0.0
        for j in range(self.rows.shape[1]):
            rate = shape / self.prior[1 + j] + self.sizes[k]
            self.cache[k, j] = math.log(rate + 1)
            all_zeros -= (shape + self.totals[k, j]) * math.log1p(1 / rate)
        self.cache[k, -1] = all_zeros

    def log_joining(self, k: int) -> float:
        total = self.cache[k, -1] - self.focus[-1]
        for j in range(self.rows.shape[1]):
            total += _log_rising(self.prior[0] + self.totals[k, j], self.focus[j])
            total -= self.focus[j] * self.cache[k, j]
        return total

    def log_staying(self, k: int) -> float:
        total = -self.focus[-1]
        for j in range(self.rows.shape[1]):
            shape = self.prior[0] + (self.totals[k, j] - self.focus[j])
            rate = self.prior[0] / self.prior[1 + j] + self.sizes[k]
            total += _log_rising(shape, self.focus[j]) + shape * math.log1p(-1 / rate)
            total -= self.focus[j] * math.log(rate)
        return total


@lean_subroutine
def _log_rising(start: float, steps: float) -> float:
    """log Γ(start + steps) / Γ(start), as a product when that is quicker."""
    if steps > 12:
        return math.lgamma(start + steps) - math.lgamma(start)
    product = 1.0
    for step in range(int(steps)):
        product *= start + step
    return math.log(product) if steps else 0.0
