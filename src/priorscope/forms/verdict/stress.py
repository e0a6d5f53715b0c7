"""The squared error of a geometry's dissimilarities, and its minimisation.

Every candidate predicts (1 − exp(−tD)) / t for a pair, where D = aᵢ + aⱼ + its own distance. The
link bends as similarity does with distance (Shepard, 1987), and is straight at t = 0. The terms a
allow each object to be like or unlike all others. A point holds the a, the geometry's own
parameters, and then the shared ones that are named below.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine

# Places from the end of a point: a circle's radius, how straight distances are, their power, and t.
RADIUS, STRAIGHT, POWER, BEND = -4, -3, -2, -1
NUM_SHARED = 4

_BLUR = 1e-6  # Rounds the corner where two points meet.
_MEMORY = 8
_MOST_STEPS = 150
_TOLERANCE = 1e-4


class Problem(NamedTuple):
    """The pairs `first` and `second` with their `values`, and a geometry: a tree or else axes.

    In a tree, node k > 0 has the parent `parents[k]` < k, and `forks` has the node at which each
    pair parts. Its parameters are the square roots of the branches' lengths.

    With axes, `places[i, k]` is where the point holds object i's position on axis k. If `wraps`,
    the first axis is an angle. If `along`, distance may run along the axes and around the circle,
    as on a graph, and need not be straight. `ridge` pulls the objects' own terms together, and
    `shrinkage` pulls the geometry's parameters to zero.
    """

    size: int
    first: Integers
    second: Integers
    values: Floats
    parents: Integers
    forks: Integers
    places: Integers
    wraps: bool
    along: bool
    ridge: float
    shrinkage: float


@kernel
def stress(problem: Problem, point: Floats, gradient: Floats, fitted: Floats) -> float:
    """Half the sum of squared errors, plus the penalties. It fills `gradient` and `fitted`."""
    gradient[:] = 0.0
    if len(problem.parents):
        total = _in_tree(problem, point, gradient, fitted)
    else:
        total = _on_axes(problem, point, gradient, fitted)
    mean = 0.0
    for i in range(problem.size):
        mean += point[i] / problem.size
    for i in range(problem.size):
        total += problem.ridge * (point[i] - mean) ** 2 / 2
        gradient[i] += problem.ridge * (point[i] - mean)
    for k in range(problem.size, len(point) - NUM_SHARED):
        total += problem.shrinkage * point[k] ** 2 / 2
        gradient[k] += problem.shrinkage * point[k]
    return total


@subroutine
def _link(distance: float, bend: float) -> tuple[float, float, float]:
    """The dissimilarity, and its slopes by the distance and by the bend."""
    exponent = min(-bend * distance, 30.0)
    if abs(exponent) < 1e-5:
        return distance * (1 + exponent / 2), 1 + exponent, -distance * distance / 2
    slope = math.exp(exponent)
    value = (1 - slope) / bend
    return value, slope, (distance * slope - value) / bend


@subroutine
def _in_tree(problem: Problem, point: Floats, gradient: Floats, fitted: Floats) -> float:
    """A pair is nearer by the depth of its fork. With the objects' terms, that is path length."""
    size, parents, first, second = problem.size, problem.parents, problem.first, problem.second
    values, forks = problem.values, problem.forks
    depths, by_depth = np.zeros(len(parents)), np.zeros(len(parents))
    for node in range(1, len(parents)):
        depths[node] = depths[parents[node]] + point[size + node] ** 2
    total = 0.0
    for pair in range(len(values)):
        i, j, fork = first[pair], second[pair], forks[pair]
        fitted[pair], slope, by_bend = _link(point[i] + point[j] - depths[fork], point[BEND])
        error = fitted[pair] - values[pair]
        total += error * error / 2
        gradient[i] += error * slope
        gradient[j] += error * slope
        gradient[BEND] += error * by_bend
        by_depth[fork] -= error * slope
    for node in range(len(parents) - 1, 0, -1):
        by_depth[parents[node]] += by_depth[node]
        gradient[size + node] = 2 * point[size + node] * by_depth[node]
    return total


@subroutine
def _on_axes(problem: Problem, point: Floats, gradient: Floats, fitted: Floats) -> float:
    """Distance is a blend of the straight line and the path along the axes, to a power."""
    places, first, second, values = problem.places, problem.first, problem.second, problem.values
    radius, flat = point[RADIUS], int(problem.wraps)
    straight = (1 + math.sin(point[STRAIGHT])) / 2 if problem.along else 1.0
    power = (3 + math.sin(point[POWER])) / 2
    total = by_straight = by_power = 0.0
    for pair in range(len(values)):
        i, j = first[pair], second[pair]
        angle = chord = path = 0.0
        if problem.wraps:
            angle = point[places[i, 0]] - point[places[j, 0]]
            angle -= 2 * math.pi * math.floor(angle / (2 * math.pi) + 0.5)
            chord = 2 - 2 * math.cos(angle)
            path = abs(radius * angle)
        square = _BLUR + radius * radius * chord
        for axis in range(flat, places.shape[1]):
            gap = point[places[i, axis]] - point[places[j, axis]]
            square += gap * gap
            path += abs(gap)
        line = math.sqrt(square)
        distance = straight * line + (1 - straight) * (path + _BLUR)
        log_distance = math.log(distance)
        raised = math.exp(power * log_distance)
        fitted[pair], slope, by_bend = _link(point[i] + point[j] + raised, point[BEND])
        error = fitted[pair] - values[pair]
        total += error * error / 2

        pull = error * slope
        gradient[i] += pull
        gradient[j] += pull
        gradient[BEND] += error * by_bend
        by_power += pull * raised * log_distance
        by_distance = pull * power * raised / distance
        by_straight += by_distance * (line - path - _BLUR)
        by_line, by_path = by_distance * straight / line, by_distance * (1 - straight)
        if problem.wraps:
            turn = by_line * radius * radius * math.sin(angle)
            turn += by_path * math.copysign(radius, angle)
            gradient[places[i, 0]] += turn
            gradient[places[j, 0]] -= turn
            gradient[RADIUS] += by_line * radius * chord + by_path * math.copysign(angle, radius)
        for axis in range(flat, places.shape[1]):
            gap = point[places[i, axis]] - point[places[j, axis]]
            push = by_line * gap + math.copysign(1.0, gap) * by_path
            gradient[places[i, axis]] += push
            gradient[places[j, axis]] -= push
    gradient[STRAIGHT] = problem.along * by_straight * math.cos(point[STRAIGHT]) / 2
    gradient[POWER] = by_power * math.cos(point[POWER]) / 2
    return total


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


@kernel
def find_forks(parents: Integers, first: Integers, second: Integers) -> Integers:
    """The lowest common ancestor of each pair of nodes."""
    forks = np.zeros(len(first), np.int64)
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        while a != b:
            a, b = min(a, b), parents[max(a, b)]
        forks[pair] = a
    return forks
