"""Changes to a sparse graph. Each keeps the lengths that it can, as a start for the next fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.cluster_graph import Graph

Pair = tuple[int, int]


def rewire(graph: Graph, cut: Pair | None, offered: Pair | None) -> Graph:
    """Cut one link, or offer one, or both. A link that replaces another starts with its weight."""
    weights = graph.adjacency.copy()
    if cut and offered:
        weights[offered] = weights[offered[::-1]] = weights[cut]
    if cut:
        weights[cut] = weights[cut[::-1]] = 0
    return assemble(graph, graph.assignments, weights, [offered] if offered else [])


def merge(graph: Graph, a: int, b: int) -> Graph:
    """Make two clusters one, which has the links of both."""
    weights = graph.adjacency.copy()
    weights[a] += weights[b]
    weights[:, a] += weights[:, b]
    lengths = graph.lengths
    if graph.adjacency[a, b]:
        # The smaller cluster's objects take over the length of the link.
        smaller = min(graph.assignments == a, graph.assignments == b, key=np.sum)
        lengths = lengths + smaller / (graph.adjacency[a].sum() + graph.adjacency[b].sum())
    assignments = np.where(graph.assignments == b, a, graph.assignments)
    return assemble(replace(graph, lengths=lengths), assignments, weights)


def split(graph: Graph, leaving: Sequence[int], offered: Sequence[int] = ()) -> Graph:
    """Give some of a cluster's objects a node of their own, linked to it and to its neighbours."""
    old, new = graph.assignments[leaving[0]], graph.size
    members, assignments = graph.assignments == old, graph.assignments.copy()
    assignments[list(leaving)] = new
    weights = _with_a_new_node(graph.adjacency)
    weights[new] = weights[old] * len(leaving) / members.sum()
    weights[old] -= weights[new]
    weights[new, old] = weights[old, new] = 2 / graph.lengths[members].mean()
    weights[:, old], weights[:, new] = weights[old], weights[new]
    lengths = np.where(members, 0.8 * graph.lengths, graph.lengths)
    return assemble(
        replace(graph, lengths=lengths), assignments, weights, [(c, new) for c in offered]
    )


def reassign(graph: Graph, member: int, cluster: int, length: float) -> Graph:
    """Hang an object from another cluster."""
    assignments, lengths = graph.assignments.copy(), graph.lengths.copy()
    assignments[member], lengths[member] = cluster, length
    weights = _bypassing(graph.adjacency, graph.assignments[member], assignments)
    return assemble(replace(graph, lengths=lengths), assignments, weights)


def regraft(graph: Graph, member: int, neighbours: Sequence[int], length: float) -> Graph:
    """Give an object a node of its own, linked to `neighbours`."""
    assignments, lengths, new = graph.assignments.copy(), graph.lengths.copy(), graph.size
    assignments[member], lengths[member] = new, length / 2
    weights = _with_a_new_node(graph.adjacency)
    weights[new, list(neighbours)] = weights[list(neighbours), new] = 2 / length / len(neighbours)
    weights = _bypassing(weights, graph.assignments[member], assignments)
    return assemble(replace(graph, lengths=lengths), assignments, weights)


def exchange(graph: Graph, a: int, b: int) -> Graph:
    """Let two clusters change places."""
    assignments = graph.assignments
    return replace(
        graph, assignments=np.where(assignments == a, b, np.where(assignments == b, a, assignments))
    )


def assemble(
    graph: Graph, assignments: Integers, weights: Floats, offered: Sequence[Pair] = ()
) -> Graph:
    """`graph` with new assignments and a new matrix of weights. Empty clusters are left out."""
    linked = weights > 0
    for pair in offered:
        linked[pair] = linked[pair[::-1]] = True
    occupied = np.bincount(assignments, minlength=len(weights)) > 0
    links = np.argwhere(linked & occupied & occupied[:, None])
    links = links[links[:, 0] < links[:, 1]]
    number = occupied.cumsum() - 1
    return Graph(number[assignments], graph.lengths, number[links], weights[*links.T], graph.leak)


def _with_a_new_node(weights: Floats) -> Floats:
    larger = np.zeros((len(weights) + 1,) * 2)
    larger[:-1, :-1] = weights
    return larger


def _bypassing(weights: Floats, node: int, assignments: Integers) -> Floats:
    """If `node` is left empty, its neighbours are joined as they were through it."""
    own = weights[node]
    if node in assignments or not own.any():
        return weights
    return weights + np.outer(own, own) / own.sum()
