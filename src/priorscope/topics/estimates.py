"""The topics of a tree whose paths are settled."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priorscope.arrays import Floats, Integers
from priorscope.topics.model import Model
from priorscope.topics.moves import level_pass
from priorscope.topics.start import fit_levels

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
    counts: sparse.csr_array, paths: Integers, model: Model, rng: np.random.Generator
) -> Estimates:
    """Sample the tokens' levels and the hyperparameters, with each document kept on its path."""
    model = model.cut_to(paths.shape[1])
    tree = fit_levels(counts, paths, model, _PASSES_A_STAGE, rng)
    for _ in range(_PASSES_AVERAGED):
        level_pass(tree, rng)
        model.redraw(tree, rng)
    word_counts, usage = np.zeros(tree.counts.shape, np.float32), np.zeros(tree.usage.shape)
    for _ in range(_PASSES_AVERAGED):
        level_pass(tree, rng)
        word_counts += tree.counts
        usage += tree.usage
    return Estimates(
        word_counts=word_counts.T / _PASSES_AVERAGED,
        usage=usage / _PASSES_AVERAGED,
        eta=tree.eta,
        alpha=tree.alpha,
        gamma=float(tree.gamma[0]),
    )
