"""One Markov chain, from its start to the tree that it ends on."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priorscope.arrays import Floats, Integers
from priorscope.topics.branching import separate_unrelated
from priorscope.topics.model import Model, sweep_and_score
from priorscope.topics.moves import full_sweep
from priorscope.topics.start import find_start
from priorscope.topics.tree import number_nodes


@dataclass(frozen=True, kw_only=True, eq=False)
class Chain:
    scores: Floats  # (sweeps,)
    paths: Integers  # (D, L) node ids


def run_chain(
    counts: sparse.csr_array, model: Model, sweeps: int, rng: np.random.Generator
) -> Chain:
    """Sample trees for a (D, V) count matrix with no empty rows."""
    tree = find_start(counts, model, sweeps, rng)
    scores = np.empty(sweeps)
    for sweep in range(sweeps):
        tree = full_sweep(tree, rng)
        if sweep % 2:
            model.redraw(tree, rng)
        scores[sweep] = sweep_and_score(tree, rng)
    return Chain(scores=scores, paths=separate_unrelated(number_nodes(tree.paths), counts))
