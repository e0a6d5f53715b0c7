"""The topics of a tree whose paths are settled."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priorscope.arrays import Flags, Floats, Integers
from priorscope.topics.model import Model
from priorscope.topics.moves import level_pass
from priorscope.topics.start import fit_levels, joined_by

_PASSES_A_STAGE = 40
_PASSES_AVERAGED = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimates:
    word_counts: Floats  # (K, V) mean tokens of each word at each node
    usage: Floats  # (D, L) mean tokens at each level
    eta: Floats
    alpha: Floats
    gamma: float


def estimate_topics(
    counts: sparse.csr_array,
    paths: Integers,
    sampled: Flags,
    model: Model,
    rng: np.random.Generator,
) -> Estimates:
    """Sample the tokens' levels and the hyperparameters, with each document kept on its path.

    The documents that were `sampled` settle first, and the rest follow them.
    """
    model, order = model.cut_to(paths.shape[1]), np.argsort(~sampled, kind="stable")
    tree = fit_levels(counts[sampled], paths[sampled], model, _PASSES_A_STAGE, rng)
    if not sampled.all():
        tree = joined_by(tree, counts[~sampled], paths[order], rng)
    nodes = np.zeros(len(tree.sizes), np.int64)  # The tree may number tied siblings otherwise.
    nodes[paths[order]] = tree.paths
    for _ in range(_PASSES_AVERAGED):
        level_pass(tree, rng)
        model.redraw(tree, rng)
    word_counts, usage = np.zeros(tree.counts.shape, np.float32), np.zeros(tree.usage.shape)
    for _ in range(_PASSES_AVERAGED):
        level_pass(tree, rng)
        word_counts += tree.counts
        usage += tree.usage
    return Estimates(
        word_counts=word_counts.T[nodes] / _PASSES_AVERAGED,
        usage=usage[np.argsort(order)] / _PASSES_AVERAGED,
        eta=tree.eta,
        alpha=tree.alpha,
        gamma=float(tree.gamma[0]),
    )
