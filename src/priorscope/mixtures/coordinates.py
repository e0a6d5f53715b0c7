"""Rows of any kind as points in space, for starts, valleys and figures."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from priorscope.arrays import Floats, Integers

CONTINUOUS = -1
WIDE = 50  # Columns.
MOST_AXES = 30
_MOST_COORDINATES = 300
# In standard deviations. A wild cell would otherwise get an axis of its own.
_FURTHEST = 6.0


class Coordinates(NamedTuple):
    """Rows as (N, P) points. `sources` (P,) is the column behind an indicator, or `CONTINUOUS`."""

    points: Floats
    sources: Integers

    def reduced(self) -> "Coordinates":
        """The same points or, if they are wide, their leading principal components."""
        columns = (self.sources == CONTINUOUS).sum() + len(
            np.unique(self.sources[self.sources >= 0])
        )
        if columns <= WIDE and len(self.sources) <= _MOST_COORDINATES:
            return self
        axes, _ = principal_axes(self.points, MOST_AXES)
        return continuous(self.points @ axes)


def continuous(points: Floats) -> Coordinates:
    return Coordinates(points, np.full(points.shape[1], CONTINUOUS))


def root_counts(counts: Floats) -> Floats:
    """(N, D) counts with their steps filled in, on a scale where Poisson noise has variance ¼."""
    return np.sqrt(counts + np.random.default_rng(0).random(counts.shape))


def principal_axes(points: Floats, most: int) -> tuple[Floats, Floats]:
    """Up to `most` leading axes of (N, P) points, as columns, and the variance along each."""
    centred = winsorised(points)
    _, singular, axes = randomized_svd(centred, min(most, *points.shape), random_state=0)
    return axes.T, singular**2 / len(points)


def winsorised(points: Floats) -> Floats:
    """Points about their mean, with wild cells pulled in."""
    middle = np.median(points, axis=0)
    near = np.clip(points - middle, -_FURTHEST, _FURTHEST)
    return near - near.mean(axis=0)
