"""What a small change to a fitted graph would gain, at a cost that ignores the graph's size.

A change adds Δ to the precision of a few nodes. With G, C and B as in `posterior`, cut down to
those nodes, and R = (I + CΔ)⁻¹, the log likelihood changes by exactly

    M/2·(log|I + GΔ| − log|I + CΔ|) − tr(ΔRB)/2.

Only the lengths beside the change are fitted, and only their part of Laplace's volume is counted.
A change is a run of integers: how many edges it cuts, then the ends of those, then the ends of the
edges that it joins. Nodes past the graph's last are new, and a node left with no edge is gone.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.elimination import eliminate, invert, mean_scatter
from priorscope.graphs.newton import LENGTH_FLOOR, advance, cholesky, newton_step
from priorscope.graphs.posterior import (
    Problem,
    across,
    add_derivatives,
    log_posterior,
    to_log_scale,
    unpack,
)
from priorscope.numerics.jit import kernel

_WIDEST_NODE = 6
_MOST_STEPS = 12


class Surroundings(NamedTuple):
    """A fitted graph, as a change to it sees it."""

    prior: Floats
    given: Floats
    means: Floats
    curvature: Floats
    point: Floats
    edges: Integers
    edge_between: Integers  # (nodes, nodes), −1 where there is none
    degree: Integers
    num_objects: int
    count: float
    mean_length: float
    latent_leak: float


class Patch(NamedTuple):
    """The nodes that a change touches, objects last, with its old edges taken out."""

    ends: Integers
    base_shift: Floats
    prior_precision: Floats
    given_precision: Floats
    means: Floats


@kernel
def survey(problem: Problem, edges: Integers, size: int, point: Floats) -> Surroundings:
    """Prepare to screen changes. `problem` must have no missing cells."""
    weights, leak = unpack(problem, edges, size, point)
    objects = problem.observed.shape[1]
    known = np.zeros(size, np.bool_)
    prior, _ = invert(eliminate(edges, weights, leak, known))
    for node in range(objects):
        known[node] = True
    factor = eliminate(edges, weights, leak, known)
    edge_between, degree = np.full((size, size), -1), np.zeros(size, np.int64)
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        edge_between[a, b] = edge_between[b, a] = edge
        degree[a] += 1
        degree[b] += 1
    return Surroundings(
        prior,
        invert(factor)[0],
        mean_scatter(factor, edges, weights, known, problem.scatters[0]),
        log_posterior(problem, edges, size, point)[2],
        point,
        edges,
        edge_between,
        degree,
        objects,
        problem.counts[0],
        problem.mean_length,
        leak[size - 1],
    )


@kernel
def screen(
    around: Surroundings, changes: Integers, stops: Integers, log_priors: Floats, wide: bool
) -> tuple[Floats, Floats]:
    """Each change's gain in log score, and the log weights after it: old edges', then new ones'.

    Change i is `changes[stops[i]:stops[i + 1]]`. `log_priors` is indexed by the number of nodes.
    New edges are fitted, and if `wide` is set so are the old edges that meet them.
    """
    most_new = 0
    for index in range(len(stops) - 1):
        most_new = max(most_new, (stops[index + 1] - stops[index]) // 2)
    old = len(around.edges)
    gains, points = np.empty(len(stops) - 1), np.empty((len(stops) - 1, old + most_new))
    best = -np.inf
    for index in range(len(gains)):
        change = changes[stops[index] : stops[index + 1]]
        released, pairs = _edges_to_fit(around, change, wide)
        patch, offset, num_nodes = _cut_out(around, released, pairs)
        offset += log_priors[num_nodes] - log_priors[len(around.degree)]
        start = _first_guess(around, released, pairs)
        point, gain = _fit_patch(around, patch, start, min(best, 0.0) - offset - 10)
        gains[index] = -np.inf if np.isnan(gain + offset) else gain + offset
        best = max(best, gains[index])

        kept = len(released) - change[0]
        for edge in range(old):
            points[index, edge] = around.point[edge]
        for i in range(len(point)):
            points[index, released[change[0] + i] if i < kept else old + i - kept] = point[i]
    return gains, points


@kernel
def _edges_to_fit(around: Surroundings, change: Integers, wide: bool) -> tuple[Integers, Integers]:
    """The old edges that are cut or refitted, and the ends of those refitted or new."""
    size, cuts, listed = len(around.degree), change[0], len(change) // 2
    released = np.zeros(len(around.edges), np.int64)
    taken = np.zeros(len(around.edges), np.bool_)
    for i in range(cuts):
        released[i] = around.edge_between[change[1 + 2 * i], change[2 + 2 * i]]
        taken[released[i]] = True
    count = cuts
    for i in range(1, len(change) if wide else 1):
        if change[i] < size and around.degree[change[i]] <= _WIDEST_NODE:
            for other in range(size):
                edge = around.edge_between[change[i], other]
                if edge >= 0 and not taken[edge]:
                    released[count], taken[edge] = edge, True
                    count += 1
    pairs = np.zeros((count - 2 * cuts + listed, 2), np.int64)
    for side in range(2):
        for i in range(cuts, count):
            pairs[i - cuts, side] = around.edges[released[i], side]
        for i in range(cuts, listed):
            pairs[count - 2 * cuts + i, side] = change[1 + 2 * i + side]
    return released[:count], pairs


@kernel
def _cut_out(around: Surroundings, released: Integers, pairs: Integers) -> tuple[Patch, float, int]:
    """The patch, the part of the gain that its lengths don't affect, and the new node count."""
    size = len(around.degree)
    growth = np.zeros(size + 2 * len(pairs), np.int64)
    place = np.zeros(len(growth), np.int64)
    for side in range(2):
        for edge in released:
            growth[around.edges[edge, side]] -= 1
            place[around.edges[edge, side]] = 1
        for i in range(len(pairs)):
            growth[pairs[i, side]] += 1
            place[pairs[i, side]] = 1
    nodes = np.zeros(len(place), np.int64)
    count = latent = 0
    for node in range(len(place) - 1, -1, -1):
        if place[node]:
            nodes[count], place[node] = node, count
            count += 1
            latent += node >= around.num_objects

    # An isolated latent node of unit variance changes nothing, so new nodes start as one, and
    # vanishing nodes end as one.
    prior, given = np.zeros((count, count)), np.zeros((latent, latent))
    means, shift = np.zeros((count, count)), np.zeros((count, count))
    num_nodes = size
    for i in range(count):
        if nodes[i] >= size:
            prior[i, i] = given[i, i] = 1.0
            shift[i, i] = around.latent_leak - 1
            num_nodes += 1
            continue
        if around.degree[nodes[i]] + growth[nodes[i]] == 0:
            shift[i, i] = 1.0
            num_nodes -= 1
        for j in range(count):
            if nodes[j] < size:
                prior[i, j] = around.prior[nodes[i], nodes[j]]
                means[i, j] = around.means[nodes[i], nodes[j]]
                if i < latent and j < latent:
                    given[i, j] = around.given[nodes[i], nodes[j]]
    offset = around.count * (_invert(prior) - _invert(given))

    old_curvature = np.empty((len(released), len(released)))
    for i, edge in enumerate(released):
        weight = np.exp(around.point[edge])
        _add_edge(shift, place[around.edges[edge, 0]], place[around.edges[edge, 1]], -weight)
        offset += np.log(around.mean_length) + around.point[edge] + 1 / weight / around.mean_length
        for j in range(i + 1):
            old_curvature[i, j] = around.curvature[max(edge, released[j]), min(edge, released[j])]
    old_volume = len(released) * np.log(2 * np.pi) / 2 - cholesky(old_curvature)
    offset -= 0.0 if np.isnan(old_volume) else old_volume

    ends = np.zeros((len(pairs), 2), np.int64)
    for i in range(len(pairs)):
        ends[i, 0], ends[i, 1] = place[pairs[i, 0]], place[pairs[i, 1]]
    return Patch(ends, shift, prior, given, means), offset, num_nodes


@kernel
def _first_guess(around: Surroundings, released: Integers, pairs: Integers) -> Floats:
    size = len(around.degree)
    typical = 0.0 if len(released) else -np.log(around.mean_length)
    for edge in released:
        typical += around.point[edge] / len(released)
    point = np.empty(len(pairs))
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        if b >= size:
            # Object i's edge is edge i.
            point[i] = (around.point[a] if a < around.num_objects else typical) + 0.5
        elif around.edge_between[a, b] >= 0:
            point[i] = around.point[around.edge_between[a, b]]
        else:
            gap = across(around.means, a, b) / around.count + across(around.given, a, b)
            point[i] = -np.log(max(gap, LENGTH_FLOOR))
    return point


@kernel
def _fit_patch(
    around: Surroundings, patch: Patch, point: Floats, hopeless: float
) -> tuple[Floats, float]:
    value, slope, curvature = _evaluate(around, patch, point)
    for _ in range(_MOST_STEPS):
        step, gain, log_volume = newton_step(point, slope, curvature)
        estimate = value + gain + (0.0 if np.isnan(log_volume) else log_volume)
        if not gain > 0.05 or value + 4 * gain + len(point) < hopeless:
            return advance(point, step, 1.0 if gain <= 0.05 else 0.0), estimate
        before, fraction = value, 1.0
        while True:
            trial = advance(point, step, fraction)
            value, slope, curvature = _evaluate(around, patch, trial)
            if value >= before or fraction < 0.05:
                break
            fraction /= 3
        point = trial
    return point, value


@kernel
def _evaluate(around: Surroundings, patch: Patch, point: Floats) -> tuple[float, Floats, Floats]:
    count, latent = len(patch.means), len(patch.given_precision)
    weights, shift = np.empty(len(point)), patch.base_shift.copy()
    for i in range(len(point)):
        weights[i] = np.exp(point[i])
        _add_edge(shift, patch.ends[i, 0], patch.ends[i, 1], weights[i])
    prior, inner = patch.prior_precision.copy(), patch.given_precision.copy()
    for i in range(count):
        for j in range(i + 1):
            prior[i, j] += shift[i, j]
            if i < latent:
                inner[i, j] += shift[i, j]
    value = around.count * (_invert(prior) - _invert(inner))

    # Objects' rows of R are the identity's, so only the latent rows of R − I are kept.
    given, pull = np.zeros((count, count)), np.zeros((latent, count))
    for i in range(latent):
        for k in range(latent):
            given[i, k] = inner[i, k]
            for j in range(count):
                pull[i, j] -= inner[i, k] * shift[k, j]
    half = _times_transpose(pull, patch.means)
    for i in range(count):
        for j in range(count):
            value -= shift[i, j] * half[i, j] / 2
    means = _times_transpose(pull, half)

    slope, curvature = np.zeros(len(point)), np.zeros((len(point), len(point)))
    no_leak, no_means = np.zeros(count), np.zeros((count, count))
    add_derivatives(patch.ends, no_leak, given, means, around.count, slope, curvature)
    add_derivatives(patch.ends, no_leak, prior, no_means, -around.count, slope, curvature)
    value += to_log_scale(point, weights, around.mean_length, slope, curvature)
    return value, slope, curvature


@kernel
def _times_transpose(pull: Floats, matrix: Floats) -> Floats:
    """R·matrixᵀ."""
    result = np.empty(matrix.shape)
    for i in range(len(matrix)):
        for j in range(len(matrix)):
            total = matrix[j, i]
            if i < len(pull):
                for k in range(len(matrix)):
                    total += pull[i, k] * matrix[j, k]
            result[i, j] = total
    return result


@kernel
def _add_edge(matrix: Floats, a: int, b: int, weight: float) -> None:
    matrix[a, a] += weight
    matrix[b, b] += weight
    matrix[a, b] -= weight
    matrix[b, a] -= weight


@kernel
def _invert(matrix: Floats) -> float:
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
