"""How far chains agree about the tree."""

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from priorscope.arrays import Floats, Integers
from priorscope.numerics.diagnostics import LARGEST_R_HAT

LEAST_AGREEMENT = 0.9


def level_agreement(paths: Integers, others: list[Integers]) -> Floats:
    """(L − 1,) mean adjusted Rand index with the other trees, at each level below the root."""
    if not others:
        return np.full(paths.shape[1] - 1, np.nan)
    indices = [list(map(adjusted_rand_score, paths.T[1:], other.T[1:])) for other in others]
    return np.mean(indices, axis=0)


def node_support(paths: Integers, others: list[Integers]) -> Floats:
    """(K,) mean Jaccard overlap of each node's documents with its best match in each other tree."""
    support = np.full(paths.max() + 1, 0.0 if others else np.nan)
    for other in others:
        for ours, theirs in zip(paths.T, other.T, strict=True):
            both = contingency_matrix(ours, theirs)
            either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
            support[np.unique(ours)] += (both / either).max(axis=1) / len(others)
    return support


def convergence_warnings(agreement: Floats, r_hat: float) -> list[str]:
    """What the reader should not trust, if anything."""
    if (agreement < LEAST_AGREEMENT).any():
        levels = ", ".join(f"{value:.2f} at level {n}" for n, value in enumerate(agreement, 1))
        return [
            f"The chains found different trees (adjusted Rand index {levels}), so this is one of "
            "several readings of the documents. Trust the topics with high support."
        ]
    if np.isnan(r_hat):
        return ["The chains were too short to check. They need more sweeps."]
    if r_hat > LARGEST_R_HAT:
        return [
            f"The chains' scores had not settled (R-hat {r_hat:.2f}), so small branches and the "
            "words' levels may change with more sweeps."
        ]
    return []
