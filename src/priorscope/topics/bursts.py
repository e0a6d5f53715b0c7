"""Telling whether documents repeat their own words more than their topics explain.

In natural text, one use of a word invites more. Hierarchical LDA can explain such bursts only by
giving every few documents a leaf of their own, so they are better left uncounted.
"""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

_LARGEST_EXCESS = 1.25
# Past this many uses of each word, which words occur says too little about a document.
_MOST_USES = 4
_SAMPLE = 200
_MOST_NEIGHBOURS = 50_000


def is_bursty(counts: sparse.csr_array) -> bool:
    """Whether a (D, V) matrix with no empty rows is better modelled with each word counted once."""
    return bool(
        counts.sum() <= _MOST_USES * counts.nnz and excess_repeats(counts) > _LARGEST_EXCESS
    )


def excess_repeats(counts: sparse.csr_array) -> float:
    """How much likelier two tokens are to match within a document than with its closest neighbour.

    Documents on one path share their words' probabilities, so under the model this is near 1.
    Half of the vocabulary finds the neighbours, and the other half is tested, lest chance matches
    count twice. Matches are weighted by their word's rarity, and the median document is returned.
    """
    if min(counts.shape) < 2:
        return 1.0
    counts = counts[:: counts.shape[0] // _MOST_NEIGHBOURS + 1]
    rows = np.arange(0, counts.shape[0], counts.shape[0] // _SAMPLE + 1)
    by_frequency = np.argsort(counts.sum(axis=0), kind="stable")
    finding, tested = counts[:, by_frequency[::2]], counts[:, by_frequency[1::2]]
    profiles = sparse.csr_array(TfidfTransformer().fit_transform(finding))
    similarity = (profiles[rows] @ profiles.T).toarray()
    similarity[np.arange(len(rows)), rows] = -1
    neighbours = similarity.argmax(axis=1)

    lengths, rarity = counts.sum(axis=1), 1 / np.maximum(tested.sum(axis=0), 1)
    own = tested[rows]
    within = (own * own - own) @ rarity / np.maximum(lengths[rows] - 1, 1)
    across = (own * tested[neighbours]) @ rarity / lengths[neighbours]
    return float(np.median((within + 1e-12) / (across + 1e-12)))
