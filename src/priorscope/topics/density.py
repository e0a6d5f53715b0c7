"""The joint probability of a state, in the three factors that η, α and γ each control."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln

from priorscope.arrays import Floats
from priorscope.topics.tree import Tree


def log_joint(tree: Tree) -> float:
    """log p(words, levels, paths | η, α, γ), with topics and level shares integrated out."""
    words = sum(words_given_eta(tree, level)(eta) for level, eta in enumerate(tree.eta))
    return words + levels_given_alpha(tree)(tree.alpha) + paths_given_gamma(tree)(tree.gamma[0])


def words_given_eta(tree: Tree, level: int) -> Callable[[float], float]:
    """η ↦ Σ_k [log Γ(Vη) − log Γ(Vη + n_k) + Σ_w (log Γ(η + n_kw) − log Γ(η))], over a level."""
    nodes = np.flatnonzero((tree.sizes > 0) & (tree.node_levels == level))
    counts, totals, num_words = (
        tree.counts.take(nodes, axis=1),
        tree.totals[nodes],
        len(tree.counts),
    )
    values, repeats = np.unique(counts[counts > 0], return_counts=True)

    def log_probability(eta: float) -> float:
        words = repeats @ (gammaln(eta + values) - gammaln(eta))
        return float(words + (gammaln(num_words * eta) - gammaln(num_words * eta + totals)).sum())

    return log_probability


def levels_given_alpha(tree: Tree) -> Callable[[Floats], float]:
    """α ↦ the Dirichlet–multinomial log probability of every document's levels."""
    lengths, length_repeats = np.unique(tree.usage.sum(axis=1), return_counts=True)
    depth = len(tree.alpha)
    keys, repeats = np.unique(tree.usage * depth + np.arange(depth), return_counts=True)
    values, levels = np.divmod(keys, depth)

    def log_probability(alpha: Floats) -> float:
        shares = repeats @ (gammaln(alpha[levels] + values) - gammaln(alpha)[levels])
        whole = length_repeats @ (gammaln(alpha.sum()) - gammaln(alpha.sum() + lengths))
        return float(shares + whole)

    return log_probability


def paths_given_gamma(tree: Tree) -> Callable[[float], float]:
    """γ ↦ the nested Chinese restaurant process's log probability of the paths."""
    tables = tree.sizes[(tree.sizes > 0) & (tree.node_levels > 0)]
    restaurants = tree.sizes[(tree.sizes > 0) & (tree.node_levels < len(tree.eta) - 1)]
    seated = gammaln(tables).sum()

    def log_probability(gamma: float) -> float:
        arrivals = (gammaln(gamma) - gammaln(gamma + restaurants)).sum()
        return float(len(tables) * np.log(gamma) + seated + arrivals)

    return log_probability
