"""What a fitted graph must know about itself to judge changes locally."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.elimination import eliminate, interpolate, invert, mean_scatter
from priorscope.graphs.posterior import Problem, unpack
from priorscope.numerics.jit import kernel


class FitMatrices(NamedTuple):
    """The matrices of a fitted graph from which a change's gain is worked out."""

    prior: Floats  # G of `posterior`
    given: Floats  # C
    means: Floats  # B
    curvature: Floats  # The negative Hessian's lower triangle.
    point: Floats
    edges: Integers
    edge_between: Integers  # (nodes, nodes), −1 where there is none
    degree: Integers
    num_objects: int
    num_features: float
    mean_length: float
    latent_leak: float


@kernel
def fit_matrices(
    problem: Problem,
    edges: Integers,
    size: int,
    point: Floats,
    curvature: Floats,
    positions: Floats,
) -> tuple[FitMatrices, Floats]:
    """Prepare to screen changes, and place every node, given the objects' `positions`.

    `problem` must have no missing cells.
    """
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
    placed = np.zeros((size, positions.shape[1]))
    for node in range(objects):
        for axis in range(positions.shape[1]):
            placed[node, axis] = positions[node, axis]
    interpolate(factor, edges, weights, known, placed)
    matrices = FitMatrices(
        prior,
        invert(factor)[0],
        mean_scatter(factor, edges, weights, known, problem.scatters[0]),
        curvature,
        point,
        edges,
        edge_between,
        degree,
        objects,
        problem.counts[0],
        problem.mean_length,
        leak[size - 1],
    )
    return matrices, placed
