"""Solving with a graph's precision matrix, by eliminating one node at a time.

The precision is a weighted Laplacian plus a `leak` on the diagonal. Removing a node joins its
neighbours and passes its leak on to them. That takes no subtraction, so very short edges lose no
accuracy, and taking the least connected node first keeps trees and chains sparse.
"""

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.numerics.jit import lean_subroutine, subroutine

Factor = tuple[Integers, Floats, Floats]


@subroutine
def eliminate(edges: Integers, weights: Floats, leak: Floats, known: Flags) -> Factor:
    """Factor the precision of the nodes that are not `known`: their order, pivots and shares."""
    size = len(leak)
    shares = np.zeros((size, size))
    pivots = np.empty(size)
    degree = np.zeros(size, np.int64)
    gone = 4 * size
    unknown = 0
    for node in range(size):
        pivots[node] = leak[node]
        degree[node] = gone if known[node] else 0
        unknown += not known[node]
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if known[a] or known[b]:
            pivots[a] += weights[edge]
            pivots[b] += weights[edge]
        else:
            shares[a, b] = shares[b, a] = shares[a, b] + weights[edge]
            degree[a] += 1
            degree[b] += 1

    order = np.zeros(unknown, np.int64)
    neighbours = np.zeros(size, np.int64)
    for turn in range(unknown):
        node = 0
        for other in range(size):
            if degree[other] < degree[node]:
                node = other
        order[turn], degree[node] = node, gone
        own_leak, count = pivots[node], 0
        for other in range(size):
            if shares[node, other] > 0:
                pivots[node] += shares[node, other]
                neighbours[count] = other
                count += 1
        for i in range(count):
            a = neighbours[i]
            share = shares[node, a] / pivots[node]
            pivots[a] += share * own_leak
            for j in range(count):
                if j != i:
                    b = neighbours[j]
                    degree[a] += shares[a, b] == 0
                    shares[a, b] += share * shares[b, node]
            shares[node, a] = share
            degree[a] -= 1
        for i in range(count):
            shares[neighbours[i], node] = 0.0
    return order, pivots, shares


@lean_subroutine
def solve(factor: Factor, columns: Floats) -> None:
    """Multiply the unknown nodes' rows by the inverse of their precision, in place."""
    order, pivots, shares = factor
    for node in order:
        for other in range(len(pivots)):
            if shares[node, other] > 0:
                add_row(columns, other, shares[node, other], node)
    for turn in range(len(order) - 1, -1, -1):
        node = order[turn]
        variance = 1 / pivots[node]
        for column in range(columns.shape[1]):
            columns[node, column] *= variance
        for other in range(len(pivots)):
            if shares[node, other] > 0:
                add_row(columns, node, shares[node, other], other)


@subroutine
def invert(factor: Factor) -> tuple[Floats, float]:
    """The unknown nodes' covariance, zero elsewhere, and the log determinant of their precision."""
    order, pivots, _ = factor
    covariance = np.zeros((len(pivots), len(pivots)))
    log_det = 0.0
    for node in order:
        covariance[node, node] = 1.0
        log_det += np.log(pivots[node])
    solve(factor, covariance)
    return covariance, log_det


@subroutine
def mean_scatter(
    factor: Factor, edges: Integers, weights: Floats, known: Flags, scatter: Floats
) -> Floats:
    """The scatter of every node's conditional mean, from the scatter of the known objects."""
    size, objects = len(known), len(scatter)
    half, whole = np.zeros((size, objects)), np.zeros((size, size))
    for i in range(objects):
        for j in range(objects):
            half[i, j] = scatter[i, j]
    interpolate(factor, edges, weights, known, half)
    for i in range(objects):
        for node in range(size):
            whole[i, node] = half[node, i]
    interpolate(factor, edges, weights, known, whole)
    return whole


@lean_subroutine
def interpolate(
    factor: Factor, edges: Integers, weights: Floats, known: Flags, columns: Floats
) -> None:
    """Fill the other nodes' rows, which must be zero, with their means given the known nodes'."""
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if known[a] and not known[b]:
            add_row(columns, b, weights[edge], a)
        elif known[b] and not known[a]:
            add_row(columns, a, weights[edge], b)
    solve(factor, columns)


@lean_subroutine
def add_row(matrix: Floats, target: int, multiple: float, source: int) -> None:
    for column in range(matrix.shape[1]):
        matrix[target, column] += multiple * matrix[source, column]
