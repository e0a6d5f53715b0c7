"""A fitted candidate as a graph of its form."""

import networkx as nx
import numpy as np

from priorscope.arrays import Integers
from priorscope.forms.product import Product
from priorscope.forms.recognition import without_idle_nodes
from priorscope.forms.table import FORMS, PARTITION
from priorscope.forms.tours import cycle_links, path_links
from priorscope.forms.verdict.fitting import LEAST_STANDARD_ERRORS, Axes, Fit, Tree
from priorscope.forms.verdict.stress import RADIUS
from priorscope.graphs.skeleton import Pair, Skeleton


def skeleton_of(form: str, fit: Fit, kept: Integers) -> Skeleton:
    """Over the objects that are `kept`: one of each set of identical ones."""
    geometry, grammar = fit.geometry, FORMS[form]
    if isinstance(geometry, Tree):
        if form == PARTITION:
            return _numbered(geometry.homes[kept].tolist(), [])
        return _branching(geometry, kept, at_leaves=grammar.at_leaves)
    if isinstance(grammar, Product):
        across, down = fit.positions[kept].T
        return grammar.from_cells(down, across % (2 * np.pi) if geometry.wraps else across)
    return _in_order(fit, geometry, kept)


def _branching(tree: Tree, kept: Integers, *, at_leaves: bool) -> Skeleton:
    graph, homes = nx.Graph(), tree.homes[kept].tolist()
    graph.add_nodes_from(range(len(tree.parents)), members=False)
    graph.add_edges_from(enumerate(tree.parents[1:].tolist(), 1))
    for member, home in enumerate(homes):
        if at_leaves and graph.degree[home] > 1:
            homes[member] = len(graph)
            graph.add_edge(home, homes[member])
        graph.nodes[homes[member]]["members"] = True
    return _numbered(homes, list(without_idle_nodes(graph).edges))


def _in_order(fit: Fit, axes: Axes, kept: Integers) -> Skeleton:
    """A chain or ring. Neighbours share a node if the gap between them is lost in the noise."""
    places = fit.positions[kept, 0]
    if axes.wraps:
        places = abs(fit.point[RADIUS]) * (places % (2 * np.pi))
    order = np.argsort(places)
    gaps = np.diff(places[order], prepend=places.min())
    if axes.wraps:
        gaps[0] = 2 * np.pi * abs(fit.point[RADIUS]) - gaps.sum()
        start = gaps.argmax()
        order, gaps = np.roll(order, -start), np.roll(gaps, -start)
    apart = gaps > LEAST_STANDARD_ERRORS * fit.noise / np.sqrt(len(places))
    homes = apart.cumsum()[np.argsort(order)].tolist()
    return _numbered(homes, (cycle_links if axes.wraps else path_links)(sorted(set(homes))))


def _numbered(homes: list[int], links: list[Pair]) -> Skeleton:
    nodes = sorted({*homes, *(node for link in links for node in link)})
    number = {node: place for place, node in enumerate(nodes, len(homes))}
    return Skeleton([number[home] for home in homes], [(number[a], number[b]) for a, b in links])
