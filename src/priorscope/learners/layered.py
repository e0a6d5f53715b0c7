"""Networks with one or more hidden layers of linear, tanh, sigmoid or ReLU units.

Each property has its own input unit, so column m of the first weights, Z (K, M), is the first
hidden layer's net input for property m. The outputs, one per object, are linear. There are no
biases. A novel property's input weights are independent Gaussians with the mean square of Z, and
the covariance is the second moment of the outputs that they give.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, choose, require_count
from priorscope.learners.activations import ACTIVATIONS, Activation, novel_inputs
from priorscope.learners.learner import Trajectory
from priorscope.learners.training import (
    BLOW_UP,
    CONVERGED,
    FINISHED,
    Network,
    Record,
    Targets,
    affordable_epochs,
    checkpoints,
)

_MOST_DEPTH = 20
_MOST_WEIGHTS = 50_000_000
_MOMENTUM_RAMP = 100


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
        targets = Targets.of(values)
        weights = self._initial_weights(targets, rng)
        hidden, num_features = weights[0].shape
        sampled = self.depth > 1 and self.activation != "linear"
        inputs = novel_inputs(hidden, rng) if sampled else None
        products = 3 * num_features * sum(layer.size for layer in weights[1:])
        epochs = self.epochs or affordable_epochs(products, most=20_000)
        record = Record(checkpoints(epochs, len(values), most=150), targets.unit)
        descent = _Backpropagation(self, targets, weights)
        # Too narrow or too decayed to fit the data, a network converges by coming to rest.
        can_fit = self.weight_decay == 0 and hidden >= len(targets.spectrum)

        def covariance() -> Floats:
            return novel_covariance(weights, descent.activation, inputs)

        record.add(0, covariance())
        for mark in record.marks:
            with np.errstate(over="ignore", invalid="ignore"):
                if not descent.advance_to(mark):
                    return record.diverged()
            record.add(mark, covariance())
            left = targets.share_left(descent.error) if can_fit else descent.unrest()
            if left <= FINISHED:
                break
        return record.ended(converged=left <= CONVERGED, hold=self.epochs is not None)

    def _initial_weights(self, targets: Targets, rng: np.random.Generator) -> list[Floats]:
        num_objects, num_features = targets.values.shape
        # With one input per property, a ReLU that is off for a property stays off. Most soon are.
        default = 4 * num_objects + 48 if self.activation == "relu" else num_objects + 1
        hidden = self.hidden or default
        shapes = [(hidden, num_features), *[(hidden, hidden)] * (self.depth - 1)]
        shapes.append((num_objects, hidden))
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
        outputs = weights[-1] @ _forward([sd * inputs, *weights[1:]], activation)[-1]
        return outputs @ outputs.T / outputs.shape[1]
    mean, variance = activation.moments(sd)
    onward = reduce(np.matmul, weights[:0:-1])
    offset = mean * onward.sum(axis=1)
    return variance * onward @ onward.T + np.outer(offset, offset)


def backpropagate(
    weights: list[Floats], activation: Activation, targets: Targets, decay: float
) -> tuple[float, Floats, list[Floats]]:
    """The loss, the error (N, M), and minus the loss's gradient for each layer's weights."""
    activities = _forward(weights, activation)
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


def _forward(weights: list[Floats], activation: Activation) -> list[Floats]:
    activities = [activation.output(weights[0])]
    for layer in weights[1:-1]:
        activities.append(activation.output(layer @ activities[-1]))
    return activities


class _Backpropagation:
    """Changes `weights` in place, an epoch at a time."""

    def __init__(self, network: LayeredNetwork, targets: Targets, weights: list[Floats]) -> None:
        self.network, self.targets, self.weights = network, targets, weights
        self.activation = ACTIVATIONS[network.activation]
        self.velocities = [np.zeros_like(layer) for layer in weights]
        # L balanced layers that have learned a singular value s have curvature L·s^(2 − 2/L).
        layers = len(weights)
        curvature = layers * targets.spectrum[0] ** (2 - 2 / layers) + network.weight_decay
        self.rate = network.learning_rate or 0.35 / curvature
        self.epoch = 0
        self._evaluate()
        self.ceiling = BLOW_UP * self.loss
        self.history = [(0, self.loss)]

    def advance_to(self, epoch: int) -> bool:
        """False if training diverged."""
        adaptive, momentum = self.network.learning_rate is None, self.network.momentum
        while self.epoch < epoch:
            self.epoch += 1
            ramp = self.epoch / (self.epoch + _MOMENTUM_RAMP) if adaptive else 0.0
            before = self.loss
            self._step(ramp if momentum is None else momentum)
            if adaptive and not self.loss <= 1.02 * before:
                self._retreat()
            if not self.loss < self.ceiling:
                return False
        self.history.append((epoch, self.loss))
        return True

    def unrest(self) -> float:
        """The range of the loss over the last half of training, in tenths of the loss.

        A network still on the plateau where it began is not at rest, unless decay holds it there.
        """
        recent = [loss for epoch, loss in self.history if epoch >= self.epoch // 2]
        can_learn = self.network.weight_decay < self.targets.spectrum[0]
        if self.epoch < _MOMENTUM_RAMP or (can_learn and self.loss > 0.999 * self.history[0][1]):
            return np.inf
        return 10 * (max(recent) - min(recent)) / self.loss

    def _step(self, momentum: float) -> None:
        for layer, velocity, step in zip(self.weights, self.velocities, self.downhill, strict=True):
            velocity *= momentum
            velocity += self.rate * step
            layer += velocity
        self._evaluate()

    def _retreat(self) -> None:
        for layer, velocity in zip(self.weights, self.velocities, strict=True):
            layer -= velocity
            velocity[:] = 0
        self.rate *= 0.7
        self._evaluate()

    def _evaluate(self) -> None:
        self.loss, self.error, self.downhill = backpropagate(
            self.weights, self.activation, self.targets, self.network.weight_decay
        )
