"""Minimising a geometry's stress."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.verdict.stress import Problem, stress
from priorscope.numerics.jit import kernel
from priorscope.numerics.lbfgs import MEMORY, dot, newton_direction

_TOLERANCE = 1e-4


@kernel
def minimise(problem: Problem, point: Floats, scales: Floats, most_steps: int) -> Floats:
    """Move `point` downhill by L-BFGS, and return the fitted values there.

    `scales` guesses 1 / curvature. A verdict makes hundreds of small fits, which SciPy's overhead
    for each step would dominate.
    """
    count, fitted = len(point), np.zeros(len(problem.values))
    moves, changes = np.zeros((MEMORY, count)), np.zeros((MEMORY, count))
    gradient, next_gradient = np.zeros(count), np.zeros(count)
    trial, direction = np.zeros(count), np.zeros(count)
    value, kept, slow = stress(problem, point, gradient, fitted), 0, 0
    for _ in range(most_steps):
        newton_direction(gradient, moves, changes, kept, scales, 0.3, direction)
        slope, step, next_value = dot(gradient, direction), 1.0, np.inf
        while step > 1e-8:
            for k in range(count):
                trial[k] = point[k] - step * direction[k]
            next_value = stress(problem, trial, next_gradient, fitted)
            if next_value <= value - 1e-4 * step * slope:
                break
            step /= 4
        if not next_value < value:
            stress(problem, point, gradient, fitted)
            break
        if dot(next_gradient, direction) < slope:
            for k in range(count):
                moves[kept % MEMORY, k] = trial[k] - point[k]
                changes[kept % MEMORY, k] = next_gradient[k] - gradient[k]
            kept += 1
        for k in range(count):
            point[k], gradient[k] = trial[k], next_gradient[k]
        slow = slow + 1 if value - next_value < _TOLERANCE * (value + 1e-3 * len(fitted)) else 0
        value = next_value
        if slow == 3:
            break
    return fitted
