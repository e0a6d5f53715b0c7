"""What a fitted graph must know about itself to judge changes locally."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.elimination import eliminate, invert, mean_scatter
from priorscope.graphs.posterior import (
    Problem,
    log_posterior,
    unpack,
)
from priorscope.numerics.jit import kernel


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
    num_features: float
    mean_length: float
    latent_leak: float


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
