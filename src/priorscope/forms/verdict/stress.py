"""The squared error of a geometry's dissimilarities, and its gradient.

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


@subroutine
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
    """Distance is a blend of the straight line and the path along the axes, to a power.

    Each logarithm and exponential has a loop of its own, where the processor can overlap them.
    """
    first, second, values = problem.first, problem.second, problem.values
    straight = (1 + math.sin(point[STRAIGHT])) / 2 if problem.along else 1.0
    power, bend = (3 + math.sin(point[POWER])) / 2, point[BEND]
    positions, work = _positions(problem, point), np.empty((4, len(values)))
    lines, paths, logs, raised = work[0], work[1], work[2], work[3]
    _measure(problem, positions, point[RADIUS], lines, paths)
    for pair in range(len(values)):
        logs[pair] = math.log(straight * lines[pair] + (1 - straight) * paths[pair])
    for pair in range(len(values)):
        raised[pair] = math.exp(power * logs[pair])
    total = by_straight = by_power = by_bend = 0.0
    for pair in range(len(values)):
        i, j, line, path = np.uint64(first[pair]), np.uint64(second[pair]), lines[pair], paths[pair]
        fitted[pair], slope, bending = _link(point[i] + point[j] + raised[pair], bend)
        error = fitted[pair] - values[pair]
        total += error * error / 2
        pull = error * slope
        gradient[i] += pull
        gradient[j] += pull
        by_bend += error * bending
        by_power += pull * raised[pair] * logs[pair]
        by_distance = pull * power * raised[pair] / (straight * line + (1 - straight) * path)
        by_straight += by_distance * (line - path)
        lines[pair], paths[pair] = by_distance * straight / line, by_distance * (1 - straight)
    _pull_positions(problem, positions, point[RADIUS], lines, paths, gradient)
    gradient[STRAIGHT] = problem.along * by_straight * math.cos(point[STRAIGHT]) / 2
    gradient[POWER], gradient[BEND] = by_power * math.cos(point[POWER]) / 2, by_bend
    return total


@subroutine
def _positions(problem: Problem, point: Floats) -> Floats:
    """Each object's on each axis, and then the cosine and the sine of any angle."""
    axes = problem.places.shape[1]
    positions = np.empty((problem.size, axes + 2))
    for i in range(problem.size):
        for axis in range(axes):
            positions[i, axis] = point[problem.places[i, axis]]
        if problem.wraps:
            positions[i, axes] = math.cos(positions[i, 0])
            positions[i, axes + 1] = math.sin(positions[i, 0])
    return positions


@subroutine
def _measure(problem: Problem, at: Floats, radius: float, lines: Floats, paths: Floats) -> None:
    """Each pair's distance in a straight line, and along the axes."""
    axes, first, second = problem.places.shape[1], problem.first, problem.second
    for pair in range(len(lines)):
        i, j = np.uint64(first[pair]), np.uint64(second[pair])
        square = path = _BLUR
        if problem.wraps:
            chord = (at[i, axes] - at[j, axes]) ** 2 + (at[i, axes + 1] - at[j, axes + 1]) ** 2
            square += radius * radius * chord
            path += abs(radius * _shortest(at[i, 0] - at[j, 0]))
        for axis in range(int(problem.wraps), axes):
            gap = at[i, np.uint64(axis)] - at[j, np.uint64(axis)]
            square += gap * gap
            path += abs(gap)
        lines[pair], paths[pair] = math.sqrt(square), path


@subroutine
def _pull_positions(
    problem: Problem, at: Floats, radius: float, by_line: Floats, by_path: Floats, gradient: Floats
) -> None:
    """Add to the `gradient`, given its slope by half of each line's square, and by each path."""
    axes, first, second = problem.places.shape[1], problem.first, problem.second
    pulls, by_radius = np.zeros((problem.size, axes)), 0.0
    for pair in range(len(first)):
        i, j = np.uint64(first[pair]), np.uint64(second[pair])
        line, path = by_line[pair], by_path[pair]
        if problem.wraps:
            angle = _shortest(at[i, 0] - at[j, 0])
            cosine = at[i, axes] * at[j, axes] + at[i, axes + 1] * at[j, axes + 1]
            sine = at[i, axes + 1] * at[j, axes] - at[i, axes] * at[j, axes + 1]
            turn = line * radius * radius * sine + path * math.copysign(radius, angle)
            pulls[i, 0] += turn
            pulls[j, 0] -= turn
            by_radius += line * radius * (2 - 2 * cosine) + path * math.copysign(angle, radius)
        for axis in range(int(problem.wraps), axes):
            k = np.uint64(axis)
            gap = at[i, k] - at[j, k]
            push = line * gap + math.copysign(1.0, gap) * path
            pulls[i, k] += push
            pulls[j, k] -= push
    for item in range(problem.size):
        for axis in range(axes):
            gradient[problem.places[item, axis]] += pulls[item, axis]
    gradient[RADIUS] = by_radius


@subroutine
def _shortest(angle: float) -> float:
    """The same turn, from −π to π."""
    return float(angle - 2 * math.pi * np.floor(angle / (2 * math.pi) + 0.5))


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
