"""Clusters around a circle."""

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
    propose,
    visit,
)
from priorscope.forms.relocations import free_node, insert_on_links, join_clusters
from priorscope.forms.tours import cycle_links, reroute, short_cycle
from priorscope.graphs.skeleton import Pair, Skeleton
from priorscope.numerics.jit import kernel, subroutine


class Ring(Form):
    name = "ring"

    def log_arrangements(self, size: int) -> float:
        return math.lgamma(size) - math.log(2)

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        return cycle_links(range(num_nodes))

    def admits(self, outline: Outline) -> bool:
        return (
            outline.connected
            and outline.all_occupied
            and not outline.acyclic
            and outline.max_degree == 2
        )

    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(squares), cycle_links(short_cycle(squares, rng)))

    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        _propose(graph, sites, draft)

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        return Skeleton(skeleton.assignments, skeleton.links) if skeleton.is_cycle else None

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        return skeleton.walk, None


@kernel
def _propose(graph: Adjacency, sites: Sites, draft: Draft) -> None:
    for site in range(len(sites.bounds)):
        node, group, near = visit(sites, site, draft)
        if len(group):
            _relocate(graph, draft, group, near)
        else:
            reroute(graph, draft, node, near, True)


@subroutine
def _relocate(graph: Adjacency, draft: Draft, group: Integers, near: Integers) -> None:
    """Move a group into a near cluster, or between two."""
    node = free_node(graph, draft, group)
    join_clusters(graph, draft, group, near)
    carry(graph, draft, group, node)
    if len(graph.walk) - (node < len(graph.bounds)) > 2:
        insert_on_links(graph, draft, node, near)
        return
    # One or two nodes are no true cycle, so no link has to give way.
    for other in graph.walk:
        if other != node:
            link(draft, node, other)
    propose(draft, 0)
