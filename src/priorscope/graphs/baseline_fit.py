"""Fitting a graph's lengths when a similarity that all objects share is free.

The loss is any of `covariance.objectives`, so only a gradient is at hand, and L-BFGS descends it.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.objectives import Fit, Objective
from priorscope.graphs.skeleton import Skeleton

_LOG_LIMITS = (-9.0, 7.0)
_LOG_LEAK_LIMITS = (-9.0, 3.0)


def one_cluster(data: Objective) -> Fit:
    return fit_graph(data, Skeleton([data.size] * data.size, []))


def fit_graph(data: Objective, skeleton: Skeleton) -> Fit:
    """Fit a graph's lengths. Parts that no link joins each vary about the shared baseline."""
    assignments = np.array(skeleton.assignments) - data.size
    if not skeleton.links:
        shared = (
            np.flatnonzero(np.bincount(assignments) > 1) if assignments.any() else assignments[:0]
        )
        members = (assignments[:, None] == shared).astype(float)
        start = np.full(len(shared), np.log(0.3))
        return data.fit(partial(cluster_kernel, members), start, [_LOG_LIMITS] * len(shared))
    incidence = incidence_matrix(skeleton)
    kernel = partial(graph_kernel, incidence, assignments)
    start = np.r_[np.full(len(incidence), np.log(len(incidence) ** 0.5)), np.log(0.3 / data.size)]
    return data.fit(kernel, start, [_LOG_LIMITS] * len(incidence) + [_LOG_LEAK_LIMITS])


def free_lengths(skeleton: Skeleton) -> int:
    """How many parameters the data can tell from the objects' own variances."""
    alone = [node for node, members in skeleton.members.items() if len(members) == 1]
    if not skeleton.links:
        clusters = len(skeleton.nodes) - len(alone)
        return clusters - (clusters == len(skeleton.nodes) <= 2)
    return len(skeleton.links) + 1 - sum(len(skeleton.neighbours[node]) == 1 for node in alone)


def incidence_matrix(skeleton: Skeleton) -> Floats:
    """Links by cluster nodes, with 1 and −1 at each link's ends."""
    ends = np.array(skeleton.links, np.int64).reshape(-1, 2) - len(skeleton.assignments)
    nodes = np.eye(len(skeleton.nodes))
    return nodes[ends[:, 0]] - nodes[ends[:, 1]]


def cluster_kernel(members: Floats, point: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """`members` is objects by clusters, and `point` holds each cluster's log variance."""
    variances = np.exp(point)

    def pull_back(slope: Floats) -> Floats:
        return variances * (members * (slope @ members)).sum(axis=0)

    return (members * variances) @ members.T, pull_back


def graph_kernel(
    incidence: Floats, assignments: Integers, point: Floats
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The covariance of the objects' nodes. `point` holds log weights, and then log 1/σ²."""
    weights = np.exp(point[:-1])
    leaks = np.exp(point[-1]) * np.bincount(assignments, minlength=incidence.shape[1])
    with_nodes = np.linalg.inv((incidence.T * weights) @ incidence + np.diag(leaks))[assignments]

    def pull_back(slope: Floats) -> Floats:
        by_precision = -with_nodes.T @ slope @ with_nodes
        by_weight = ((incidence @ by_precision) * incidence).sum(axis=1)
        return np.r_[weights * by_weight, leaks @ by_precision.diagonal()]

    return with_nodes[:, assignments], pull_back
