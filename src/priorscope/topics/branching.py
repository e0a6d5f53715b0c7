"""Undoing groupings of topics that have nothing in common.

Hierarchical LDA fills every level that it is given, so it puts unrelated topics under one node.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfTransformer

from priorscope.arrays import Floats, Integers
from priorscope.topics.tree import membership, number_nodes

# Of what sets a topic's documents apart, the part that a sibling's must share.
LEAST_SHARED = 0.15


def separate_unrelated(paths: Integers, counts: sparse.csr_array) -> Integers:
    """(D, L) paths in which an inner node is split wherever its children are unrelated."""
    profiles = sparse.csr_array(TfidfTransformer().fit_transform(counts.astype(float).sqrt()))
    for level in range(1, paths.shape[1] - 1):
        labels = paths.copy()
        for node in np.unique(paths[:, level]):
            inside = paths[:, level] == node
            outside = ~inside & (paths[:, level - 1] == paths[inside.argmax(), level - 1])
            children: Integers = np.unique(paths[inside, level + 1], return_inverse=True)[1]
            if outside.any():
                families = _families(profiles[inside], children, profiles[outside].mean(axis=0))
                children = families[children]
            labels[inside, level] = node * len(paths) + children
        paths = number_nodes(labels)
    return paths


def _families(profiles: sparse.csr_array, children: Integers, outsider: Floats) -> Integers:
    """A label for each child, shared by those that resemble each other more than an outsider."""
    sizes, sums = np.bincount(children), membership(children).T @ profiles
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    cosines = (sums @ sums.T).toarray() - np.diag(sizes)  # Without each document's with itself.
    with_outsider = sums @ outsider / sizes
    excess = cosines - pairs * np.add.outer(with_outsider, with_outsider) / 2
    within_children = excess.trace() / max(pairs.trace(), 1)
    return connected_components(excess > LEAST_SHARED * within_children * pairs)[1]
