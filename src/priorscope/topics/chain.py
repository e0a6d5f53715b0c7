"""One Markov chain, from its start to the best tree that it met."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from priorscope.arrays import Floats, Integers
from priorscope.topics.model import Model, sweep_and_score
from priorscope.topics.moves import full_sweep, level_pass
from priorscope.topics.start import find_start
from priorscope.topics.tree import Tree, build_tree

_PASSES_AVERAGED = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Chain:
    """The score after each sweep, and the best tree of the second half."""

    scores: Floats  # (sweeps,)
    paths: Integers  # (D, L) node ids
    word_counts: sparse.coo_array  # (K, V) mean tokens of each word at each node
    usage: Floats  # (D, L) mean tokens at each level
    eta: Floats
    alpha: Floats
    gamma: float


def run_chain(
    counts: sparse.csr_array, model: Model, sweeps: int, rng: np.random.Generator
) -> Chain:
    """Sample trees for a (D, V) count matrix with no empty rows."""
    tree = find_start(counts, model, sweeps, rng)
    scores, best_score = np.empty(sweeps), -np.inf
    for sweep in range(sweeps):
        tree = full_sweep(tree, rng)
        if sweep % 2:
            model.redraw(tree, rng)
        scores[sweep] = sweep_and_score(tree, rng)
        if sweep >= sweeps // 2 and scores[sweep] > best_score:
            best_score, best = scores[sweep], _snapshot(tree)

    tree = build_tree(tree.words, tree.starts, num_words=counts.shape[1], **best)
    word_counts, usage = np.zeros(tree.counts.shape, np.float32), np.zeros(tree.usage.shape)
    for _ in range(_PASSES_AVERAGED):
        level_pass(tree, rng)
        word_counts += tree.counts
        usage += tree.usage
    return Chain(
        scores=scores,
        paths=tree.paths,
        word_counts=sparse.coo_array(word_counts.T / _PASSES_AVERAGED),
        usage=usage / _PASSES_AVERAGED,
        eta=tree.eta,
        alpha=tree.alpha,
        gamma=float(tree.gamma[0]),
    )


def _snapshot(tree: Tree) -> dict[str, Any]:
    return {
        "labels": tree.paths.copy(),
        "token_levels": tree.token_levels.copy(),
        "eta": tree.eta.copy(),
        "alpha": tree.alpha.copy(),
        "gamma": tree.gamma[0],
    }
