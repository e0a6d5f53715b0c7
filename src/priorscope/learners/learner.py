"""What a learner can do."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from priorscope.arrays import Floats, Integers


@dataclass(frozen=True, kw_only=True, eq=False)
class Trajectory:
    """A learner's covariance for a novel property, as training goes on.

    Attributes
    ----------
    covariances : ndarray, (steps, N, N)
        Finite and positive semi-definite.
    epochs : ndarray, (steps,)
        When each was taken.
    converged, diverged : bool
        If training diverged, the steps stop before it did, and must not be averaged with others.
    """

    covariances: Floats
    epochs: Integers
    converged: bool = True
    diverged: bool = False


class Learner(Protocol):
    """Learners are frozen dataclasses whose fields are their settings.

    Attributes
    ----------
    name : str
    """

    @property
    def name(self) -> str: ...

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        """Learn from objects by features, (N, M), with NaN for a missing cell."""
        ...
