"""Minimising a geometry's stress."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.verdict.stress import Problem, stress
from priorscope.numerics.jit import kernel, subroutine

_MEMORY = 8
_MOST_STEPS = 150
_TOLERANCE = 1e-4


@kernel
def minimise(problem: Problem, point: Floats, scales: Floats) -> float:
    """Move `point` downhill by L-BFGS, and return its stress. `scales` guesses 1 / curvature.

    A verdict makes hundreds of small fits, which SciPy's overhead for each step would dominate.
    """
    count, fitted = len(point), np.zeros(len(problem.values))
    moves, changes = np.zeros((_MEMORY, count)), np.zeros((_MEMORY, count))
    gradient, next_gradient = np.zeros(count), np.zeros(count)
    trial, direction = np.zeros(count), np.zeros(count)
    value, kept, slow = stress(problem, point, gradient, fitted), 0, 0
    for _ in range(_MOST_STEPS):
        _newton_direction(gradient, moves, changes, kept, scales, direction)
        slope, step, next_value = _dot(gradient, direction), 1.0, np.inf
        while step > 1e-8:
            for k in range(count):
                trial[k] = point[k] - step * direction[k]
            next_value = stress(problem, trial, next_gradient, fitted)
            if next_value <= value - 1e-4 * step * slope:
                break
            step /= 4
        if not next_value < value:
            break
        if _dot(next_gradient, direction) < slope:
            for k in range(count):
                moves[kept % _MEMORY, k] = trial[k] - point[k]
                changes[kept % _MEMORY, k] = next_gradient[k] - gradient[k]
            kept += 1
        for k in range(count):
            point[k], gradient[k] = trial[k], next_gradient[k]
        slow = slow + 1 if value - next_value < _TOLERANCE * (value + 1e-3 * len(fitted)) else 0
        value = next_value
        if slow == 3:
            break
    return value


@subroutine
def _newton_direction(
    gradient: Floats, moves: Floats, changes: Floats, kept: int, scales: Floats, out: Floats
) -> None:
    """The two-loop recursion (Nocedal, 1980)."""
    count, oldest = len(out), max(kept - _MEMORY, 0)
    weights, size = np.zeros(_MEMORY), 0.3
    for k in range(count):
        out[k] = gradient[k]
    for past in range(kept - 1, oldest - 1, -1):
        row = past % _MEMORY
        curvature = _dot(moves[row], changes[row])
        weights[row] = _dot(moves[row], out) / curvature
        square = 0.0
        for k in range(count):
            out[k] -= weights[row] * changes[row, k]
            square += scales[k] * changes[row, k] ** 2
        if past == kept - 1:
            size = curvature / square
    for k in range(count):
        out[k] *= size * scales[k]
    for past in range(oldest, kept):
        row = past % _MEMORY
        weight = weights[row] - _dot(changes[row], out) / _dot(moves[row], changes[row])
        for k in range(count):
            out[k] += weight * moves[row, k]


@subroutine
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total
