"""The one regression behind every candidate: each object's activity, and a slope for a structure.

The log odds of the cell from i to j are

    level + slope × closeness[i, j] + activity[i] + activity[j] + standing[i] − standing[j].

Activity and standing have normal priors whose variances are estimated (MacKay, 1992). Links, counts
and contests differ only in what the successes and the trials are: see `cells.py`.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.jit import kernel, subroutine
from priorscope.relations.cells import Cells

ACTIVITY, STANDING = 0, 1

_SLOPE_PRECISION = 0.1
# One imagined object keeps an estimated variance off zero, and a floor keeps a perfect fit finite.
_USUAL_VARIANCE = 0.2
_LEAST_DISPERSION = 0.1


@dataclass
class Regression:
    """`effects` holds each object's activity and standing. An infinite precision leaves one out."""

    cells: Cells
    effects: Floats
    precisions: Floats
    level_and_slope: Floats = field(default_factory=lambda: np.zeros(2))

    @classmethod
    def of(cls, cells: Cells, *, standing: bool = True) -> "Regression":
        """Contests have no level and no activity, since they are judged given who meets."""
        used = [not cells.contests, standing and not cells.symmetric]
        model = cls(cells, np.zeros((2, len(cells))), np.where(used, 1.0, np.inf))
        if not cells.contests:
            won, tried = cells.successes.sum(), cells.trials.sum()
            model.level_and_slope[0] = math.log((won + 0.5) / (tried - won + 0.5))
        return model.refit(np.zeros_like(cells.trials), sweeps=15)

    def copy(self) -> "Regression":
        arrays = self.effects, self.precisions, self.level_and_slope
        return Regression(self.cells, *(own.copy() for own in arrays))

    @property
    def slope(self) -> float:
        return float(self.level_and_slope[1])

    def log_odds(self, closeness: Floats | float = 0.0) -> Floats:
        activity, standing = self.effects
        level, slope = self.level_and_slope
        return (level + activity + standing)[:, None] + (activity - standing) + slope * closeness

    def refit(self, closeness: Floats, sweeps: int = 2) -> "Regression":
        """Go on from the present values, with this structure."""
        cells, work = self.cells, np.empty((2, *closeness.shape))
        parameters = self.level_and_slope, self.effects, self.precisions
        for _ in range(sweeps):
            _sweep(cells.successes, cells.trials, closeness, not cells.contests, *parameters, work)
        return self


@kernel
def _sweep(
    successes: Floats,
    trials: Floats,
    closeness: Floats,
    has_level: bool,
    level_and_slope: Floats,
    effects: Floats,
    precisions: Floats,
    work: Floats,
) -> None:
    """One Newton step for each parameter in turn, on one quadratic approximation."""
    size, residuals, weights = len(trials), work[0], work[1]
    level, slope = level_and_slope[0], level_and_slope[1]
    total = total_weight = moment = first = second = pearson = 0.0
    for i in range(size):
        sending = level + effects[ACTIVITY, i] + effects[STANDING, i]
        for j in range(size):
            receiving, near = effects[ACTIVITY, j] - effects[STANDING, j], closeness[i, j]
            chance = 1 / (1 + math.exp(-sending - receiving - slope * near))
            residual = successes[i, j] - trials[i, j] * chance
            weight = trials[i, j] * chance * (1 - chance)
            residuals[i, j], weights[i, j] = residual, weight
            total, total_weight = total + residual, total_weight + weight
            moment += residual * near
            first, second = first + weight * near, second + weight * near**2
            pearson += residual**2
    # The share of a pair's many contests varies less than one contest does.
    dispersion = 1.0
    if not has_level:
        dispersion = min(max(2 * pearson / (total_weight + 1e-9), _LEAST_DISPERSION), 1.0)

    total_weight += 0.1
    centre = first / total_weight if has_level else 0.0
    curvature = second - centre * first + _SLOPE_PRECISION
    tilt = max(_bounded((moment - centre * total - _SLOPE_PRECISION * slope) / curvature), -slope)
    lift = _bounded(total / total_weight) - centre * tilt if has_level else 0.0
    level_and_slope[0], level_and_slope[1] = level + lift, slope + tilt
    for i in range(size):
        for j in range(size):
            residuals[i, j] -= weights[i, j] * (lift + tilt * closeness[i, j])

    for kind in range(2):
        if math.isinf(precisions[kind]):
            continue
        sign, penalty = 1.0 if kind == ACTIVITY else -1.0, dispersion * precisions[kind]
        squares, determined = _USUAL_VARIANCE, 1.0
        for i in range(size):
            gradient, curvature = -penalty * effects[kind, i], penalty
            for j in range(size):
                gradient += residuals[i, j] + sign * residuals[j, i]
                curvature += weights[i, j] + weights[j, i]
            step = _bounded(gradient / curvature)
            effects[kind, i] += step
            for j in range(size):
                residuals[i, j] -= weights[i, j] * step
                residuals[j, i] -= weights[j, i] * step * sign
            squares += effects[kind, i] ** 2
            determined += 1 - penalty / curvature
        precisions[kind] = determined / squares


@subroutine
def _bounded(step: float) -> float:
    return min(max(step, -1.0), 1.0)
