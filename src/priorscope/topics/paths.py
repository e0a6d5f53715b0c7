"""Gibbs moves that give a document, or a whole subtree, a new path while its levels stay."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine
from priorscope.topics.seating import (
    anchor_log_priors,
    attach,
    detach,
    draw,
    has_room,
    log_rising,
    nodes_at,
    pack_bag,
)
from priorscope.topics.tree import Tree


@kernel
def regraft(
    tree: Tree, members: Integers, bounds: Integers, cut: int, rng: np.random.Generator
) -> int:
    """Draw each group's path above `cut` from its conditional (Blei et al., 2003, section 4).

    A path's weight is its prior times, for every node on it, the Dirichlet–multinomial probability
    of the group's words at that level. The root is on every path, so its words don't matter.
    Returns the number of groups done, which falls short if the tree runs out of slots.
    """
    num_words = len(tree.counts)
    tally = np.zeros(num_words, np.int32)
    bags = np.empty((cut, num_words + 1, 2), np.int32)
    bag_sizes = np.zeros(cut, np.int64)
    for index in range(len(bounds) - 1):
        if not has_room(tree):
            return index
        group = members[bounds[index] : bounds[index + 1]]
        path = tree.paths[group[0]]
        detach(tree, group, cut)
        for level in range(1, cut):
            bag_sizes[level] = pack_bag(tree, group, level, tally, bags[level])
            _pour(tree, bags[level, : bag_sizes[level]], path[level], -1)

        log_weights = anchor_log_priors(tree, len(group), cut)
        # Likelihoods are relative to a path of new nodes, so the nodes below an anchor add nothing.
        gains = np.zeros(len(log_weights))
        for level in range(1, cut):
            nodes = nodes_at(tree, level)
            fits = _log_gains(tree, bags[level, : bag_sizes[level]], level, nodes)
            for place, node in enumerate(nodes):
                gains[node] = gains[tree.parents[node]] + fits[place]
                log_weights[node] += gains[node]

        attach(tree, group, cut, draw(log_weights, rng.random()))
        for level in range(1, cut):
            _pour(tree, bags[level, : bag_sizes[level]], path[level], 1)
    return len(bounds) - 1


@subroutine
def _pour(tree: Tree, bag: Integers, node: int, sign: int) -> None:
    for row in range(len(bag)):
        tree.counts[bag[row, 0], node] += sign * bag[row, 1]
        tree.totals[node] += sign * bag[row, 1]


@subroutine
def _log_gains(tree: Tree, bag: Integers, level: int, nodes: Integers) -> Floats:
    """log p(bag | node's words) − log p(bag | no words), for each node."""
    log_gammas, mass = tree.log_gammas[level], len(tree.counts) * tree.eta[level]
    gains, alone, tokens = np.zeros(len(nodes)), 0.0, 0
    for row in range(len(bag)):
        counts, shifted = tree.counts[bag[row, 0]], log_gammas[bag[row, 1] :]
        for place in range(len(nodes)):
            # Unsigned indices spare the check for negative ones, in the sampler's hottest loop.
            count = np.uint32(counts[np.uint64(nodes[place])])
            gains[place] += shifted[count] - log_gammas[count]
        alone += shifted[0]
        tokens += bag[row, 1]
    alone -= log_rising(mass, tokens)
    for place in range(len(nodes)):
        gains[place] -= alone + log_rising(mass + tree.totals[nodes[place]], tokens)
    return gains
