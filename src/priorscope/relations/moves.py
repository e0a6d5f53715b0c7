"""Changes to a structure, as compiled kernels.

A state is one array of integers, so that copying it undoes any move. Its rows are named below.
`ORDER` holds every cluster number, with the `COUNT` clusters in use first. Every move keeps both
the line and the tree whole, so that a state can pass from one form to another.
"""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import inlined, lean_subroutine
from priorscope.relations.table import Rule

LABEL, SIZE, ORDER, RANK, PARENT, COUNT = range(6)
ROOT = -1


def new_state(labels: Integers, parent: Integers) -> Integers:
    """From each object's cluster and each cluster's parent. The line runs in numerical order."""
    count, width = len(parent), len(labels)
    state = np.zeros((6, width), np.int64)
    state[LABEL], state[SIZE] = labels, np.bincount(labels, minlength=width)
    state[ORDER] = state[RANK] = np.arange(width)
    state[PARENT, :count], state[COUNT, 0] = parent, count
    return state


@inlined
def is_wired(state: Integers, rule: Rule, a: int, b: int) -> bool:
    """Whether links are expected from cluster `a` to cluster `b`."""
    if a == b:
        return rule.within
    if rule.branching:
        return state[PARENT, b] == a or (rule.both_ways and state[PARENT, a] == b)
    ahead = state[RANK, b] - state[RANK, a]
    behind = -ahead
    if rule.closed:
        ahead += state[COUNT, 0] * (ahead < 0)
        behind = state[COUNT, 0] - ahead
    return 0 < ahead <= rule.reach or (rule.both_ways and 0 < behind <= rule.reach)


@lean_subroutine
def reassign(state: Integers, blocks: Integers, cells: Integers, i: int, new: int) -> None:
    """Move object `i`. `cells` holds the packed relation, and then its transpose."""
    old = state[LABEL, i]
    for j in range(state.shape[1]):
        other = state[LABEL, j]
        blocks[old, other] -= cells[0, i, j]
        blocks[new, other] += cells[0, i, j]
        blocks[other, old] -= cells[1, i, j]
        blocks[other, new] += cells[1, i, j]
    state[LABEL, i] = new
    state[SIZE, old] -= 1
    state[SIZE, new] += 1


@lean_subroutine
def open_cluster(state: Integers, beside: int, draw: float) -> int:
    """Add an empty cluster just before or after another, or as its parent, child or sibling."""
    count = state[COUNT, 0]
    new, way = state[ORDER, count], int(6 * draw)
    _rotate(state, state[RANK, beside] + way % 2, count, count)
    state[COUNT, 0] += 1
    above = state[PARENT, beside]
    if way < 2:
        state[PARENT, new], state[PARENT, beside] = above, new
    else:
        state[PARENT, new] = above if way < 4 and above != ROOT else beside
    return new


@lean_subroutine
def close_cluster(state: Integers, empty: int, heir: int) -> None:
    """Remove a cluster. Its children go to `heir`, which rises to its place if it lay below."""
    count = state[COUNT, 0]
    if _descends(state, heir, empty):
        state[PARENT, heir] = state[PARENT, empty]
    for rank in range(count):
        if state[PARENT, state[ORDER, rank]] == empty:
            state[PARENT, state[ORDER, rank]] = heir
    _rotate(state, state[RANK, empty], state[RANK, empty] + 1, count - 1)
    state[COUNT, 0] -= 1


@lean_subroutine
def split(
    state: Integers, blocks: Integers, cells: Integers, profiles: Floats, i: int, j: int, new: int
) -> None:
    """Move to `new` the members of i's cluster that are more like `i` than like `j`."""
    old = state[LABEL, i]
    for k in range(state.shape[1]):
        if state[LABEL, k] == old and k != j:
            lead = 0.0
            for axis in range(profiles.shape[1]):
                middle = (profiles[i, axis] + profiles[j, axis]) / 2
                lead += (profiles[k, axis] - middle) * (profiles[i, axis] - profiles[j, axis])
            if lead > 0 or k == i:
                reassign(state, blocks, cells, k, new)


@lean_subroutine
def rewire_line(state: Integers, a: int, b: int, way: float, draw: float) -> None:
    """Reverse or rotate the stretch between two clusters, or swap them."""
    low, high = min(state[RANK, a], state[RANK, b]), max(state[RANK, a], state[RANK, b])
    if way < 0.25:
        ends = int(3 * draw)
        _reverse(state, low + (ends == 1), high - (ends == 2))
    elif way < 0.4:
        _reverse(state, low, high)
        _reverse(state, low + 1, high - 1)
    elif way < 0.7:
        _rotate(state, low, low + 1 if draw < 0.5 else high, high)
    elif way < 0.9:
        _rotate(state, low, low + 1 + int(draw * (high - low)), high)
    else:
        _rotate(state, low * (draw < 0.5), high, state[COUNT, 0] - 1)


@lean_subroutine
def rewire_tree(state: Integers, a: int, b: int, way: float, draw: float) -> None:
    """Swap two clusters, or cut above `a` and hang the part that is cut off from `b`, by `a`."""
    if way < 0.25:
        state[PARENT, a], state[PARENT, b] = state[PARENT, b], state[PARENT, a]
        for rank in range(state[COUNT, 0]):
            above = state[PARENT, state[ORDER, rank]]
            if above in (a, b):
                state[PARENT, state[ORDER, rank]] = a + b - above
        return
    top = a
    while draw < 0.4 and state[PARENT, top] != ROOT:
        top, draw = state[PARENT, top], draw / 0.4
    above = b
    if _descends(state, b, top):
        # The part stays where it is, with `a` at its head.
        above = state[PARENT, top]
    while above != top:
        following = state[PARENT, a]
        state[PARENT, a] = above
        above, a = a, following


@lean_subroutine
def _descends(state: Integers, node: int, ancestor: int) -> bool:
    while node != ROOT and node != ancestor:
        node = state[PARENT, node]
    return node == ancestor


@lean_subroutine
def _rotate(state: Integers, low: int, middle: int, high: int) -> None:
    """Among the ranks from `low` to `high`, bring those from `middle` on to the front."""
    _reverse(state, low, middle - 1)
    _reverse(state, middle, high)
    _reverse(state, low, high)


@lean_subroutine
def _reverse(state: Integers, low: int, high: int) -> None:
    while low < high:
        first, last = state[ORDER, low], state[ORDER, high]
        state[ORDER, low], state[ORDER, high] = last, first
        state[RANK, last], state[RANK, first] = low, high
        low, high = low + 1, high - 1
