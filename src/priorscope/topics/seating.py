"""Kernels that all moves share: taking a group of documents off the tree and putting it back.

A group is cut at a level. It keeps its own nodes from that level down and hangs from a path above.
One document, cut below the last level, is the smallest group. A group is put back at an *anchor*:
the deepest existing node of its new path, below which new nodes fill the gap.
"""

import math

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine
from priorscope.topics.tree import Tree


@subroutine
def log_rising(base: float, steps: int) -> float:
    """log Γ(base + steps) − log Γ(base)."""
    return math.log(base) if steps == 1 else math.lgamma(base + steps) - math.lgamma(base)


@subroutine
def nodes_at(tree: Tree, level: int) -> Integers:
    nodes, found = np.empty(len(tree.sizes), np.int64), 0
    for node in range(len(nodes)):
        if tree.sizes[node] > 0 and tree.node_levels[node] == level:
            nodes[found] = node
            found += 1
    return nodes[:found]


@kernel
def has_room(tree: Tree) -> bool:
    """Whether enough slots are free for a whole new path."""
    free = 0
    for size in tree.sizes:
        free += size == 0
    return free >= len(tree.eta)


@subroutine
def pack_bag(tree: Tree, group: Integers, level: int, tally: Integers, bag: Integers) -> int:
    """Write a group's (word, count) pairs at one level to `bag`, and return how many there are.

    `tally` is (V,) scratch, zero before and after.
    """
    words, token_levels, size = tree.words, tree.token_levels, 0
    for document in group:
        for token in range(tree.starts[document], tree.ends[document]):
            word, here = words[token], token_levels[token] == level
            bag[size, 0] = word
            size += here & (tally[word] == 0)
            tally[word] += here
    for row in range(size):
        bag[row, 1] = tally[bag[row, 0]]
        tally[bag[row, 0]] = 0
    return size


@subroutine
def detach(tree: Tree, group: Integers, cut: int) -> int:
    """Take a group's documents out of the nodes above `cut`. Returns the anchor that undoes it."""
    anchor = 0
    for level in range(cut):
        node = tree.paths[group[0], level]
        tree.sizes[node] -= len(group)
        if tree.sizes[node] > 0:
            anchor = node
    return anchor


@subroutine
def attach(tree: Tree, group: Integers, cut: int, anchor: int) -> None:
    """Hang a detached group from an anchor. Its words are left to the caller."""
    path, node = tree.paths[group[0]], anchor
    for level in range(tree.node_levels[anchor], -1, -1):
        path[level] = node
        tree.sizes[node] += len(group)
        node = tree.parents[node]
    node = 0
    for level in range(tree.node_levels[anchor] + 1, cut):
        while tree.sizes[node] > 0:
            node += 1
        path[level] = node
        tree.sizes[node] = len(group)
        tree.parents[node] = path[level - 1]
        tree.node_levels[node] = level
    if cut < len(path):
        tree.parents[path[cut]] = path[cut - 1]
    for document in group:
        for level in range(cut):
            tree.paths[document, level] = path[level]


@subroutine
def anchor_log_priors(tree: Tree, size: int, cut: int) -> Floats:
    """(K,) log nested-restaurant probability that `size` detached documents hang from each slot."""
    depth, gamma = tree.paths.shape[1], tree.gamma[0]
    log_priors = np.full(len(tree.sizes), -np.inf)
    passing = np.zeros(len(tree.sizes))
    new_table = math.log(gamma) + math.lgamma(size)
    new_node = new_table - log_rising(gamma, size)
    passing[0] = -log_rising(gamma + tree.sizes[0], size)
    log_priors[0] = passing[0] + new_table + (cut - 1) * new_node
    for level in range(1, cut):
        for node in nodes_at(tree, level):
            reach = passing[tree.parents[node]] + log_rising(float(tree.sizes[node]), size)
            if level == depth - 1:
                log_priors[node] = reach
            else:
                passing[node] = reach - log_rising(gamma + tree.sizes[node], size)
                log_priors[node] = passing[node] + new_table + (cut - 1 - level) * new_node
    return log_priors


@subroutine
def draw(log_weights: Floats, uniform: float) -> int:
    """An index, with probability proportional to exp(log weight)."""
    best = 0
    for index in range(len(log_weights)):
        if log_weights[index] > log_weights[best]:
            best = index
    cumulative, total = np.empty(len(log_weights)), 0.0
    for index in range(len(log_weights)):
        gap = log_weights[index] - log_weights[best]
        if gap > -40.0:
            total += math.exp(gap)
        cumulative[index] = total
    for index in range(len(log_weights)):
        if cumulative[index] > uniform * total:
            return index
    return best
