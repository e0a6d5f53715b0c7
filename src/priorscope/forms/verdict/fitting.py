"""Fitting a geometry to the dissimilarities of a training fold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
from scipy.linalg import eigh

from priorscope.arrays import Floats, Integers
from priorscope.covariance.matrices import centred, squared_distances
from priorscope.forms.verdict.descent import minimise
from priorscope.forms.verdict.stress import (
    BEND,
    NUM_SHARED,
    RADIUS,
    Problem,
    find_forks,
)

F = TypeVar("F", bound=Callable[..., Any])

MOST_DIMENSIONS = 12
# A large table is fitted to a sample of its pairs, which still places every object.
_MOST_PAIRS_EACH = 40
_MOST_STEPS = 150
# The ridge on the objects' own terms, in pairs' worth: for each object in an even fit, which about
# halves them, and in all once they are freed.
EVEN_RIDGE, FREE_RIDGE = 1.0, 0.3
# A space has many coordinates for its pairs, and predicts better if they are shrunk.
SHRINKAGE = 0.5
# A shorter branch or gap is taken as none.
LEAST_STANDARD_ERRORS = 2.0
# Exact data are taken to have this much noise, as a share of their variance.
_LEAST_ERROR = 1e-4
# The first radius, blend, power and bend.
_SHARED_START = (1.0, 0.0, -0.5, 0.1)
_NONE, _NO_PLACES = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)


@dataclass(frozen=True, eq=False)
class Tree:
    """Object i hangs from node `homes[i]`. Node 0 is the root, and a parent precedes its child."""

    parents: Integers
    homes: Integers

    @cached_property
    def sizes(self) -> Integers:
        """How many objects are at or under each node."""
        sizes = np.bincount(self.homes, minlength=len(self.parents))
        for node in range(len(sizes) - 1, 0, -1):
            sizes[self.parents[node]] += sizes[node]
        return sizes


@dataclass(frozen=True, eq=False)
class Axes:
    """Object i has the position numbered `places[i, k]` on axis k. See `Problem` for the rest."""

    places: Integers
    wraps: bool = False
    along: bool = False


@dataclass(frozen=True, eq=False)
class Fit:
    """A geometry with its parameters, its `ridge`, and its standardised mean squared `error`."""

    data: "Dissimilarities"
    geometry: Tree | Axes
    point: Floats
    ridge: float
    error: float

    @property
    def own(self) -> Floats:
        """The geometry's parameters: the roots of a tree's lengths, or the positions on axes."""
        return self.point[self.data.size : -NUM_SHARED]

    @property
    def positions(self) -> Floats:
        """Of each object on each axis, (N, axes)."""
        assert isinstance(self.geometry, Axes)
        return self.own[self.geometry.places]

    @property
    def noise(self) -> float:
        return float(np.sqrt(self.error + _LEAST_ERROR))

    @property
    def bic(self) -> float:
        """Chooses among fits of one candidate that differ in size."""
        count = len(self.data.values)
        parameters = len(self.own) + self.data.size**2 / (self.data.size + self.ridge)
        return float(2 * count * np.log(self.noise) + parameters * np.log(count))

    def freed(self) -> "Fit":
        """Fitted again, with the objects' own terms all but free."""
        return self.data.descend(self.geometry, self.point, FREE_RIDGE)

    def relaxed(self) -> "Fit":
        """Freed, if that earns its parameters."""
        return best_of([self, self.freed()])

    def fitted(self) -> Floats:
        """The training pairs' standardised dissimilarities."""
        return _evaluate(self.data.problem(self.geometry), self.point)

    def predicted(self, *, levelled: bool = False) -> Floats:
        """Every pair's dissimilarity, (N, N), within the range that was seen. The diagonal is 0.

        If `levelled`, what the fit leaves of each object's mean error is added back.
        """
        data = self.data
        first, second = data.every_pair
        fitted = _evaluate(data.problem(self.geometry, whole=True), self.point)
        if levelled:
            levels = data.object_levels(data.values - self.fitted())
            fitted += levels[first] + levels[second]
        fitted = np.clip(fitted, *data.range)
        matrix = np.zeros((data.size, data.size))
        matrix[data.every_pair] = data.mean + data.spread * fitted
        return matrix + matrix.T


def remembered(function: F) -> F:
    """For a function whose last argument is the data, and which several candidates start from."""

    @wraps(function)
    def recall(*arguments: Any) -> Any:
        *options, data = arguments
        key = (function, *options)
        if key not in data.fits:
            data.fits[key] = function(*arguments)
        return data.fits[key]

    return cast(F, recall)


def best_of(fits: Iterable[Fit]) -> Fit:
    return min(fits, key=lambda fit: fit.bic)


class Dissimilarities:
    """A symmetric (N, N) `matrix` with NaN for the pairs that are missing or held out.

    `unrelated` is the dissimilarity of objects that have nothing in common, if that is known.
    """

    def __init__(
        self, matrix: Floats, rng: np.random.Generator, unrelated: float | None = None
    ) -> None:
        self.size, self.rng, self.unrelated = len(matrix), rng, unrelated
        first, second = np.triu_indices(self.size, 1)
        self.every_pair = np.ascontiguousarray(first), np.ascontiguousarray(second)
        cells = matrix[self.every_pair]
        given = np.flatnonzero(~np.isnan(cells))
        self.mean, self.spread = cells[given].mean(), cells[given].std() or 1.0
        # Rounded, so that the data's units can't steer a search through rounding error.
        matrix = np.round((matrix - self.mean) / self.spread, 6)
        cells = matrix[self.every_pair]
        self.range = cells[given].min(), cells[given].max()
        if len(given) > _MOST_PAIRS_EACH * self.size:
            given = np.sort(rng.choice(given, _MOST_PAIRS_EACH * self.size, replace=False))
        self.first, self.second, self.values = first[given], second[given], cells[given]
        self._matrix = matrix - self.range[0]
        self.fits: dict[tuple, Any] = {}

    @cached_property
    def guide(self) -> Floats:
        """A whole matrix that starts from 0, from which searches take their first structures.

        A missing pair takes the values that objects like each of its two have with the other.
        """
        matrix = self._matrix.copy()
        np.fill_diagonal(matrix, 0)
        given = ~np.isnan(matrix)
        filled = np.where(given, matrix, -self.range[0])
        for _ in range(0 if given.all() else 3):
            unlike = squared_distances(filled @ filled)
            np.fill_diagonal(unlike, np.inf)
            weights = (unlike.min(axis=1, keepdims=True) + 1e-9) / (unlike + 1e-9)
            estimates = weights**2 @ filled / (weights**2).sum(axis=1, keepdims=True)
            filled = np.where(given, matrix, (estimates + estimates.T) / 2)
        return filled

    @cached_property
    def principal(self) -> Floats:
        """Classical scaling of the guide, (N, axes), with the widest axis first."""
        wanted = (max(self.size - MOST_DIMENSIONS, 0), self.size - 1)
        variances, axes = eigh(-centred(self.guide) / 2, subset_by_index=wanted)
        return (axes * np.sqrt(np.maximum(variances, 1e-3)))[:, ::-1]

    def object_levels(self, values: Floats) -> Floats:
        """The a for which aᵢ + aⱼ is near the training pairs' `values`."""
        ends = np.concatenate([self.first, self.second])
        sums = np.bincount(ends, np.tile(values, 2), self.size)
        return (sums - sums.mean() / 2) / max(len(ends) / self.size - 1, 1)

    def fit(self, geometry: Tree | Axes, start: Floats, radius: float = 1.0) -> Fit:
        """The even fit that is nearest to `start`, which has the geometry's own parameters."""
        point = np.concatenate([np.zeros(self.size), start, _SHARED_START])
        point[RADIUS] = radius
        unbent = np.append(point[:BEND], 0.0)
        point[: self.size] = -_evaluate(self.problem(geometry), unbent).mean() / 2
        return self.descend(geometry, point, EVEN_RIDGE * self.size)

    def descend(
        self, geometry: Tree | Axes, start: Floats, ridge: float, fixed: Integers = _NONE
    ) -> Fit:
        """From a whole point, which keeps its values at the places that are `fixed`."""
        problem, point = self.problem(geometry)._replace(ridge=ridge), start.copy()
        if isinstance(geometry, Axes):
            touched = np.bincount(geometry.places.ravel()) + 0.5
        else:
            touched = 1 + geometry.sizes**2 / self.size
        pairs_each = 2 * len(self.values) / self.size
        objects = np.full(self.size, 1 + ridge / pairs_each)
        curvatures = np.concatenate([objects, touched, np.full(NUM_SHARED, self.size / 4)])
        curvatures[fixed] = np.inf
        fitted = minimise(problem, point, 1 / (pairs_each * curvatures), _MOST_STEPS)
        error = float(np.mean((fitted - self.values) ** 2))
        return Fit(self, geometry, point, ridge, error)

    def problem(self, geometry: Tree | Axes, *, whole: bool = False) -> Problem:
        """On the training pairs, or if `whole` on every pair, with no values."""
        first, second = self.every_pair if whole else (self.first, self.second)
        pairs = (self.size, first, second, np.zeros(len(first)) if whole else self.values)
        if isinstance(geometry, Tree):
            forks = find_forks(geometry.parents, geometry.homes[first], geometry.homes[second])
            return Problem(*pairs, geometry.parents, forks, _NO_PLACES, False, False, 0.0, 0.0)
        places = np.ascontiguousarray(geometry.places + self.size)
        shrinkage = SHRINKAGE if places.shape[1] > 1 and not geometry.along else 0.0
        return Problem(*pairs, _NONE, _NONE, places, geometry.wraps, geometry.along, 0.0, shrinkage)


def _evaluate(problem: Problem, point: Floats) -> Floats:
    return minimise(problem, point, point, 0)
