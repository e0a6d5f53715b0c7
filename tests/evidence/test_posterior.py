"""The sampler against closed forms and integration, and the check's two controls."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import priorscope as ps
from priorscope.evidence.curvature import Covariance
from priorscope.evidence.hmc import posterior_draws
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.likelihoods import Bernoulli, Gaussian
from priorscope.evidence.network import Network
from priorscope.evidence.precisions import fixed_precisions

pytest.importorskip("mici")


def draws_for(x, likelihood, alpha):
    network = Network((x.shape[1], 1))
    mode = Laplace(
        inputs=x,
        likelihood=likelihood,
        network=network,
        prior=fixed_precisions(network, alpha),
        weights=np.zeros(network.num_weights),
    ).settled(10)
    chain = posterior_draws(mode, 1000, np.random.default_rng(0))
    return mode, np.array([weights for weights, _ in chain])


@pytest.mark.parametrize("rows", [2, 20])
def test_draws_match_the_closed_form_with_no_hidden_layer(rows):
    x, y = np.split(np.random.default_rng(0).normal(1, 1, (rows, 3)), [2], axis=1)
    _, draws = draws_for(x, Gaussian(y, 4.0), 0.5)
    design = np.column_stack([x, np.ones(rows)])
    precision = 4 * design.T @ design + 0.5 * np.eye(3)
    mean = np.linalg.solve(precision, 4 * design.T @ y[:, 0])
    whitened = (draws - mean) @ np.linalg.cholesky(precision)
    np.testing.assert_allclose(whitened.mean(axis=0), 0, atol=0.15)
    np.testing.assert_allclose(np.cov(whitened.T), np.eye(3), atol=0.2)


def test_draws_match_integration_where_laplace_is_wrong():
    x = np.linspace(-1, 1, 8)[:, None]
    mode, draws = draws_for(x, Bernoulli(1.0 * (x > 0)), 0.01)
    grid = np.stack(np.meshgrid(*[np.linspace(-50, 50, 301)] * 2), axis=-1).reshape(-1, 2)
    margins = np.sign(x.T) * (grid[:, :1] * x.T + grid[:, 1:])
    logs = np.log(expit(margins)).sum(axis=1) - 0.005 * np.sum(grid**2, axis=1)
    slope = softmax(logs) @ grid[:, 0]
    assert draws[:, 0].mean() == pytest.approx(slope, rel=0.08)
    assert mode.weights[0] < 0.8 * slope


@pytest.fixture(scope="module")
def line():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20, 2)), columns=["a", "b"])
    y = 2 * X["a"] + rng.normal(0, 0.5, 20)
    return ps.EvidenceRegressor(hidden=0).fit(X, y), X, y


def test_an_exact_approximation_shows_no_difference(line):
    model, X, y = line
    check = model.check_posterior(X, y, chains=2, draws=250).hmc
    assert check.converged and "not converged" not in check.summary()
    assert check.differences["prediction"] < 0.05
    assert check.differences["error_bar_ratio"] == pytest.approx(1, abs=0.03)
    assert check.relevance_difference < 0.02
    np.testing.assert_allclose(check.laplace_relevance, model.relevance_)


def test_error_bars_that_are_too_wide_are_found(line):
    model, X, y = line
    result = model.result_
    wide = replace(result.best, covariance=Covariance(3 * result.best.covariance.factor))
    planted = model.from_result(
        replace(result, committee=replace(result.committee, members=(wide,)))
    )
    check = planted.check_posterior(X, y, new=100 * X, chains=2, draws=150).hmc
    assert check.differences["error_bar_ratio"] == pytest.approx(3, rel=0.2)


def test_short_chains_are_not_trusted_and_workers_change_nothing(line):
    model, X, y = line
    check = model.check_posterior(X, y, chains=2, draws=10).hmc
    assert not check.converged and "not converged" in check.summary()
    parallel = model.from_result(model.result_).set_params(n_jobs=2)
    assert parallel.check_posterior(X, y, chains=2, draws=10).hmc.differences == check.differences


def test_other_rows_are_refused(line):
    model, X, y = line
    for inputs, targets in [(X[1:], y[1:]), (X, y + 1)]:
        with pytest.raises(ps.InputError, match="not the rows"):
            model.check_posterior(inputs, targets)


def test_the_command_checks_a_classifier(cli, line, tmp_path, monkeypatch):
    _, X, y = line
    file, out = tmp_path / "rows.csv", tmp_path / "out"
    X.assign(one=1, y=pd.qcut(y, 3, list("lmh"))).to_csv(file, index=False)
    command = ("evidence", file, "--target", "y", "--hidden", 2, "--committee", 1, "--jobs", 1)
    run = cli(*command, "--hmc", "--draws", 10, "--test", file, "--out", out, "--json")
    assert 0 < run.json["hmc"]["differences"]["probability"] < 0.3
    assert ps.load(out).to_dict()["hmc"] == run.json["hmc"]
    assert "sampled posterior" in (out / "report.html").read_text()

    monkeypatch.setitem(sys.modules, "mici", None)
    for flags, message in [(["--hmc"], "pip install mici"), (["--draws", 50], "without --hmc")]:
        refused = cli(*command, *flags)
        assert refused.code == 2 and message in refused.err and "Fitting" not in refused.err
