"""The log posterior of a graph's lengths, with its exact gradient and Hessian.

Over all nodes, let G be the prior covariance, C the covariance given the observed objects, and B
the scatter of the conditional means. Each edge e is a rank-one term of the precision. Write X_ef
for a matrix's differences across edges e and f. With M features and weights w,

    ∂/∂w_e = (M·G_ee − M·C_ee − B_ee)/2,    −∂²/∂w_e∂w_f = M·G_ef²/2 − C_ef·(M·C_ef/2 + B_ef).

The parameters are each edge's log weight and then, if it is inferred, log σ.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.graphs.elimination import eliminate, invert, mean_scatter
from priorscope.graphs.graph import GraphModel
from priorscope.numerics.jit import kernel, lean_subroutine, subroutine


class Problem(NamedTuple):
    """Data and settings as kernels take them. `sigma` is 0 if it is inferred."""

    scatters: Floats  # (blocks, N, N), zero where a block has no data
    observed: Flags  # (blocks, N)
    counts: Floats  # (blocks,)
    mean_length: float
    sigma: float
    latent_leak: bool


def make_problem(data: Scatter, model: GraphModel) -> Problem:
    settings = float(model.mean_length), float(model.sigma or 0), bool(model.latent_leak)
    return Problem(*data.stacked(), *settings)


@subroutine
def unpack(problem: Problem, edges: Integers, size: int, point: Floats) -> tuple[Floats, Floats]:
    """Each edge's weight and each of `size` nodes' leak, at a point in parameter space."""
    weights, leak = np.empty(len(edges)), np.zeros(size)
    for edge in range(len(edges)):
        weights[edge] = np.exp(point[edge])
    sigma = problem.sigma if problem.sigma > 0 else np.exp(point[len(edges)])
    for node in range(size if problem.latent_leak else problem.observed.shape[1]):
        leak[node] = 1 / (sigma * sigma)
    return weights, leak


@subroutine
def log_posterior(
    problem: Problem, edges: Integers, size: int, point: Floats
) -> tuple[float, Floats, Floats]:
    """Log likelihood plus log prior; its gradient; and its negative Hessian's lower triangle."""
    weights, leak = unpack(problem, edges, size, point)
    slope, curvature = np.zeros(len(point)), np.zeros((len(point), len(point)))
    known = np.zeros(size, np.bool_)
    prior, prior_log_det = invert(eliminate(edges, weights, leak, known))
    value = total = 0.0
    for block in range(len(problem.counts)):
        count = problem.counts[block]
        for node in range(problem.observed.shape[1]):
            known[node] = problem.observed[block, node]
            value -= known[node] * count * np.log(2 * np.pi) / 2
        factor = eliminate(edges, weights, leak, known)
        given, log_det = invert(factor)
        means = mean_scatter(factor, edges, weights, known, problem.scatters[block])
        value += (count * (prior_log_det - log_det) - _energy(edges, weights, leak, means)) / 2
        add_derivatives(edges, leak, given, means, count, slope, curvature)
        total += count
    add_derivatives(edges, leak, prior, np.zeros((size, size)), -total, slope, curvature)
    value += to_log_scale(point, weights, problem.mean_length, slope, curvature)
    return value, slope, curvature


@kernel
def expected_scatter(problem: Problem, edges: Integers, size: int, point: Floats) -> Floats:
    """The objects' scatter if every cell were observed, as this graph expects it."""
    weights, leak = unpack(problem, edges, size, point)
    objects = problem.observed.shape[1]
    known, total = np.zeros(size, np.bool_), np.zeros((objects, objects))
    for block in range(len(problem.counts)):
        for node in range(objects):
            known[node] = problem.observed[block, node]
        factor = eliminate(edges, weights, leak, known)
        given, _ = invert(factor)
        means = mean_scatter(factor, edges, weights, known, problem.scatters[block])
        for i in range(objects):
            for j in range(objects):
                total[i, j] += means[i, j] + problem.counts[block] * given[i, j]
    return total


@lean_subroutine
def _energy(edges: Integers, weights: Floats, leak: Floats, scatter: Floats) -> float:
    total = 0.0
    for edge in range(len(edges)):
        total += weights[edge] * across(scatter, edges[edge, 0], edges[edge, 1])
    for node in range(len(leak)):
        total += leak[node] * scatter[node, node]
    return total


@lean_subroutine
def across(matrix: Floats, a: int, b: int) -> float:
    """The variance of the difference between two nodes."""
    return (matrix[a, a] - matrix[a, b]) + (matrix[b, b] - matrix[b, a])


@subroutine
def add_derivatives(
    edges: Integers,
    leak: Floats,
    covariance: Floats,
    means: Floats,
    count: float,
    slope: Floats,
    curvature: Floats,
) -> None:
    """Add the terms in C and B, by weight. Those in G are the same, with −M and no means.

    A parameter after the edges' is a multiplier of every leak.
    """
    size, last = len(leak), len(edges)
    spread, moment = np.empty(size), np.empty(size)
    for edge in range(last):
        a, b = edges[edge, 0], edges[edge, 1]
        mixed = 0.0
        for node in range(size):
            spread[node] = covariance[a, node] - covariance[b, node]
            moment[node] = means[a, node] - means[b, node] + count / 2 * spread[node]
            mixed += leak[node] * spread[node] * moment[node]
        slope[edge] -= (moment[a] - moment[b] + count / 2 * (spread[a] - spread[b])) / 2
        for other in range(edge + 1):
            # Unsigned indices spare the check for negative ones in the innermost loop.
            c, d = np.uint64(edges[other, 0]), np.uint64(edges[other, 1])
            curvature[edge, other] -= (spread[c] - spread[d]) * (moment[c] - moment[d])
        if len(slope) > last:
            curvature[last, edge] -= mixed
    if len(slope) > last:
        for a in range(size):
            slope[last] -= leak[a] * (means[a, a] + count * covariance[a, a]) / 2
            mixed = 0.0
            for node in range(size):
                shared = covariance[a, node]
                mixed += leak[node] * shared * (means[a, node] + count / 2 * shared)
            curvature[last, last] -= leak[a] * mixed


@lean_subroutine
def to_log_scale(
    point: Floats, weights: Floats, mean_length: float, slope: Floats, curvature: Floats
) -> float:
    """Turn derivatives by weight into derivatives by parameter, add the prior's, and return it."""
    value = 0.0
    for i in range(len(point)):
        # A weight is exp(x); the leaks go as exp(−2x).
        is_edge = i < len(weights)
        rate, bend = (weights[i], 1.0) if is_edge else (-2.0, -2.0)
        for j in range(i):
            curvature[i, j] *= rate * weights[j]
        slope[i] *= rate
        curvature[i, i] = rate * rate * curvature[i, i] - bend * slope[i]
        pull = (1 / weights[i] if is_edge else np.exp(-point[i])) / mean_length
        value -= point[i] + pull
        slope[i] += pull - 1
        curvature[i, i] += pull
    return value - len(point) * np.log(mean_length)
