"""The steps that forms share in moving a group of objects. Merges and splits are cases of this."""

from priorscope.arrays import Integers
from priorscope.forms.adjacency import Adjacency, members, neighbours, occupied
from priorscope.forms.moves import (
    Draft,
    carry,
    insert,
    link,
    net_edit,
    num_edits,
    propose,
    unlink,
)
from priorscope.graphs.local import position
from priorscope.numerics.jit import subroutine


@subroutine
def free_node(graph: Adjacency, draft: Draft, group: Integers) -> int:
    """A node with no links for the group: a new one, or its own if it is all that is there.

    Its own is cut loose, and the graph mended. Putting it back makes a move that is no move.
    """
    home = graph.assignments[group[0]]
    if len(group) < len(members(graph, home)):
        return len(graph.bounds)
    former = neighbours(graph, home)
    for other in former:
        unlink(draft, home, other)
        if other != former[0] and position(neighbours(graph, former[0]), other) < 0:
            link(draft, former[0], other)
    return int(home)


@subroutine
def join_clusters(graph: Adjacency, draft: Draft, group: Integers, near: Integers) -> None:
    """Propose adding the group to each near cluster."""
    kept = num_edits(draft)
    for node in near:
        if node != graph.assignments[group[0]] and occupied(graph, node):
            carry(graph, draft, group, node)
            propose(draft, kept)


@subroutine
def insert_on_links(graph: Adjacency, draft: Draft, node: int, near: Integers) -> None:
    """Propose putting `node` on each link at a near node, as the links are after the edits."""
    kept = num_edits(draft)
    for a in near:
        for b in neighbours(graph, a):
            if node not in (a, b) and net_edit(draft, a, b) == 0:
                insert(draft, node, a, b)
                propose(draft, kept)
    for row in range(kept):
        a, b = draft.edits[row, 0], draft.edits[row, 1]
        is_link = a >= len(graph.assignments) and node not in (a, b) and net_edit(draft, a, b) > 0
        if is_link and (position(near, a) >= 0 or position(near, b) >= 0):
            insert(draft, node, a, b)
            propose(draft, kept)


@subroutine
def exchange_members(graph: Adjacency, draft: Draft, node: int, others: Integers) -> None:
    """Propose swapping the objects of `node` with those of each other occupied node."""
    for other in others:
        if occupied(graph, node) and occupied(graph, other):
            carry(graph, draft, members(graph, node), other)
            carry(graph, draft, members(graph, other), node)
            propose(draft, 0)
