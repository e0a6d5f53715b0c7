"""What a structure says of its objects, part by part, and whether another fit says the same."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from priorscope.arrays import Flags, Integers
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.forms.tours import cycle_links, path_links
from priorscope.forms.verdict.fitting import Axes, Fit
from priorscope.forms.verdict.skeletons import skeleton_of
from priorscope.graphs.skeleton import Pair, Skeleton

BRANCH, NEIGHBOURS, CLUSTER = "branch", "neighbours", "cluster"


@dataclass(frozen=True)
class Part:
    """Some of the distinct objects, by their `rows`, and any `link` that they stand for."""

    kind: str
    rows: frozenset[int]
    link: Pair | None = None


def parts_of(structure: Structure, firsts: Integers) -> list[Part]:
    """`firsts` has one of each set of identical objects. What no fit could deny is left out."""
    form, count = FORMS[structure.form], len(structure.objects)
    links = [(one, other) for one, other in structure.edges[count:].tolist()]
    homes = structure.edges[firsts, 1].tolist()
    members = _members(homes)
    if form.branching:
        sides = _sides(homes, links)
        parts = [Part(BRANCH, sides[link], link) for link in links if len(sides[link]) > 1]
    else:
        occupied = [(one, other) for one, other in links if one in members and other in members]
        parts = [Part(NEIGHBOURS, members[a] | members[b], (a, b)) for a, b in occupied]
    # A cluster at a leaf is one side of a branch already.
    branches = {part.rows for part in parts}
    clusters = (rows for rows in members.values() if len(rows) > 1 and rows not in branches)
    return parts + [Part(CLUSTER, rows) for rows in clusters]


def arrangement_of(form: str, fit: Fit, firsts: Integers) -> Skeleton:
    """The fit's graph. Along a chain or ring each object has its own node, to keep their order."""
    axes = fit.geometry
    if not isinstance(axes, Axes) or axes.places.shape[1] > 1:
        return skeleton_of(form, fit, firsts)
    places = fit.positions[firsts, 0]
    ranks = np.argsort(np.argsort(places % (2 * np.pi) if axes.wraps else places))
    nodes = list(range(len(firsts), 2 * len(firsts)))
    links = (cycle_links if axes.wraps else path_links)(nodes)
    return Skeleton((len(firsts) + ranks).tolist(), links)


def kept_by(skeleton: Skeleton, parts: list[Part]) -> Flags:
    """A branch is kept if some link divides the objects as it does. Any other part is kept if its
    objects' nodes are connected, and hold no other objects."""
    homes, links = list(skeleton.assignments), list(skeleton.links)
    members, graph = _members(homes), nx.Graph(links)
    graph.add_nodes_from(homes)
    branching = any(part.kind == BRANCH for part in parts)
    sides = set(_sides(homes, links).values()) if branching else set()

    def is_kept(part: Part) -> bool:
        if part.kind == BRANCH:
            return part.rows in sides
        nodes = {homes[row] for row in part.rows}
        alone = all(members[node] <= part.rows for node in nodes)
        return alone and nx.is_connected(graph.subgraph(nodes))

    return np.array(list(map(is_kept, parts)), np.bool_)


def _members(homes: list[int]) -> dict[int, frozenset[int]]:
    members: dict[int, set[int]] = {}
    for row, home in enumerate(homes):
        members.setdefault(home, set()).add(row)
    return {home: frozenset(rows) for home, rows in members.items()}


def _sides(homes: list[int], links: list[Pair]) -> dict[Pair, frozenset[int]]:
    """The smaller side of each link of a tree, under both orders of its ends."""
    graph, everything = nx.Graph(links), frozenset(range(len(homes)))
    graph.add_node(homes[0])
    under, sides = _members(homes), {}
    for parent, child in reversed(list(nx.bfs_edges(graph, homes[0]))):
        side = under.get(child, frozenset())
        under[parent] = under.get(parent, frozenset()) | side
        smaller = side if 2 * len(side) <= len(homes) else everything - side
        sides[parent, child] = sides[child, parent] = smaller
    return sides
