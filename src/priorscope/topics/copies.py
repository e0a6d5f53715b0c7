"""Finding the documents that are copies of one another, exactly or but for a few words."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from priorscope.arrays import Flags, Integers
from priorscope.selection.comparison import ALPHA
from priorscope.tables.seen import digests_of

# Of the difference between two independent draws from the same word frequencies.
LARGEST_DIFFERENCE = 0.5
_HASHES = 16


def document_digests(counts: sparse.csr_array, words: tuple[str, ...]) -> Integers:
    """(D,) numbers that documents share if they use the same words equally often."""
    return counts.astype(np.int64) @ digests_of(word.encode(errors="replace") for word in words)


def exact_originals(counts: sparse.csr_array) -> Integers:
    """For each row of (D, V) counts, the first row that has the same counts."""
    salts = np.random.default_rng(0).integers(2**63, size=counts.shape[1])
    return _first_alike(counts.astype(np.int64) @ salts)


def near_originals(counts: sparse.csr_array) -> Integers:
    """For each row, the first of which it is an exact or an edited copy, or else itself."""
    originals, first = exact_originals(counts), np.arange(counts.shape[0])
    distinct = np.unique(originals[counts.sum(axis=1) > 0])
    if len(distinct) > 1:
        first[distinct] = distinct[_first_alike(_edited_copies(counts[distinct]))]
    return first[originals]


def copies_of(training: sparse.csr_array, unseen: sparse.csr_array) -> Flags:
    """Which `unseen` rows are exact or edited copies of a `training` row. An empty one is not."""
    known = training.shape[0]
    originals = near_originals(sparse.vstack([training, unseen], format="csr"))
    return (originals[known:] < known) & (unseen.sum(axis=1) > 0)


def _first_alike(labels: Integers) -> Integers:
    _, first, group = np.unique(labels, return_index=True, return_inverse=True)
    return first[group]


def _edited_copies(counts: sparse.csr_array) -> Integers:
    """Labels that near copies share. Sorting by MinHash (Broder, 1997) makes them neighbours."""
    rng, hashes = np.random.default_rng(0), []
    for _ in range(_HASHES):
        draws = rng.exponential(size=counts.shape[1])[counts.indices] / counts.data
        hashes.append(np.minimum.reduceat(draws, counts.indptr[:-1]))
    links = []
    for start in range(0, _HASHES, 2):
        order = np.lexsort(hashes[start : start + 2])
        pairs = np.array([order[:-1], order[1:]])
        links.append(pairs[:, _are_copies(counts, *pairs)])
    ends = np.hstack(links)
    graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (counts.shape[0],) * 2)
    return connected_components(graph)[1]


def _are_copies(counts: sparse.csr_array, first: Integers, second: Integers) -> Flags:
    """Whether pairs of rows differ far less than chance would make them, by a χ² statistic.

    Rare words weigh most, so that a letterhead doesn't make letters copies.
    """
    documents = counts.shape[0]
    total, difference = counts[first] + counts[second], counts[first] - counts[second]
    used, reciprocal = total.sign(), total.astype(float).power(-1)
    # Given a word's total n, its term has a mean of 1 and a variance of 2 − 2/n.
    terms = difference.power(2) * reciprocal
    spread = np.sqrt(2 * (used - reciprocal).sum(axis=1))
    beyond_chance = (terms - used).sum(axis=1) < ndtri(ALPHA / documents) * spread
    rarity = np.log((documents + 1) / np.maximum(counts.sign().sum(axis=0), 1))
    return beyond_chance & (terms @ rarity < LARGEST_DIFFERENCE * (used @ rarity))
