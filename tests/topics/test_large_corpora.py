"""A tree that is found from a sample of the documents."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from priorscope.topics import TopicHierarchy, subsample

LEAVES = np.random.default_rng(0).permutation(np.repeat(np.arange(6), [90, 70, 60, 60, 60, 60]))


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(subsample, "SAMPLED_DOCUMENTS", 80)
    monkeypatch.setattr(subsample, "SAMPLED_TOKENS", 1)


def corpus(strength):
    """Ninety common words, twenty for each of three branches, and ten for each of six leaves."""
    own = np.hstack([np.eye(3)[LEAVES // 2].repeat(2, axis=1), np.eye(6)[LEAVES]]).repeat(
        10, axis=1
    )
    weights = np.hstack([np.ones((len(LEAVES), 90)), strength * own + 0.001])
    return np.random.default_rng(1).multinomial(60, weights / weights.sum(axis=1, keepdims=True))


def test_every_document_takes_its_path_and_counts_towards_the_topics():
    counts = corpus(4)
    counts[7] = 0
    tree = TopicHierarchy(n_chains=3).fit(counts).result_
    assert any("random 80 of the documents" in note for note in tree.notes)
    assert np.flatnonzero(~tree.fitted).tolist() == [7]
    assert adjusted_rand_score(LEAVES // 2, tree.paths[:, 1]) > 0.98
    assert adjusted_rand_score(LEAVES, tree.paths[:, 2]) > 0.98
    assert tree.word_counts.sum(axis=0) == pytest.approx(counts.sum(axis=0), rel=1e-5)
    holders = tree.word_counts[:, 150:].reshape(-1, 6, 10).sum(axis=2).argmax(axis=0)
    assert np.mean(holders[LEAVES] == tree.paths[:, 2]) > 0.99
    at_leaves = counts[:, 150:].sum(axis=1)[tree.fitted]
    assert np.corrcoef(at_leaves, tree.level_shares[tree.fitted, 2])[0, 1] > 0.8


def test_a_large_corpus_without_topics_has_only_a_root():
    tree = TopicHierarchy(n_chains=2).fit(corpus(0)).result_
    assert (tree.answer, tree.paths.shape) == ("nothing", (400, 1))
