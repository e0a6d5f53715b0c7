"""Which objects go together under each kind of prior: the part of Σ that a geometry gives.

A pattern maps its parameters to a positive semidefinite matrix, and also returns the function that
carries a gradient by that matrix back to the parameters.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.spatial.distance import pdist

from priorscope.arrays import Floats
from priorscope.covariance.matrices import squared_distances
from priorscope.forms.verdict.fitting import Axes, Fit, Tree
from priorscope.forms.verdict.stress import RADIUS

Backward = Callable[[Floats], Floats]

_BLUR = 1e-6  # Rounds the corner where two points meet.


class Pattern(Protocol):
    def __call__(self, point: Floats) -> tuple[Floats, Backward]: ...


@dataclass(frozen=True)
class Factors:
    """Any covariance, as L Lᵀ. With no columns in L, there is no pattern."""

    size: int

    def __call__(self, point: Floats) -> tuple[Floats, Backward]:
        root = point.reshape(self.size, len(point) // self.size)
        return root @ root.T, lambda gradient: 2 * (gradient @ root).ravel()


@dataclass(frozen=True, eq=False)
class Branches:
    """Two objects covary by the depth at which they part. The parameters are roots of lengths.

    In an `even` tree depth is squeezed below one, and every object has a variance of one.
    """

    tree: Tree
    even: bool

    @cached_property
    def _under(self) -> Floats:
        """Whether each object is at or under each node, (N, nodes)."""
        under = np.eye(len(self.tree.parents))
        for node in range(1, len(under)):
            under[node] += under[self.tree.parents[node]]
        return under[self.tree.homes]

    def __call__(self, point: Floats) -> tuple[Floats, Backward]:
        matrix = (self._under * point**2) @ self._under.T
        by_depth: Floats | float = 1.0
        if self.even:
            by_depth = np.exp(-matrix)
            np.fill_diagonal(by_depth, 0)
            matrix = 1 - by_depth

        def backward(gradient: Floats) -> Floats:
            return 2 * point * ((gradient * by_depth) @ self._under * self._under).sum(axis=0)

        return matrix, backward


@dataclass(frozen=True, eq=False)
class Distances:
    """exp(−dᵖ), for straight distances d, with p between 1 and 2.

    The parameters are the positions that `axes` numbers, a circle's radius, and p's place in that
    range.
    """

    axes: Axes

    def points(self, point: Floats) -> Floats:
        positions = point[self.axes.places]
        if not self.axes.wraps:
            return positions
        angles, radius = positions[:, :1], point[-2]
        return np.hstack([radius * np.cos(angles), radius * np.sin(angles), positions[:, 1:]])

    def __call__(self, point: Floats) -> tuple[Floats, Backward]:
        points, power = self.points(point), (3 + np.sin(point[-1])) / 2
        squares = squared_distances(points @ points.T) + _BLUR
        log_distances = np.log(squares) / 2
        raised = np.exp(power * log_distances)
        matrix = np.exp(-raised)

        def backward(gradient: Floats) -> Floats:
            by_log = -gradient * matrix * raised
            springs = 2 * power * by_log / squares
            by_position = springs.sum(axis=1)[:, None] * points - springs @ points
            by_radius = 0.0
            if self.axes.wraps:
                by_radius = np.vdot(by_position[:, :2], points[:, :2]) / point[-2]
                turn = by_position[:, 1] * points[:, 0] - by_position[:, 0] * points[:, 1]
                by_position = np.column_stack([turn, by_position[:, 2:]])
            by_place = np.bincount(self.axes.places.ravel(), by_position.ravel(), len(point) - 2)
            by_power = np.vdot(by_log, log_distances) * np.cos(point[-1]) / 2
            return np.append(by_place, [by_radius, by_power])

        return matrix, backward


def pattern_of(fit: Fit, *, even: bool) -> tuple[Pattern, Floats]:
    """The geometry that was fitted to some dissimilarities, and parameters to start from."""
    if isinstance(fit.geometry, Tree):
        return Branches(fit.geometry, even), np.full(len(fit.own), 0.6)
    axes, pattern = fit.geometry, Distances(fit.geometry)
    point = np.append(fit.own, [fit.point[RADIUS], 0.0])
    lengths = np.append(np.unique(axes.places[:, int(axes.wraps) :]), len(point) - 2)
    point[lengths] /= pdist(pattern.points(point)).mean() or 1.0
    return pattern, point
