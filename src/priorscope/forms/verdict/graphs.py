"""Graphs refitted with a baseline that all objects share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from priorscope.arrays import Floats, Integers
from priorscope.forms.skeleton import Skeleton
from priorscope.forms.table import PARTITION
from priorscope.forms.verdict.candidate import NATS_PER_PARAMETER, Candidate
from priorscope.forms.verdict.objectives import Fit, Objective, squared_distances
from priorscope.graphs.graph import GraphModel

_LOG_LIMITS = (-9.0, 7.0)
_LOG_LEAK_LIMITS = (-9.0, 3.0)


def refit(data: Objective, found: Mapping[str, Skeleton]) -> list[Candidate]:
    """Each form's structure, named as the simplest form that it is, and the best partition.

    The search's own partition has no baseline, so the other forms' clusters are tried as well.
    """
    # NetworkX is slow to import, and a run without checks never needs it.
    from priorscope.forms.recognition import simplest

    candidates, seen = [], {}
    for name, given in found.items():
        form, skeleton = simplest(name, given)
        if form != PARTITION:
            key = (skeleton.seats, frozenset(skeleton.links))
            if key not in seen:
                seen[key] = fit_graph(data, skeleton)
            candidates.append(Candidate(name, seen[key], free_lengths(skeleton), form, skeleton))
    return [_best_partition(data, [skeleton.seats for skeleton in found.values()]), *candidates]


def one_cluster(data: Objective) -> Fit:
    return fit_graph(data, Skeleton([data.size] * data.size, []))


def fit_graph(data: Objective, skeleton: Skeleton) -> Fit:
    """Fit a graph's lengths. Parts that no link joins each vary about the shared baseline."""
    seats = np.array(skeleton.seats) - data.size
    if not skeleton.links:
        shared = np.flatnonzero(np.bincount(seats) > 1) if seats.any() else seats[:0]
        members = (seats[:, None] == shared).astype(float)
        start = np.full(len(shared), np.log(0.3))
        return data.fit(partial(cluster_kernel, members), start, [_LOG_LIMITS] * len(shared))
    incidence = incidence_matrix(skeleton)
    kernel = partial(graph_kernel, incidence, seats)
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
    ends = np.array(skeleton.links, np.int64).reshape(-1, 2) - len(skeleton.seats)
    nodes = np.eye(len(skeleton.nodes))
    return nodes[ends[:, 0]] - nodes[ends[:, 1]]


def cluster_kernel(members: Floats, point: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """`members` is objects by clusters, and `point` holds each cluster's log variance."""
    variances = np.exp(point)

    def pull_back(slope: Floats) -> Floats:
        return variances * (members * (slope @ members)).sum(axis=0)

    return (members * variances) @ members.T, pull_back


def graph_kernel(
    incidence: Floats, seats: Integers, point: Floats
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The covariance of the objects' nodes. `point` holds log weights, and then log 1/σ²."""
    weights = np.exp(point[:-1])
    leaks = np.exp(point[-1]) * np.bincount(seats, minlength=incidence.shape[1])
    with_nodes = np.linalg.inv((incidence.T * weights) @ incidence + np.diag(leaks))[seats]

    def pull_back(slope: Floats) -> Floats:
        by_precision = -with_nodes.T @ slope @ with_nodes
        by_weight = ((incidence @ by_precision) * incidence).sum(axis=1)
        return np.r_[weights * by_weight, leaks @ by_precision.diagonal()]

    return with_nodes[:, seats], pull_back


def _best_partition(data: Objective, clusterings: Iterable[Sequence[int]]) -> Candidate:
    """Among `clusterings` and the cuts of Ward's tree. It has at least two clusters."""
    tried: dict[tuple[int, ...], Candidate] = {}

    def attempt(labels: Sequence[int]) -> Candidate:
        number = {label: data.size + place for place, label in enumerate(dict.fromkeys(labels))}
        seats = tuple(number[label] for label in labels)
        if seats not in tried:
            graph = Skeleton(seats, [])
            fit, count = fit_graph(data, graph), free_lengths(graph)
            tried[seats] = Candidate(PARTITION, fit, count, PARTITION, graph, extra=count)
        return tried[seats]

    for labels in clusterings:
        if len(set(labels)) > 1:
            attempt(labels)
    distances = np.sqrt(squared_distances(data.guide))[np.triu_indices(data.size, 1)]
    least, worse = np.inf, 0
    for labels in cut_tree(linkage(distances, "ward")).T[-2:0:-1]:
        loss = attempt(labels.tolist()).fit.loss
        least, worse = min(least, loss), 0 if loss < least else worse + 1
        if worse == 3:
            break
    closest = min(tried.values(), key=lambda candidate: candidate.fit.loss)
    weight = data.weight(closest.fit.covariance, closest.parameters)
    cost = NATS_PER_PARAMETER + GraphModel().size_cost
    seats = min(tried, key=lambda seats: weight * tried[seats].fit.loss + cost * len(set(seats)))
    return tried[seats]
