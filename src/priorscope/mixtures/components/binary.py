"""Clusters of independent yes/no columns, under beta priors.

Column j's prior is Beta(s mⱼ, s (1 - mⱼ)): mⱼ is its share of ones, and s is `strength`.
"""

import math
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.mixtures.components.base import EM_SMOOTHING, Component, LogNormal
from priorscope.mixtures.coordinates import Coordinates


class Binary(Component):
    """Statistics: x. Cache: each column's log odds, then log p(all zeros)."""

    requirement = "0 or 1"
    typical_column_value = 0.5
    hyperpriors = {"strength": LogNormal(2.0, 1.5)}  # noqa: RUF012

    @staticmethod
    def widths(columns: int) -> tuple[int, int]:
        return columns, columns + 1

    @staticmethod
    def accepts(values: Floats) -> Any:
        return (values == 0) | (values == 1)

    @staticmethod
    def coordinates(rows: Floats) -> Coordinates:
        return Coordinates(rows, np.arange(rows.shape[1]))

    @staticmethod
    def column_hyperpriors(rows: Floats) -> list[LogNormal]:
        return [LogNormal(share, 0.0) for share in (rows.sum(axis=0) + 1) / (len(rows) + 2)]

    @staticmethod
    def draw_cluster(prior: Floats, size: int, rng: np.random.Generator) -> Floats:
        chance = rng.beta(prior[0] * prior[1:], prior[0] * (1 - prior[1:]))
        return (rng.random((size, len(chance))) < chance).astype(float)

    @staticmethod
    def fitted_log_density(rows: Floats, weights: Floats, points: Floats) -> Floats:
        chance = (weights @ rows + EM_SMOOTHING) / (weights.sum() + 2 * EM_SMOOTHING)
        return points @ np.log(chance / (1 - chance)) + np.log1p(-chance).sum()

    def focus_on(self, i: int) -> None:
        for j in range(len(self.focus)):
            self.focus[j] = self.rows[i, j]

    def log_marginal(self, k: int) -> float:
        strength, n = self.prior[0], self.sizes[k]
        total = len(self.focus) * (math.lgamma(strength) - math.lgamma(strength + n))
        for j in range(len(self.focus)):
            lent, ones = strength * self.prior[1 + j], self.totals[k, j]
            total += math.lgamma(lent + ones) - math.lgamma(lent)
            total += math.lgamma(strength - lent + n - ones) - math.lgamma(strength - lent)
        return total

    def recache(self, k: int) -> None:
        strength, all_zeros = self.prior[0], 0.0
        for j in range(len(self.focus)):
            chance = (strength * self.prior[1 + j] + self.totals[k, j]) / (strength + self.sizes[k])
            log_zero = math.log(1 - chance)
            self.cache[k, j] = math.log(chance) - log_zero
            all_zeros += log_zero
        self.cache[k, -1] = all_zeros

    def log_joining(self, k: int) -> float:
        total = self.cache[k, -1]
        for j in range(len(self.focus)):
            total += self.cache[k, j] * self.focus[j]
        return total

    def log_staying(self, k: int) -> float:
        strength, total = self.prior[0], 0.0
        for j in range(len(self.focus)):
            ones = strength * self.prior[1 + j] + (self.totals[k, j] - self.focus[j])
            chance = ones / (strength + self.sizes[k] - 1)
            total += math.log(chance if self.focus[j] else 1 - chance)
        return total
