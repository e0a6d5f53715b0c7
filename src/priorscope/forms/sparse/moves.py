"""The moves that are worth fitting, each with a cheap estimate of what it gains."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.matrices import cluster_distances
from priorscope.forms.sparse import edits
from priorscope.graphs.cluster_graph import Graph
from priorscope.graphs.fisher_scoring import Fit
from priorscope.graphs.newton import LENGTH_FLOOR

# Estimates are rough, so a move is still fitted if it seems to lose this many nats.
_LINK_SLACK = 3.0
_MERGE_SLACK = 10.0
_REASSIGNMENT_SLACK = 25.0
_PAIRS_PER_CLUSTER = 4
# The place in the queue of a move that has no estimate.
_UNKNOWN = -2.0


class Move(NamedTuple):
    """`edit(graph, *arguments)` makes the move. It touches `clusters`, and moves `objects`."""

    promise: float
    edit: Callable[..., Graph]
    arguments: tuple
    clusters: tuple[int, ...]
    objects: tuple[int, ...] = ()


def promising_moves(fit: Fit, edge_cost: float) -> list[Move]:
    """The most promising first."""
    kinds = (_link_moves, _cluster_moves, _object_moves)
    moves = [move for kind in kinds for move in kind(fit, edge_cost)]
    return sorted(moves, key=lambda move: -move.promise)


def link_gains(fit: Fit, pairs: Integers) -> tuple[Floats, Floats]:
    """What a link between each pair would gain, (P,), and would in place of each link, (L, P).

    These are score tests that allow for refitting every other length.
    """
    terms, new = fit.terms, fit.across(pairs)
    slope = -(new * (terms.slope @ new)).sum(axis=0)
    shared = np.vstack(
        [terms.information(fit.directions, new), (new * (fit.leak_information @ new)).sum(axis=0)]
    )
    shared[fit.links] *= -1
    own = terms.counts / 2 @ (new * (terms.precisions @ new)).sum(axis=1) ** 2
    response = fit.uncertainty @ shared
    left = np.maximum(own - (shared * response).sum(axis=0), 1e-6 * own + 1e-100)

    cut, response = fit.bounds[0][fit.links, None], response[fit.links]
    variance = np.maximum(fit.uncertainty.diagonal()[fit.links, None], 1e-100)
    after = np.maximum(slope + response * cut / variance, 0)
    instead = after**2 / (left + response**2 / variance) - cut**2 / variance
    return np.maximum(slope, 0) ** 2 / left / 2, instead / 2


def reassignment_gains(fit: Fit) -> tuple[Floats, Floats]:
    """What each object would gain by hanging from each cluster, and at what length, (N, K).

    The object is predicted from the cluster, and the cluster from all the other objects.
    """
    data, graph = fit.data, fit.graph
    precision, moments = np.linalg.inv(fit.covariance), fit.moments
    regression, own = precision @ fit.mixed, precision.diagonal()[:, None]
    removed, with_objects = regression / own, moments @ regression
    cluster_variance = (
        fit.clusters.diagonal() - (fit.mixed * regression).sum(axis=0) + regression * removed
    )
    whitened = precision @ moments
    product = with_objects - removed * whitened.diagonal()[:, None]
    square = (regression * with_objects).sum(axis=0) - 2 * removed * (precision @ with_objects)
    square += removed**2 * (whitened * precision).sum(axis=1, keepdims=True)

    share = 1 / (1 + graph.leak * graph.lengths[:, None])
    error = moments.diagonal()[:, None] - 2 * share * product + share**2 * square
    lengths = np.maximum(error - share**2 * cluster_variance, LENGTH_FLOOR)
    variance = lengths + share**2 * np.maximum(cluster_variance, 0)
    values = -(data.counts @ data.seen)[:, None] / 2 * (np.log(variance) + error / variance)
    return values - values[np.arange(len(values)), graph.assignments, None], lengths


def _link_moves(fit: Fit, edge_cost: float) -> Iterator[Move]:
    links = list(map(tuple, fit.graph.links.tolist()))
    for link, loss in zip(links, fit.loss_at(fit.bounds[0][fit.links]), strict=True):
        if loss < edge_cost + _LINK_SLACK:
            yield Move(edge_cost - loss, edits.rewire, (link, None), link)
    pairs = _unlinked_pairs(fit)
    if not len(pairs):
        return
    added, instead = link_gains(fit, pairs)
    offers = list(map(tuple, pairs.tolist()))
    for index in np.flatnonzero(added > edge_cost / 2):
        yield Move(added[index] - edge_cost, edits.rewire, (None, offers[index]), offers[index])
    for link, gains in zip(links, instead, strict=True):
        for index in np.argsort(-gains)[:2]:
            if gains[index] > -_LINK_SLACK:
                yield Move(gains[index], edits.rewire, (link, offers[index]), link + offers[index])


def _unlinked_pairs(fit: Fit) -> Integers:
    """Those that are nearest, and those that the data pull together most."""
    pairs = np.argwhere(np.triu(fit.graph.adjacency == 0, 1))
    most = _PAIRS_PER_CLUSTER * fit.graph.size
    if len(pairs) <= 2 * most:
        return pairs
    mixed, precision = fit.mixed, fit.terms.precisions.mean(axis=0)
    distance, slope, spread = (
        _differences(matrix)[*pairs.T]
        for matrix in (fit.clusters, mixed.T @ fit.terms.slope @ mixed, mixed.T @ precision @ mixed)
    )
    pull = slope / np.maximum(spread, 1e-100)
    return pairs[np.union1d(distance.argsort()[:most], pull.argsort()[:most])]


def _cluster_moves(fit: Fit, edge_cost: float) -> Iterator[Move]:
    graph = fit.graph
    losses = fit.loss_at(1 / fit.saturation[fit.links.start :])
    for (a, b), loss in zip(graph.links.tolist(), losses, strict=True):
        # A neighbour of both is left with one link.
        saved = edge_cost * (1 + np.count_nonzero(graph.adjacency[a] * graph.adjacency[b]))
        if loss < saved + _MERGE_SLACK:
            yield Move(saved - loss, edits.merge, (a, b), (a, b))
        if loss < 2 * _REASSIGNMENT_SLACK:
            yield Move(_UNKNOWN - loss / 4, edits.exchange, (a, b), (a, b))
    distances = cluster_distances(fit.moments, graph.assignments) + np.diag(
        np.full(graph.size, np.inf)
    )
    for cluster in range(graph.size):
        if graph.size > 1 and not graph.adjacency[cluster].any():
            pair = (int(distances[cluster].argmin()), cluster)
            yield Move(_UNKNOWN, edits.merge, pair, pair)
        members = np.flatnonzero(graph.assignments == cluster)
        if len(members) > 3:
            # The direction in which the members vary more than the graph expects.
            slope = fit.terms.slope[np.ix_(members, members)]
            slope = slope - slope.mean(axis=0) - slope.mean(axis=1, keepdims=True) + slope.mean()
            axis = np.linalg.eigh(slope)[1][:, -1]
            order = members[axis.argsort()].tolist()
            for cut in sorted({2, int((axis < 0).sum()), len(order) - 2} - {0, len(order)}):
                leaving = tuple(sorted(min(order[:cut], order[cut:], key=len)))
                yield Move(_UNKNOWN, edits.split, (leaving,), (cluster,), leaving)


def _object_moves(fit: Fit, edge_cost: float) -> Iterator[Move]:
    graph, (gains, lengths) = fit.graph, reassignment_gains(fit)
    sizes = np.bincount(graph.assignments)
    for member, home in enumerate(graph.assignments.tolist()):
        ranked = [c for c in np.argsort(-gains[member])[:3].tolist() if c != home][:2]
        saved = edge_cost if sizes[home] == 1 else 0
        for cluster in ranked:
            gain = gains[member, cluster] + saved
            if gain > -_REASSIGNMENT_SLACK:
                place = (member, cluster, lengths[member, cluster])
                promise = gain if gain > 0 else gain / 4
                yield Move(promise, edits.reassign, place, (home, cluster), (member,))
        if sizes[home] > 1:
            yield Move(_UNKNOWN - 1, edits.split, ((member,), ranked), (home,), (member,))
        if ranked and gains[member, ranked[0]] > -_REASSIGNMENT_SLACK:
            between = (member, ranked, lengths[member, ranked[0]])
            yield Move(_UNKNOWN - 2, edits.regraft, between, (home, *ranked), (member,))


def _differences(matrix: Floats) -> Floats:
    """The quadratic form of the difference between each two clusters."""
    return matrix.diagonal() + matrix.diagonal()[:, None] - 2 * matrix
