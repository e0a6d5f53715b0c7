"""Fitting a few edges, with the rest of the graph integrated out.

A change adds Δ to the precision of a few nodes. With G, C and B as in `posterior`, cut down to
those nodes, and R = (I + CΔ)⁻¹, the log likelihood changes by exactly

    M/2·(log|I + GΔ| − log|I + CΔ|) − tr(ΔRB)/2.

Millions of patches are fitted, so they share one set of arrays, and use the leading part of each.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.fit_matrices import FitMatrices
from priorscope.graphs.newton import advance, cholesky, invert_definite, small_newton_step
from priorscope.graphs.posterior import to_log_scale
from priorscope.numerics.jit import lean_subroutine, subroutine

_MOST_STEPS = 12


class Patch(NamedTuple):
    """The nodes that a change touches, latent ones first, and room to work on them."""

    nodes: Integers
    place: Integers  # Each of the graph's nodes' place in `nodes`, or −1.
    ends: Integers  # The places of the ends of each edge to fit.
    fixed: Floats  # G⁻¹, C⁻¹, B, and the part of Δ that no fitted length affects.
    varying: Floats  # Those four at a trial point, then R − I and RB.
    vectors: Floats
    hessians: Floats


@subroutine
def empty_patch(graph_size: int, num_nodes: int, num_edges: int) -> Patch:
    return Patch(
        np.zeros(num_nodes, np.int64),
        np.full(2 * graph_size + num_nodes, -1),
        np.zeros((num_edges, 2), np.int64),
        np.empty((4, num_nodes, num_nodes)),
        np.empty((6, num_nodes, num_nodes)),
        np.empty((4, num_edges)),
        np.empty((2, num_edges, num_edges)),
    )


@lean_subroutine
def cut_out(
    matrices: FitMatrices, released: Integers, pairs: Integers, patch: Patch
) -> tuple[int, int, float, int]:
    """Take the `released` edges out, and make ready to fit edges between the `pairs`.

    Returns the patch's numbers of nodes and of latent nodes, the part of the gain that its
    lengths don't affect, and the number of nodes that the graph would have.
    """
    nodes, place, size = patch.nodes, patch.place, len(matrices.degree)
    count = latent = 0
    for i in range(2 * (len(released) + len(pairs))):
        edge, side = i // 2 - len(pairs), i % 2
        node = pairs[i // 2, side] if edge < 0 else matrices.edges[released[edge], side]
        if place[node] < 0:
            nodes[count], place[node] = node, 0
            if node >= matrices.num_objects:
                nodes[count], nodes[latent] = nodes[latent], node
                latent += 1
            count += 1

    prior, given, means, shift = patch.fixed[0], patch.fixed[1], patch.fixed[2], patch.fixed[3]
    for i in range(count):
        a = nodes[i]
        place[a] = i
        for j in range(count):
            b = nodes[j]
            shift[i, j] = patch.varying[1, i, j] = 0.0
            # An isolated latent node of unit variance changes nothing, so new nodes start as one.
            if a < size and b < size:
                prior[i, j], given[i, j] = matrices.prior[a, b], matrices.given[a, b]
                means[i, j] = matrices.means[a, b]
            else:
                prior[i, j] = given[i, j] = i == j
                means[i, j] = 0.0
    for i in range(len(pairs)):
        patch.ends[i, 0], patch.ends[i, 1] = place[pairs[i, 0]], place[pairs[i, 1]]
    offset = matrices.num_features * (
        invert_definite(prior, count) - invert_definite(given, latent)
    )
    offset -= _take_out(matrices, released, patch)

    num_nodes = size
    for i in range(latent):
        if nodes[i] >= size:
            shift[i, i] += matrices.latent_leak - 1
            num_nodes += 1
        elif _vanishes(matrices, nodes[i], released, pairs):
            shift[i, i] += 1
            num_nodes -= 1
    for i in range(count):
        place[nodes[i]] = -1
    return count, latent, offset, num_nodes


@lean_subroutine
def _take_out(matrices: FitMatrices, released: Integers, patch: Patch) -> float:
    """Subtract the edges from Δ. Returns their log prior and their part of Laplace's volume."""
    curvature, total = patch.hessians[0], 0.0
    for i in range(len(released)):
        edge = released[i]
        a, b = patch.place[matrices.edges[edge, 0]], patch.place[matrices.edges[edge, 1]]
        weight = np.exp(matrices.point[edge])
        _add_edge(patch.fixed[3], a, b, -weight)
        total -= matrices.point[edge] + 1 / (weight * matrices.mean_length)
        for j in range(i + 1):
            curvature[i, j] = matrices.curvature[max(edge, released[j]), min(edge, released[j])]
    log_volume = len(released) * np.log(2 * np.pi) / 2 - cholesky(curvature, len(released))
    total -= len(released) * np.log(matrices.mean_length)
    return float(total if np.isnan(log_volume) else total + log_volume)


@lean_subroutine
def _vanishes(matrices: FitMatrices, node: int, released: Integers, pairs: Integers) -> bool:
    degree = matrices.degree[node]
    for edge in released:
        degree -= (matrices.edges[edge, 0] == node) + (matrices.edges[edge, 1] == node)
    for i in range(len(pairs)):
        degree += (pairs[i, 0] == node) + (pairs[i, 1] == node)
    return bool(degree == 0)


@lean_subroutine
def fit_patch(
    matrices: FitMatrices,
    patch: Patch,
    count: int,
    latent: int,
    point: Floats,
    tolerance: float,
    cutoff: float,
) -> float:
    """Move `point` toward the mode by Newton's method, and estimate the Laplace integral there."""
    slope, step, trial = patch.vectors[0], patch.vectors[1], patch.vectors[2, : len(point)]
    curvature, root = patch.hessians[0], patch.hessians[1]
    value, fraction = -np.inf, 0.0
    for i in range(len(point)):
        step[i] = 0.0
    for _ in range(_MOST_STEPS):
        advance(point, step, fraction, trial)
        reached = _evaluate(matrices, patch, count, latent, trial)
        if not reached >= value and fraction >= 0.05:
            fraction /= 3
            continue
        advance(point, step, fraction, point)
        value, fraction = reached, 1.0
        gain, log_volume = small_newton_step(point, slope, curvature, root, step)
        estimate = value + gain + (0.0 if np.isnan(log_volume) else log_volume)
        if not gain > tolerance or estimate + 1.5 * gain + 1 < cutoff:
            advance(point, step, 1.0 if gain <= tolerance else 0.0, point)
            return estimate
    return value


@lean_subroutine
def _evaluate(matrices: FitMatrices, patch: Patch, count: int, latent: int, point: Floats) -> float:
    """The change in the log posterior. Its slope and curvature are left in `patch`."""
    fixed, varying, weights = patch.fixed, patch.varying, patch.vectors[3, : len(point)]
    prior, given, means, shift = varying[0], varying[1], varying[2], varying[3]
    for i in range(count):
        for j in range(count):
            shift[i, j] = fixed[3, i, j]
    for edge in range(len(point)):
        weights[edge] = np.exp(point[edge])
        _add_edge(shift, patch.ends[edge, 0], patch.ends[edge, 1], weights[edge])
    for i in range(count):
        for j in range(count):
            prior[i, j] = fixed[0, i, j] + shift[i, j]
    for i in range(latent):
        for j in range(latent):
            given[i, j] = fixed[1, i, j] + shift[i, j]
    features = matrices.num_features
    value = features * (invert_definite(prior, count) - invert_definite(given, latent))

    # Objects' rows of R are the identity's, so only the latent rows of R − I are kept.
    pull, half = varying[4], varying[5]
    for i in range(latent):
        for j in range(count):
            total = 0.0
            for k in range(latent):
                total -= given[i, k] * shift[j, k]
            pull[i, j] = total
    _times_transpose(pull, fixed[2], count, latent, half)
    _times_transpose(pull, half, count, latent, means)
    for i in range(count):
        for j in range(count):
            value -= shift[i, j] * half[i, j] / 2

    slope, curvature = patch.vectors[0], patch.hessians[0]
    for edge in range(len(point)):
        a, b = np.uint64(patch.ends[edge, 0]), np.uint64(patch.ends[edge, 1])
        for other in range(edge + 1):
            c, d = np.uint64(patch.ends[other, 0]), np.uint64(patch.ends[other, 1])
            before = (prior[a, c] - prior[a, d]) + (prior[b, d] - prior[b, c])
            after = (given[a, c] - given[a, d]) + (given[b, d] - given[b, c])
            seen = (means[a, c] - means[a, d]) + (means[b, d] - means[b, c])
            curvature[edge, other] = features * (before * before - after * after) / 2 - after * seen
        slope[edge] = (features * (before - after) - seen) / 2
    return value + to_log_scale(point, weights, matrices.mean_length, slope, curvature)


@lean_subroutine
def _times_transpose(pull: Floats, matrix: Floats, count: int, latent: int, result: Floats) -> None:
    """R·matrixᵀ."""
    for i in range(count):
        for j in range(count):
            total = matrix[j, i]
            if i < latent:
                for k in range(count):
                    total += pull[i, k] * matrix[j, k]
            result[i, j] = total


@lean_subroutine
def _add_edge(matrix: Floats, a: int, b: int, weight: float) -> None:
    matrix[a, a] += weight
    matrix[b, b] += weight
    matrix[a, b] -= weight
    matrix[b, a] -= weight
