"""The Wishart prior, its posterior mode, and the degrees of freedom that a learner implies."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize_scalar

from priorscope.arrays import Floats
from priorscope.covariance.distances import needed_ridge, shape_distance, with_ridge
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError, require_count, require_positive
from priorscope.priors.wishart_annealer import anneal, bartlett_factors

MAX_DOF = 1e6

_EM_STEPS = 500
_EM_TOLERANCE = 1e-7
_DOF_GRID = 24


@dataclass(frozen=True, kw_only=True)
class WishartPrior:
    """Wishart with `dof` degrees of freedom, and a mean of `mean_variance` times the identity.

    With no `mean_variance` it draws around I, and estimates around the data's mean variance.
    The estimate is the exact mode, or the best state in `anneal_steps` steps of annealing.
    """

    name: ClassVar[str] = "wishart"

    dof: float = 1000
    mean_variance: float | None = None
    anneal_steps: int | None = None

    def __post_init__(self) -> None:
        require_positive("dof", self.dof)
        if self.mean_variance is not None:
            require_positive("mean_variance", self.mean_variance)
        if self.anneal_steps is not None:
            require_count("anneal_steps", self.anneal_steps)

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        self.require_proper(num_objects)
        roots = bartlett_factors(self.dof, num_objects, count, rng)
        return (self.mean_variance or 1.0) * roots @ roots.transpose(0, 2, 1)

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        self.require_proper(data.num_objects)
        mean = self.mean_variance or mean_variance(data)
        if self.anneal_steps is None:
            return wishart_mode(data, self.dof, mean)
        if not data.complete:
            raise InputError("The Wishart annealer can't skip missing cells: use the exact mode.")
        return anneal(data.blocks[0].scatter, data.count, self.dof, mean, self.anneal_steps, rng)

    def require_proper(self, num_objects: int) -> None:
        if self.dof < num_objects:
            raise InputError(
                f"dof must be at least the number of objects, {num_objects}, not {self.dof:g}."
            )


def mean_variance(data: Scatter) -> float:
    """The objects' mean square, averaged over objects."""
    return float(data.pairwise_moments().diagonal().mean())


def wishart_mode(data: Scatter, dof: float, mean: float) -> Floats:
    """The posterior mode under a Wishart prior with b = `dof` and scale v·I, v = `mean`/b.

    It has the eigenvectors of XXᵀ. Each eigenvalue s becomes the positive root λ of
    λ²/v − (b − N − 1 − M)·λ − s. Missing cells are integrated out by EM.
    """
    excess, scale = dof - data.num_objects - 1 - data.count, mean / dof
    if data.complete:
        return _mode(*_spectrum(data.blocks[0].scatter), excess, scale)
    mode = mean * np.eye(data.num_objects)
    for _ in range(_EM_STEPS):
        # The mode is singular where few features meet a weak prior, and the E step inverts it.
        spectrum = _spectrum(data.completed(with_ridge(mode, 1e-7)))
        previous, mode = mode, _mode(*spectrum, excess, scale)
        if np.abs(mode - previous).max() < _EM_TOLERANCE * mode.max():
            break
    return mode


def _spectrum(scatter: Floats) -> tuple[Floats, Floats]:
    spread, axes = np.linalg.eigh(scatter)
    spread[spread < 1e-14 * spread[-1]] = 0
    return spread, axes


def _mode(spread: Floats, axes: Floats, excess: float, scale: float) -> Floats:
    root = np.sqrt(excess**2 + 4 * spread / scale)
    # Each form of the root avoids cancellation on its own side of zero.
    variances = scale * (excess + root) / 2 if excess >= 0 else 2 * spread / (root - excess)
    return (axes * variances) @ axes.T


@dataclass(frozen=True)
class ImpliedWishart:
    """The Wishart prior whose mode is most like a covariance, and the shape distance left over.

    `best` is the nearest b in N…10⁶. `ridge` is what was added to both sides.
    """

    best: float
    distance: float
    at_limit: bool
    ridge: float = 0.0

    @property
    def dof(self) -> float | None:
        """`best`, or None where the range of the search decided it and the covariance did not."""
        return None if self.at_limit else self.best


def implied_wishart(
    covariance: Floats, data: Scatter, *, ridge: float | None = None
) -> ImpliedWishart:
    """Find the b whose mode on `data` has the least shape distance to `covariance`, (N, N).

    The prior's mean is the data's mean variance.

    Parameters
    ----------
    covariance : array, (N, N)
    data : Scatter
    ridge : float, optional
        By default one is added only if the covariance or the data are singular.

    Returns
    -------
    ImpliedWishart
        Its `dof` is None at either end of the range. `distance` is the shape distance left.
    """
    size, mean = data.num_objects, mean_variance(data)
    if ridge is None:
        ridge = needed_ridge(covariance, wishart_mode(data, size, mean))
    target = with_ridge(covariance, ridge)

    spectrum = _spectrum(data.blocks[0].scatter) if data.complete else None

    def mode(log_dof: float) -> Floats:
        dof = np.exp(log_dof)
        if spectrum is None:
            return with_ridge(wishart_mode(data, dof, mean), ridge)
        return with_ridge(_mode(*spectrum, dof - size - 1 - data.count, mean / dof), ridge)

    grid = np.linspace(np.log(size), np.log(MAX_DOF), _DOF_GRID)
    coarse = shape_distance(np.array([mode(log_dof) for log_dof in grid]), target)
    nearest = int(coarse.argmin())
    if not np.isfinite(coarse[nearest]):
        return ImpliedWishart(np.nan, np.inf, True, ridge)
    fine = minimize_scalar(
        lambda log_dof: min(shape_distance(mode(log_dof), target) ** 2, 1e12),
        bounds=(grid[max(nearest - 1, 0)], grid[min(nearest + 1, _DOF_GRID - 1)]),
        method="bounded",
        options={"xatol": 1e-5},
    )
    distance = float(np.sqrt(fine.fun))
    for end, limit in ((-1, MAX_DOF), (0, size)):
        if coarse[end] <= distance + 1e-9:
            return ImpliedWishart(float(limit), float(coarse[end]), True, ridge)
    return ImpliedWishart(float(np.exp(fine.x)), distance, False, ridge)
