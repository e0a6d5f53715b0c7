"""A Metropolis move that swaps the topics of a node and its only child.

Until it has a second child, nothing says which of the two is the general topic. The wrong order
keeps out the siblings that would say so.
"""

import numpy as np
from scipy.special import gammaln

from priorscope.topics.tree import Tree


def swap_levels(tree: Tree, rng: np.random.Generator) -> None:
    """Propose the swap for each only child, with probability one half, a level at a time."""
    for level in range(1, len(tree.eta)):
        only = (tree.sizes > 0) & (tree.node_levels == level)
        only &= tree.sizes == tree.sizes[tree.parents]
        for child in np.flatnonzero(only & (rng.random(len(only)) < 0.5)):
            _propose(tree, int(child), rng)


def _propose(tree: Tree, child: int, rng: np.random.Generator) -> None:
    nodes = np.array([tree.parents[child], child])
    levels = tree.node_levels[nodes]
    documents = np.flatnonzero(tree.paths[:, levels[1]] == child)
    counts, totals, usage = tree.counts[:, nodes], tree.totals[nodes], tree.usage[documents]
    mass = len(counts) * tree.eta[levels]

    def log_probability(order: slice) -> float:
        topics = tree.log_gammas[levels, counts[:, order]].sum()
        shares = gammaln(usage[:, levels[order]] + tree.alpha[levels]).sum()
        return topics - gammaln(totals[order] + mass).sum() + shares

    if np.log(rng.random()) < log_probability(np.s_[::-1]) - log_probability(np.s_[:]):
        tree.counts[:, nodes], tree.totals[nodes] = counts[:, ::-1], totals[::-1]
        swapped = np.arange(len(tree.eta))
        swapped[levels] = levels[::-1]
        tree.usage[documents] = usage[:, swapped]
        for start, end in zip(tree.starts[documents], tree.ends[documents], strict=True):
            tree.token_levels[start:end] = swapped[tree.token_levels[start:end]]
