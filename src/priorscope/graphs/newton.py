"""Safeguarded Newton steps on log weights, and the small dense algebra that they need."""

import math

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.jit import kernel

LENGTH_FLOOR = 1e-6
CEILING = -math.log(LENGTH_FLOOR)
_LONGEST_STEP = 2.0
_LEAST_FOR_LAPACK = 200


@kernel
def cholesky(matrix: Floats) -> float:
    """Factor the lower triangle in place. Returns half the log determinant, NaN if indefinite."""
    half_log_det = 0.0
    for j in range(len(matrix)):
        pivot = matrix[j, j]
        for k in range(j):
            pivot -= matrix[j, k] * matrix[j, k]
        if not pivot > 0:
            return np.nan
        matrix[j, j] = np.sqrt(pivot)
        half_log_det += np.log(matrix[j, j])
        scale = 1 / matrix[j, j]
        for i in range(j + 1, len(matrix)):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest * scale
    return half_log_det


@kernel
def _blocked_cholesky(matrix: Floats) -> float:
    """As `cholesky`, by LAPACK, which is far quicker once the matrix outgrows the cache."""
    size = len(matrix)
    for i in range(size):
        for j in range(i):
            matrix[j, i] = matrix[i, j]
    try:
        root = np.linalg.cholesky(matrix)
    except Exception:
        return np.nan
    half_log_det = 0.0
    for i in range(size):
        half_log_det += np.log(root[i, i])
        for j in range(i + 1):
            matrix[i, j] = root[i, j]
    return half_log_det


@kernel
def invert_definite(matrix: Floats) -> float:
    """Invert in place from the lower triangle. Returns half the log determinant beforehand."""
    half_log_det = cholesky(matrix)
    size = len(matrix)
    # Row j of the upper triangle becomes column j of the factor's inverse.
    for j in range(size):
        matrix[j, j] = 1 / matrix[j, j]
    for j in range(size):
        for i in range(j + 1, size):
            total = 0.0
            for k in range(j, i):
                total -= matrix[i, k] * matrix[j, k]
            matrix[j, i] = total * matrix[i, i]
    for i in range(size):
        for j in range(i + 1):
            total = 0.0
            for k in range(i, size):
                total += matrix[i, k] * matrix[j, k]
            matrix[i, j] = total
    for i in range(size):
        for j in range(i):
            matrix[j, i] = matrix[i, j]
    return half_log_det


@kernel
def newton_step(point: Floats, slope: Floats, curvature: Floats) -> tuple[Floats, float, float]:
    """An uphill step, the gain that it promises, and the log of Laplace's volume.

    The volume is NaN if the Hessian is not negative definite. A parameter that presses on the
    floor for lengths stays there, and counts for unit width.
    """
    size = len(point)
    root, step = np.empty((size, size)), np.empty(size)
    damping, half_log_det = 0.0, np.nan
    while np.isnan(half_log_det):
        if damping > 1e12:
            return step, np.nan, np.nan
        for i in range(size):
            for j in range(i):
                root[i, j] = curvature[i, j]
            # Both safeguards vanish with the slope, so convergence stays quadratic.
            root[i, i] = max(curvature[i, i], abs(slope[i]) / _LONGEST_STEP)
            root[i, i] += damping * (abs(slope[i]) + 0.05)
            step[i] = slope[i]
        for i in range(size):
            if point[i] >= CEILING and slope[i] > 0:
                for j in range(size):
                    root[i, j] = root[j, i] = 0.0
                root[i, i], step[i] = 2 * np.pi, 0.0
        half_log_det = cholesky(root) if size < _LEAST_FOR_LAPACK else _blocked_cholesky(root)
        if np.isnan(half_log_det):
            damping = max(4 * damping, 1.0)

    gain = 0.0
    for i in range(size):
        rest = step[i]
        for j in range(i):
            rest -= root[i, j] * step[j]
        step[i] = rest / root[i, i]
        gain += step[i] * step[i] / 2
    longest = _LONGEST_STEP
    for i in range(size - 1, -1, -1):
        step[i] /= root[i, i]
        for j in range(i):
            step[j] -= root[i, j] * step[i]
        longest = max(longest, abs(step[i]))
    for i in range(size):
        step[i] *= _LONGEST_STEP / longest
        if curvature[i, i] <= 0 and point[i] < CEILING:
            damping = 1.0
    return step, gain, np.nan if damping else size * np.log(2 * np.pi) / 2 - half_log_det


@kernel
def advance(point: Floats, step: Floats, fraction: float) -> Floats:
    moved = np.empty(len(point))
    for i in range(len(point)):
        moved[i] = min(point[i] + fraction * step[i], CEILING)
    return moved
