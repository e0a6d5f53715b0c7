"""Clusters along a line."""

import math
from collections.abc import Iterator

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency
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
from priorscope.forms.relocations import free_node, insert_on_links, join_clusters
from priorscope.forms.tours import path_links, reroute, short_path
from priorscope.graphs.skeleton import Pair, Skeleton
from priorscope.numerics.jit import kernel, subroutine


class Chain(Form):
    name = "chain"

    def log_arrangements(self, size: int) -> float:
        return math.lgamma(size + 1) - math.log(2)

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        return path_links(range(num_nodes))

    def admits(self, outline: Outline) -> bool:
        return (
            outline.connected
            and outline.all_occupied
            and outline.acyclic
            and outline.max_degree <= 2
        )

    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(squares), path_links(short_path(squares, rng)))

    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        _propose(graph, sites, draft)

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        return Skeleton(skeleton.assignments, skeleton.links) if skeleton.is_path else None

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        return skeleton.walk, None


@kernel
def _propose(graph: Adjacency, sites: Sites, draft: Draft) -> None:
    for site in range(len(sites.bounds)):
        node, group, near = visit(sites, site, draft)
        if len(group):
            _relocate(graph, draft, group, near)
        else:
            reroute(graph, draft, node, near, False)
            _reopen(graph, draft, node)


@subroutine
def _relocate(graph: Adjacency, draft: Draft, group: Integers, near: Integers) -> None:
    """Move a group into a near cluster, between two, or to either end."""
    node, walk = free_node(graph, draft, group), graph.walk
    join_clusters(graph, draft, group, near)
    carry(graph, draft, group, node)
    insert_on_links(graph, draft, node, near)
    kept = num_edits(draft)
    if len(walk) > 1 or walk[0] != node:
        for end in (walk[int(walk[0] == node)], walk[-1 - int(walk[-1] == node)]):
            link(draft, node, end)
            propose(draft, kept)


@subroutine
def _reopen(graph: Adjacency, draft: Draft, node: int) -> None:
    """Join the ends, and break the line after `node` instead."""
    walk = graph.walk
    if len(walk) > 2 and node != walk[-1]:
        unlink(draft, node, walk[graph.descent[node, 0] + 1])
        link(draft, walk[0], walk[-1])
        propose(draft, 0)
