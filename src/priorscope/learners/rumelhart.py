"""Rumelhart's network (Rogers and McClelland, 2004), in which the objects are the inputs.

Each object has its own input unit. A representation layer and a hidden layer of sigmoid units lead
to one linear output for each property. A novel property is a new output with Gaussian weights, so
the covariance is the second moment of the hidden layer.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.learners.activations import ACTIVATIONS
from priorscope.learners.layered import SPARE_UNITS, LayeredNetwork, forward
from priorscope.learners.training import Targets


@dataclass(frozen=True, kw_only=True)
class RumelhartNetwork(LayeredNetwork):
    """A layered network on the transposed table. Novel weights have the outputs' mean square."""

    name: str = "rumelhart"
    activation: str = "sigmoid"
    depth: int = 2

    def _targets(self, values: Floats) -> Targets:
        return Targets.of(np.transpose(values))

    def _default_hidden(self, num_objects: int) -> int:
        return num_objects + SPARE_UNITS

    def _reader(self, weights: list[Floats], rng: np.random.Generator) -> Callable[[], Floats]:
        def covariance() -> Floats:
            hidden = forward(weights, ACTIVATIONS[self.activation])[-1]
            return np.mean(weights[-1] ** 2) * hidden.T @ hidden

        return covariance
