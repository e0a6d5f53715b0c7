"""Relevance determination in X ≈ YZ: the data choose how many factors there are, or which weights.

Z is standard normal, the noise has one variance, and each weight of Y has a Gaussian prior whose
precision is fitted. With one precision for each hidden unit this is Bayesian PCA (Bishop, 1999).
With one for each weight the factors are sparse. Inference is variational, with Y and Z independent.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import choose, require_count
from priorscope.learners.learner import Trajectory
from priorscope.learners.training import MOST_EPOCHS, Record, Targets, checkpoints

_MOST_UNITS = 50
_EPOCHS = 2_000
_SETTLED = 1e-5
# As shares of the data's mean square.
_LEAST_NOISE = 1e-6
_LEAST_VARIANCE = 1e-10
_PRUNED = 1e-8


@dataclass(frozen=True, kw_only=True, eq=False)
class Factors:
    """The factors that the data support, strongest first, in the data's units.

    `loadings` is Y, (N, K), and `noise` the variance left to each object. `trajectory` holds the
    covariance YYᵀ + noise·I as the fit went on.
    """

    loadings: Floats
    noise: float
    trajectory: Trajectory

    @property
    def num_factors(self) -> int:
        return int(self.loadings.shape[1])


@dataclass(frozen=True, kw_only=True)
class RelevanceLearner:
    """Starts with `hidden` units, and has one precision for each "unit" or each "weight"."""

    name: str = "relevance"
    by: str = "unit"
    hidden: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "by", choose("by", self.by, {"unit": "unit", "weight": "weight"}))
        for setting, most in (("hidden", 1_000), ("epochs", MOST_EPOCHS)):
            if (value := getattr(self, setting)) is not None:
                require_count(setting, value, 1, most)

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        return self.fit(values).trajectory

    def fit(self, values: Floats) -> Factors:
        targets = Targets.of(values)
        data = Scatter.of_features(np.where(targets.seen > 0, targets.values, np.nan))
        # As many units as the rank would leave nothing to tell the noise by.
        hidden = min(self.hidden or _MOST_UNITS, len(targets.spectrum) - 1)
        posterior = Posterior(data, hidden, by_weight=self.by == "weight")
        record = Record(checkpoints(self.epochs or _EPOCHS, len(values), most=100), targets.unit)
        covariance, marks = posterior.covariance(), set(record.marks.tolist())
        for epoch in range(1, record.marks[-1] + 1):
            posterior.update(data.completed(covariance))
            before, covariance = covariance, posterior.covariance()
            settled = np.abs(covariance - before).max() < _SETTLED * posterior.noise
            if settled or epoch in marks:
                record.add(epoch, covariance)
            if settled:
                break
        strengths = (posterior.mean**2).sum(axis=0)
        # A unit that is being pruned fades slowly. One that is kept stands well above the noise.
        kept = np.flatnonzero(strengths > posterior.noise / data.count)
        return Factors(
            loadings=targets.unit * posterior.mean[:, kept[np.argsort(-strengths[kept])]],
            noise=targets.unit**2 * posterior.noise,
            trajectory=record.ended(converged=bool(settled), hold=self.epochs is not None),
        )


def find_factors(values: ArrayLike, **settings: Any) -> Factors:
    """Fit X ≈ YZ, and keep only the hidden units that the data support.

    Parameters
    ----------
    values : array of shape (N, M)
        Objects by features, with NaN for a missing cell. No mean is subtracted.
    **settings
        `by`, "unit" (the default) or "weight"; `hidden`, the units to start with; and `epochs`.

    Returns
    -------
    Factors
        With `num_factors`, `loadings` and `noise`.
    """
    return RelevanceLearner(**settings).fit(np.asarray(values, dtype=np.float64))


class Posterior:
    """Gaussians over the rows of Y: a `mean`, (N, K), and a `spread`, (N or 1, K, K)."""

    def __init__(self, data: Scatter, hidden: int, *, by_weight: bool) -> None:
        self.count, self.by_weight = data.count, by_weight
        variances, axes = np.linalg.eigh(data.raw_covariance())
        leading = slice(len(variances) - hidden, None)
        self.mean = axes[:, leading] * np.sqrt(variances[leading].clip(0))
        self.spread = np.zeros((1, hidden, hidden))
        # Starting with little noise lets weak factors show before they are judged.
        self.noise = 0.1 * float(variances.mean())

    def covariance(self) -> Floats:
        return self.mean @ self.mean.T + self.noise * np.eye(len(self.mean))

    def update(self, scatter: Floats) -> None:
        """Update Z, the precisions, Y and the noise in turn. Z enters only through its sums."""
        size, hidden = self.mean.shape
        z_spread = np.linalg.inv(np.eye(hidden) + self._gram() / self.noise)
        encoder = z_spread @ self.mean.T / self.noise
        cross = scatter @ encoder.T
        z_gram = self.count * z_spread + encoder @ cross

        squares = self.mean**2 + np.einsum("ikk->ik", self.spread)
        variances = squares if self.by_weight else squares.mean(axis=0, keepdims=True)
        prior = np.eye(hidden) / np.maximum(variances, _LEAST_VARIANCE)[:, None]
        self.spread = np.linalg.inv(prior + z_gram / self.noise)
        self.mean = (self.spread @ cross[..., None])[..., 0] / self.noise

        error = np.trace(scatter) - 2 * np.vdot(self.mean, cross) + np.vdot(self._gram(), z_gram)
        self.noise = max(float(error) / (size * self.count), _LEAST_NOISE)
        if not (alive := (self.mean**2).sum(axis=0) > _PRUNED).all():
            self.mean, self.spread = self.mean[:, alive], self.spread[:, alive][..., alive]

    def _gram(self) -> Floats:
        """The expectation of YᵀY."""
        return self.mean.T @ self.mean + len(self.mean) * self.spread.mean(axis=0)
