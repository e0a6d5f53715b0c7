"""The approximation itself, against differences, dense algebra and integration."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from priorscope.evidence import ascent
from priorscope.evidence.curvature import RowCurvature, WeightCurvature
from priorscope.evidence.laplace import Laplace, linearised
from priorscope.evidence.likelihoods import Bernoulli, Categorical, Gaussian
from priorscope.evidence.network import UNITS, Batch, Network, Pass
from priorscope.evidence.precisions import fixed_precisions, unit_weights, weight_precisions
from priorscope.evidence.pruning import weakest_units, without, without_idle_units
from priorscope.evidence.wide_limit import _log_evidence, fit_wide_limit, wide_posterior

KINDS = ["gaussian", "bernoulli", "categorical"]


def example(kind="gaussian", hidden=(3,), activation="tanh", rows=40):
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(rows, 2))
    signal = np.tanh(2 * inputs[:, :1]) + 0.5 * inputs[:, 1:] + rng.normal(0, 0.2, (rows, 1))
    likelihood = {
        "gaussian": Gaussian(signal, 20.0),
        "bernoulli": Bernoulli(1.0 * (signal > 0)),
        "categorical": Categorical(np.eye(3)[np.digitize(signal[:, 0], [-0.5, 0.5])]),
    }[kind]
    network = Network((2, *hidden, likelihood.targets.shape[1]), activation)
    return Laplace(
        inputs=inputs,
        likelihood=likelihood,
        network=network,
        prior=weight_precisions(network, np.arange(2), per_unit=bool(hidden)),
        weights=rng.normal(size=network.num_weights),
    )


def differences(function, point, step=1e-5):
    moves = step * np.eye(len(point))
    return np.array([function(point + h) - function(point - h) for h in moves]).T / (2 * step)


@pytest.mark.parametrize("activation", UNITS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_energys_gradient_matches_differences(kind, activation):
    state = example(kind, (3, 2), activation)
    expected = differences(lambda w: state.energy(w)[0], state.weights)
    np.testing.assert_allclose(state.energy(state.weights)[1], expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("activation", UNITS)
@pytest.mark.parametrize("sizes", [(2, 1), (1, 1, 1), (3, 4, 2), (2, 3, 5, 3)])
def test_a_reused_batch_matches_a_plain_pass(sizes, activation):
    rng, network = np.random.default_rng(0), Network(sizes, activation)
    inputs, signals = rng.normal(size=(7, sizes[0])), rng.normal(size=(7, sizes[-1]))
    batch = Batch(network, inputs)
    for weights in rng.normal(size=(2, network.num_weights)):
        plain = Pass(network, weights, inputs)
        np.testing.assert_allclose(batch.outputs(weights), plain.outputs)
        np.testing.assert_allclose(batch.gradient(signals), plain.gradient(signals))


def test_jacobians_match_differences():
    state = example(hidden=(3, 2))
    network, weights, inputs = state.network, state.weights, state.inputs
    at, ones = Pass(network, weights, inputs), np.ones((len(inputs), 1))
    by_weights = differences(lambda w: Pass(network, w, inputs).outputs[:, 0], weights)
    by_inputs = differences(lambda x: Pass(network, weights, inputs + x).outputs[:, 0], np.zeros(2))
    np.testing.assert_allclose(at.jacobian(ones), by_weights, atol=1e-7)
    np.testing.assert_allclose(at.input_gradient(ones), by_inputs, atol=1e-7)


@pytest.mark.parametrize(("activation", "rows"), [("tanh", 40), ("softplus", 5)])
@pytest.mark.parametrize("kind", KINDS)
def test_the_log_determinants_gradient_matches_differences(kind, activation, rows):
    state = example(kind, (3, 2), activation, rows)
    slope = differences(
        lambda w: replace(state, weights=w).curvature.log_determinant, state.weights
    )
    found, expected = state.curvature.solve(np.array([state.volume_terms[1], slope]))
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_the_exact_solve_matches_a_hessian_from_differences(kind):
    state = example(kind).settled(60).descended()
    hessian = differences(lambda w: state.energy(w)[1], state.weights)
    vector = state.volume_terms[1]
    expected = np.linalg.solve(hessian, vector)
    np.testing.assert_allclose(state.exact_solve(vector), expected, atol=0.02 * abs(expected).max())


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_wide_limits_gradient_matches_differences(outputs):
    state = example()
    design = np.column_stack([state.inputs, np.ones(40)])
    targets = state.likelihood.targets ** np.arange(1, outputs + 1)
    logs = np.array([1.0, -1, 0.5, 2, -2])
    expected = differences(lambda at: _log_evidence(at, design, targets)[0], logs)
    np.testing.assert_allclose(_log_evidence(logs, design, targets)[1], expected, rtol=1e-5)


def test_the_wide_limit_matches_a_wide_network():
    rng, logs = np.random.default_rng(0), np.array([1.0, 0.5, 1, -1])
    design, targets = np.column_stack([np.linspace(-2, 2, 8), np.ones(8)]), rng.normal(size=8)
    units = np.tanh(design * np.exp(logs[:2] / 2) @ rng.normal(size=(2, 50_000)))
    covariance = np.exp(logs[2]) * units @ units.T / 50_000 + 1 + np.exp(logs[3]) * np.eye(8)
    expected = stats.multivariate_normal.logpdf(targets, cov=covariance) + 4 * np.log(2 * np.pi)
    assert _log_evidence(logs, design, targets)[0] == pytest.approx(expected, abs=0.1)


def test_leaving_a_row_out_of_the_wide_limit_matches_predicting_it():
    state = example()
    x, y = state.inputs, state.likelihood.targets[:, 0]
    whole = wide_posterior(fit_wide_limit(x, y), x, y, rival=-np.inf)
    predicted = replace(whole, inputs=x[1:], targets=y[1:]).outputs(x[:1])
    np.testing.assert_allclose(np.array(whole.left_out())[:, :1], predicted)


def test_units_that_share_one_job_are_not_all_taken_for_idle():
    state = example(hidden=(60,))
    weights = np.concatenate([np.repeat([1.5, 0.5, 0], 60), np.full(60, 0.025), [0]])
    shared = replace(state, weights=weights)
    smaller = without_idle_units(shared)
    assert smaller.energy(smaller.weights)[0] < shared.energy(weights)[0] + 3


@given(st.integers(1, 8), st.integers(1, 8), st.sampled_from([RowCurvature, WeightCurvature]))
def test_both_factorisations_match_dense_algebra(rows, size, form):
    rng = np.random.default_rng([rows, size])
    jacobian, alphas = rng.normal(size=(rows, size)), np.exp(rng.normal(size=size))
    inverse = np.linalg.inv(jacobian.T @ jacobian + np.diag(alphas))
    curvature, identity = form(np.array_split(jacobian, 2), alphas), np.eye(size)
    root = np.array([curvature.root_times(column) for column in identity]).T
    assert curvature.log_determinant == pytest.approx(-np.linalg.slogdet(inverse)[1])
    for found, expected in [
        (root @ root.T, inverse),
        ([curvature.times_root(row) for row in identity], root),
        (curvature.solve(identity), inverse),
        (curvature.solve_own(jacobian[rows // 2 :], rows // 2), jacobian[rows // 2 :] @ inverse),
        (curvature.variances(), inverse.diagonal()),
        (curvature.covariance().project(identity[None])[0], inverse),
    ]:
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_blocks_of_rows_change_nothing(monkeypatch):
    whole = example("categorical")
    expected = whole.log_evidence, whole.volume_terms[1], whole.energy(whole.weights)[1]
    monkeypatch.setattr("priorscope.evidence.network._BLOCK", 300)
    split = replace(whole)
    found = split.log_evidence, split.volume_terms[1], split.energy(split.weights)[1]
    np.testing.assert_allclose(np.hstack(found), np.hstack(expected))


def test_a_tiny_networks_evidence_matches_numerical_integration():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 60)
    y = 1.2 * np.tanh(1.5 * x + 0.3) + rng.normal(0, 0.1, 60)
    network = Network((1, 1, 1))
    mode = Laplace(
        inputs=x[:, None],
        likelihood=Gaussian(y[:, None], 100.0),
        network=network,
        prior=fixed_precisions(network, 0.5),
        weights=np.array([1.0, 0, 1, 0]),
    ).settled(20)

    # A grid over one mode. The other is its mirror image, and holds the same mass.
    reach = 6 * np.sqrt(mode.curvature.variances())
    axes = np.linspace(mode.weights - reach, mode.weights + reach, 21).T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 4)
    slope, bias, height, offset = grid.T
    joint = stats.norm.logpdf(grid, scale=0.5**-0.5).sum(axis=1)
    for at, value in zip(x, y, strict=True):
        joint += stats.norm.logpdf(value, height * np.tanh(slope * at + bias) + offset, 0.1)
    integral = logsumexp(joint) + np.log(axes[:, 1] - axes[:, 0]).sum()
    assert mode.log_evidence == pytest.approx(integral, abs=0.1)
    assert network.log_symmetry == pytest.approx(np.log(2))


def test_leaving_a_row_out_matches_refitting_a_linear_model():
    state = example(hidden=()).settled(5)
    means, covariances = state.left_out()
    likelihood = replace(state.likelihood, targets=state.likelihood.targets[1:])
    refit = replace(state, inputs=state.inputs[1:], likelihood=likelihood).descended()
    covariance = refit.curvature.covariance()
    mean, variance = linearised(refit.network, refit.weights, covariance, state.inputs[:1])
    assert means[0] == pytest.approx(mean[0], abs=1e-4)
    assert covariances[0, 0, 0] == pytest.approx(variance[0, 0, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_guarded_steps_end_at_a_mode_no_worse_than_the_first(kind):
    first = example(kind).settled(60)
    last = ascent._climb(first, rounds=10, tolerance=0.01)
    assert last.converged
    assert last.score > first.score


def test_removing_a_silent_unit_keeps_the_function():
    state = example(hidden=(3, 2))
    weights = state.weights.copy()
    weights[unit_weights(state.network)[1][1]] = 0
    silent = replace(state, weights=weights)
    assert weakest_units(silent)[0] == 1
    smaller = without(silent, np.array([1]))
    assert smaller.network.hidden == (2, 2)
    np.testing.assert_allclose(smaller.outputs, silent.outputs)
