"""Graphs to climb from."""

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree

from priorscope.arrays import Floats, Integers
from priorscope.covariance.matrices import cluster_distances, squared_distances
from priorscope.forms.sparse import edits
from priorscope.graphs.cluster_graph import LEAST_SIGMA, Graph
from priorscope.graphs.newton import LENGTH_FLOOR

_NEIGHBOURS = 2


def ward_clusters(moments: Floats, count: int) -> Integers:
    """Each object's cluster, of at most `count`, in Ward's tree."""
    distances = np.sqrt(squared_distances(moments))[np.triu_indices(len(moments), 1)]
    return fcluster(linkage(distances, "ward"), count, "maxclust") - 1


def first_graph(moments: Floats, labels: Integers) -> Graph:
    """The clusters, joined by their spanning tree, with links on offer to their nearest."""
    assignments = np.unique(labels, return_inverse=True)[1]
    variance = max(float(moments.diagonal().mean()), 1e-12)
    distances = squared_distances(moments) + np.diag(np.full(len(assignments), np.inf))
    lengths = np.maximum(distances.min(axis=1) / 3, max(1e-3 * variance, LENGTH_FLOOR))
    apart = cluster_distances(moments, assignments) + 1e-3 * variance
    np.fill_diagonal(apart, 0)
    tree = minimum_spanning_tree(apart / variance).toarray() > 0
    weights = np.divide(2, apart, out=np.zeros_like(apart), where=tree | tree.T)
    nearest = apart.argsort(axis=1)[:, 1 : 1 + _NEIGHBOURS].tolist()
    offered = [(a, b) for a, others in enumerate(nearest) for b in others]
    leak = min(0.2 / variance, LEAST_SIGMA**-2)
    bare = Graph(assignments, lengths, np.empty((0, 2), np.int64), np.empty(0), leak)
    return edits.assemble(bare, assignments, weights, offered)


def perturbed(graph: Graph, moments: Floats, rng: np.random.Generator) -> Graph:
    """With the objects near a random one clustered and linked afresh."""
    size = len(graph.assignments)
    distances = squared_distances(moments)
    near = (distances[rng.integers(size)] * rng.lognormal(0, 0.2, size)).argsort()
    region = near[: rng.integers(3, 11)]
    centres = rng.permutation(region)[: rng.integers(1, len(region) + 1)]
    assignments = graph.assignments.copy()
    assignments[region] = graph.size + distances[np.ix_(region, centres)].argmin(axis=1)
    fresh = first_graph(moments, assignments)

    # Clusters that lost no object keep their links with each other.
    old = graph.assignments[np.unique(fresh.assignments, return_index=True)[1]]
    intact = ~np.isin(old, graph.assignments[region])
    kept = intact & intact[:, None]
    weights = np.where(kept, graph.adjacency[np.ix_(old, old)], fresh.adjacency)
    offered = [(a, b) for a, b in fresh.links.tolist() if not kept[a, b]]
    inherited = np.argwhere((graph.adjacency[np.ix_(old, old)] > 0) & (intact != intact[:, None]))
    lengths = np.where(intact[fresh.assignments], graph.lengths, fresh.lengths)
    offered += [(a, b) for a, b in inherited.tolist()]
    return edits.assemble(replace(graph, lengths=lengths), fresh.assignments, weights, offered)
