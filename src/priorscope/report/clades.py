"""A large structure as groups within groups: to fold in a page, and to collapse in a figure."""

from dataclasses import dataclass, field, replace

import networkx as nx
import numpy as np

from priorscope.forms.export import numbered_graph, rooted
from priorscope.forms.structure import Structure
from priorscope.names import distinct
from priorscope.report.page import Outline
from priorscope.report.style import shortened

_PARTS_IN_A_FOLD = 6
_NAMES_IN_A_FOLD = 25
_PARTS_IN_A_FIGURE = 48
_EXAMPLES = 3


@dataclass(eq=False)
class Clade:
    """A subtree, a stretch of a chain or ring, or a cluster. `node` stands for it in a picture."""

    node: int
    objects: list[int]
    parts: list["Clade"] = field(default_factory=list)


def clades(structure: Structure) -> Clade | None:
    """The whole, which holds all others. None unless the structure is a forest or a ring."""
    count, graph = len(structure.objects), numbered_graph(structure)
    skeleton = graph.subgraph(node for node in graph if node >= count)
    if not skeleton or any(graph.degree[index] != 1 for index in range(count)):
        return None
    own = {node: Clade(node, [n for n in graph[node] if n < count]) for node in skeleton}
    if sum(len(clade.objects) for clade in own.values()) < count:
        return None
    if not skeleton.edges:
        return _joined(count, sorted(own.values(), key=lambda clade: -len(clade.objects)))
    if not nx.is_connected(skeleton):
        return None
    if max(degree for _, degree in skeleton.degree) <= 2:
        end = min(skeleton, key=skeleton.degree)
        level = [own[node] for node in nx.dfs_preorder_nodes(skeleton, end)]
        while len(level) > 1:
            pairs = (level[i : i + 2] for i in range(0, len(level), 2))
            level = [_joined(pair[-1].node, pair) for pair in pairs]
        return level[0]
    if not nx.is_tree(skeleton):
        return None
    directed = rooted(graph)
    for node in reversed([node for node in directed if node >= count]):
        own[node] = _joined(node, [own[node], *(own[n] for n in directed[node] if n >= count)])
    return own[next(iter(directed))]


def outline(structure: Structure) -> Outline | None:
    """Every object, in folds that a reader can open."""

    def fold(clade: Clade) -> Outline:
        title = _title(clade, structure)
        if not clade.parts or len(clade.objects) <= _NAMES_IN_A_FOLD:
            clusters = _divided(clade, len(clade.objects))
            return Outline(
                title, [", ".join(structure.objects[i] for i in c.objects) for c in clusters]
            )
        return Outline(title, children=[fold(part) for part in _divided(clade, _PARTS_IN_A_FOLD)])

    whole = clades(structure)
    return replace(fold(whole), unfolded=True, searchable=True) if whole else None


def collapsed(structure: Structure) -> tuple[Structure, list[list[int]]] | None:
    """The same shape with a whole clade for each object, and the objects of each clade."""
    whole = clades(structure)
    if whole is None:
        return None
    parts = _divided(whole, _PARTS_IN_A_FIGURE)
    graph, count = numbered_graph(structure), len(structure.objects)
    graph.remove_nodes_from(range(count))
    heads = {part.node for part in parts}
    # What is left is the paths between the clades' own nodes, with no needless node on them.
    waiting = [node for node in graph if node not in heads]
    while waiting:
        node = waiting.pop()
        if node in graph and node not in heads and graph.degree[node] <= 2:
            ends = {other: edge["length"] for other, edge in graph[node].items()}
            graph.remove_node(node)
            waiting += ends
            if len(ends) == 2:
                graph.add_edge(*ends, length=sum(ends.values()))
    number = {node: len(parts) + rank for rank, node in enumerate(graph)}
    hanging = [(index, number[part.node]) for index, part in enumerate(parts)]
    links = [(number[a], number[b]) for a, b in graph.edges]
    lengths = [edge["length"] for edge in graph.edges.values()]
    stub = 0.2 * float(np.median(lengths or [1.0]))
    overview = replace(
        structure,
        objects=distinct([_title(part, structure) for part in parts]),
        edges=np.array([*hanging, *links]),
        lengths=np.array([*[stub] * len(parts), *lengths]),
        identical=(),
    )
    return overview, [part.objects for part in parts]


def _joined(node: int, parts: list[Clade]) -> Clade:
    parts = [part for part in parts if part.objects]
    objects = [index for part in parts for index in part.objects]
    return Clade(node, objects, parts) if len(parts) != 1 else parts[0]


def _divided(clade: Clade, wanted: int) -> list[Clade]:
    """Split the largest part until there are enough, and none holds most of the objects."""
    parts = [clade]
    while divisible := [part for part in parts if part.parts]:
        largest = max(divisible, key=lambda part: len(part.objects))
        if len(parts) >= wanted and len(largest.objects) <= 0.7 * len(clade.objects):
            break
        place = parts.index(largest)
        parts[place : place + 1] = largest.parts
    return parts


def _title(clade: Clade, structure: Structure) -> str:
    """Some names from across it, and how many more it has."""
    count = len(clade.objects)
    places = sorted({(2 * i + 1) * count // (2 * _EXAMPLES) for i in range(_EXAMPLES)})
    names = ", ".join(shortened(structure.objects[clade.objects[i]], 12) for i in places)
    return names if count <= _EXAMPLES else f"{names} +{count - _EXAMPLES:,}"
