"""The estimator, its predictions, its report and its command."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from priorscope import InputError, load
from priorscope.topics import TopicHierarchy, sample_corpus, sample_paths
from priorscope.topics.bursts import is_bursty
from priorscope.topics.placement import _follow, list_routes, place

QUICK = {"n_chains": 1, "n_sweeps": 4}


def recovery(paths, labels):
    return min(map(adjusted_rand_score, paths.T[1:], labels.T))


def test_recovers_a_tree_from_text(fitted, library):
    tree = fitted.result_
    assert recovery(fitted.paths_, library[1]) == 1
    assert set(tree.top_words(0, 4)) == {"study", "result", "method", "report"}
    assert set(tree.top_words(fitted.paths_[0, 1], 4)) == {"animal", "wild", "habitat", "species"}
    assert set(tree.top_words(fitted.paths_[0, 2], 4)) == {"bird", "wing", "nest", "feather"}
    assert set(tree.examples(fitted.paths_[0, 2])) <= set(range(6))
    assert tree.support[tree.levels == 2].min() == tree.agreement[-1] == 1
    np.testing.assert_allclose(fitted.components_.sum(axis=1), 1)


def test_recovers_a_planted_tree_and_its_hyperparameters():
    corpus = sample_corpus(seed=100)
    tree = TopicHierarchy(n_chains=1).fit(corpus.counts).result_
    assert recovery(tree.paths, corpus.paths[:, 1:]) >= 0.95
    np.testing.assert_allclose(tree.eta[1:], 0.1, rtol=0.5)
    np.testing.assert_allclose(tree.alpha, 10, rtol=0.6)


def test_bursts_are_noticed_and_left_uncounted():
    corpus = sample_corpus(150, length=150, words=1000, eta=0.05, alpha=5, seed=101)
    means = np.einsum("dl,dlv->dv", corpus.level_shares, corpus.topics[corpus.paths])
    rng = np.random.default_rng(0)
    bursty = rng.multinomial(150, [rng.dirichlet(150 * mean + 1e-12) for mean in means])
    assert not is_bursty(sparse.csr_array(corpus.counts))
    tree = TopicHierarchy(n_chains=1, n_sweeps=40).fit(bursty).result_
    assert not tree.count_repeats
    assert tree.word_counts.sum() == pytest.approx(np.count_nonzero(bursty))
    assert adjusted_rand_score(tree.paths[:, 2], corpus.paths[:, 2]) > 0.7


def test_unseen_documents_find_their_paths(fitted, unseen):
    placed = fitted.place(unseen[0])
    np.testing.assert_array_equal(placed.paths, fitted.paths_[::3])
    assert placed.novelty.max() < 0.1
    assert fitted.score(unseen[0]) == pytest.approx(-np.log(12), abs=0.15)
    assert placed.baseline < placed.log_likelihood - 0.5
    assert fitted.place(unseen[0][3:4]).log_likelihoods[0] == placed.log_likelihoods[3]
    assert fitted.place(["bird drum fish piano " * 20]).novelty[0] > 0.9
    np.testing.assert_allclose(fitted.transform(unseen[0]).sum(axis=1), 1)
    assert np.isnan(fitted.score(["zebra"]))


def test_predictions_are_probabilities():
    paths, rng = sample_paths(12, gamma=2, seed=1), np.random.default_rng(0)
    routes, log_priors = list_routes(paths, gamma=2)
    assert logsumexp(log_priors) == pytest.approx(0)
    counts = np.vstack([rng.poisson(3, (len(routes), 3)), np.zeros(3)])
    eta, alpha = np.array([1, 0.5, 0.1]), np.array([1.0, 2.0, 3.0])
    fits = [
        _follow(np.array(tokens), routes, counts, counts.sum(axis=1), 3, eta, alpha)[:, 1]
        for tokens in product(range(3), repeat=3)
    ]
    np.testing.assert_allclose(logsumexp(fits, axis=0), 0, atol=1e-12)

    smoothed = counts[routes] + eta[:, None]
    topics = smoothed / smoothed.sum(axis=2, keepdims=True)
    expected = np.einsum("r,l,rlv->v", np.exp(log_priors), alpha / 6, topics)
    single_words = sparse.csr_array(np.eye(3, dtype=int))
    placed = place(
        single_words,
        tuple("abc"),
        paths=paths,
        word_counts=counts[:-1],
        eta=eta,
        alpha=alpha,
        gamma=2,
    )
    np.testing.assert_allclose(np.exp(placed.log_likelihoods), expected)


def test_held_out_documents_stay_out_of_the_fit(library):
    tree = TopicHierarchy(holdout=0.25, **QUICK).fit(library[0]).result_
    assert len(tree.test.documents) == 6
    assert tree.word_counts.sum() == pytest.approx(18 * 60)
    np.testing.assert_array_equal(tree.paths[~tree.fitted], tree.test.paths)


@pytest.mark.parametrize("as_given", [str, str.split], ids=["texts", "tokens"])
def test_what_held_out_documents_say_changes_nothing_that_is_fitted(library, as_given):
    model = TopicHierarchy(holdout=0.25, **QUICK)
    tree = model.fit(list(map(as_given, library[0]))).result_
    changed = [
        text if fitted else f"zebra yak w{row} " * 50
        for row, (text, fitted) in enumerate(zip(library[0], tree.fitted, strict=True))
    ]
    other = model.fit(list(map(as_given, changed))).result_
    assert (other.vocabulary, other.count_repeats) == (tree.vocabulary, tree.count_repeats)
    np.testing.assert_array_equal(other.word_counts, tree.word_counts)
    assert other.notes == tree.notes and not other.test.held_out_tokens.any()


def test_holding_out_is_fitting_the_rest_and_testing_afterwards(library):
    texts = np.array([f"{text} w{row // 2}" for row, text in enumerate(library[0])])
    tree = TopicHierarchy(holdout=0.25, min_documents=2, **QUICK).fit(texts.tolist()).result_
    plain = TopicHierarchy(min_documents=2, **QUICK).fit(texts[tree.fitted].tolist())
    assert plain.vocabulary_ == tree.vocabulary
    placed = plain.place(texts[~tree.fitted].tolist())
    assert (placed.log_likelihood, placed.baseline) == (
        tree.test.log_likelihood,
        tree.test.baseline,
    )


def test_copies_of_a_document_are_held_out_together(library):
    tree = TopicHierarchy(holdout=0.25, **QUICK).fit(library[0] * 2).result_
    held_out = np.isin(tree.documents, tree.test.documents)
    assert held_out.sum() == 12 and (held_out[:24] == held_out[24:]).all()


def test_the_output_columns_are_named_after_the_nodes(fitted, unseen):
    names = [f"topichierarchy{node}" for node in range(len(fitted.components_))]
    assert list(fitted.get_feature_names_out()) == names
    reopened = TopicHierarchy.from_result(fitted.result_).set_output(transform="pandas")
    shares = reopened.transform(unseen[0])
    assert list(shares.columns) == names
    np.testing.assert_array_equal(shares, fitted.transform(unseen[0]))


def test_the_seed_alone_decides(library):
    model = TopicHierarchy(n_chains=2, n_sweeps=4)
    scores = model.fit(library[0]).result_.scores
    workers = clone(model).set_params(n_jobs=2).fit(library[0]).result_.scores
    np.testing.assert_array_equal(scores, workers)
    other = clone(model).set_params(random_state=1).fit(library[0]).result_.scores
    assert not np.array_equal(scores, other)


def test_fixed_hyperparameters_stay_fixed(library):
    model = TopicHierarchy(depth=4, eta=[1, 0.5, 0.2, 0.1], alpha=2, gamma=0.3, **QUICK)
    tree = model.fit(library[0]).result_
    depth = tree.paths.shape[1]
    assert depth > 1 and tree.eta.tolist() == model.eta[:depth]
    assert (tree.alpha.tolist(), tree.gamma) == ([2] * depth, 0.3)
    assert model.paths_.shape == (24, 4)


@pytest.mark.parametrize(
    "documents",
    [
        ["one lonely document"],
        ["word"],
        ["same words here"] * 8,
        ["red apple", "", None, "!!", "red apple"],
        np.array([[3, 0], [3, 0], [0, 0]]),
        pd.Series([["a", "b"], [], ["a", "b"]]),
    ],
    ids=["one document", "one word", "identical", "empty", "constant column", "tokens"],
)
@pytest.mark.parametrize("depth", [2, 3])
def test_degenerate_corpora(documents, depth):
    model = TopicHierarchy(depth=depth, n_chains=2, n_sweeps=8).fit(documents)
    assert model.paths_.shape == (len(documents), depth)
    assert np.isfinite(model.components_).all()
    assert model.result_.sizes[0] == len(documents)


@pytest.mark.parametrize(
    ("documents", "settings", "message"),
    [
        ([], {}, "no documents"),
        (["", " "], {}, "no words"),
        ("notes.txt", {}, "read_documents"),
        ([[1, 2], [3]], {}, "matrix of numbers"),
        (["text", 3], {}, "Every document"),
        ([[1, np.nan]], {}, "no value"),
        (["ab"], {"depth": 1}, "depth"),
        (["ab"], {"eta": [1, 2]}, "each of the 3 levels"),
        (["ab"], {"gamma": 0}, "gamma"),
        (["ab"], {"alpha": "big"}, "alpha"),
        (["ab"], {"holdout": 0.5}, "leaves none"),
        (["ab"], {"stop_words": "klingon"}, "Choose from"),
    ],
)
def test_bad_input(documents, settings, message):
    with pytest.raises(InputError, match=message):
        TopicHierarchy(**settings).fit(documents)


def test_saves_and_loads(fitted, unseen, tmp_path):
    again = TopicHierarchy.load(fitted.save(tmp_path))
    assert again.get_params() == fitted.get_params()
    assert again.score(unseen[0]) == fitted.score(unseen[0])
    pd.testing.assert_frame_equal(again.result_.to_frame(), fitted.result_.to_frame())


def test_command(cli, library, unseen, tmp_path):
    texts = [f"<b>$x$</b> {text}" for text in library[0]]
    names = [f"=1+{row}" for row in range(24)]
    pd.DataFrame({"id": names, "text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    (tmp_path / "new.txt").write_text("\n".join(unseen[0]))
    settings = ("--chains", 1, "--sweeps", 60, "--jobs", 1, "--json")
    files = (tmp_path / "texts.csv", "--test", tmp_path / "new.txt", "--out", tmp_path / "out")
    found = cli("topics", *files, *settings).json

    assert recovery(np.array(found["paths"]), library[1]) == 1
    assert found["answer"] == found["comparison"][0]["name"] == "tree"
    for path in found["paths"]:
        assert [found["nodes"][node]["parent"] for node in path] == [None, *path[:-1]]
    assert found["test"]["paths"] == found["paths"][::3]
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "&lt;b&gt;$x$" in page and "<b>" not in page
    assert "'=1+0" in (tmp_path / "out" / "paths.csv").read_text("utf-8")
    assert load(tmp_path / "out").test.log_likelihood == found["test"]["log_likelihood"]
    later = cli("topics", tmp_path / "new.txt", "--model", tmp_path / "out", "--json").json
    assert later["test"] == found["test"]


@pytest.mark.parametrize(
    "flags",
    [("--depth", 99), ("--eta", "x"), ("--column", "absent"), ("--holdout", 0.1, "--model", ".")],
)
def test_command_refuses_bad_options(cli, flags, tmp_path):
    (tmp_path / "texts.csv").write_text("id,text\n1,some words here\n2,other words there\n")
    outcome = cli("topics", tmp_path / "texts.csv", *flags)
    assert outcome.code == 2
    assert "Error:" in outcome.err and "Traceback" not in outcome.err
