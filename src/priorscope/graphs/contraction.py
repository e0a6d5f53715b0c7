"""Solving with the precision of a forest or a ring, in time that is linear in its size.

Tree contraction (Miller and Reif, 1985) eliminates, round by round, nodes that have at most two
neighbours left. Each node is then a blend of at most two later ones, plus its own noise. It depends
on only O(log n) such noises, so any one entry of the covariance is a short sum.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.elimination import add_row
from priorscope.numerics.jit import kernel, subroutine


class Contraction(NamedTuple):
    """An order of elimination, which depends on the edges alone. −1 stands for none."""

    order: Integers
    neighbours: Integers  # (nodes, 2), when the node is eliminated
    via: Integers  # (nodes, 2), the edges to those. The first then stands for the two in series.
    depth: Integers
    ancestors: Integers  # (nodes, depths), ending with the node itself


class SparseFactor(NamedTuple):
    """A node is its `shares` of its neighbours, or its `loadings` on its ancestors' unit noises."""

    shares: Floats
    pivots: Floats
    loadings: Floats
    log_det: float


@kernel
def contract(edges: Integers, size: int, num_objects: int) -> Contraction:
    """The objects, which are leaves, go first. The order is short if the graph is too dense."""
    ends, live = edges.copy(), np.arange(len(edges))
    neighbours, via = np.full((size, 2), -1), np.full((size, 2), -1)
    order, waiting = np.zeros(size, np.int64), np.arange(size)
    degree, busy = np.zeros(size, np.int64), np.zeros(size, np.bool_)
    done = 0
    while len(waiting):
        for node in waiting:
            degree[node], busy[node] = 0, done == 0 and node >= num_objects
            via[node, 0] = via[node, 1] = -1
        for edge in live:
            for side in range(2):
                node = ends[edge, side]
                via[node, min(degree[node], 1)] = edge
                degree[node] += 1
        left = 0
        for node in waiting:
            if busy[node] or degree[node] > 2:
                waiting[left], left = node, left + 1
                continue
            order[done], done = node, done + 1
            for side in range(degree[node]):
                edge = via[node, side]
                neighbours[node, side] = ends[edge, 0] + ends[edge, 1] - node
                busy[neighbours[node, side]], ends[edge, 0] = True, -1
            if degree[node] == 2 and neighbours[node, 0] != neighbours[node, 1]:
                ends[via[node, 0], 0], ends[via[node, 0], 1] = neighbours[node]
        if left == len(waiting):
            break
        waiting, left = waiting[:left], 0
        for edge in live:
            if ends[edge, 0] >= 0:
                live[left], left = edge, left + 1
        live = live[:left]
    depth, ancestors = _lineages(order[:done], neighbours)
    return Contraction(order[:done], neighbours, via, depth, ancestors)


@subroutine
def _lineages(order: Integers, neighbours: Integers) -> tuple[Integers, Integers]:
    """A node's parent is the deeper of its neighbours, and the other is an ancestor of that one."""
    depth, parents = np.zeros(len(neighbours), np.int64), np.full(len(neighbours), -1)
    deepest = 0
    for node in order[::-1]:
        for other in neighbours[node]:
            if other >= 0 and depth[other] >= depth[node]:
                depth[node], parents[node] = depth[other] + 1, other
        deepest = max(deepest, depth[node])
    ancestors = np.full((len(neighbours), deepest + 1), -1)
    for node in order[::-1]:
        for level in range(depth[node]):
            ancestors[node, level] = ancestors[parents[node], level]
        ancestors[node, depth[node]] = node
    return depth, ancestors


@kernel
def factorise(plan: Contraction, weights: Floats, leak: Floats, known: int) -> SparseFactor:
    """Factor the precision of all nodes but the first `known`, which are objects."""
    weights, pivots, shares = weights.copy(), leak.copy(), np.zeros((len(leak), 2))
    log_det = 0.0
    for node in plan.order:
        if node < known:
            pivots[plan.neighbours[node, 0]] += weights[node]
            pivots[node] = np.inf
            continue
        own_leak = pivots[node]
        for edge in plan.via[node]:
            pivots[node] += weights[edge] if edge >= 0 else 0.0
        for side in range(2):
            if plan.via[node, side] >= 0:
                shares[node, side] = weights[plan.via[node, side]] / pivots[node]
                pivots[plan.neighbours[node, side]] += shares[node, side] * own_leak
        if plan.via[node, 1] >= 0:
            weights[plan.via[node, 0]] *= shares[node, 1]
        log_det += np.log(pivots[node])

    loadings = np.zeros(plan.ancestors.shape)
    for node in plan.order[::-1]:
        for side in range(2):
            other = plan.neighbours[node, side]
            if other >= 0:
                for level in range(plan.depth[other] + 1):
                    loadings[node, level] += shares[node, side] * loadings[other, level]
        loadings[node, plan.depth[node]] = 1 / np.sqrt(pivots[node])
    return SparseFactor(shares, pivots, loadings, log_det)


@kernel
def conditional_means(
    plan: Contraction, given: SparseFactor, weights: Floats, values: Floats
) -> Floats:
    """Every node's expected features, (nodes, M), given the objects' `values`, (N, M)."""
    means = np.zeros((len(given.pivots), values.shape[1]))
    for node in range(len(values)):
        cluster = plan.neighbours[node, 0]
        for column in range(values.shape[1]):
            means[node, column] = values[node, column]
            means[cluster, column] += weights[node] * values[node, column]
    latent = plan.order[len(values) :]
    for node in latent:
        for side in range(2):
            other = plan.neighbours[node, side]
            if other >= 0:
                add_row(means, other, given.shares[node, side], node)
    for node in latent[::-1]:
        variance = 1 / given.pivots[node]
        for column in range(values.shape[1]):
            means[node, column] *= variance
        for side in range(2):
            other = plan.neighbours[node, side]
            if other >= 0:
                add_row(means, node, given.shares[node, side], other)
    return means


@kernel
def covariance_among(plan: Contraction, factor: SparseFactor, nodes: Integers) -> Floats:
    ancestors, loadings = plan.ancestors, factor.loadings
    covariance = np.empty((len(nodes), len(nodes)))
    for i, a in enumerate(nodes):
        for j in range(i + 1):
            b, total = nodes[j], 0.0
            for level in range(plan.depth[a] + 1):
                if ancestors[a, level] != ancestors[b, level]:
                    break
                total += loadings[a, level] * loadings[b, level]
            covariance[i, j] = covariance[j, i] = total
    return covariance
