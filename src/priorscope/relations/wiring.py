"""A structure's wiring as a matrix, and as links between clusters."""

import numpy as np

from priorscope.arrays import Flags, Integers
from priorscope.relations.moves import COUNT, LABEL, ORDER, PARENT, RANK, ROOT, new_state
from priorscope.relations.table import Rule


def line_of(count: int) -> Integers:
    """The parents of clusters that follow each other in the order of their numbers."""
    return np.arange(count) - 1


def wiring(rule: Rule, parent: Integers) -> Flags:
    """Which blocks are wired, (K, K). Along a line, the clusters are numbered in order."""
    numbers = np.arange(len(parent))
    ahead = numbers - numbers[:, None]
    ahead = ahead % len(parent) if rule.closed else ahead
    wired = parent == numbers[:, None] if rule.branching else (ahead > 0) & (ahead <= rule.reach)
    wired = wired | wired.T if rule.both_ways else wired
    np.fill_diagonal(wired, rule.within)
    return wired


def links_of(rule: Rule, parent: Integers) -> Integers:
    """Each linked pair of clusters once, (E, 2). An order lists every pair that it implies."""
    wired = wiring(rule._replace(both_ways=False, within=False), parent)
    if rule.both_ways:
        wired &= ~np.tril(wired & wired.T)
    return np.argwhere(wired)


def numbered(rule: Rule, state: Integers) -> tuple[Integers, Integers]:
    """A state's labels and parents, with clusters numbered along the line or down the tree."""
    order = state[ORDER, : state[COUNT, 0]]
    if not rule.branching:
        return state[RANK, state[LABEL]], line_of(len(order))
    order = depth_first({int(cluster): int(state[PARENT, cluster]) for cluster in order})
    number = np.full(state.shape[1] + 1, ROOT)  # The root's parent looks up the last entry.
    number[order] = np.arange(len(order))
    return number[state[LABEL]], number[state[PARENT, order]]


def rooted_at_hub(rule: Rule, labels: Integers, parent: Integers) -> tuple[Integers, Integers]:
    """An undirected tree has no root of its own, so give it its most linked cluster."""
    if not (rule.branching and rule.both_ways):
        return labels, parent
    state = new_state(labels, parent)
    node, above = int(wiring(rule, parent).sum(axis=1).argmax()), ROOT
    while node != ROOT:
        state[PARENT, node], above, node = above, node, parent[node]
    return numbered(rule, state)


def depth_first(parents: dict[int, int]) -> Integers:
    """The nodes of a tree, each before its children."""
    children: dict[int, list[int]] = {}
    for node, parent in parents.items():
        children.setdefault(parent, []).append(node)
    order, waiting = [], children[ROOT]
    while waiting:
        order.append(waiting.pop())
        waiting += children.get(order[-1], [])[::-1]
    return np.array(order)
