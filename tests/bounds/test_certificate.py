import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import binom
from sklearn.datasets import load_breast_cancer, make_circles

import priorscope as ps
from priorscope.bounds import certificate, certify, seeger_maurer
from priorscope.bounds.classifier import directions
from priorscope.bounds.posterior import Objective


@pytest.fixture(scope="module")
def cancer():
    return load_breast_cancer(return_X_y=True)


def test_breast_cancer(cancer):
    found = certify(*cancer)
    assert found.sample_error < found.seeger_maurer < 0.25


@pytest.mark.filterwarnings("error::FutureWarning")
def test_the_first_guess_has_the_same_penalty_in_any_scikit_learn():
    inputs, signs = make_circles(60, random_state=0)
    inputs += signs[:, None] / 2
    weights = (
        certificate._logistic_regression(0.1).set_params(tol=1e-10).fit(inputs, signs).coef_[0]
    )
    # At the optimum, the pull of the data balances that of the penalty.
    pull = (signs - expit(inputs @ weights)) @ inputs
    np.testing.assert_allclose(pull, 0.1 * weights, atol=1e-5)


def test_nothing_in_the_prior_depends_on_the_scored_rows(cancer, monkeypatch):
    inputs, labels = cancer
    priors, scaled = [], []
    best, design = Objective.best, certificate.fit_design
    monkeypatch.setattr(Objective, "best", lambda own: priors.append(own.prior_mean) or best(own))
    monkeypatch.setattr(
        certificate, "fit_design", lambda f, **k: scaled.append(f) or design(f, **k)
    )
    before = certify(inputs, labels)
    scored = ~np.isin(np.arange(len(labels)), scaled[0].index)
    after = certify(np.where(scored[:, None], 9 * inputs + 1, inputs), labels ^ scored)

    assert before.rows == scored.sum()
    assert before.classifier.design.inputs(pd.DataFrame(inputs)).tolist() == (
        after.classifier.design.inputs(pd.DataFrame(inputs)).tolist()
    )
    assert np.array_equal(before.holdout.classifier.weights, after.holdout.classifier.weights)
    half = len(priors) // 2
    assert all(map(np.array_equal, priors[:half], priors[half:]))
    misses = np.abs(before.classifier.probability(inputs) - labels)[scored]
    assert before.sample_error == pytest.approx(misses.mean())
    distances = [
        np.sum((before.classifier.weights - prior) ** 2) / 2
        for prior in priors[:half]
        if prior.shape == before.classifier.weights.shape
    ]
    assert np.isclose(np.array(distances) + np.log(half), before.kl).any()


def test_the_exact_probability_is_that_of_drawing_weights(cancer):
    classifier = certify(*cancer, hidden=0).classifier
    rng = np.random.default_rng(0)
    features = directions(classifier.design.inputs(pd.DataFrame(cancer[0])), None)
    draws = rng.normal(classifier.weights, size=(5000, len(classifier.weights)))
    expected = (draws @ features.T > 0).mean(axis=0)
    assert classifier.probability(cancer[0]) == pytest.approx(expected, abs=0.03)
    assert np.mean(classifier.predict(cancer[0]) == cancer[1]) > 0.9


def test_the_gradient_matches_differences():
    rng = np.random.default_rng(0)
    objective = Objective(
        towards_label=directions(rng.normal(0.5, 1, (80, 4)), None),
        shares=np.tile([0.25, 0.75], 40),
        cases=40,
        prior_mean=rng.normal(size=5),
        choices=3,
        delta=0.05,
    )
    weights = rng.normal(size=5)
    expected = approx_fprime(weights, lambda w: objective.at(w).bound)
    assert objective.with_gradient(weights)[1] == pytest.approx(expected, abs=1e-6)


def test_a_hidden_layer_is_used_where_it_pays():
    inputs, labels = make_circles(500, noise=0.05, factor=0.4, random_state=0)
    found = certify(inputs, labels)
    assert "tanh" in found.summary()
    assert found.seeger_maurer < 0.15 < 0.35 < certify(inputs, labels, hidden=0).seeger_maurer


def test_random_labels_get_no_guarantee():
    rng = np.random.default_rng(0)
    found = certify(rng.normal(size=(100, 200)), rng.integers(2, size=100), hidden=4)
    assert "no better than guessing" in found.summary()


def test_the_command_on_a_messy_table_and_its_saved_classifier(cli, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"colour": rng.choice(["red", "green", "blue"], 200), "one": 1.0})
    table["size"] = np.where(rng.random(200) < 0.1, np.nan, rng.normal(size=200))
    table["Kind"] = table["colour"].map({"red": "<b>", "green": "pear", "blue": "plum"})
    table.loc[0, "Kind"] = None
    table.to_csv(tmp_path / "fruit.csv", index=False)
    flags = ("bounds", tmp_path / "fruit.csv", "--target", "kind", "--hidden", 0)
    assert "--positive" in cli(*flags).err

    found = cli(*flags, "--positive", "<b>", "--out", tmp_path / "out", "--json").json
    assert found["seeger_maurer"] < 0.15
    assert "Left out 1 row with no label." in found["notes"]
    assert "<b>" not in (tmp_path / "out" / "report.html").read_text()
    answers = ps.load(tmp_path / "out").classifier.predict(table.iloc[:, ::-1])
    assert np.mean((answers == "<b>") == (table["colour"] == "red")) > 0.95


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1] * 3, "each of the 12"), ([1] * 12, "two classes"), ("y", "Unknown column")],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(ps.InputError, match=message):
        certify(np.eye(12), labels)


def test_the_two_bounds_share_delta_and_the_tighter_leads(cancer):
    found = certify(*cancer, hidden=0)
    errors = round(found.holdout.sample_error * found.rows)
    assert binom.cdf(errors, found.rows, found.binomial) == pytest.approx(0.025)
    given = {"rows": found.rows, "sample_error": found.sample_error, "kl": found.kl}
    assert found.seeger_maurer == seeger_maurer(**given, delta=0.025)
    assert found.error_bound == found.binomial < found.seeger_maurer
    assert found.summary().index("binomial") < found.summary().index("Seeger")
    assert np.mean(found.best_classifier.predict(cancer[0]) != cancer[1]) < found.error_bound

    rings = certify(*make_circles(300, noise=0.05, factor=0.4, random_state=0), hidden=8)
    assert rings.best_classifier is rings.classifier
    assert rings.summary().index("Seeger") < rings.summary().index("binomial")


def test_a_low_bound_on_a_rare_class_claims_no_skill():
    rng = np.random.default_rng(0)
    found = certify(rng.normal(size=(400, 2)), rng.random(400) < 0.05, hidden=0)
    assert found.error_bound < 0.15 and "no better than always answering" in found.summary()


@pytest.mark.parametrize("names", [(0, 1), (False, True), (-1.5, 2.5), ("0", "1"), ("no", 7)])
def test_predictions_are_the_labels_that_were_given(names, tmp_path):
    inputs = np.linspace(-1, 1, 100)[:, None]
    labels = pd.Series([names[int(x > 0)] for x in inputs[:, 0]])
    found = ps.load(certify(inputs, labels, hidden=0).save(tmp_path))
    for classifier in (found.classifier, found.holdout.classifier):
        assert np.mean(classifier.predict(inputs) == labels) > 0.9


def test_the_command_keeps_labels_that_are_numbers(cli, tmp_path):
    table = pd.DataFrame({"x": np.linspace(-1, 1, 100), "y": np.arange(100) // 50})
    table.to_csv(tmp_path / "t.csv", index=False)
    cli("bounds", tmp_path / "t.csv", "--target", "y", "--hidden", 0, "--out", tmp_path / "out")
    assert np.mean(ps.load(tmp_path / "out").classifier.predict(table) == table["y"]) > 0.9
