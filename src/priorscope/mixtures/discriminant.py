"""The line along which two sets of rows differ most."""

import math
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import CONTINUOUS, Coordinates
from priorscope.numerics.spacing import evenly_spaced

# More rows would take longer, and only prove dips that are too shallow to matter.
_MOST_ROWS = 500
# Two categories are just one with more levels, so it takes three to show a class.
_SPREAD_COLUMNS = 2
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # Its multiples spread evenly, and need no seed.


class Discriminant(NamedTuple):
    """Fisher's discriminant, with the places on it of the `low` and `high` rows that it parts.

    Those are from fits that leave each row out, or many columns would part any two sets. Places are
    spread over the `step` of the discrete columns that move them most, lest those make a valley.
    """

    centre: Floats
    weights: Floats
    step: float
    low: Floats
    high: Floats

    def places(self, points: Floats) -> Floats:
        """Of points that were not fitted."""
        return _spread((points - self.centre) @ self.weights, self.step)


def fit_discriminant(coordinates: Coordinates, one: Integers, other: Integers) -> Discriminant:
    """It rises from the rows of `one` to those of `other`."""
    share = _MOST_ROWS / min(len(one), len(other))
    if share < 1:
        one = one[evenly_spaced(len(one), round(share * len(one)))]
        other = other[evenly_spaced(len(other), round(share * len(other)))]
    points, sources = coordinates.points[np.concatenate([one, other])], coordinates.sources
    count, columns = points.shape
    centre = points.mean(axis=0)
    points = points - centre
    target = (np.arange(count) >= len(one)) - len(other) / count
    scatter, contrast = points.T @ points, target @ points
    within = (scatter.diagonal() - contrast**2 / (target @ target)) / count
    ridge = columns * within + count * least_variances(sources)
    inverse = np.linalg.inv(scatter + np.diag(ridge + 1e-9 * scatter.diagonal()))
    weights, leverage = inverse @ contrast, np.einsum("ij,ij->i", points @ inverse, points)
    discrete = set(sources.tolist()) - {CONTINUOUS}
    steps = sorted(np.ptp(np.append(weights[sources == j], 0)) for j in discrete)
    step = float(sum(steps[-_SPREAD_COLUMNS:]))
    places = _spread((points @ weights - leverage * target) / (1 - leverage), step)
    return Discriminant(centre, weights, step, places[: len(one)], places[len(one) :])


def least_variances(sources: Integers) -> Floats:
    """An indicator counts as spread evenly over its step, which has variance 1/12."""
    return np.where(sources == CONTINUOUS, 1e-10, 1 / 12)


def _spread(places: Floats, step: float) -> Floats:
    return places + step * (np.arange(len(places)) * _GOLDEN_RATIO % 1 - 0.5)
