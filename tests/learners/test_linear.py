import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm
from scipy.stats import wishart

from priorscope.covariance.distances import shape_distance
from priorscope.covariance.scatter import Scatter
from priorscope.learners.table import make_learner, make_study_learner
from priorscope.priors.wishart import implied_wishart


def rng(seed=0):
    return np.random.default_rng(seed)


def plain_descent(x, hidden, epochs, decay, random):
    y = random.normal(0, 0.05, (len(x), hidden))
    z = random.normal(0, 0.05, (hidden, x.shape[1]))
    for _ in range(epochs):
        z = z + 0.0025 * (y.T @ np.nan_to_num(x - y @ z) - decay * z)
        y = y + 0.0025 * (np.nan_to_num(x - y @ z) @ z.T - decay * y)
        yield y @ y.T


@given(st.integers(2, 7), st.integers(1, 40), st.booleans(), st.sampled_from([0, 0.5]))
def test_the_papers_network_is_plain_gradient_descent(objects, features, gaps, decay):
    x = 5 * rng(features).normal(size=(objects, features))
    if gaps:
        x[0, 0] = np.nan
    hidden = np.linalg.matrix_rank(np.nan_to_num(x)) + 1
    trajectory = make_study_learner("linear", epochs=120, weight_decay=decay).train(x, rng())
    assert trajectory.epochs.tolist() == list(range(1, 121))
    expected = list(plain_descent(x, hidden, 120, decay, rng()))
    np.testing.assert_allclose(trajectory.covariances, expected, rtol=1e-7, atol=1e-11)


def test_training_carries_on_across_compiled_calls():
    x = 0.3 * rng(1).normal(size=(3, 12))
    trajectory = make_study_learner("linear", epochs=2100).train(x, rng())
    np.testing.assert_allclose(trajectory.covariances, list(plain_descent(x, 4, 2100, 0, rng())))


def test_the_papers_step_suits_data_of_variance_1000_but_not_far_more():
    x = rng().normal(size=(10, 100))
    network = make_study_learner("linear")
    assert network.train(x * np.sqrt(1000), rng()).converged
    for scale in (300, 1e12):
        trajectory = network.train(x * scale, rng())
        assert trajectory.diverged
        assert not trajectory.converged
        assert len(trajectory.epochs) == len(trajectory.covariances) > 0
        assert np.isfinite(trajectory.covariances).all()


@pytest.mark.parametrize("shape", [(8, 40), (12, 14), (9, 4)])
def test_it_converges_to_the_square_root_of_the_scatter(shape):
    x = rng().normal(size=shape) * np.geomspace(1, 30, shape[0])[:, None]
    trajectory = make_learner("linear").train(x, rng())
    u, s, _ = np.linalg.svd(x, full_matrices=False)
    final = trajectory.covariances[-1]
    assert trajectory.converged
    np.testing.assert_allclose(final / np.trace(final), (u * s) @ u.T / s.sum(), atol=2e-3)


def test_weight_decay_shrinks_each_singular_value_by_its_size():
    x = rng().normal(size=(5, 30)) * np.arange(1, 6)[:, None]
    x /= np.sqrt(np.mean(x**2))
    trajectory = make_learner("linear,weight_decay=1.0").train(x, rng())
    assert trajectory.converged
    assert shape_distance(trajectory.covariances[-1], sqrtm(x @ x.T) - np.eye(5)) < 0.02


def test_a_narrow_network_learns_the_leading_components():
    x = rng().normal(size=(6, 50)) * np.array([8, 5, 1, 1, 1, 1])[:, None]
    trajectory = make_learner("linear", hidden=2).train(x, rng())
    leading = np.linalg.svd(x)[0][:, :2]
    final = trajectory.covariances[-1]
    assert trajectory.converged
    assert np.trace(leading.T @ final @ leading) / np.trace(final) > 0.9999


@pytest.mark.parametrize("make", [make_learner, make_study_learner])
@pytest.mark.parametrize(("objects", "features"), [(5, 10), (10, 100), (30, 60), (30, 400)])
def test_it_implies_a_wishart_of_m_plus_n_plus_one(make, objects, features):
    truth = wishart(1000, np.eye(objects) / 1000).rvs(random_state=1)
    x = np.linalg.cholesky(truth) @ rng(2).normal(size=(objects, features))
    trajectory = make("linear", epochs=5000).train(x, rng())
    implied = implied_wishart(trajectory.covariances[-1], Scatter.of_features(x))
    assert trajectory.converged
    assert implied.best == pytest.approx(features + objects + 1, rel=0.1)


def test_many_objects_are_recorded_at_few_steps():
    x = rng().normal(size=(200, 3))
    trajectory = make_learner("linear,epochs=400,hidden=4").train(x, rng())
    assert trajectory.covariances.nbytes <= 64e6
    assert trajectory.epochs[-1] == 400
