"""Repeated measures, rows that coincide, and test rows that are not new."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from repeated_rows import counts, mostly_zero
from scipy.optimize import approx_fprime

import priorscope as ps
from priorscope.bounds import certify
from priorscope.evidence.laplace import Laplace, linearised
from priorscope.evidence.likelihoods import Bernoulli, Categorical, Gaussian
from priorscope.evidence.network import Network
from priorscope.evidence.precisions import fixed_precisions


def people(planted, count=40, measures=8):
    """Each person has their own place and label, and is measured with a little noise."""
    rng = np.random.default_rng(1)
    labels = np.arange(count) % 2
    places = rng.normal(size=(count, 6)) + 4 * planted * labels[:, None]
    who = np.repeat(np.arange(count), measures)
    table = pd.DataFrame(places[who] + rng.normal(0, 0.05, (len(who), 6))).add_prefix("x")
    return table.assign(subject=who + 100, y=np.where(labels[who], "well", "sick"))


@pytest.mark.parametrize("planted", [False, True])
def test_each_command_counts_people_and_asks_if_it_is_not_told(planted, cli, tmp_path):
    people(planted).to_csv(path := tmp_path / "people.csv", index=False)
    flags = {
        "bounds": ["--target", "y", "--hidden", 8],
        "evidence": ["--target", "y", "--hidden", 3, "--committee", 1],
        "cluster": ["--drop", "y", "--sweeps", 100, "--no-sensitivity"],
    }
    found = {}
    for command, own in flags.items():
        asked = cli(command, path, *own)
        assert asked.code == 2 and "--unit subject" in asked.err
        found[command] = cli(command, path, *own, "--unit", "subject", "--jobs", 1, "--json").json
    assert found["bounds"]["rows"] == 24 and (found["bounds"]["error_bound"] < 0.5) == planted
    assert found["evidence"]["num_cases"] == found["cluster"]["num_cases"] == 40
    assert found["evidence"]["predictive"] == found["cluster"]["separated"] == planted
    assert "subject" not in [*found["evidence"]["relevance"], *found["cluster"]["columns"]]
    assert (np.ptp(np.reshape(found["cluster"]["labels"], (40, 8)), axis=1) == 0).all()


def test_an_effect_within_people_is_learned_and_known_people_are_not_scored(tmp_path):
    rng = np.random.default_rng(0)
    who, dose = np.repeat(np.arange(40), 10), rng.uniform(-1, 1, 400)
    table = pd.DataFrame({"dose": dose, "who": who})
    table["y"] = np.sin(3 * dose) + rng.normal(0, 0.2, 40)[who] + rng.normal(0, 0.1, 400)
    train, test = table[:300], table[280:]
    model = ps.EvidenceRegressor(hidden=6, committee=2).fit(
        train.iloc[:, :2], train["y"], unit="who"
    )
    model = ps.EvidenceRegressor.load(model.save(tmp_path))
    assert (
        np.std(model.predict(test[["dose"]]) - np.sin(3 * test["dose"])) < 0.2
    )  # Ignoring it gives 0.7.
    with pytest.warns(ps.PriorscopeWarning, match="20 new rows"):
        scores = model.evaluate(test.iloc[:, :2], test["y"])
    assert scores == model.evaluate(table[["dose"]][300:], table["y"][300:])
    assert scores["coverage"] > 0.9


@pytest.mark.parametrize("kind", [mostly_zero, counts])
def test_rows_that_coincide_are_all_fitted_and_all_scored(kind):
    rng = np.random.default_rng(0)
    train, test = kind(rng, 500), kind(rng, 200)
    model = ps.EvidenceRegressor(hidden=3, committee=1).fit(train[["a", "b"]], train["y"])
    result = model.result_.predicting(test)
    assert result.num_rows == 500 and not result.test.notes
    assert result.predictions["prediction"].mean() == pytest.approx(train["y"].mean(), rel=0.1)


def test_test_rows_that_were_trained_on_are_named_and_not_scored(cli, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("aby"))
    for name, rows in {"train": table[:50], "leaky": table[45:], "clean": table[50:]}.items():
        rows.to_csv(tmp_path / name, index=False)
    cli("evidence", tmp_path / "train", "--target", "y", "--hidden", 0, "--out", tmp_path / "model")
    leaky, clean, same = (
        cli("evidence", tmp_path / name, "--model", tmp_path / "model", "--json").json
        for name in ("leaky", "clean", "train")
    )
    assert leaky["test"] == pytest.approx(clean["test"]) and same["test"] is None
    assert len(leaky["predictions"]["row"]) == 35
    assert "Left 5 new rows out of the score" in leaky["notes"][-1]


@pytest.mark.parametrize("column", ["a", "y"])
def test_a_wild_cell_does_not_decide_a_regression(column):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(6, 1, 80)})
    table["y"] = 2 * table["a"] + rng.normal(0, 0.1, 80)
    table.loc[3, column] *= 100
    model = ps.EvidenceRegressor(hidden=0).fit(table[["a"]], table["y"])
    assert model.predict(pd.DataFrame({"a": [5, 7]})) == pytest.approx([10, 14], abs=0.1)


def weighted_network(kind, hidden):
    rng = np.random.default_rng(0)
    cases = np.repeat(np.arange(8), [1, 2, 3, 9, 1, 4, 2, 2])
    weighting = {"cases": cases, "shares": 1 / np.bincount(cases)[cases]}
    likelihood = {
        "number": Gaussian(rng.normal(size=(24, 1)), 2.0, **weighting),
        "two classes": Bernoulli(rng.integers(2, size=(24, 1)) * 1.0, **weighting),
        "three classes": Categorical(np.eye(3)[rng.integers(3, size=24)], **weighting),
    }[kind]
    network = Network((2, *hidden, likelihood.targets.shape[1]), "tanh")
    return Laplace(
        inputs=rng.normal(size=(24, 2)),
        likelihood=likelihood,
        network=network,
        prior=fixed_precisions(network, 0.5),
        weights=rng.normal(size=network.num_weights),
    )


@pytest.mark.parametrize("kind", ["number", "two classes", "three classes"])
def test_weighted_gradients_match_differences(kind):
    state = weighted_network(kind, (3,))
    energy = approx_fprime(state.weights, lambda w: state.energy(w)[0])
    volume = approx_fprime(
        state.weights, lambda w: replace(state, weights=w).curvature.log_determinant
    )
    assert state.energy(state.weights)[1] == pytest.approx(energy, abs=1e-4)
    assert state.volume_terms[1] == pytest.approx(volume, abs=1e-4)


def test_leaving_a_case_out_matches_refitting_without_it():
    state = weighted_network("number", ()).polished()
    means, covariances = state.left_out()
    for case in range(8):
        inside, shares = state.likelihood.cases == case, state.likelihood.shares
        rest = replace(
            state, likelihood=replace(state.likelihood, shares=shares * ~inside)
        ).polished()
        plain = linearised(
            rest.network, rest.weights, rest.curvature.covariance(), rest.inputs[inside]
        )
        np.testing.assert_allclose(means[inside], plain[0], atol=1e-7)
        np.testing.assert_allclose(covariances[inside], plain[1], atol=1e-7)


def test_a_unit_can_be_given_row_by_row():
    table = people(planted=True)
    by_name = certify(table, "y", unit="subject", hidden=0)
    by_row = certify(table.drop(columns="subject"), "y", unit=table["subject"].to_numpy(), hidden=0)
    assert by_name.error_rates == by_row.error_rates
    with pytest.raises(ps.InputError, match="each of the 320 rows"):
        certify(table, "y", unit=[1, 2])
