"""Setting documents aside, before anything is fitted or chosen."""

import numpy as np
from scipy import sparse

from priorscope.arrays import Flags, Integers
from priorscope.errors import InputError, Option


def choose_held_out(counts: sparse.csr_array, share: float, rng: np.random.Generator) -> Flags:
    """A random `share` of the documents that have tokens. Copies of one stay together."""
    if not share:
        return np.zeros(counts.shape[0], bool)
    originals = _originals(counts)
    candidates = np.unique(originals[counts.sum(axis=1) > 0])
    size = max(round(share * len(candidates)), 1)
    if size >= len(candidates):
        raise InputError(
            Option("holdout", share), " leaves none of the documents to fit. Lower it."
        )
    return np.isin(originals, rng.choice(candidates, size, replace=False))


def _originals(counts: sparse.csr_array) -> Integers:
    """For each row, the first row that has the same counts."""
    counts = counts.sorted_indices()
    first: dict[tuple[bytes, bytes], int] = {}
    originals = np.empty(counts.shape[0], np.int64)
    for row in range(len(originals)):
        cells = slice(counts.indptr[row], counts.indptr[row + 1])
        content = counts.indices[cells].tobytes(), counts.data[cells].tobytes()
        originals[row] = first.setdefault(content, row)
    return originals
