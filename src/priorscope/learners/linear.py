"""The linear network X ≈ YZ of Griffiths, Austerweil and Berthiaume (2012).

X is objects by features (N, M), Y is (N, K) and Z is (K, M). A novel property with input weights
z ~ N(0, σ_z²·I) has the covariance σ_z²·YYᵀ (their Equation 3).
"""

from dataclasses import asdict, dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.learners.layered import LayeredNetwork
from priorscope.learners.learner import Trajectory
from priorscope.learners.training import (
    BLOW_UP,
    CONVERGED,
    FINISHED,
    Network,
    Targets,
    affordable_epochs,
    checkpoints,
)
from priorscope.numerics.jit import kernel, subroutine


@dataclass(frozen=True, kw_only=True)
class PaperNetwork(Network):
    """The paper's procedure: unscaled data, rank + 1 hidden units, σ_z² = 1, every epoch kept."""

    name: str = "linear"
    learning_rate: float = 0.0025
    epochs: int = 2000
    initial_sd: float = 0.05

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        targets = Targets.of(values, rescale=False)
        hidden = self.hidden or len(targets.spectrum) + 1
        descent = Descent(targets, hidden, self.initial_sd, self.weight_decay, rng)
        marks = checkpoints(self.epochs, len(values), most=self.epochs, floats=2e7)
        return descent.run(self.learning_rate, marks)


@dataclass(frozen=True, kw_only=True)
class LinearNetwork(Network):
    """The same network, adapted to any table in any units.

    It has N + 1 hidden units, starts far below the weakest singular value, takes steps that suit
    the strongest, and stops once it has converged. σ_z² is the mean square input weight of a
    network that fits X with YᵀY = ZZᵀ, which puts the covariance on the scale of the data.
    With Adam, an L1 penalty or non-negative weights, it is trained as a `LayeredNetwork` is.
    """

    name: str = "linear"

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        if not self.plain:
            return LayeredNetwork(**asdict(self), activation="linear").train(values, rng)
        targets = Targets.of(values)
        num_objects, num_features = targets.values.shape
        spectrum = targets.spectrum
        hidden = self.hidden or num_objects + 1
        initial_sd = self.initial_sd or 0.01 * np.sqrt(spectrum[-1] / max(hidden, num_features))
        descent = Descent(targets, hidden, initial_sd, self.weight_decay, rng)
        epochs = self.epochs or affordable_epochs(descent.products_per_epoch, most=100_000)
        return descent.run(
            self.learning_rate or 0.4 / (spectrum[0] + self.weight_decay),
            checkpoints(epochs, num_objects),
            stop_early=self.epochs is None,
            input_variance=targets.unit**2 * spectrum.sum() / (hidden * num_features),
        )


class Descent:
    """One network's weights, as gradient descent changes them."""

    def __init__(
        self, targets: Targets, hidden: int, sd: float, decay: float, rng: np.random.Generator
    ) -> None:
        self.x, self.seen, self.spectrum = targets.values, targets.seen, targets.spectrum
        self.decay = decay
        num_objects, num_features = self.x.shape
        self.y = rng.normal(0, sd, (num_objects, hidden))
        self.z = rng.normal(0, sd, (hidden, num_features))
        if self.seen.all() and num_features > num_objects + hidden:
            # The rows of Z never leave the span of those of X and the first Z. In a basis of that
            # span Y takes the same path, and an epoch's cost does not depend on M.
            rotated = np.transpose(np.linalg.qr(np.vstack([self.x, self.z]).T, mode="r")).copy()
            self.x, self.z = rotated[:num_objects], rotated[num_objects:]
            self.seen = np.ones_like(self.x)
        self.products_per_epoch = 4 * self.x.size * hidden

    def run(
        self, rate: float, marks: Integers, *, stop_early: bool = False, input_variance: float = 1.0
    ) -> Trajectory:
        """Train up to the last of `marks`, and record the covariance at each."""
        ceiling = BLOW_UP * (np.sum(self.x**2) + np.sum((self.y @ self.z) ** 2))
        # Short calls let Ctrl-C through, and bound the memory that unrecorded epochs take.
        burst = int(np.clip(1e9 / self.products_per_epoch, 1, 100 if stop_early else 500))
        covariances = np.empty((len(marks) + 1, len(self.y), len(self.y)))
        kept, done, diverged, latest = 0, 0, False, self.y.copy()
        while done < marks[-1] and not diverged:
            history = np.empty((min(burst, marks[-1] - done), *self.y.shape))
            count = _descend(self.x, self.seen, self.y, self.z, rate, self.decay, ceiling, history)
            reached = marks[(marks > done) & (marks <= done + count)]
            _outer_products(history, reached - done - 1, input_variance, covariances[kept:])
            kept += len(reached)
            latest = history[count - 1] if count else latest
            done, diverged = done + count, count < len(history)
            if stop_early and not diverged and self._is_within(FINISHED):
                break
        epochs = marks[:kept]
        if done not in marks:
            covariances[kept], epochs = input_variance * latest @ latest.T, np.append(epochs, done)
        return Trajectory(
            covariances=covariances[: len(epochs)],
            epochs=epochs,
            converged=not diverged and self._is_within(CONVERGED),
            diverged=diverged,
        )

    def _is_within(self, share: float) -> bool:
        """Whether the weights are at rest, and not merely on a plateau before a weak component."""
        hidden = len(self.z)
        tolerance = share * self.spectrum[:hidden][-1]
        error = (self.x - self.y @ self.z) * self.seen
        gradient = self.y.T @ error - self.decay * self.z
        if np.linalg.norm(gradient) > tolerance * np.sqrt(self.spectrum.sum()):
            return False
        unlearnable = np.max(self.spectrum[hidden:], initial=self.decay)
        return bool(np.linalg.norm(error, 2) <= unlearnable + tolerance)


@kernel
def _descend(
    x: Floats,
    seen: Floats,
    y: Floats,
    z: Floats,
    rate: float,
    decay: float,
    ceiling: float,
    history: Floats,
) -> int:
    """Update Z (Equation 4), then Y from the new Z (Equation 6), for each row of `history`.

    Returns the number of epochs that ended with the squared error under `ceiling`.
    """
    error, z_step, y_step = np.empty(x.shape), np.empty(z.shape), np.empty(y.shape)
    _set_error(x, seen, y, z, error)
    for epoch in range(len(history)):
        np.dot(y.T, error, z_step)
        _take_step(z, z_step, rate, decay)
        _set_error(x, seen, y, z, error)
        np.dot(error, z.T, y_step)
        _take_step(y, y_step, rate, decay)
        if not _set_error(x, seen, y, z, error) < ceiling:
            return epoch
        for row in range(y.shape[0]):
            for unit in range(y.shape[1]):
                history[epoch, row, unit] = y[row, unit]
    return len(history)


@kernel
def _outer_products(history: Floats, steps: Integers, scale: float, out: Floats) -> None:
    """Write `scale`·YYᵀ at each of these steps to `out`."""
    for place, step in enumerate(steps):
        for i in range(history.shape[1]):
            for j in range(i + 1):
                total = 0.0
                for unit in range(history.shape[2]):
                    total += history[step, i, unit] * history[step, j, unit]
                out[place, i, j] = out[place, j, i] = scale * total


@subroutine
def _set_error(x: Floats, seen: Floats, y: Floats, z: Floats, error: Floats) -> float:
    """Write X − YZ, or 0 for a missing cell, to `error`. Returns its sum of squares."""
    np.dot(y, z, error)
    cells, wanted, counted = error.ravel(), x.ravel(), seen.ravel()
    total = 0.0
    for cell in range(cells.size):
        cells[cell] = (wanted[cell] - cells[cell]) * counted[cell]
        total += cells[cell] ** 2
    return total


@subroutine
def _take_step(weights: Floats, downhill: Floats, rate: float, decay: float) -> None:
    cells, slope = weights.ravel(), downhill.ravel()
    for cell in range(cells.size):
        cells[cell] += rate * (slope[cell] - decay * cells[cell])
