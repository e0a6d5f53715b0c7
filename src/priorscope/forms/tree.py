"""An unrooted binary tree, with objects only at its leaves."""

import math
from collections.abc import Iterator

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency, neighbours, occupied, toward
from priorscope.forms.counting import fill_every_group
from priorscope.forms.form import Count, Drawn, Form, Outline, one_each
from priorscope.forms.moves import (
    Draft,
    Sites,
    carry,
    link,
    propose,
    undo_to,
    unlink,
    visit,
)
from priorscope.forms.relocations import free_node, insert_on_links, join_clusters
from priorscope.graphs.skeleton import Pair, Skeleton
from priorscope.numerics.jit import kernel, subroutine


class Tree(Form):
    name = "tree"
    branching = at_leaves = True

    def size(self, num_nodes: Count) -> Count:
        return num_nodes // 2 + 1

    def log_arrangements(self, size: int) -> float:
        return sum(map(math.log, range(1, 2 * size - 4, 2)))

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        """Give a random leaf two children, again and again. The first node stays, as a root."""
        leaves, links = [0], []
        for child in range(1, num_nodes, 2):
            parent = leaves.pop(int(rng.random() * len(leaves)))
            leaves += [child, child + 1]
            links += [(parent, child), (parent, child + 1)]
        return links

    def node_counts(self, num_objects: int) -> range:
        return range(3, max(num_objects, 3) + 1, 2)

    def draw(self, num_objects: int, num_nodes: int, rng: np.random.Generator) -> Drawn:
        links = self.grow(num_nodes, rng)
        leaves = sorted(set(range(num_nodes)) - {parent for parent, _ in links})
        assignments = [leaves[group] for group in fill_every_group(num_objects, len(leaves), rng)]
        return Drawn(num_nodes, links, assignments)

    def draw_by_splits(self, num_objects: int, splits: int, rng: np.random.Generator) -> Drawn:
        return self.draw(num_objects, 2 * min(splits, num_objects - 1) + 1, rng)

    def admits(self, outline: Outline) -> bool:
        return outline.connected and outline.only_leaves_occupied and outline.acyclic

    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(squares), join_neighbours(squares.copy()).tolist())

    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        _propose(graph, sites, draft)


@kernel
def _propose(graph: Adjacency, sites: Sites, draft: Draft) -> None:
    for site in range(len(sites.bounds)):
        node, group, near = visit(sites, site, draft)
        if len(group):
            _relocate(graph, draft, group, near)
        elif not occupied(graph, node):
            _regraft(graph, draft, node, near)


@subroutine
def _relocate(graph: Adjacency, draft: Draft, group: Integers, near: Integers) -> None:
    """Move a group into a near leaf, or to a leaf of its own on a new fork."""
    home, leaf = graph.assignments[group[0]], free_node(graph, draft, group)
    fork = leaf + 1
    if leaf == home and len(graph.walk) > 2:
        fork = neighbours(graph, home)[0]
        _bypass(graph, draft, fork, leaf)
    join_clusters(graph, draft, group, near)
    carry(graph, draft, group, leaf)
    if len(graph.walk) == 1 and leaf != home:
        link(draft, leaf, home)
        propose(draft, 0)
    elif leaf != home or len(graph.walk) > 2:
        link(draft, leaf, fork)
        insert_on_links(graph, draft, fork, near)


@subroutine
def _regraft(graph: Adjacency, draft: Draft, node: int, near: Integers) -> None:
    """Prune the subtree that `node` heads, and graft it on a link near `node`."""
    targets = np.zeros(len(near) + 3, np.int64)
    for fork in neighbours(graph, node):
        if not occupied(graph, fork):
            count = 0
            for others in (neighbours(graph, fork), near):
                for other in others:
                    if other not in (node, fork) and toward(graph, node, other) == fork:
                        targets[count], count = other, count + 1
            undo_to(draft, 0)
            _bypass(graph, draft, fork, node)
            insert_on_links(graph, draft, fork, targets[:count])


@subroutine
def _bypass(graph: Adjacency, draft: Draft, fork: int, branch: int) -> None:
    """Cut a fork from its two neighbours other than `branch`, and link those."""
    adjacent = neighbours(graph, fork)
    a, b = adjacent[int(adjacent[0] == branch)], adjacent[2 - int(adjacent[2] == branch)]
    unlink(draft, fork, a)
    unlink(draft, fork, b)
    link(draft, a, b)


@kernel
def join_neighbours(squares: Floats) -> Integers:
    """Saitou and Nei's (1987) neighbour joining. It overwrites `squares`."""
    count = len(squares)
    nodes, totals = np.arange(count), np.zeros(count)
    links = np.zeros((max(2 * count - 3, 0), 2), np.int64)
    for i in range(count):
        for j in range(count):
            totals[i] += squares[i, j]
    for done in range(count - 2):
        left = count - done
        least, a, b = np.inf, 1, 0
        for i in range(left):
            for j in range(i):
                cost = (left - 2) * squares[i, j] - totals[i] - totals[j]
                if cost < least:
                    least, a, b = cost, i, j
        apart = squares[a, b]
        links[2 * done, 0], links[2 * done + 1, 0] = nodes[b], nodes[a]
        links[2 * done, 1] = links[2 * done + 1, 1] = nodes[b] = count + done
        # The fork takes one of the two rows, and the last row fills the other.
        totals[b] = (totals[a] + totals[b] - left * apart) / 2
        for k in range(left):
            if k != a and k != b:
                joined = (squares[a, k] + squares[b, k] - apart) / 2
                totals[k] += joined - squares[a, k] - squares[b, k]
                squares[b, k] = squares[k, b] = joined
        nodes[a], totals[a] = nodes[left - 1], totals[left - 1]
        for k in range(left - 1):
            squares[a, k] = squares[k, a] = squares[left - 1, k] if k != a else 0.0
    if count > 1:
        links[-1, 0], links[-1, 1] = nodes[0], nodes[1]
    return links
