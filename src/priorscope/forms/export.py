"""A structure as a NetworkX graph and as Newick text."""

import re
from collections.abc import Mapping
from typing import Protocol

import networkx as nx

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError

Support = Mapping[frozenset[int], float]  # By the two nodes of a link.

_BARE_NEWICK_NAME = re.compile(r"[A-Za-z0-9.]+")


class Graphlike(Protocol):
    """The fields of a `Structure` that are exported."""

    @property
    def form(self) -> str: ...
    @property
    def objects(self) -> tuple[str, ...]: ...
    @property
    def edges(self) -> Integers: ...
    @property
    def lengths(self) -> Floats: ...
    @property
    def sigma(self) -> float: ...
    @property
    def log_score(self) -> float: ...
    @property
    def identical(self) -> tuple[tuple[int, ...], ...]: ...


def numbered_graph(structure: Graphlike) -> nx.Graph:
    """The graph on the structure's own node numbers, with each edge's `length` and `weight`."""
    graph = nx.Graph()
    graph.add_nodes_from(range(len(structure.objects)))
    graph.add_nodes_from(sorted(structure.edges.ravel().tolist()))
    for ends, length in zip(structure.edges.tolist(), structure.lengths.tolist(), strict=True):
        graph.add_edge(*ends, length=length, weight=1 / length)
    return graph


def rooted(tree: nx.Graph) -> nx.DiGraph:
    """`tree` directed away from the inner node that is nearest to its farthest leaf."""

    def distances(node: int) -> dict[int, float]:
        return nx.single_source_dijkstra_path_length(tree, node, weight="length")

    def from_farthest(reach: dict[int, float]) -> dict[int, float]:
        return distances(max(reach, key=reach.__getitem__))

    # Every node's farthest leaf is one end of the longest path.
    one_end = from_farthest(distances(0))
    other_end = from_farthest(one_end)
    inner = [node for node in tree if tree.degree[node] > 1] or list(tree)
    return nx.bfs_tree(tree, min(inner, key=lambda node: max(one_end[node], other_end[node])))


def to_networkx(structure: Graphlike, support: Support | None = None) -> nx.Graph:
    """Objects go by their names and cluster nodes by "cluster 1" and so on.

    Each node's `kind` is "object" or "cluster". An object that was fitted as one with an earlier
    object names it in `identical_to`. Each edge has a `length`, and its inverse as `weight`.
    """
    graph = numbered_graph(structure)
    for ends, share in (support or {}).items():
        graph.edges[tuple(ends)]["support"] = share
    graph.graph.update(
        form=structure.form, sigma=float(structure.sigma), log_score=float(structure.log_score)
    )
    objects = structure.objects
    for node in graph:
        graph.nodes[node]["kind"] = "object" if node < len(objects) else "cluster"
    for first, *others in structure.identical:
        for other in others:
            graph.nodes[other]["identical_to"] = objects[first]

    stem = "cluster "
    while any(name.startswith(stem) for name in objects):
        stem = f"_{stem}"
    clusters = {node: f"{stem}{node - len(objects) + 1}" for node in graph if node >= len(objects)}
    return nx.relabel_nodes(graph, dict(enumerate(objects)) | clusters)


def to_newick(structure: Graphlike, support: Support) -> str:
    """Newick text with lengths. The root is only the middle.

    A cluster node's label is the `support` for the branch above it, as FigTree and ape read it.
    """
    graph = numbered_graph(structure)
    if not nx.is_tree(graph):
        fault = "has a cycle" if nx.is_connected(graph) else "is in several pieces"
        raise InputError(
            f"Newick holds one tree, and this {structure.form} {fault}. Export it as GraphML."
        )
    tree = rooted(graph)
    names = dict(enumerate(map(_newick_name, structure.objects)))
    for parent, child in tree.edges:
        link = frozenset((parent, child))
        if link in support:
            names[child] = percent(support[link])
    text: dict[int, str] = {}
    for node in reversed(list(tree)):
        branches = [
            f"{text.pop(child)}:{graph[node][child]['length']:.10g}" for child in tree[node]
        ]
        text[node] = (f"({','.join(branches)})" if branches else "") + names.get(node, "")
    return f"{text.popitem()[1]};\n"


def percent(share: float) -> str:
    """Rounded down, so that 100 means every resample."""
    return str(int(100 * share + 1e-9))


def _newick_name(name: str) -> str:
    # Readers turn a bare underscore into a space, so that too needs quotes.
    return name if _BARE_NEWICK_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
