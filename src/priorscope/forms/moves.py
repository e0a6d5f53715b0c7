"""Changes to a structure: drafting them edge by edge, and making one.

A form's kernel edits a `Draft` with `link`, `unlink` and `carry`, and calls `propose` for each
move. Moves that begin alike share their first edits.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency, scrambled
from priorscope.numerics.jit import kernel, lean_subroutine, subroutine

# The columns of `Moves.spans`.
START, STOP, LAYOUT_STOP, NODE, HASH = range(5)
_MOVES, _USED, _EDITS, _AT, _OBJECTS = range(5)


class Moves(NamedTuple):
    """Each row of `spans` is a move, tried at its `NODE`.

    `changes[START:STOP]` is a change as `graphs.local` defines it. If the move gives a product a
    new layout, its number of columns and its nodes follow, up to `LAYOUT_STOP`.
    """

    changes: Integers
    spans: Integers


class Sites(NamedTuple):
    """Where to try moves. At each site a group of objects may move or, with none, links may."""

    items: Integers
    bounds: Integers  # (sites, 4): the node; where its group begins, its near nodes begin, and end.


class Draft(NamedTuple):
    changes: Integers
    spans: Integers
    edits: Integers  # Rows of two nodes, and 1 to join them or −1 to cut.
    counts: Integers

    @classmethod
    def with_room(cls, room: int, num_objects: int, num_nodes: int) -> "Draft":
        edits = np.empty((2 * num_objects + 8 * num_nodes, 3), np.int64)
        spans = np.empty((room // 3, 5), np.int64)
        return cls(np.empty(room, np.int64), spans, edits, np.array([0, 0, 0, 0, num_objects]))

    def finish(self) -> Moves | None:
        """The moves proposed, or None if they needed more room."""
        count, used, *_ = self.counts.tolist()
        return Moves(self.changes, self.spans[:count]) if used <= len(self.changes) else None


@subroutine
def visit(sites: Sites, index: int, draft: Draft) -> tuple[int, Integers, Integers]:
    """Begin on a site. Returns its node, its group, and the cluster nodes near them."""
    bounds = sites.bounds[index]
    draft.counts[_AT], draft.counts[_EDITS] = bounds[0], 0
    return bounds[0], sites.items[bounds[1] : bounds[2]], sites.items[bounds[2] : bounds[3]]


@lean_subroutine
def num_edits(draft: Draft) -> int:
    return int(draft.counts[_EDITS])


@lean_subroutine
def undo_to(draft: Draft, kept: int) -> None:
    draft.counts[_EDITS] = kept


@lean_subroutine
def _edit(draft: Draft, a: int, b: int, sign: int) -> None:
    row = draft.counts[_EDITS]
    draft.edits[row, 0], draft.edits[row, 1], draft.edits[row, 2] = min(a, b), max(a, b), sign
    # A negative node stands for none, as past the end of a chain.
    draft.counts[_EDITS] += min(a, b) >= 0


@lean_subroutine
def link(draft: Draft, a: int, b: int) -> None:
    _edit(draft, a, b, 1)


@lean_subroutine
def unlink(draft: Draft, a: int, b: int) -> None:
    _edit(draft, a, b, -1)


@lean_subroutine
def insert(draft: Draft, node: int, a: int, b: int) -> None:
    """Put `node` on the link between `a` and `b`."""
    unlink(draft, a, b)
    link(draft, a, node)
    link(draft, node, b)


@lean_subroutine
def carry(graph: Adjacency, draft: Draft, group: Integers, node: int) -> None:
    """Hang these objects from `node`."""
    for member in group:
        if graph.assignments[member] != node:
            unlink(draft, member, graph.assignments[member])
            link(draft, member, node)


@lean_subroutine
def net_edit(draft: Draft, a: int, b: int) -> int:
    """1 if the edits so far join the two nodes, −1 if they cut them apart, and otherwise 0."""
    edits, total, a, b = draft.edits, 0, min(a, b), max(a, b)
    for row in range(draft.counts[_EDITS]):
        if edits[row, 0] == a and edits[row, 1] == b:
            total += edits[row, 2]
    return total


@lean_subroutine
def propose(draft: Draft, kept: int) -> bool:
    """Record the edits as a move, and undo all but the first `kept`. False if it is not new."""
    changes, spans, edits, counts = draft
    count, start, length = counts[_MOVES], counts[_USED], counts[_EDITS]
    stop, total = start + 1, 0
    if start + 2 * length + 1 > len(changes):
        counts[_USED], counts[_EDITS] = len(changes) + 1, kept
        return False
    for sign in (-1, 1):
        changes[start] = (stop - start) // 2
        for row in range(length):
            a, b = edits[row, 0], edits[row, 1]
            # Each object is carried once, so only edits to links can cancel.
            if edits[row, 2] == sign and (a < counts[_OBJECTS] or _takes_effect(draft, row)):
                changes[stop], changes[stop + 1] = a, b
                stop, total = stop + 2, total + scrambled((a << 20) + b)
    counts[_EDITS] = kept
    for earlier in range(count):
        if spans[earlier, HASH] == total:
            return False
    if stop > start + 1:
        spans[count, START], spans[count, STOP], spans[count, LAYOUT_STOP] = start, stop, stop
        spans[count, NODE], spans[count, HASH] = counts[_AT], total
        counts[_MOVES], counts[_USED] = count + 1, stop
    return bool(stop > start + 1)


@lean_subroutine
def _takes_effect(draft: Draft, row: int) -> bool:
    """Whether an edit is the last of an odd number on its edge, which cut and join it by turns."""
    edits, odd = draft.edits, True
    for other in range(draft.counts[_EDITS]):
        if edits[other, 0] == edits[row, 0] and edits[other, 1] == edits[row, 1] and other != row:
            if other > row:
                return False
            odd = not odd
    return odd


@lean_subroutine
def add_layout(draft: Draft, layout: Integers) -> None:
    """Give the move just proposed a new layout, (rows, columns)."""
    changes, start, columns = draft.changes, draft.counts[_USED], layout.shape[1]
    draft.counts[_USED] = stop = start + 1 + layout.size
    if stop <= len(changes):
        draft.spans[draft.counts[_MOVES] - 1, LAYOUT_STOP], changes[start] = stop, columns
        for row in range(len(layout)):
            for column in range(columns):
                changes[start + 1 + row * columns + column] = layout[row, column]


@kernel
def apply_move(
    edges: Integers, num_objects: int, columns: int, changes: Integers, span: Integers, old: Floats
) -> tuple[Integers, Floats, Integers, int, int]:
    """The structure after a move.

    `old` has a value for each old edge and then each joined one. Returns the new edges, their
    values, each node's new number or −1, and the numbers of nodes and of columns.
    """
    change, layout = changes[span[START] : span[STOP]], changes[span[STOP] : span[LAYOUT_STOP]]
    cuts, listed = change[0], len(change) // 2
    after = np.zeros((len(edges) + listed - 2 * cuts, 2), np.int64)
    values, count, most = np.empty(len(after)), num_objects, 0
    for source in range(len(edges) + listed - cuts):
        joined = 1 + 2 * (cuts + source - len(edges))
        a = edges[source, 0] if source < len(edges) else change[joined]
        b = edges[source, 1] if source < len(edges) else change[joined + 1]
        most, stays = max(most, b), True
        for cut in range(cuts if source < len(edges) else 0):
            stays &= change[1 + 2 * cut] != a or change[2 + 2 * cut] != b
        if stays:
            place = a if a < num_objects else count
            after[place, 0], after[place, 1], values[place] = a, b, old[source]
            count += a >= num_objects

    numbers, size = np.full(most + 1, -1), num_objects
    for edge in range(len(after)):
        numbers[after[edge, 0]] = numbers[after[edge, 1]] = 0
    for member in range(num_objects):
        numbers[member] = member
    for node in range(num_objects, 0 if len(layout) else len(numbers)):
        if numbers[node] == 0:
            numbers[node], size = size, size + 1
    for node in layout[1:]:
        numbers[node], size = size, size + 1
    for edge in range(len(after)):
        a, b = numbers[after[edge, 0]], numbers[after[edge, 1]]
        after[edge, 0], after[edge, 1] = min(a, b), max(a, b)
    columns = layout[0] if len(layout) else columns
    return after, values, numbers, size, columns
