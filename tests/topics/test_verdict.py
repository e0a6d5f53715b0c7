"""Whether there are topics, the consensus of the chains, and copied documents."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from priorscope.tables.corpus import as_corpus
from priorscope.tasks.runner import Runner
from priorscope.topics import TopicHierarchy, consensus, search, verdict
from priorscope.topics.branching import separate_unrelated
from priorscope.topics.chain import Chain, run_chain
from priorscope.topics.completion import completion_losses
from priorscope.topics.consensus import consensus_paths, level_agreement, node_support
from priorscope.topics.copies import near_originals
from priorscope.topics.model import Model
from priorscope.topics.start import cluster_documents
from priorscope.topics.tree import membership, number_nodes

QUICK = {"n_chains": 2, "n_sweeps": 4}
ZIPF = 1 / np.arange(2, 202) / np.sum(1 / np.arange(2, 202))


def edited(counts, share, rng):
    lost = rng.binomial(counts, share)
    return counts - lost + rng.multinomial(lost.sum(axis=1), ZIPF)


def flat_topics(rng, topics=4, each=10):
    labels = np.repeat(np.arange(topics), each)
    own = np.kron(np.eye(topics), np.full(10, 0.1))[labels]
    return rng.multinomial(60, np.hstack([np.tile(ZIPF, (len(labels), 1)), own]) / 2), labels


NULLS = {
    "independent": lambda rng: rng.multinomial(60, ZIPF, 30),
    "bursty": lambda rng: rng.multinomial(100, rng.dirichlet(40 * ZIPF, 30)),
    "unequal": lambda rng: rng.multinomial(np.geomspace(3, 600, 30).astype(int), ZIPF),
    "copies": lambda rng: rng.multinomial(60, ZIPF, 10).repeat(4, axis=0),
    "edited": lambda rng: edited(rng.multinomial(80, ZIPF, 10).repeat(4, axis=0), 0.05, rng),
}


@pytest.mark.parametrize("kind", NULLS)
def test_documents_without_topics_have_one(kind):
    counts = NULLS[kind](np.random.default_rng(0))
    model = TopicHierarchy(**QUICK).fit(counts)
    tree = model.result_
    assert tree.answer == tree.overview().index[0] == "nothing"
    assert tree.summary().startswith("No topics") and len(tree.to_frame()) == 1
    np.testing.assert_array_equal(model.predict(counts[:2]), np.zeros((2, 3)))
    np.testing.assert_allclose(model.transform(counts[:2]), np.ones((2, 1)))


def test_no_structure_is_reported_and_saved(cli, tmp_path):
    np.save(tmp_path / "counts.npy", NULLS["independent"](np.random.default_rng(0)))
    ran = cli("topics", tmp_path / "counts.npy", "--jobs", 1, "--out", tmp_path / "out")
    assert ran.out.index("nothing") < ran.out.index("flat") < ran.out.index("top words")
    assert TopicHierarchy.load(tmp_path / "out").paths_.shape == (30, 3)


def test_unrelated_topics_are_one_level():
    counts, labels = flat_topics(np.random.default_rng(0))
    model = TopicHierarchy(n_chains=3, n_sweeps=10).fit(counts)
    tree = model.result_
    assert tree.answer == "flat" and "4 topics in one level" in tree.summary()
    assert tree.paths.shape == (40, 2) and adjusted_rand_score(tree.paths[:, 1], labels) == 1
    np.testing.assert_array_equal(model.paths_, tree.paths[:, [0, 1, 1]])
    np.testing.assert_array_equal(model.predict(counts), model.paths_)


def test_only_related_topics_stay_under_one_node(fitted, library):
    counts, labels = flat_topics(np.random.default_rng(0))
    paired = number_nodes(np.column_stack([0 * labels, labels // 2, labels]))
    parted = separate_unrelated(paired, sparse.csr_array(counts))
    assert adjusted_rand_score(parted[:, 1], labels) == 1
    words = [[text.count(word) for word in fitted.vocabulary_] for text in library[0]]
    kept = separate_unrelated(fitted.paths_, sparse.csr_array(words))
    np.testing.assert_array_equal(kept, fitted.paths_)


def test_a_fold_chooses_its_words_from_its_own_documents(monkeypatch, library):
    widths = []

    def recording(counts, *others):
        widths.append(counts.shape[1])
        assert counts.shape[0] == 18
        return run_chain(counts, *others)

    monkeypatch.setattr(verdict, "run_chain", recording)
    texts = [f"{text} w{row}" for row, text in enumerate(library[0])]
    model = TopicHierarchy(min_documents=1, **QUICK).fit(texts)
    assert widths == [len(model.vocabulary_) - 6] * 4


def test_the_loss_is_of_probabilities_and_ignores_a_words_own_repeats():
    counts, labels = flat_topics(np.random.default_rng(0))
    training, paths = sparse.csr_array(counts), np.column_stack([0 * labels, labels + 1])
    once = sparse.csr_array(np.eye(counts.shape[1], dtype=int))
    losses = completion_losses(training, paths, once)
    # Each half of the vocabulary sums to one.
    np.testing.assert_allclose(np.exp(-losses).sum(axis=1), 2)
    np.testing.assert_allclose(completion_losses(training, paths, 9 * once), losses)


@pytest.mark.parametrize("linked", [3000, 40])
def test_the_consensus_outvotes_each_chains_mistakes(linked, monkeypatch):
    monkeypatch.setattr(consensus, "_MOST_LINKED", linked)
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(6), 15)
    trees = []
    for _ in range(9):
        leaves = np.where(rng.random(90) < 0.15, rng.integers(6, size=90), truth)
        trees.append(number_nodes(np.column_stack([0 * leaves, leaves // 2, leaves])))
    paths = consensus_paths(trees, 3, rng)
    assert adjusted_rand_score(paths[:, 1], truth // 2) == 1
    assert adjusted_rand_score(paths[:, 2], truth) == 1
    assert (level_agreement(paths, trees) < 0.9).all()


def test_chains_start_from_the_same_branches():
    rng, leaves = np.random.default_rng(0), np.arange(216) % 36
    tilts = 0.5 * rng.normal(size=(6, 200))[leaves // 6] + rng.normal(size=(36, 200))[leaves]
    counts = sparse.csr_array(rng.poisson(np.exp(tilts)))
    for _ in range(3):
        assert adjusted_rand_score(cluster_documents(counts, 3, rng)[:, 1], leaves // 6) > 0.8


def test_support_and_agreement():
    ours, theirs = np.array([[0, 1], [0, 1], [0, 2], [0, 2]]), np.array([[0, 1]] * 3 + [[0, 2]])
    np.testing.assert_allclose(node_support(ours, [theirs, ours]), [1, 5 / 6, 3 / 4])
    np.testing.assert_allclose(level_agreement(ours, [theirs, ours]), [0.5])
    assert np.isnan(node_support(ours, [ours])).all()
    first, second = np.random.default_rng(0).integers(3, size=(2, 30))
    index = consensus._expected_rand_index(first, membership(second), 1)
    assert index == pytest.approx(adjusted_rand_score(first, second))


@pytest.mark.parametrize(("branches", "answer"), [(1, "nothing"), (2, "flat")])
def test_the_answer_has_no_level_that_the_chains_lack(branches, answer, monkeypatch):
    labels = np.arange(20) % branches
    chain = Chain(scores=np.zeros(1), paths=number_nodes(np.column_stack([labels] * 3)))
    monkeypatch.setattr(search, "run_chain", lambda *_: chain)
    losses = np.random.default_rng(0).normal([[3], [2], [1]], 0.1, (3, 20))
    settings = {"model": Model(3), "sweeps": 1, "seed": 0, "runner": Runner()}
    rounds = [range(2), range(2, 5)]
    found = search.find_answer(sparse.eye_array(20), losses, rounds=rounds, **settings)
    assert (found.comparison.answer, found.paths.shape[1]) == (answer, branches)
    assert len(found.chains) == 2


def test_edited_copies_are_found_but_a_letterhead_makes_none():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(80, ZIPF, 20)
    both = sparse.csr_array(np.vstack([counts, edited(counts, 0.1, rng)]))
    assert near_originals(both).tolist() == [*range(20)] * 2
    letters = sparse.csr_array(np.hstack([counts, np.ones((20, 300), int)]))
    assert near_originals(letters).tolist() == [*range(20)]


def test_copies_change_nothing_and_take_their_originals_paths(fitted, library):
    tree = TopicHierarchy(**fitted.get_params()).fit(library[0] + library[0][:1] * 9).result_
    np.testing.assert_array_equal(tree.word_counts, fitted.result_.word_counts)
    assert tree.comparison == fitted.result_.comparison
    assert (tree.paths[24:] == tree.paths[0]).all()


def test_copies_of_training_documents_are_placed_but_not_scored(fitted, library, unseen):
    tree = fitted.result_.tested_on(as_corpus([*unseen[0], library[0][3].upper()]))
    assert tree.test.copied.tolist() == [False] * 8 + [True]
    assert tree.test.log_likelihood == pytest.approx(fitted.score(unseen[0]))
    assert "On 8 unseen" in tree.summary() and "1 test document copied" in tree.notes[-1]
    np.testing.assert_array_equal(tree.test.paths[-1], tree.paths[3])
    assert "perplexity" not in fitted.result_.tested_on(as_corpus(library[0])).summary()


def test_edited_copies_of_training_documents_are_not_scored(cli, tmp_path):
    rng = np.random.default_rng(0)
    training, fresh = np.split(rng.multinomial(80, ZIPF, 30), [20])
    np.save(tmp_path / "training.npy", training)
    np.save(tmp_path / "test.npy", np.vstack([fresh, edited(training[:5], 0.1, rng)]))
    files = tmp_path / "training.npy", "--test", tmp_path / "test.npy"
    found = cli("topics", *files, "--chains", 1, "--sweeps", 2, "--jobs", 1, "--json").json
    assert found["test"]["copied"] == [False] * 10 + [True] * 5
