"""A Metropolis move that splits a node in two, or merges two siblings (Dahl, 2003).

What is shared out is the node's children, each with its whole subtree, or a leaf's documents.
"""

import math

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.numerics.jit import kernel
from priorscope.topics.seating import log_rising, pack_bag
from priorscope.topics.tree import Tree, groups_at


def split_or_merge(tree: Tree, level: int, rng: np.random.Generator) -> None:
    """Pick two documents under one parent: split their node if they share it, else merge theirs.

    Needs one free slot.
    """
    paths = tree.paths
    first = rng.integers(len(paths))
    cousins = np.flatnonzero(paths[:, level - 1] == paths[first, level - 1])
    second = cousins[rng.integers(len(cousins))]
    below = slice(level + 1, level + 2)
    if first == second or (paths[first, below] == paths[second, below]).any():
        return
    node, other = paths[first, level], paths[second, level]
    documents = cousins[(paths[cousins, level] == node) | (paths[cousins, level] == other)]
    members, bounds = groups_at(tree, level + 1, documents, rng)
    group_of = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    founders = group_of[members == first][0], group_of[members == second][0]
    order = np.concatenate([founders, np.delete(np.arange(len(bounds) - 1), founders)])

    splitting = node == other
    sides = paths[members[bounds[:-1]], level] != node
    sides[founders[1]] = True
    uniforms = rng.random(len(order) if splitting else 0)
    log_odds, halves = _share_out(tree, members, bounds, order, level, sides, uniforms)
    if math.log(rng.random()) >= (log_odds if splitting else -log_odds):
        return
    if splitting:
        other = int(np.argmin(tree.sizes))
        tree.parents[other], tree.node_levels[other] = tree.parents[node], level
        _transfer(tree, members[sides[group_of]], halves[1], node, other)
    else:
        _transfer(tree, members[sides[group_of]], halves[1], other, node)


def _transfer(tree: Tree, documents: Integers, words: Integers, source: int, target: int) -> None:
    level = tree.node_levels[source]
    tree.paths[documents, level] = target
    tree.parents[tree.paths[documents, level + 1 : level + 2]] = target
    for node, sign in ((source, -1), (target, 1)):
        tree.counts[:, node] += sign * words
        tree.totals[node] += sign * words.sum()
        tree.sizes[node] += sign * len(documents)


@kernel
def _share_out(
    tree: Tree,
    members: Integers,
    bounds: Integers,
    order: Integers,
    level: int,
    sides: Flags,
    uniforms: Floats,
) -> tuple[float, Integers]:
    """Deal groups to two empty nodes, drawing `sides` after the first two if given `uniforms`.

    Returns log p(split) − log p(merged) − log q(sides), and the (3, V) words of the two nodes and
    of their union.
    """
    num_words, gamma = len(tree.counts), tree.gamma[0]
    log_gammas, mass = tree.log_gammas[level], num_words * tree.eta[level]
    tally, bag = np.zeros(num_words, np.int32), np.empty((num_words + 1, 2), np.int32)
    counts = np.zeros((3, num_words), np.int32)
    totals, sizes, fits = np.zeros(3, np.int64), np.zeros(3, np.int64), np.zeros(3)
    log_odds = 0.0
    for turn, index in enumerate(order):
        group = members[bounds[index] : bounds[index + 1]]
        size, rows, tokens = len(group), pack_bag(tree, group, level, tally, bag), 0
        for row in range(rows):
            tokens += bag[row, 1]
        for node in range(3):
            if sizes[node]:
                fit = log_rising(float(sizes[node]), size)
            else:
                fit = math.log(gamma) + math.lgamma(size)
            if level < len(tree.eta) - 1:
                fit -= log_rising(gamma + sizes[node], size)
            for row in range(rows):
                count = counts[node, bag[row, 0]]
                fit += log_gammas[count + bag[row, 1]] - log_gammas[count]
            fits[node] = fit - log_rising(mass + totals[node], tokens)

        either = fits[turn] if turn < 2 else np.logaddexp(fits[0], fits[1])
        if turn >= 2 and len(uniforms):
            sides[index] = uniforms[turn] < math.exp(fits[1] - either)
        log_odds += either - fits[2]
        for node in (1 if sides[index] else 0, 2):
            totals[node] += tokens
            sizes[node] += size
            for row in range(rows):
                counts[node, bag[row, 0]] += bag[row, 1]
    return log_odds, counts
