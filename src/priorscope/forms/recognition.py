"""Recognising which form a user's graph has."""

from collections import Counter
from collections.abc import Hashable
from difflib import get_close_matches
from itertools import pairwise

import networkx as nx

from priorscope.errors import InputError
from priorscope.forms.data import Prepared
from priorscope.forms.form import Outline
from priorscope.forms.layouts import numbered
from priorscope.forms.table import FORMS
from priorscope.graphs.skeleton import Layout, Skeleton
from priorscope.names import listing, matches

OTHER_GRAPH = "graph"

Edges = list[tuple[Hashable, Hashable]]


def readings(edges: Edges, data: Prepared) -> list[tuple[str, Skeleton]]:
    """The forms and skeletons that a graph can mean. Only a tree has more than one.

    In a tree, objects with one parent may share a leaf, or each have a leaf of their own.
    """
    graph = _cluster_graph(edges, data)
    found = [_classified(graph)]
    if len(graph) > 1 and nx.is_tree(graph) and not all(_members(graph).values()):
        if found[0][0] == OTHER_GRAPH:
            found.clear()
        found += [_classified(_with_leaves(graph, apart)) for apart in (False, True)]
    return found


def pruned(edges: Edges, objects: tuple[str, ...]) -> tuple[Edges, list[str]]:
    """A tree as it would be without its named tips that are not objects, and those tips."""
    graph = nx.Graph((a, b) for a, b in edges if a != b)
    names = [node for node in graph if isinstance(node, str)]
    found = matches(objects, names)
    own = {names[place] for places in found for place in places}
    lost = [name for name in names if name not in own and graph.degree[name] == 1]
    if not lost or not all(found) or not nx.is_tree(graph):
        return edges, []
    # Newick's inner nodes are forks, whereas a named one with many objects may be a cluster.
    forks = all(graph.degree[name] <= 3 for name in names)
    waiting: list[Hashable] = [*lost]
    while waiting:
        node = waiting.pop()
        ends = list(graph[node]) if node in graph and node not in own else None
        if ends and (len(ends) == 1 or (len(ends) == 2 and forks and not own.issuperset(ends))):
            graph.remove_node(node)
            graph.add_edges_from(pairwise(ends))
            waiting += ends if len(ends) == 1 else []
    return [*graph.edges, *((name, name) for name in names if name in own)], lost


def _cluster_graph(edges: Edges, data: Prepared) -> nx.Graph:
    """The cluster nodes, each with its `members` among the distinct objects."""
    graph = nx.Graph(edges)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    names = [node for node in graph if isinstance(node, str)]
    found = matches(data.objects, names)
    _require_each_once(found, names, data.objects)
    object_nodes = {names[places[0]] for places in found}
    nx.set_node_attributes(graph, {node: [] for node in graph}, "members")
    placed = set()
    for (place,), row in zip(found, data.rows.tolist(), strict=True):
        node = names[place]
        neighbours = list(graph[node])
        if len(neighbours) == 1 and neighbours[0] not in object_nodes:
            graph.remove_node(node)
            node = neighbours[0]
        if row not in placed:
            placed.add(row)
            graph.nodes[node]["members"].append(row)
    return graph if _product_form(graph) else without_idle_nodes(graph)


def _require_each_once(found: list[list[int]], names: list[str], objects: tuple[str, ...]) -> None:
    uses = Counter(place for places in found for place in places)
    spare = [name for place, name in enumerate(names) if place not in uses]
    absent = [name for name, places in zip(objects, found, strict=True) if not places]
    if absent:
        near = [other for name in absent[:10] for other in get_close_matches(name, spare, n=1)]
        hint = f" It does have {listing(near)}." if near else ""
        raise InputError(f"It must place every object, and lacks {listing(absent, 20)}.{hint}")
    for name, places in zip(objects, found, strict=True):
        if len(places) > 1 or uses[places[0]] > 1:
            raise InputError(f"It is unclear which node is {name!r}: spell it as the table does.")


def without_idle_nodes(graph: nx.Graph) -> nx.Graph:
    """Remove empty nodes that lead nowhere or only pass a link on: the data can't see them."""
    while True:
        idle = [n for n, held in _members(graph).items() if not held and graph.degree[n] < 3]
        if not idle:
            return graph
        ends = list(graph[idle[0]])
        graph.remove_node(idle[0])
        if len(ends) == 2:
            graph.add_edge(*ends)


def _with_leaves(tree: nx.Graph, apart: bool) -> nx.Graph:
    """Move objects from inner nodes to new leaves, or if `apart` give each its own leaf."""
    tree = tree.copy()
    for node, members in _members(tree).items():
        if tree.degree[node] > 1 or (apart and len(members) > 1):
            tree.nodes[node]["members"] = []
            for group in [[member] for member in members] if apart else filter(None, [members]):
                leaf = object()
                tree.add_node(leaf, members=group)
                tree.add_edge(node, leaf)
    return tree


def _classified(graph: nx.Graph) -> tuple[str, Skeleton]:
    members = _members(graph)
    count = sum(map(len, members.values()))
    form, order = _simple_form(graph), list(graph)
    product = _product_form(graph) if form == OTHER_GRAPH else None
    layout: Layout = ()
    if form != OTHER_GRAPH and graph.size() and not FORMS[form].branching:
        order = list(nx.dfs_preorder_nodes(graph, min(graph, key=graph.degree)))
    elif product:
        form, rows, order = product
        layout = numbered(rows, len(graph) // rows, count)
    number = {node: count + index for index, node in enumerate(order)}
    assignments = {member: number[node] for node, held in members.items() for member in held}
    links = [(number[a], number[b]) for a, b in graph.edges]
    return form, Skeleton([assignments[member] for member in range(count)], links, layout)


def _simple_form(graph: nx.Graph) -> str:
    members = _members(graph)
    outline = Outline(
        max_degree=max(degree for _, degree in graph.degree),
        connected=nx.is_connected(graph),
        acyclic=nx.is_forest(graph),
        all_occupied=all(members.values()),
        only_leaves_occupied=all(
            bool(held) == (graph.degree[node] == 1) for node, held in members.items()
        ),
    )
    return next((name for name, form in FORMS.items() if form.admits(outline)), OTHER_GRAPH)


def _product_form(graph: nx.Graph) -> tuple[str, int, list[Hashable]] | None:
    """The product that `graph` is, with its number of rows and its nodes row by row."""
    for name, form in FORMS.items():
        for rows, links in form.lattices(len(graph)):
            if len(links) != graph.size():
                continue
            same = nx.vf2pp_isomorphism(nx.Graph(links), graph)
            if same:
                return name, rows, [same[node] for node in range(len(graph))]
    return None


def _members(graph: nx.Graph) -> dict[Hashable, list[int]]:
    return dict(graph.nodes(data="members"))
