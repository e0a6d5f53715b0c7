"""Any tree of clusters, with objects at every node."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency, members, neighbours, toward
from priorscope.forms.form import Form, Outline, one_each
from priorscope.forms.moves import (
    Draft,
    Sites,
    carry,
    link,
    num_edits,
    propose,
    unlink,
    visit,
)
from priorscope.forms.relocations import exchange_members, free_node, insert_on_links, join_clusters
from priorscope.graphs.skeleton import Pair, Skeleton
from priorscope.numerics.jit import kernel, subroutine

_BREAKS_FROM_EACH_END = 5


class Hierarchy(Form):
    name = "hierarchy"
    branching = True

    def log_arrangements(self, size: int) -> float:
        return (size - 2) * math.log(size)

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        """Each new node hangs from a random earlier one."""
        return [(int(rng.random() * node), node) for node in range(1, num_nodes)]

    def admits(self, outline: Outline) -> bool:
        return outline.connected and outline.all_occupied and outline.acyclic

    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        starts, ends = minimum_spanning_tree(np.triu(squares + 1, 1)).nonzero()
        yield one_each(len(squares), list(zip(starts.tolist(), ends.tolist(), strict=True)))

    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        _propose(graph, sites, draft)

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        return Skeleton(skeleton.assignments, skeleton.links) if skeleton.is_path else None


@kernel
def _propose(graph: Adjacency, sites: Sites, draft: Draft) -> None:
    for site in range(len(sites.bounds)):
        node, group, near = visit(sites, site, draft)
        if len(group):
            _relocate(graph, draft, group, near)
        else:
            _relink(graph, draft, node, near)
            exchange_members(graph, draft, node, neighbours(graph, node))
            _merge_fork(graph, draft, node)


@subroutine
def _relocate(graph: Adjacency, draft: Draft, group: Integers, near: Integers) -> None:
    """Move a group into a near cluster, between two, or to a new leaf beside one."""
    node = free_node(graph, draft, group)
    join_clusters(graph, draft, group, near)
    carry(graph, draft, group, node)
    insert_on_links(graph, draft, node, near)
    kept = num_edits(draft)
    for other in near:
        if other != node:
            link(draft, node, other)
            propose(draft, kept)


@subroutine
def _relink(graph: Adjacency, draft: Draft, node: int, near: Integers) -> None:
    """Link `node` to a near node, and break the cycle that this closes."""
    for other in near:
        for start, goal in ((node, other), (other, node)):
            for _ in range(_BREAKS_FROM_EACH_END):
                if start != goal:
                    following = toward(graph, start, goal)
                    unlink(draft, start, following)
                    link(draft, node, other)
                    propose(draft, 0)
                    start = following


@subroutine
def _merge_fork(graph: Adjacency, draft: Draft, node: int) -> None:
    """Hand a fork's objects and branches to one of its neighbours."""
    adjacent = neighbours(graph, node)
    for heir in adjacent[: len(adjacent) if len(adjacent) > 2 else 0]:
        carry(graph, draft, members(graph, node), heir)
        for other in adjacent:
            unlink(draft, node, other)
            if other != heir:
                link(draft, heir, other)
        propose(draft, 0)
