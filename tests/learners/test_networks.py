"""What every network does, and the gradients and covariances of the nonlinear ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from priorscope.covariance.distances import rank, shape_distance
from priorscope.errors import InputError
from priorscope.learners.activations import ACTIVATIONS, novel_inputs
from priorscope.learners.cascade import correlation, fit_outputs
from priorscope.learners.layered import backpropagate, novel_covariance
from priorscope.learners.table import LEARNERS, make_learner, make_study_learner
from priorscope.learners.training import Targets, checkpoints


def rng(seed=0):
    return np.random.default_rng(seed)


def table(seed=0, gaps=False):
    x = (np.eye(5) + 0.5) @ rng(seed).normal(size=(5, 30))
    if gaps:
        x[rng(seed).random(x.shape) < 0.1] = np.nan
    return x


def random_weights(depth, features):
    shapes = [(4, features), *[(4, 4)] * (depth - 1), (5, 4)]
    return [rng(index).normal(0, 0.8, shape) for index, shape in enumerate(shapes)]


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("name", [*LEARNERS, "tanh,depth=2", "relu,weight_decay=0.5"])
def test_every_network_learns_the_same_in_any_units(name, gaps):
    x = table(gaps=gaps)
    learner = make_learner(name)
    trajectory = learner.train(x, rng())
    assert trajectory.converged
    assert not trajectory.diverged
    assert len(trajectory.epochs) == len(trajectory.covariances) <= 250
    assert (np.diff(trajectory.epochs) > 0).all()
    assert np.linalg.eigvalsh(trajectory.covariances).min() > -1e-10
    final, sample = trajectory.covariances[-1], Targets.of(x).values @ Targets.of(x).values.T
    assert shape_distance(final, sample) < 0.7 * shape_distance(np.eye(5), sample)
    for unit in (1e-6, 1e6):
        assert shape_distance(learner.train(x * unit, rng()).covariances[-1], final) < 0.01


@pytest.mark.parametrize("name", LEARNERS)
def test_a_studys_trajectories_share_their_epochs(name):
    learner = make_study_learner(name, epochs=2000, learning_rate=0.0025, initial_sd=0.05)
    first, second = (learner.train(table(seed), rng()) for seed in (1, 2))
    assert first.epochs.tolist() == second.epochs.tolist()
    assert first.converged


@pytest.mark.parametrize("name", LEARNERS)
def test_stopping_too_soon_is_reported(name):
    assert not make_learner(name, epochs=2).train(table(), rng()).converged


@pytest.mark.parametrize("name", ["linear", "deep-linear", "tanh", "sigmoid", "relu"])
def test_divergence_is_reported(name):
    trajectory = make_learner(name, learning_rate=50, initial_sd=0.5).train(table(), rng())
    assert trajectory.diverged
    assert len(trajectory.covariances) > 0
    assert np.isfinite(trajectory.covariances).all()


@pytest.mark.parametrize("name", LEARNERS)
def test_data_with_nothing_to_learn_are_refused(name):
    with pytest.raises(InputError, match="not all zero"):
        make_learner(name).train(np.zeros((3, 4)), rng())


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_backpropagation_matches_differences(name, depth):
    targets, weights = Targets.of(table(gaps=True)[:, :6]), random_weights(depth, 6)
    weights[0][0] = np.abs(weights[0][0]) + 0.1  # No property leaves every ReLU at its kink.
    downhill = backpropagate(weights, ACTIVATIONS[name], targets, 0.3)[2]
    for index, layer in enumerate(weights):

        def loss(flat, index=index, shape=layer.shape):
            changed = [*weights[:index], flat.reshape(shape), *weights[index + 1 :]]
            return backpropagate(changed, ACTIVATIONS[name], targets, 0.3)[0]

        expected = approx_fprime(layer.ravel(), loss, 1e-7)
        np.testing.assert_allclose(-downhill[index].ravel(), expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize(("name", "depth"), [*((name, 1) for name in ACTIVATIONS), ("linear", 3)])
def test_the_closed_form_covariance_matches_simulated_properties(name, depth):
    weights, activation = random_weights(depth, 30), ACTIVATIONS[name]
    exact = novel_covariance(weights, activation)
    simulated = novel_covariance(weights, activation, rng().normal(size=(4, 200_000)))
    np.testing.assert_allclose(exact, simulated, atol=0.01 * exact.max())


def test_matched_draws_are_exact_for_linear_units_and_close_for_others():
    weights, inputs = random_weights(2, 30), novel_inputs(4, rng())
    linear, tanh = ACTIVATIONS["linear"], ACTIVATIONS["tanh"]
    exact = novel_covariance(weights, linear)
    np.testing.assert_allclose(novel_covariance(weights, linear, inputs), exact, rtol=1e-4)
    many = novel_covariance(weights, tanh, rng().normal(size=(4, 200_000)))
    np.testing.assert_allclose(
        novel_covariance(weights, tanh, inputs), many, atol=0.03 * many.max()
    )


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_depth_moves_a_linear_network_towards_the_sample_covariance(depth):
    x = table()
    u, s, _ = np.linalg.svd(x, full_matrices=False)
    balanced = (u * s ** (2 * depth / (depth + 1))) @ u.T
    trajectory = make_learner(f"deep-linear,depth={depth}").train(x, rng())
    assert shape_distance(trajectory.covariances[-1], balanced) < 0.2


def test_the_candidates_gradient_matches_differences():
    direct, lateral = rng(1).normal(size=(1, 6)), rng(2).normal(size=(1, 3))
    earlier, error = rng(3).normal(size=(3, 6)), rng(4).normal(size=(4, 6))
    _, by_direct, by_lateral = correlation(direct, lateral, earlier, error)
    expected = approx_fprime(
        np.append(direct, lateral),
        lambda w: correlation(w[None, :6], w[None, 6:], earlier, error)[0][0],
    )
    np.testing.assert_allclose(np.append(by_direct, by_lateral), expected, atol=1e-5)


def test_output_weights_skip_missing_cells():
    targets, units = Targets.of(table(gaps=True)), rng(1).normal(size=(3, 30))
    onward = fit_outputs(units, targets, 0.0)
    for weights, row, seen in zip(onward, targets.values, targets.seen > 0, strict=True):
        expected = np.linalg.lstsq(units[:, seen].T, row[seen])[0]
        np.testing.assert_allclose(weights, expected, atol=1e-6)


def test_each_recruited_unit_adds_one_to_the_rank():
    trajectory = make_learner("cascade,hidden=7").train(table(), rng())
    assert [rank(step) for step in trajectory.covariances] == [1, 2, 3, 4, 5, 5, 5]


@given(st.integers(1, 10**7), st.integers(2, 3000))
def test_checkpoints_are_distinct_and_span_training(epochs, objects):
    marks = checkpoints(epochs, objects)
    assert (marks[0], marks[-1]) == (1, epochs)
    assert (np.diff(marks) > 0).all()
    assert len(marks) <= 250
