"""Full-batch descent on a network's weights: with momentum or Adam, and with their constraints."""

from collections.abc import Callable

import numpy as np

from priorscope.arrays import Floats
from priorscope.learners.training import BLOW_UP, Network

ADAM_RATE = 0.01

_MOMENTUM_RAMP = 100


class Adam:
    """Kingma and Ba (2015), with their constants, for one array of weights."""

    def __init__(self) -> None:
        self._steps = 0
        self._mean: Floats | float = 0.0
        self._square: Floats | float = 0.0
        # What each weight's step is divided by.
        self.size: Floats | float = 1.0

    def direction(self, gradient: Floats) -> Floats:
        self._steps += 1
        self._mean = 0.9 * self._mean + 0.1 * gradient
        self._square = 0.999 * self._square + 0.001 * gradient**2
        self.size = np.sqrt(self._square / (1 - 0.999**self._steps)) + 1e-8
        return self._mean / (1 - 0.9**self._steps) / self.size


class Descent:
    """Changes `weights` in place, an epoch at a time.

    `evaluate` gives the loss without its L1 term, the error, and minus each layer's gradient.
    Unless the network has a learning rate, `rate` is cut whenever the loss rises.
    """

    def __init__(
        self,
        network: Network,
        weights: list[Floats],
        evaluate: Callable[[], tuple[float, Floats, list[Floats]]],
        *,
        rate: float,
        momentum: float | None,
    ) -> None:
        self.network, self.weights, self.evaluate = network, weights, evaluate
        self.momentum = momentum
        self.velocities = [np.zeros_like(layer) for layer in weights]
        self.adam = [Adam() for _ in weights] if network.optimizer == "adam" else []
        self.rate = network.learning_rate or (ADAM_RATE if self.adam else rate)
        self.epoch = 0
        self._evaluate()
        self.ceiling = BLOW_UP * self.loss
        self.history = [(0, self.loss)]

    def advance_to(self, epoch: int) -> bool:
        """False if training diverged."""
        adaptive = self.network.learning_rate is None
        while self.epoch < epoch:
            self.epoch += 1
            ramp = self.epoch / (self.epoch + _MOMENTUM_RAMP) if adaptive else 0.0
            before = self.loss
            self._step(0.0 if self.adam else ramp if self.momentum is None else self.momentum)
            if adaptive and not self.loss <= 1.02 * before:
                self._retreat()
            if not self.loss < self.ceiling:
                return False
        self.history.append((epoch, self.loss))
        return True

    def loss_drift(self, *, can_learn: bool) -> float:
        """The range of the loss over the last half of training, in tenths of the loss.

        A network still on the plateau where it began is not at rest, if it `can_learn`.
        """
        recent = [loss for epoch, loss in self.history if epoch >= self.epoch // 2]
        if self.epoch < _MOMENTUM_RAMP or (can_learn and self.loss > 0.999 * self.history[0][1]):
            return np.inf
        return 10 * (max(recent) - min(recent)) / self.loss

    def _step(self, momentum: float) -> None:
        l1 = self.network.l1
        for index, (layer, velocity) in enumerate(zip(self.weights, self.velocities, strict=True)):
            step = self.downhill[index]
            if self.adam:
                step = self.adam[index].direction(step)
            velocity *= momentum
            velocity += self.rate * step
            # The velocity is the change really made, so that a retreat can undo it.
            if l1:
                threshold = self.rate * l1 / (self.adam[index].size if self.adam else 1.0)
                velocity -= np.clip(layer + velocity, -threshold, threshold)
            if self.network.nonnegative and layer is self.weights[-1]:
                np.maximum(velocity, -layer, out=velocity)
            layer += velocity
        self._evaluate()

    def _retreat(self) -> None:
        for layer, velocity in zip(self.weights, self.velocities, strict=True):
            layer -= velocity
            velocity[:] = 0
        self.rate *= 0.7
        self._evaluate()

    def _evaluate(self) -> None:
        self.loss, self.error, self.downhill = self.evaluate()
        if self.network.l1:
            self.loss += self.network.l1 * sum(np.abs(layer).sum() for layer in self.weights)
