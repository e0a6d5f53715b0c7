"""Points in a continuous space, whose covariance falls with distance (Kemp and Tenenbaum, 2009).

The kernel is exp(−t·dᵖ)/t. The power p runs from 1, which is rough like a graph's covariance, to 2,
which is smooth. As t shrinks, covariance falls in a straight line with dᵖ.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.objectives import Fit, Kernel, Objective
from priorscope.forms.verdict.candidate import Candidate
from priorscope.graphs.skeleton import Skeleton

# The first guess at log t and p, and their limits.
_SHAPE = (-0.5, 1.7)
_SHAPE_LIMITS = [(-5.0, 4.0), (1.0, 2.0)]
_ANYWHERE = (-50.0, 50.0)
# Rounds the rough kernel's corner where two points meet.
_BLUR = 1e-6


@dataclass(frozen=True)
class Space:
    """Points anywhere in so many dimensions."""

    dimensions: int

    def __call__(
        self, name: str, data: Objective, found: Mapping[str, Skeleton]
    ) -> Candidate | None:
        # Turning or shifting all the points changes nothing.
        parameters = self.dimensions * data.size - self.dimensions * (self.dimensions + 1) // 2 + 2
        if parameters > 0.9 * data.pairs.degrees_of_freedom:
            return None
        start = _principal_axes(data, self.dimensions).ravel()
        return Candidate(name, _fit(data, partial(space_kernel, data.size), start)[0], parameters)


def line(form: str, name: str, data: Objective, found: Mapping[str, Skeleton]) -> Candidate:
    """Points on a line, which support `form` and start from its structure."""
    axis = _principal_axes(data, 1)[:, 0]
    starts = [axis, *(turns * np.ptp(axis) for turns in _along(found.get(form)))]
    fits = [_fit(data, partial(space_kernel, data.size), start) for start in starts]
    fit, places = min(fits, key=lambda pair: pair[0].loss)
    return Candidate(name, fit, data.size + 1, form, _in_order(places, closed=False), extra=2)


def circle(form: str, name: str, data: Objective, found: Mapping[str, Skeleton]) -> Candidate:
    """Points on a circle, which support `form` and start from its structure."""
    axes = _principal_axes(data, 2)
    starts = [np.arctan2(*axes.T), *(2 * np.pi * turns for turns in _along(found.get(form)))]
    radius = np.linalg.norm(axes, axis=1).mean()
    fits = [_fit(data, circle_kernel, np.r_[angles, radius]) for angles in starts]
    fit, places = min(fits, key=lambda pair: pair[0].loss)
    order = _in_order(places[:-1] % (2 * np.pi), closed=True)
    return Candidate(name, fit, data.size + 2, form, order, extra=2)


def space_kernel(size: int, point: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """`point` holds each object's coordinates, and then log t and p."""
    places, rate, power = point[:-2].reshape(size, -1), np.exp(point[-2]), point[-1]
    norms = np.square(places).sum(axis=1)
    squares = np.maximum(norms + norms[:, None] - 2 * places @ places.T, 0) + _BLUR
    logs = np.log(squares) / 2
    powers = np.exp(power * logs)
    decay = np.exp(-rate * powers)

    def pull_back(slope: Floats) -> Floats:
        weighted = slope * decay
        by_log = -weighted * powers
        pulls = 2 * power * by_log / squares
        by_place = pulls.sum(axis=1)[:, None] * places - pulls @ places
        by_shape = by_log.sum() - weighted.sum() / rate, np.vdot(by_log, logs)
        return np.concatenate([by_place.ravel(), by_shape])

    return decay / rate, pull_back


def circle_kernel(point: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """`point` holds each object's angle, and then the radius, log t and p. Distances are chords."""
    size, radius = len(point) - 3, point[-3]
    spokes = np.column_stack([np.cos(point[:size]), np.sin(point[:size])])
    covariance, by_plane = space_kernel(size, np.concatenate([radius * spokes.ravel(), point[-2:]]))

    def pull_back(slope: Floats) -> Floats:
        flat = by_plane(slope)
        pulls = flat[:-2].reshape(size, 2)
        by_angle = radius * (pulls[:, 1] * spokes[:, 0] - pulls[:, 0] * spokes[:, 1])
        return np.concatenate([by_angle, [np.vdot(pulls, spokes)], flat[-2:]])

    return covariance, pull_back


def _fit(data: Objective, kernel: Kernel, places: Floats) -> tuple[Fit, Floats]:
    fit = data.fit(kernel, np.r_[places, _SHAPE], [_ANYWHERE] * len(places) + _SHAPE_LIMITS)
    return fit, fit.point[:-2]


def _principal_axes(data: Objective, dimensions: int) -> Floats:
    """Classical scaling, (N, dimensions)."""
    variances, axes = np.linalg.eigh(data.guide)
    return (axes * np.sqrt(np.maximum(variances, 1e-3) / 2))[:, ::-1][:, :dimensions]


def _along(skeleton: Skeleton | None) -> Iterator[Floats]:
    """Each object's place along a chain or ring that the search found, from 0 to 1."""
    if skeleton is not None and len(skeleton.nodes) > 2:
        places = np.array([skeleton.walk.index(node) for node in skeleton.assignments])
        # Objects that start at one point would be slow to part.
        yield (places + np.linspace(0, 0.2, len(places))) / len(skeleton.nodes)


def _in_order(places: Floats, *, closed: bool) -> Skeleton:
    """A chain or ring with a node for each object."""
    size = len(places)
    links = [(size + i, size + (i + 1) % size) for i in range(size if closed else size - 1)]
    return Skeleton((size + places.argsort().argsort()).tolist(), links)
