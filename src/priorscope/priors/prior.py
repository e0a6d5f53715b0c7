"""What a prior over covariances can do."""

from typing import Protocol

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter


class Prior(Protocol):
    """Priors are frozen dataclasses whose fields are their settings.

    Attributes
    ----------
    name : str
    """

    @property
    def name(self) -> str: ...

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        """Draw covariances, of shape (count, N, N)."""
        ...

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        """The most probable covariance, of shape (N, N), in the units of `data`."""
        ...
