"""The compiled vote against a plain count."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures.consensus import vote_shares


@given(seed=st.integers(0, 999), rows=st.integers(2, 30), clusters=st.integers(1, 5))
def test_each_drawn_cluster_votes_for_the_one_it_overlaps_most(seed, rows, clusters):
    labels, *draws = np.random.default_rng(seed).integers(clusters, size=(7, rows))
    expected = np.zeros((rows, labels.max() + 1))
    for draw in draws:
        for k in np.unique(draw):
            expected[draw == k, np.bincount(labels[draw == k]).argmax()] += 1
    shares, likeness = vote_shares(np.array(draws), labels)
    assert np.array_equal(shares, expected / len(draws))
    assert likeness == pytest.approx(np.mean([adjusted_rand_score(labels, d) for d in draws]))
