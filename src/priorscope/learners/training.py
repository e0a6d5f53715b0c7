"""What the networks share: their settings, their view of the data, and when they are recorded."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, choose, require_count, require_positive
from priorscope.learners.learner import Trajectory

MOST_HIDDEN = 5_000
MOST_EPOCHS = 10_000_000

# Squared error this many times its starting value counts as divergence.
BLOW_UP = 1e8

# What is left to learn, as a share of the weakest singular value, when a network counts as
# converged, and when there is no point in going on.
CONVERGED = 0.05
FINISHED = 0.002

_OPTIMIZERS = {"gradient": "gradient", "adam": "adam"}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, kw_only=True)
class Network:
    """The settings of every network. One that is None is chosen from the data.

    The loss is ½·(squared error over observed cells) + ½·`weight_decay`·(sum of squared weights)
    + `l1`·(sum of absolute weights). `optimizer` is "gradient" or "adam". `nonnegative` keeps the
    output weights from falling below zero; the others stay free, as the data may be negative.
    """

    name: str
    hidden: int | None = None
    learning_rate: float | None = None
    epochs: int | None = None
    initial_sd: float | None = None
    weight_decay: float = 0.0
    l1: float = 0.0
    optimizer: str = "gradient"
    nonnegative: bool = False

    def __post_init__(self) -> None:
        for setting, most in (("hidden", MOST_HIDDEN), ("epochs", MOST_EPOCHS)):
            if (value := getattr(self, setting)) is not None:
                object.__setattr__(self, setting, require_count(setting, value, 1, most))
        for setting in ("learning_rate", "initial_sd"):
            if (value := getattr(self, setting)) is not None:
                object.__setattr__(self, setting, require_positive(setting, value, below=1e6))
        for setting in ("weight_decay", "l1"):
            value = getattr(self, setting)
            if (
                not isinstance(value, Real)
                or isinstance(value, bool)
                or not 0 <= float(value) < math.inf
            ):
                raise InputError(f"{setting} must be zero or a positive number, not {value!r}.")
            object.__setattr__(self, setting, float(value))
        object.__setattr__(self, "optimizer", choose("optimizer", self.optimizer, _OPTIMIZERS))
        object.__setattr__(self, "nonnegative", choose("nonnegative", self.nonnegative, _TRUTHS))

    @property
    def plain(self) -> bool:
        """Whether training has no choice in it that treats one weight apart from another."""
        return self.optimizer == "gradient" and not self.l1 and not self.nonnegative

    def require_weights(self, *layers: Floats) -> None:
        if self.l1 and not all(layer.any() for layer in layers):
            raise InputError(f"In the learner {self.name!r}, l1 removed every weight. Lower it.")


@dataclass(frozen=True, eq=False)
class Targets:
    """Data ÷ `unit`, (N, M). A missing cell is 0 in `values` and in `seen`, which is otherwise 1.

    `spectrum` holds the singular values of `values` that are not zero, largest first.
    """

    values: Floats
    seen: Floats
    unit: float
    spectrum: Floats

    @classmethod
    def of(cls, data: Floats, *, rescale: bool = True) -> "Targets":
        """With `rescale`, observed cells get a mean square of one, so that units don't matter."""
        data = np.ascontiguousarray(data, dtype=np.float64)
        seen = ~np.isnan(data)
        values = np.where(seen, data, 0.0)
        if values.ndim != 2 or not values.any() or np.isinf(values).any():
            raise InputError("A network needs objects by features, finite and not all zero.")
        unit = 1.0
        if rescale:
            largest = np.abs(values).max()
            unit = float(largest * np.sqrt(np.mean((values[seen] / largest) ** 2)))
            values /= unit
        spectrum = np.linalg.svd(values, compute_uv=False)
        return cls(values, seen.astype(np.float64), unit, spectrum[spectrum > 1e-7 * spectrum[0]])

    def share_left(self, error: Floats) -> float:
        """The size of `error` against the weakest component of the data."""
        return float(np.linalg.norm(error) / self.spectrum[-1])


def affordable_epochs(products_per_epoch: float, most: int) -> int:
    """How long a network may go on when no one has said: some seconds of arithmetic."""
    return int(np.clip(2e11 / products_per_epoch, min(2_000, most), most))


def checkpoints(epochs: int, num_objects: int, most: int = 250, floats: float = 8e6) -> Integers:
    """Up to `most` epochs to record, ending with the last, whose covariances fit in `floats`.

    If not all can be kept they are spaced geometrically, as learning slows down that way.
    """
    count = min(most, max(10, int(floats / num_objects**2)))
    if epochs <= count:
        return np.arange(1, epochs + 1)
    # Adding 0, 1, 2… keeps the early ones distinct.
    return np.geomspace(1, epochs - count + 1, count).round().astype(np.int64) + np.arange(count)


class Record:
    """A trajectory in the making, in the data's own units."""

    def __init__(self, marks: Integers, unit: float) -> None:
        self.marks, self._unit = marks, unit
        self._steps: dict[int, Floats] = {}

    def add(self, epoch: int, covariance: Floats) -> None:
        self._steps[epoch] = covariance * self._unit**2

    def diverged(self) -> Trajectory:
        return self._trajectory(np.array([*self._steps]), converged=False, diverged=True)

    def ended(self, *, converged: bool, hold: bool) -> Trajectory:
        """With `hold`, a network that finished early keeps its last covariance to the last mark.

        Trajectories on different data then have the same epochs, and can be averaged.
        """
        epochs = self.marks if hold else np.array([epoch for epoch in self._steps if epoch > 0])
        return self._trajectory(epochs, converged=converged, diverged=False)

    def _trajectory(self, epochs: Integers, *, converged: bool, diverged: bool) -> Trajectory:
        last = self._steps[max(self._steps)]
        covariances = np.array([self._steps.get(epoch, last) for epoch in epochs])
        return Trajectory(
            covariances=covariances, epochs=epochs, converged=converged, diverged=diverged
        )
