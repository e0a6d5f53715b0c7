"""A feed-forward network on one flat vector of weights, and its derivatives."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import expit

from priorscope.arrays import Floats, Integers
from priorscope.numerics.tanh import tanh_and_slope

_BLOCK = 2**20  # numbers


@dataclass(frozen=True)
class Unit:
    """A kind of hidden unit."""

    respond: Callable[[Floats, Floats], None]  # makes drives activities, and fills in their slopes
    bend: Callable[[Floats, Floats], Floats]  # activity, first derivative -> second derivative
    odd: bool = False


def _softplus(drive: Floats, slope: Floats) -> None:
    expit(drive, out=slope)
    drive[:] = np.maximum(drive, 0) + np.log1p(np.exp(-np.abs(drive)))


def _relu(drive: Floats, slope: Floats) -> None:
    slope[:] = drive > 0
    np.maximum(drive, 0, out=drive)


UNITS = {
    "tanh": Unit(tanh_and_slope, lambda activity, slope: -2 * activity * slope, odd=True),
    "softplus": Unit(_softplus, lambda activity, slope: slope * (1 - slope)),
    "relu": Unit(_relu, lambda activity, slope: np.zeros_like(slope)),
}


@dataclass(frozen=True)
class Network:
    """`sizes` counts the inputs, each hidden layer's units, and the outputs.

    The weight vector holds one (sources + 1, units) matrix per layer, with biases in the last row.
    """

    sizes: tuple[int, ...]
    activation: str = "tanh"

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.sizes[1:-1]

    @cached_property
    def num_weights(self) -> int:
        return sum((sources + 1) * units for sources, units in pairwise(self.sizes))

    @property
    def log_symmetry(self) -> float:
        """Log of the number of equivalent modes: H! a layer, times 2^H if the units are odd."""
        flip = math.log(2) * UNITS[self.activation].odd
        return sum(math.lgamma(units + 1) + units * flip for units in self.hidden)

    def with_copies(self, log_evidence: float, ceiling: float) -> float:
        """A mode's log evidence, with its symmetric copies.

        Copies are overcounted where units are alike, so they can lift it only to `ceiling`.
        """
        return max(log_evidence, min(log_evidence + self.log_symmetry, ceiling))

    def layers(self, weights: np.ndarray) -> list[np.ndarray]:
        """Views of (..., P) as one (..., sources + 1, units) array per layer."""
        layers, start = [], 0
        for sources, units in pairwise(self.sizes):
            stop = start + (sources + 1) * units
            layers.append(weights[..., start:stop].reshape(*weights.shape[:-1], -1, units))
            start = stop
        return layers


class Pass:
    """The network's `outputs` (N, C) for `inputs` (N, D), and derivatives at that point.

    Each derivative is of the scalars `signals[n] · outputs[n]`, for given `signals` (N, C).
    """

    def __init__(self, network: Network, weights: Floats, inputs: Floats) -> None:
        self._network = network
        self._unit = UNITS[network.activation]
        self._layers = network.layers(weights)
        self._activities = [inputs]
        self._slopes = []
        for layer in self._layers[:-1]:
            activity = np.ascontiguousarray(self._activities[-1] @ layer[:-1] + layer[-1])
            slope = np.empty_like(activity)
            self._unit.respond(activity.ravel(), slope.ravel())
            self._activities.append(activity)
            self._slopes.append(slope)
        self.outputs = self._activities[-1] @ self._layers[-1][:-1] + self._layers[-1][-1]

    def gradient(self, signals: Floats) -> Floats:
        """The derivative by the weights, summed over rows: (P,)."""
        gradient, ones = np.empty(self._network.num_weights), np.ones(len(signals))
        parts = self._network.layers(gradient)
        for depth, delta in self._deltas(signals):
            np.dot(self._activities[depth].T, delta, out=parts[depth][:-1])
            np.dot(ones, delta, out=parts[depth][-1])
        return gradient

    def jacobian(self, signals: Floats) -> Floats:
        """The derivative by the weights, row by row: (N, P)."""
        jacobian = np.empty((len(signals), self._network.num_weights))
        parts = self._network.layers(jacobian)
        for depth, delta in self._deltas(signals):
            np.einsum("ns,nu->nsu", self._activities[depth], delta, out=parts[depth][:, :-1])
            parts[depth][:, -1] = delta
        return jacobian

    def input_gradient(self, signals: Floats) -> Floats:
        """The derivative by the inputs, row by row: (N, D)."""
        return dict(self._deltas(signals))[0] @ self._layers[0][:-1].T

    def hessian_product(self, signals: Floats, directions: Floats) -> Floats:
        """Σₙ Hₙ vₙ, for row n's Hessian Hₙ by the weights and its own direction vₙ in (N, P).

        This differentiates backpropagation along the directions (Pearlmutter, 1994).
        """
        moves = self._network.layers(directions)
        activity_moves, drive_moves = [np.zeros_like(self._activities[0])], []
        for depth, slope in enumerate(self._slopes):
            own = np.einsum("ns,nsu->nu", self._activities[depth], moves[depth][:, :-1])
            passed = activity_moves[depth] @ self._layers[depth][:-1]
            drive_moves.append(own + moves[depth][:, -1] + passed)
            activity_moves.append(drive_moves[depth] * slope)

        product = np.empty(self._network.num_weights)
        parts = self._network.layers(product)
        delta_move = np.zeros_like(signals)
        for depth, delta in self._deltas(signals):
            activity, back = self._activities[depth], self._layers[depth][:-1].T
            parts[depth][:-1] = activity_moves[depth].T @ delta + activity.T @ delta_move
            parts[depth][-1] = delta_move.sum(axis=0)
            if depth:
                slope = self._slopes[depth - 1]
                slope_move = self._unit.bend(activity, slope) * drive_moves[depth - 1]
                own = np.einsum("nu,nsu->ns", delta, moves[depth][:, :-1])
                delta_move = (own + delta_move @ back) * slope + (delta @ back) * slope_move
        return product

    def _deltas(self, delta: Floats) -> Iterator[tuple[int, Floats]]:
        """Each layer's derivative by its drives, from the output layer down."""
        for depth in reversed(range(len(self._layers))):
            yield depth, delta
            if depth:
                # For one output, `dot` is far quicker than `@`.
                delta = np.dot(delta, self._layers[depth][:-1].T)
                delta *= self._slopes[depth - 1]


class Batch:
    """`Pass.outputs` and `Pass.gradient` for fixed `inputs` (N, D), as the weights change.

    A descent asks for these thousands of times. So the arrays are made once, have a row for each
    unit, and end in a row of ones for the biases. What is returned is overwritten by the next call.
    """

    def __init__(self, network: Network, inputs: Floats) -> None:
        self._respond = UNITS[network.activation].respond
        self._weights, self._gradient = np.empty((2, network.num_weights))
        sources = [np.ones((size + 1, len(inputs))) for size in network.sizes[:-1]]
        sources[0][:-1] = inputs.T
        self._outputs = np.empty((network.sizes[-1], len(inputs)))
        drives = [*(source[:-1] for source in sources[1:]), self._outputs]
        slopes = [None, *(np.empty(drive.size) for drive in drives[:-1])]
        layers, parts = network.layers(self._weights), network.layers(self._gradient)
        self._steps = list(zip(layers, parts, sources, slopes, drives, strict=True))

    def outputs(self, weights: Floats) -> Floats:
        self._weights[:] = weights
        for layer, _, source, slope, drive in self._steps:
            if slope is not None:
                self._respond(source[:-1].ravel(), slope)
            np.dot(layer.T, source, out=drive)
        return self._outputs.T

    def gradient(self, signals: Floats) -> Floats:
        for layer, part, source, slope, _ in reversed(self._steps):
            np.dot(source, signals, out=part)
            if slope is not None:
                deltas = np.dot(layer[:-1], signals.T)
                deltas *= slope.reshape(deltas.shape)
                signals = deltas.T
        return self._gradient


def spaced_rows(rows: int, most: int) -> Integers:
    """All the rows, or `most` that are evenly spaced."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(int)


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows such that a block of `width` numbers a row takes about 8 MB."""
    step = max(_BLOCK // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))
