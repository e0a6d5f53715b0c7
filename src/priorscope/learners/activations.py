"""What hidden units compute, and how they respond to a novel property."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from priorscope.arrays import Floats

# Cells of the standard normal. Gauss–Hermite rules are poor at a kink or a steep step.
_EDGES = np.linspace(-8, 8, 2001)
_POINTS = (_EDGES[1:] + _EDGES[:-1]) / 2
_MASSES = np.diff(ndtr(_EDGES))


@dataclass(frozen=True)
class Activation:
    """A unit's `output` given its net input, and the `slope` there given that output."""

    output: Callable[[Floats], Floats]
    slope: Callable[[Floats], Any]

    def moments(self, sd: float) -> tuple[float, float]:
        """The mean and variance of the output when the net input is N(0, sd²)."""
        outputs = self.output(sd * _POINTS)
        mean = _MASSES @ outputs
        return float(mean), float(_MASSES @ (outputs - mean) ** 2)


ACTIVATIONS = {
    "linear": Activation(lambda net: net, lambda out: 1.0),
    "tanh": Activation(np.tanh, lambda out: 1 - out * out),
    "sigmoid": Activation(lambda net: 0.5 + 0.5 * np.tanh(0.5 * net), lambda out: out - out * out),
    "relu": Activation(lambda net: np.maximum(net, 0.0), lambda out: out > 0),
}


def novel_inputs(units: int, rng: np.random.Generator) -> Floats:
    """Standard normal input weights for many novel properties, (units, draws).

    Their sample mean is exactly 0 and their second moment exactly I, so an average over them
    errs only in what is nonlinear.
    """
    half = max(1_000, 4 * units)
    basis = np.linalg.qr(rng.standard_normal((half, units)))[0].T * np.sqrt(half)
    return np.hstack([basis, -basis])
