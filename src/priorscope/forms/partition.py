"""Clusters with no links between them."""

from collections.abc import Iterator

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.adjacency import Adjacency
from priorscope.forms.form import Form, Outline, one_each
from priorscope.forms.moves import (
    Draft,
    Sites,
    carry,
    propose,
    visit,
)
from priorscope.forms.relocations import free_node, join_clusters
from priorscope.graphs.skeleton import Pair, Skeleton
from priorscope.numerics.jit import kernel


class Partition(Form):
    name = "partition"

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        return []

    def admits(self, outline: Outline) -> bool:
        return outline.max_degree == 0

    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(squares), [])

    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        _propose(graph, sites, draft)


@kernel
def _propose(graph: Adjacency, sites: Sites, draft: Draft) -> None:
    for site in range(len(sites.bounds)):
        _, group, near = visit(sites, site, draft)
        if len(group):
            join_clusters(graph, draft, group, near)
            carry(graph, draft, group, free_node(graph, draft, group))
            propose(draft, 0)
