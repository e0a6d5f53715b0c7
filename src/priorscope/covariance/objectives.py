"""How well a covariance accounts for the data, when a baseline that all objects share is free.

Features have a likelihood. Ratings and distances have noise in each cell, and need not be positive
definite, so they are fitted by least squares.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.optimize import minimize

from priorscope.arrays import Floats
from priorscope.covariance.matrices import centred, squared_distances
from priorscope.covariance.pairs import Pairs

# From parameters to a covariance, and to the map from its gradient back to theirs.
Kernel = Callable[[Floats], tuple[Floats, Callable[[Floats], Floats]]]
Bounds = Sequence[tuple[float, float]]

_MOST_STEPS = 100
# No object's own variance falls below this share of the mean variance.
_LEAST_VARIANCE = 1e-4


class Fit(NamedTuple):
    """A covariance in the data's units, its loss, and the kernel's parameters."""

    covariance: Floats
    loss: float
    point: Floats


class Objective(ABC):
    """Second moments to be fitted, (N, N). Kernels work in units of `scale`, their mean variance.

    Adding a_i + a_j to each cell of a covariance never changes its loss.
    """

    def __init__(self, moments: Floats, count: float, pairs: Pairs | None = None) -> None:
        self.size, self.count, self.moments = len(moments), count, moments
        self.pairs = pairs or Pairs.every(self.size)
        self.scale = max(float(moments.diagonal().mean() - moments.mean()), 1e-12)

    @abstractmethod
    def loss(self, covariance: Floats) -> float:
        """Lower for a better fit."""

    @abstractmethod
    def fit(self, kernel: Kernel, start: Floats, bounds: Bounds) -> Fit:
        """The best covariance of a family, found by descent from `start`."""

    @abstractmethod
    def weight(self, best: Floats, parameters: int) -> float:
        """Nats for a unit of loss. What even the `best` fit leaves over is counted as noise."""


class Likelihood(Objective):
    """The restricted likelihood of `count` features: that of the differences between objects.

    Each object has a variance of its own, which is added to the kernel.
    """

    def loss(self, covariance: Floats) -> float:
        return restricted_loss(covariance / self.scale, centred(self.moments) / self.scale)[0]

    def fit(self, kernel: Kernel, start: Floats, bounds: Bounds) -> Fit:
        moments, size = centred(self.moments) / self.scale, self.size

        def penalised(point: Floats) -> tuple[float, Floats]:
            shared, pull_back = kernel(point[size:])
            own, spread = np.exp(point[:size]), point[:size] - point[:size].mean()
            loss, slope = restricted_loss(shared + np.diag(own), moments)
            # A weak prior that the objects' variances are alike keeps any from vanishing.
            by_own = slope.diagonal() * own + spread / self.count
            return loss + spread @ spread / (2 * self.count), np.r_[by_own, pull_back(slope)]

        squares = squared_distances(moments) + np.diag(np.full(size, np.inf))
        first = np.log(np.maximum(squares.min(axis=1) / 3, _LEAST_VARIANCE))
        limits = [(np.log(_LEAST_VARIANCE), 6.0)] * size
        point = _descend(penalised, np.r_[first, start], [*limits, *bounds], 1e-3 / self.count)
        covariance = kernel(point[size:])[0] + np.diag(np.exp(point[:size]))
        return Fit(covariance * self.scale, restricted_loss(covariance, moments)[0], point[size:])

    def weight(self, best: Floats, parameters: int) -> float:
        spare = max(self.pairs.degrees_of_freedom - parameters, 1)
        return min(self.count, spare / max(_squared_gap(self.moments, best), 1e-12))


class LeastSquares(Objective):
    """Squared error over the pairs. `noise` is the least variance that a cell is taken to have."""

    def __init__(self, moments: Floats, count: float, pairs: Pairs, noise: float = 0) -> None:
        super().__init__(moments, count, pairs)
        self.noise = noise or self.scale**2 / count

    def loss(self, covariance: Floats) -> float:
        return self.pairs.sum_of_squares((covariance - self.moments) / self.scale) / 2

    def fit(self, kernel: Kernel, start: Floats, bounds: Bounds) -> Fit:
        moments = self.moments / self.scale
        if not len(start):
            return Fit(np.zeros_like(moments), self.loss(np.zeros_like(moments)), start)

        def loss(point: Floats) -> tuple[float, Floats]:
            covariance, pull_back = toward_correlation(kernel, point)
            residuals = self.pairs.beyond_baseline(covariance - moments)
            return float(np.vdot(residuals, residuals)) / 4, pull_back(residuals / 2)

        point = _descend(loss, np.r_[start, 0.0, 0.3], [*bounds, (-7, 7), (0, 1)], 1e-6)
        return Fit(toward_correlation(kernel, point)[0] * self.scale, loss(point)[0], point[:-2])

    def weight(self, best: Floats, parameters: int) -> float:
        spare = max(self.pairs.degrees_of_freedom - parameters, 1)
        left = self.pairs.sum_of_squares(self.moments - best) / spare
        return self.scale**2 / max(self.noise, left)


def toward_correlation(kernel: Kernel, point: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """A kernel, rescaled and taken part of the way to its correlations, as ratings may be.

    The last two of `point` are the log scale, and how far to go: from 0 to 1.
    """
    covariance, by_kernel = kernel(point[:-2])
    variances, extent = covariance.diagonal() + _LEAST_VARIANCE, point[-1]
    logs = np.log(variances) - np.log(variances).mean()
    factors = np.exp((point[-2] - extent * logs) / 2)
    factors = factors * factors[:, None]

    def pull_back(slope: Floats) -> Floats:
        slope = slope * factors
        by_row = (slope * covariance).sum(axis=1)
        through_diagonal = np.diag(-extent * (by_row - by_row.mean()) / variances)
        return np.concatenate([by_kernel(slope + through_diagonal), [by_row.sum(), -by_row @ logs]])

    return covariance * factors, pull_back


def restricted_loss(covariance: Floats, moments: Floats) -> tuple[float, Floats]:
    """Minus the restricted log likelihood of one feature, up to a constant, and its gradient."""
    precision, log_det = _contrast_precision(covariance)
    weighted = precision @ moments
    return (log_det + weighted.trace()) / 2, (precision - weighted @ precision) / 2


def _contrast_precision(covariance: Floats) -> tuple[Floats, float]:
    """The precision as the shared variance grows without bound, and what is left of log det."""
    root = dpotrf(covariance, lower=True)[0]
    whitener = dtrtri(root, lower=True)[0]
    precision = whitener.T @ whitener
    sums = precision.sum(axis=0)
    total = sums.sum()
    log_det = 2 * np.log(root.diagonal()).sum() + np.log(total)
    return precision - sums[:, None] * (sums / total), float(log_det)


def _squared_gap(moments: Floats, covariance: Floats) -> float:
    """Pearson's χ² for one feature."""
    relative = _contrast_precision(covariance)[0] @ (moments - covariance)
    return max(float(np.vdot(relative, relative.T)) / 2, 0.0)


def _descend(
    loss: Callable[[Floats], tuple[float, Floats]], start: Floats, bounds: Bounds, least: float
) -> Floats:
    """Stop once a step gains under `least`."""
    offset = loss(start)[0]

    def relative(point: Floats) -> tuple[float, Floats]:
        value, slope = loss(point)
        return value - offset, slope

    options = {"maxiter": _MOST_STEPS, "ftol": least, "gtol": 0}
    return minimize(relative, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
