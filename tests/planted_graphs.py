"""Sparse graphs of several kinds, with features drawn from them."""

import networkx as nx
import numpy as np

from priorscope.graphs.cluster_graph import Graph


def _grid(size, seed):
    rows = int(size**0.5)
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(rows, size // rows))


def _chords(size, seed):
    return nx.newman_watts_strogatz_graph(size, 2, 0.25, seed)


def _pieces(size, seed):
    return nx.disjoint_union(nx.path_graph(size // 2), nx.cycle_graph(size - size // 2))


KINDS = {
    "clusters": lambda size, seed: nx.empty_graph(max(size // 3, 2)),
    "chain": lambda size, seed: nx.path_graph(size),
    "ring": lambda size, seed: nx.cycle_graph(size),
    "tree": lambda size, seed: nx.random_labeled_tree(size, seed=seed),
    "grid": _grid,
    "ring with chords": _chords,
    "two pieces": _pieces,
    "random": lambda size, seed: nx.gnm_random_graph(size, round(1.3 * size), seed),
}


def planted_graph(kind, objects, clusters, rng):
    shape = KINDS[kind](clusters, int(rng.integers(2**31)))
    assignments = rng.permutation(
        np.r_[: len(shape), rng.integers(len(shape), size=objects - len(shape))]
    )
    links = np.sort(np.array(shape.edges, np.int64).reshape(-1, 2), axis=1)
    lengths = rng.uniform(0.08, 0.2, objects)
    return Graph(assignments, lengths, links, 1 / rng.uniform(0.2, 0.5, len(links)), 1 / 16)


def features_of(graph, count, rng, missing=0.0):
    root = np.linalg.cholesky(graph.covariances()[0])
    values = root @ rng.normal(size=(len(root), count))
    return np.where(rng.random(values.shape) < missing, np.nan, values)


def graph_of(keys, objects):
    """From the `edges` and `sigma` of a JSON record, in which the objects' edges come first."""
    edges = np.array(keys["edges"])
    ends, lengths = edges[:, :2].astype(int) - objects, edges[:, 2]
    links = np.sort(ends[objects:], axis=1)
    return Graph(
        ends[:objects, 1], lengths[:objects], links, 1 / lengths[objects:], keys["sigma"] ** -2
    )


def shape_of(graph):
    """The clusters and links by their objects, whatever the clusters' numbers."""
    members = [
        frozenset(np.flatnonzero(graph.assignments == c).tolist()) for c in range(graph.size)
    ]
    return set(members), {frozenset((members[a], members[b])) for a, b in graph.links}
