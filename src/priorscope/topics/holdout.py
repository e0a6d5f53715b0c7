"""Setting documents aside, before anything is fitted or chosen."""

import numpy as np
from scipy import sparse

from priorscope.arrays import Flags
from priorscope.errors import InputError, Option
from priorscope.topics.copies import near_originals


def choose_held_out(counts: sparse.csr_array, share: float, rng: np.random.Generator) -> Flags:
    """A random `share` of the documents that have tokens. Copies of one stay together."""
    if not share:
        return np.zeros(counts.shape[0], bool)
    originals = near_originals(counts)
    candidates = np.unique(originals[counts.sum(axis=1) > 0])
    size = max(round(share * len(candidates)), 1)
    if size >= len(candidates):
        raise InputError(
            Option("holdout", share), " leaves none of the documents to fit. Lower it."
        )
    return np.isin(originals, rng.choice(candidates, size, replace=False))
