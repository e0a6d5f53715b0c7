"""Networks with one or more hidden layers of linear, tanh, sigmoid or ReLU units.

Each property has its own input unit, so column m of the first weights, Z (K, M), is the first
hidden layer's net input for property m. The outputs, one per object, are linear. There are no
biases. A novel property's input weights are independent Gaussians with the mean square of Z, and
the covariance is the second moment of the outputs that they give.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, choose, require_count
from priorscope.learners.activations import ACTIVATIONS, Activation, novel_inputs
from priorscope.learners.descent import Descent
from priorscope.learners.learner import Trajectory
from priorscope.learners.training import (
    CONVERGED,
    FINISHED,
    Network,
    Record,
    Targets,
    affordable_epochs,
    checkpoints,
)

# For networks in which, with few units, the luck of the first weights decides the covariance.
SPARE_UNITS = 48

_MOST_DEPTH = 20
_MOST_WEIGHTS = 50_000_000


@dataclass(frozen=True, kw_only=True)
class LayeredNetwork(Network):
    """`depth` hidden layers, trained by full-batch backpropagation on data of unit mean square.

    Given a `learning_rate`, that is plain gradient descent, with `momentum` if any. Otherwise the
    step comes from the largest singular value and is cut whenever the loss rises, and momentum
    grows as t/(t + 100): strong components are learned gently, and weak ones in reasonable time.
    """

    name: str = "tanh"
    activation: str = "tanh"
    depth: int = 1
    momentum: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        choose("activation", self.activation, ACTIVATIONS)
        object.__setattr__(self, "activation", self.activation.strip().lower())
        require_count("depth", self.depth, 1, _MOST_DEPTH)
        momentum = self.momentum
        if momentum is not None and not (isinstance(momentum, int | float) and 0 <= momentum < 1):
            raise InputError(f"momentum must be at least 0 and below 1, not {momentum!r}.")

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        targets = self._targets(values)
        weights = self._initial_weights(targets, len(values), rng)
        if self.nonnegative:
            np.abs(weights[-1], out=weights[-1])
        covariance = self._reader(weights, rng)
        hidden, num_inputs = weights[0].shape
        products = 3 * num_inputs * sum(layer.size for layer in weights[1:])
        epochs = self.epochs or affordable_epochs(products, most=20_000)
        record = Record(checkpoints(epochs, len(values), most=150), targets.unit)
        # L balanced layers that have learned a singular value s have curvature L·s^(2 − 2/L).
        strongest, layers = targets.spectrum[0], len(weights)
        curvature = layers * strongest ** (2 - 2 / layers) + self.weight_decay
        activation = ACTIVATIONS[self.activation]
        evaluate = partial(backpropagate, weights, activation, targets, self.weight_decay)
        descent = Descent(self, weights, evaluate, rate=0.35 / curvature, momentum=self.momentum)
        # Too narrow or too constrained to fit the data, a network converges by coming to rest.
        free = not (self.weight_decay or self.l1 or self.nonnegative)
        can_fit = free and hidden >= len(targets.spectrum)
        can_learn = self.weight_decay < strongest

        record.add(0, covariance())
        for mark in record.marks:
            with np.errstate(over="ignore", invalid="ignore"):
                if not descent.advance_to(mark):
                    return record.diverged()
            self.require_weights(*weights)
            record.add(mark, covariance())
            left = targets.share_left(descent.error)
            if not can_fit:
                left = min(
                    left if self.nonnegative else np.inf, descent.loss_drift(can_learn=can_learn)
                )
            if left <= FINISHED:
                break
        return record.ended(converged=left <= CONVERGED, hold=self.epochs is not None)

    def _targets(self, values: Floats) -> Targets:
        """Outputs by inputs."""
        return Targets.of(values)

    def _reader(self, weights: list[Floats], rng: np.random.Generator) -> Callable[[], Floats]:
        """What gives the covariance for a novel property, from the weights as they then are."""
        sampled = self.depth > 1 and self.activation != "linear"
        inputs = novel_inputs(len(weights[0]), rng) if sampled else None
        return partial(novel_covariance, weights, ACTIVATIONS[self.activation], inputs)

    def _default_hidden(self, num_objects: int) -> int:
        # With one input per property, a ReLU that is off for a property stays off. Most soon are.
        if self.activation == "relu":
            return 4 * num_objects + 48
        return num_objects + (SPARE_UNITS if self.l1 or self.nonnegative else 1)

    def _initial_weights(
        self, targets: Targets, num_objects: int, rng: np.random.Generator
    ) -> list[Floats]:
        num_outputs, num_inputs = targets.values.shape
        hidden = self.hidden or self._default_hidden(num_objects)
        shapes = [(hidden, num_inputs), *[(hidden, hidden)] * (self.depth - 1)]
        shapes.append((num_outputs, hidden))
        if sum(rows * columns for rows, columns in shapes) > _MOST_WEIGHTS:
            raise InputError(
                f"The learner {self.name!r} would have over {_MOST_WEIGHTS:,} weights. "
                "Give it fewer hidden units or layers."
            )
        if self.initial_sd is not None:
            return [rng.normal(0, self.initial_sd, shape) for shape in shapes]
        # Each layer starts at a share of the gain that the weakest component will need. Deeper
        # networks need a larger share to leave zero at all, and orthogonal inner layers, as a
        # square Gaussian matrix all but blocks some direction (Saxe et al., 2014).
        share = 0.05 if self.depth == 1 else 0.3 ** (2 / self.depth)
        if self.l1:
            share = 1.0  # The penalty would hold small weights at zero.
        gain = share * targets.spectrum[-1] ** (1 / (self.depth + 1))
        first, *inner, last = (rng.standard_normal(shape) for shape in shapes)
        return [
            gain * first / np.sqrt(max(first.shape)),
            *(gain * np.linalg.qr(layer)[0] for layer in inner),
            gain * last / np.sqrt(max(last.shape)),
        ]


def novel_covariance(
    weights: list[Floats], activation: Activation, inputs: Floats | None = None
) -> Floats:
    """E[xxᵀ] of the outputs, averaged over standard normal `inputs`, (K, draws), if given.

    One hidden layer, or linear ones, need no draws: the first layer's units are independent, with
    some mean μ and variance v, so with A the product of later layers it is A(vI + μ²11ᵀ)Aᵀ.
    """
    sd = float(np.sqrt(np.mean(weights[0] ** 2)))
    if inputs is not None:
        outputs = weights[-1] @ forward([sd * inputs, *weights[1:]], activation)[-1]
        return outputs @ outputs.T / outputs.shape[1]
    mean, variance = activation.moments(sd)
    onward = reduce(np.matmul, weights[:0:-1])
    offset = mean * onward.sum(axis=1)
    return variance * onward @ onward.T + np.outer(offset, offset)


def backpropagate(
    weights: list[Floats], activation: Activation, targets: Targets, decay: float
) -> tuple[float, Floats, list[Floats]]:
    """The loss, the error (N, M), and minus the loss's gradient for each layer's weights."""
    activities = forward(weights, activation)
    error = (targets.values - weights[-1] @ activities[-1]) * targets.seen
    loss, blame, downhill = np.vdot(error, error), error, []
    for layer, activity in zip(weights[:0:-1], activities[::-1], strict=True):
        downhill.append(blame @ activity.T)
        blame = (layer.T @ blame) * activation.slope(activity)
    downhill = [blame, *downhill[::-1]]
    if decay:
        loss += decay * sum(np.vdot(layer, layer) for layer in weights)
        downhill = [step - decay * layer for step, layer in zip(downhill, weights, strict=True)]
    return float(loss) / 2, error, downhill


def forward(weights: list[Floats], activation: Activation) -> list[Floats]:
    """Each hidden layer's outputs, (K, inputs)."""
    activities = [activation.output(weights[0])]
    for layer in weights[1:-1]:
        activities.append(activation.output(layer @ activities[-1]))
    return activities
