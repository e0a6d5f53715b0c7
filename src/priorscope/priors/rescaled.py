"""A prior multiplied by a constant, so that priors can be compared at one scale."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.priors.prior import Prior
from priorscope.tasks.seeds import task_rng

_CELLS_PER_BATCH = 250_000


@dataclass(frozen=True)
class RescaledPrior:
    """Every covariance of `prior`, times `factor`."""

    prior: Prior
    factor: float

    @property
    def name(self) -> str:
        return self.prior.name

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        return self.factor * self.prior.sample(num_objects, count, rng)

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        return self.factor * self.prior.estimate(data.scaled(1 / self.factor), rng)


def expected_variance(prior: Prior, num_objects: int, draws: int) -> float:
    """An object's mean variance over `draws` covariances: a constant, so its seed is fixed."""
    rng = task_rng(0, "expected variance", prior.name)
    batch = max(1, _CELLS_PER_BATCH // num_objects**2)
    total = 0.0
    for start in range(0, draws, batch):
        total += np.einsum("tii->", prior.sample(num_objects, min(batch, draws - start), rng))
    return float(total / (draws * num_objects))
