"""A large corpus: its tree is found from a sample of the documents, and the rest then join it."""

import numpy as np
from scipy import sparse

from priorscope.arrays import Flags, Integers
from priorscope.topics.completion import likeliest_leaves
from priorscope.topics.tree import number_nodes

# A sample has at least this many documents, and at least about this many tokens.
SAMPLED_DOCUMENTS, SAMPLED_TOKENS = 3000, 300_000


def choose_sample(lengths: Integers, among: Flags, rng: np.random.Generator) -> Flags:
    """A random sample of the documents `among`; or all of them, unless that saves much."""
    size = max(SAMPLED_DOCUMENTS, round(SAMPLED_TOKENS / lengths[among].mean()))
    if 1.5 * size > among.sum():
        return among
    return np.isin(np.arange(len(among)), rng.choice(np.flatnonzero(among), size, replace=False))


def extended(paths: Integers, counts: sparse.csr_array, sampled: Flags) -> Integers:
    """A path for each row of (D, V) `counts`, given the `paths` of those that were `sampled`."""
    if sampled.all():
        return paths
    _, first = np.unique(paths[:, -1], return_index=True)
    labels = paths[first[likeliest_leaves(counts[sampled], paths, counts)]]
    labels[sampled] = paths
    return number_nodes(labels)
