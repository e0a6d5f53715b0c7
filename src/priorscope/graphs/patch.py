"""Fitting a few edges, with the rest of the graph integrated out.

A change adds Δ to the precision of a few nodes. With G, C and B as in `posterior`, cut down to
those nodes, and R = (I + CΔ)⁻¹, the log likelihood changes by exactly

    M/2·(log|I + GΔ| − log|I + CΔ|) − tr(ΔRB)/2.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.newton import advance, cholesky, invert_definite, newton_step
from priorscope.graphs.posterior import (
    add_derivatives,
    to_log_scale,
)
from priorscope.graphs.surroundings import Surroundings
from priorscope.numerics.jit import kernel

_MOST_STEPS = 12


class Patch(NamedTuple):
    """The nodes that a change touches, objects last, with its old edges taken out."""

    ends: Integers
    base_shift: Floats
    prior_precision: Floats
    given_precision: Floats
    means: Floats


@kernel
def cut_out(around: Surroundings, released: Integers, pairs: Integers) -> tuple[Patch, float, int]:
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
    offset = around.num_features * (invert_definite(prior) - invert_definite(given))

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
def fit_patch(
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
    value = around.num_features * (invert_definite(prior) - invert_definite(inner))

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
    add_derivatives(patch.ends, no_leak, given, means, around.num_features, slope, curvature)
    add_derivatives(patch.ends, no_leak, prior, no_means, -around.num_features, slope, curvature)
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
