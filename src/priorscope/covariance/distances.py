"""Distances between covariances, and the nearest point of a learner's path to a target.

All three depend on the generalised eigenvalues λ of the pair (Förstner and Moonen, 1999), and are
infinite when either matrix is singular.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine

RIDGE = 1e-3
"""The share of its own mean variance that is added to a singular covariance."""

# An eigenvalue under this share of the largest is rounding error.
_SINGULAR = 1e-12
# Stands in for an unbounded step, and leaves sums of steps finite and precise.
_LONG_STEP = 1e3
_CELLS_PER_CALL = 2**20


@dataclass(frozen=True)
class Distance:
    """√Σ ln²λ. `centred` first subtracts the mean of ln λ, which removes scale.

    Call it with `covariances`, (..., N, N), and one `target`, (N, N). The result has the shape
    (...), and is infinite where either is singular. λ are the pair's generalised eigenvalues.
    """

    description: str
    centred: bool = False
    squared: bool = False

    def __call__(self, covariances: Floats, target: Floats) -> Floats:
        """From each of `covariances`, (..., N, N), to `target`, (N, N)."""
        return self.whitened(covariances, _whitener(target)) ** (2 if self.squared else 1)

    def whitened(self, covariances: Floats, whitener: Floats) -> Floats:
        """The distance, never squared, to the target that `whitener` turns into the identity."""
        ratios = np.linalg.eigvalsh(whitener @ covariances @ whitener.swapaxes(-1, -2).copy())
        regular = ratios[..., 0] > _SINGULAR * ratios[..., -1]
        logs = np.log(np.where(regular[..., None], ratios, 1.0))
        if self.centred:
            logs -= logs.mean(axis=-1, keepdims=True)
        return np.where(regular, np.sqrt((logs**2).sum(axis=-1)), np.inf)[()]


geodesic_distance = Distance("distance")
squared_distance = Distance("squared distance", squared=True)
shape_distance = Distance("shape distance", centred=True)

DISTANCES = {"geodesic": geodesic_distance, "squared": squared_distance, "shape": shape_distance}


def rank(covariance: Floats) -> int:
    """The number of directions whose variance is more than rounding error."""
    variances = np.linalg.eigvalsh(covariance)
    return int((variances > 100 * _SINGULAR * max(variances[-1], 0)).sum())


def needed_ridge(*covariances: Floats) -> float:
    """`RIDGE` if any of them is singular, and otherwise none."""
    return 0.0 if all(rank(matrix) == len(matrix) for matrix in covariances) else RIDGE


def with_ridge(covariances: Floats, ridge: float) -> Floats:
    """Add `ridge` times its own mean variance to the diagonal of each of (..., N, N)."""
    if not ridge:
        return covariances
    size = covariances.shape[-1]
    mean_variance = np.trace(covariances, axis1=-2, axis2=-1) / size
    return covariances + ridge * mean_variance[..., None, None] * np.eye(size)


@dataclass(frozen=True, eq=False)
class Route:
    """Covariances in the order that a learner passed through them, (steps, N, N)."""

    covariances: Floats
    distance: Distance

    def nearest(self, target: Floats) -> tuple[float, int]:
        """The least distance to `target`, and the step that has it."""
        distances, steps = self.nearest_each(np.asarray(target)[None])
        return float(distances[0]), int(steps[0])

    def nearest_each(self, targets: Floats) -> tuple[Floats, Integers]:
        """`nearest` for each of (targets, N, N).

        By the triangle inequality, no step between a and b is nearer than
        (d(a) + d(b) − length of the route from a to b) / 2. Stretches that can't beat the best so
        far are skipped and the rest are halved, so the answer is that of trying every step.
        """
        whiteners = np.array([_whitener(target) for target in targets])
        found = np.full((len(targets), len(self.covariances)), np.inf)
        stride = max(1, _CELLS_PER_CALL // whiteners[0].size)

        def measure(owners: Integers, steps: Integers) -> None:
            for start in range(0, len(steps), stride):
                own, at = owners[start : start + stride], steps[start : start + stride]
                found[own, at] = self.distance.whitened(self.covariances[at], whiteners[own])

        cuts = np.unique(np.linspace(0, len(self.covariances) - 1, 5).astype(int))
        every = np.arange(len(targets))
        measure(every.repeat(len(cuts)), np.tile(cuts, len(targets)))
        owners = every.repeat(len(cuts) - 1)
        starts, ends = np.tile(cuts[:-1], len(targets)), np.tile(cuts[1:], len(targets))
        while len(owners):
            # A singular end says nothing about its neighbours.
            known = np.nan_to_num([found[owners, starts], found[owners, ends]], posinf=0.0)
            bound = (known.sum(axis=0) - self._travelled[ends] + self._travelled[starts]) / 2
            promising = (ends - starts > 1) & (bound < found.min(axis=1)[owners])
            owners, starts, ends = owners[promising], starts[promising], ends[promising]
            middles = (starts + ends) // 2
            measure(owners, middles)
            owners, starts, ends = np.tile(owners, 2), np.r_[starts, middles], np.r_[middles, ends]
        return found.min(axis=1) ** (2 if self.distance.squared else 1), found.argmin(axis=1)

    @cached_property
    def _travelled(self) -> Floats:
        """An upper bound on the length of the route as far as each step."""
        stride = max(1, _CELLS_PER_CALL // self.covariances[0].size)
        lengths = [np.zeros(1)]
        for start in range(0, len(self.covariances) - 1, stride):
            stretch = np.array(self.covariances[start : start + stride + 1], np.float64, order="C")
            lengths.append(_step_bounds(stretch, self.distance.centred))
        return np.concatenate(lengths).cumsum()


def _whitener(target: Floats) -> Floats:
    """W with W·target·Wᵀ = I; zero, which makes every distance infinite, if there is none."""
    try:
        return np.linalg.inv(np.linalg.cholesky(target))
    except np.linalg.LinAlgError:
        return np.zeros(np.shape(target))


@kernel
def _step_bounds(covariances: Floats, centred: bool) -> Floats:
    """Bound each step's length without eigenvalues: if ‖λ − 1‖ = e < 1, ‖ln λ‖ ≤ −ln(1 − e)."""
    size = covariances.shape[1]
    bounds = np.empty(len(covariances) - 1)
    before, after = np.empty((size, size)), np.empty((size, size))
    for step in range(len(bounds)):
        for i in range(size):
            for j in range(size):
                before[i, j] = covariances[step, i, j]
                after[i, j] = covariances[step + 1, i, j]
        _whiten_together(before, after)
        scale = 1.0
        if centred:
            scale = 0.0
            for i in range(size):
                scale += after[i, i] / size
        gap = 0.0
        for i in range(size):
            gap += (after[i, i] / scale - 1) ** 2
            for j in range(i):
                gap += 2 * (after[i, j] / scale) ** 2
        bounds[step] = -np.log(1 - np.sqrt(gap)) if gap < 1 else _LONG_STEP
    return bounds


@subroutine
def _whiten_together(first: Floats, second: Floats) -> None:
    """Replace `second` by L⁻¹·second·L⁻ᵀ, where first = LLᵀ. `first` is overwritten."""
    size = len(first)
    for i in range(size):
        for j in range(i + 1):
            rest = first[i, j]
            for k in range(j):
                rest -= first[i, k] * first[j, k]
            # The diagonal holds reciprocals.
            first[i, j] = rest * first[j, j] if j < i else 1 / np.sqrt(rest)
    for _ in range(2):
        for i in range(size):
            for k in range(i):
                factor = first[i, k]
                for j in range(size):
                    second[i, j] -= factor * second[k, j]
            for j in range(size):
                second[i, j] *= first[i, i]
        for i in range(size):
            for j in range(i):
                second[i, j], second[j, i] = second[j, i], second[i, j]
