"""Safeguarded Newton steps on log weights, and the small dense algebra that they need."""

import math

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.jit import lean_subroutine, subroutine
from priorscope.numerics.products import multiplied

LENGTH_FLOOR = 1e-6
CEILING = -math.log(LENGTH_FLOOR)
_LONGEST_STEP = 2.0
_MOST_DAMPING = 1e12
_LEAST_FOR_LAPACK = 200


@lean_subroutine
def cholesky(matrix: Floats, size: int) -> float:
    """Factor the first `size` rows' lower triangle in place.

    Returns half the log determinant, which is NaN if the matrix is indefinite.
    """
    log_det, product = 0.0, 1.0
    for j in range(size):
        pivot = matrix[j, j]
        for k in range(j):
            pivot -= matrix[j, k] * matrix[j, k]
        if not pivot > 0:
            return np.nan
        log_det, product = multiplied(log_det, product, pivot)
        matrix[j, j] = np.sqrt(pivot)
        scale = 1 / matrix[j, j]
        for i in range(j + 1, size):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest * scale
    return float(log_det + np.log(product)) / 2


@subroutine
def _blocked_cholesky(matrix: Floats, size: int) -> float:
    """As `cholesky`, by LAPACK, which is far quicker once the matrix outgrows the cache."""
    for i in range(size):
        for j in range(i):
            matrix[j, i] = matrix[i, j]
    try:
        root = np.linalg.cholesky(matrix[:size, :size])
    except Exception:
        return np.nan
    half_log_det = 0.0
    for i in range(size):
        half_log_det += np.log(root[i, i])
        for j in range(i + 1):
            matrix[i, j] = root[i, j]
    return half_log_det


@lean_subroutine
def invert_definite(matrix: Floats, size: int) -> float:
    """Invert the first `size` rows and columns in place, by Gauss–Jordan elimination.

    Returns half the log determinant beforehand, which is NaN if the matrix is indefinite.
    """
    log_det, product = 0.0, 1.0
    for k in range(size):
        pivot = matrix[k, k]
        if not pivot > 0:
            return np.nan
        log_det, product = multiplied(log_det, product, pivot)
        matrix[k, k], scale = 1.0, 1 / pivot
        for j in range(size):
            matrix[k, j] *= scale
        for i in range(size):
            multiple = matrix[i, k]
            if i != k and multiple != 0:
                matrix[i, k] = 0.0
                for j in range(size):
                    matrix[i, j] -= multiple * matrix[k, j]
    return float(log_det + np.log(product)) / 2


@subroutine
def newton_step(point: Floats, slope: Floats, curvature: Floats) -> tuple[Floats, float, float]:
    """An uphill step, the gain that it promises, and the log of Laplace's volume.

    The volume is NaN if the Hessian is not negative definite. A parameter that presses on the
    floor for lengths stays there, and counts for unit width.
    """
    size = len(point)
    root, step = np.empty((size, size)), np.empty(size)
    damping = 0.0
    while size >= _LEAST_FOR_LAPACK and damping < _MOST_DAMPING:
        _safeguard(point, slope, curvature, damping, root, step)
        half_log_det = _blocked_cholesky(root, size)
        if not np.isnan(half_log_det):
            gain, log_volume = _substitute(point, curvature, damping, half_log_det, root, step)
            return step, gain, log_volume
        damping = max(4 * damping, 1.0)
    gain, log_volume = small_newton_step(point, slope, curvature, root, step)
    return step, gain, log_volume


@lean_subroutine
def small_newton_step(
    point: Floats, slope: Floats, curvature: Floats, root: Floats, step: Floats
) -> tuple[float, float]:
    """As `newton_step`, written into `step`. Arrays may be larger than `point` needs."""
    damping = 0.0
    while damping < _MOST_DAMPING:
        _safeguard(point, slope, curvature, damping, root, step)
        half_log_det = cholesky(root, len(point))
        if not np.isnan(half_log_det):
            return _substitute(point, curvature, damping, half_log_det, root, step)
        damping = max(4 * damping, 1.0)
    return np.nan, np.nan


@lean_subroutine
def _safeguard(
    point: Floats, slope: Floats, curvature: Floats, damping: float, root: Floats, step: Floats
) -> None:
    """Write the system to solve into `root` and `step`."""
    for i in range(len(point)):
        for j in range(i):
            root[i, j] = curvature[i, j]
        # Both safeguards vanish with the slope, so convergence stays quadratic.
        root[i, i] = max(curvature[i, i], abs(slope[i]) / _LONGEST_STEP)
        root[i, i] += damping * (abs(slope[i]) + 0.05)
        step[i] = slope[i]
    for i in range(len(point)):
        if point[i] >= CEILING and slope[i] > 0:
            for j in range(len(point)):
                root[i, j] = root[j, i] = 0.0
            root[i, i], step[i] = 2 * np.pi, 0.0


@lean_subroutine
def _substitute(
    point: Floats,
    curvature: Floats,
    damping: float,
    half_log_det: float,
    root: Floats,
    step: Floats,
) -> tuple[float, float]:
    """Solve with the Cholesky factor in `root`, and shorten the step if it is too long."""
    size, gain = len(point), 0.0
    for i in range(size):
        rest = step[i]
        for j in range(i):
            rest -= root[i, j] * step[j]
        step[i] = rest / root[i, i]
        gain += step[i] * step[i] / 2
    longest = _LONGEST_STEP
    for i in range(size - 1, -1, -1):
        step[i] = solved = step[i] / root[i, i]
        for j in range(i):
            step[j] -= root[i, j] * solved
        longest = max(longest, abs(solved))
    for i in range(size):
        step[i] *= _LONGEST_STEP / longest
        if curvature[i, i] <= 0 and point[i] < CEILING:
            damping = 1.0
    return gain, np.nan if damping else size * np.log(2 * np.pi) / 2 - half_log_det


@lean_subroutine
def advance(point: Floats, step: Floats, fraction: float, moved: Floats) -> None:
    for i in range(len(point)):
        moved[i] = min(point[i] + fraction * step[i], CEILING)
