"""L-BFGS for problems so small that SciPy's overhead for each step would be much of the cost."""

from collections.abc import Callable

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.jit import kernel, subroutine

MEMORY = 8


def descend(
    objective: Callable[[Floats], tuple[float, Floats]], size: int, steps: int, tolerance: float
) -> Floats:
    """From the origin, where the Hessian should be near the identity, for at most `steps` trials.

    `objective` gives a value and its gradient. It stops once a step promises under `tolerance`.
    """
    point, (moves, changes) = np.zeros(size), np.zeros((2, MEMORY, size))
    (value, gradient), kept, step = objective(point), 0, 1.0
    direction = np.zeros(size)
    slope = _direction(gradient, moves, changes, kept, direction)
    for _ in range(steps):
        if not slope > 2 * tolerance:
            break
        trial = point - step * direction
        next_value, next_gradient = objective(trial)
        if not next_value <= value - 1e-4 * step * slope:
            step /= 4
            continue
        if next_gradient @ direction < slope:
            moves[kept % MEMORY], changes[kept % MEMORY] = trial - point, next_gradient - gradient
            kept += 1
        point, value, gradient, step = trial, next_value, next_gradient, 1.0
        slope = _direction(gradient, moves, changes, kept, direction)
    return point


@kernel
def _direction(
    gradient: Floats, moves: Floats, changes: Floats, kept: int, direction: Floats
) -> float:
    newton_direction(gradient, moves, changes, kept, np.ones(len(gradient)), 1.0, direction)
    return dot(gradient, direction)


@subroutine
def newton_direction(
    gradient: Floats,
    moves: Floats,
    changes: Floats,
    kept: int,
    scales: Floats,
    first: float,
    out: Floats,
) -> None:
    """The two-loop recursion (Nocedal, 1980). With nothing `kept`, `first` sets the length."""
    count, oldest = len(out), max(kept - MEMORY, 0)
    weights, size = np.zeros(MEMORY), first
    for k in range(count):
        out[k] = gradient[k]
    for past in range(kept - 1, oldest - 1, -1):
        row = past % MEMORY
        curvature = dot(moves[row], changes[row])
        weights[row] = dot(moves[row], out) / curvature
        square = 0.0
        for k in range(count):
            out[k] -= weights[row] * changes[row, k]
            square += scales[k] * changes[row, k] ** 2
        if past == kept - 1:
            size = curvature / square
    for k in range(count):
        out[k] *= size * scales[k]
    for past in range(oldest, kept):
        row = past % MEMORY
        weight = weights[row] - dot(changes[row], out) / dot(moves[row], changes[row])
        for k in range(count):
            out[k] += weight * moves[row, k]


@subroutine
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total
