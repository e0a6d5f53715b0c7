"""A relation's structure as a NetworkX graph."""

from typing import TYPE_CHECKING

import networkx as nx

from priorscope.names import distinct

if TYPE_CHECKING:
    from priorscope.relations.structure import RelationalStructure


def to_networkx(structure: "RelationalStructure") -> nx.Graph:
    """Objects go by their names, and clusters by "cluster 1" and so on.

    A node's `kind` is "object" or "cluster", and `cluster` is its label. An edge's `kind` is
    "member", from an object to its cluster, or "link". A loop marks links within a cluster.
    """
    graph = nx.DiGraph() if structure.directed else nx.Graph()
    graph.graph.update(form=structure.form, log_score=structure.log_score)
    numbered = [f"cluster {number + 1}" for number in range(structure.size)]
    clusters = distinct([*structure.objects, *numbered])[len(structure.objects) :]
    for name, label in zip(structure.objects, structure.labels.tolist(), strict=True):
        graph.add_node(name, kind="object", cluster=label)
        graph.add_node(clusters[label], kind="cluster", cluster=label)
        graph.add_edge(name, clusters[label], kind="member")
    within = [(own, own) for own in structure.wired.diagonal().nonzero()[0]]
    pairs = [*structure.links.tolist(), *within]
    graph.add_edges_from(((clusters[a], clusters[b]) for a, b in pairs), kind="link")
    return graph
