import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from priorscope import InputError
from priorscope.covariance import Scatter, geodesic_distance
from priorscope.priors import make_prior
from priorscope.priors.wishart import implied_wishart, mean_variance, wishart_mode
from priorscope.priors.wishart_annealer import Posterior, bartlett_factors, walk


def table(rng, objects=6, features=40, missing=0.0):
    values = rng.normal(size=(objects, objects)) @ rng.normal(size=(objects, features))
    return np.where(rng.random(values.shape) < missing, np.nan, values)


def test_draws_have_the_wishart_moments():
    draws = make_prior("wishart", dof=8, mean_variance=3).sample(
        4, 40_000, np.random.default_rng(0)
    )
    exact = stats.wishart(8, 3 / 8 * np.eye(4))
    assert draws.mean(axis=0) == pytest.approx(exact.mean(), abs=0.03)
    assert draws.var(axis=0) == pytest.approx(exact.var(), rel=0.05)


@given(st.integers(0, 2**32), st.sampled_from([8, 47, 1000]), st.sampled_from([0, 0.15]))
def test_nothing_near_the_mode_is_more_probable(seed, dof, missing):
    rng = np.random.default_rng(seed)
    data = Scatter.of_features(table(rng, missing=missing))
    mode, prior = wishart_mode(data, dof, 2.0), stats.wishart(dof, 2.0 / dof * np.eye(6))
    peak = prior.logpdf(mode) + data.log_likelihood(mode)
    for nudge in np.eye(6) + 1e-3 * rng.normal(size=(5, 6, 6)):
        root = np.linalg.cholesky(mode) @ nudge
        assert prior.logpdf(root @ root.T) + data.log_likelihood(root @ root.T) < peak


def test_the_default_estimate_follows_the_units():
    rng = np.random.default_rng(0)
    data, prior = Scatter.of_features(table(rng, missing=0.1)), make_prior("wishart")
    assert prior.estimate(data.scaled(1e12), rng) == pytest.approx(1e12 * prior.estimate(data, rng))


@pytest.mark.parametrize("variance", [1e-3, 1, 1e3])
def test_the_annealer_approaches_the_mode(variance):
    rng = np.random.default_rng(0)
    data = Scatter.of_features(table(rng, 10, 100)).scaled(variance)
    brief, long = (
        geodesic_distance(
            make_prior("wishart", mean_variance=1, anneal_steps=steps).estimate(data, rng),
            wishart_mode(data, 1000, 1),
        )
        for steps in (1000, 20_000)
    )
    assert long < min(0.05, brief / 3)


def test_the_walk_samples_a_known_wishart():
    """Without the Hastings ratio, so wide a proposal would drag the chain toward zero."""
    rng, dof = np.random.default_rng(0), 9.0
    target = Posterior(np.zeros((2, 2)), dof - 3, 1 / dof)
    root, best, states = np.eye(2), np.eye(2), []
    for factors in bartlett_factors(8, 2, 100_000, rng).reshape(-1, 20, 2, 2):
        walk(root, best, target, factors, 8.0, 1.0, rng.standard_exponential(20))
        states.append(root @ root.T)
    assert np.mean(states, axis=0) == pytest.approx(np.eye(2), abs=0.04)
    assert np.var(states, axis=0) == pytest.approx((1 + np.eye(2)) / dof, rel=0.15)


@pytest.mark.parametrize("dof", [15, 47, 300, 20_000, 500_000])
@pytest.mark.parametrize(("features", "missing"), [(40, 0), (40, 0.1), (4, 0)])
def test_a_mode_gets_its_own_degrees_of_freedom_back(dof, features, missing):
    data = Scatter.of_features(table(np.random.default_rng(0), 6, features, missing))
    implied = implied_wishart(7 * wishart_mode(data, dof, mean_variance(data)), data)
    assert implied.dof == pytest.approx(dof, rel=1e-3)
    assert implied.distance < 1e-3


def test_no_degrees_of_freedom_are_claimed_at_the_limits():
    values = table(np.random.default_rng(0))
    data = Scatter.of_features(values)
    flat, raw = implied_wishart(np.eye(6), data), implied_wishart(values @ values.T, data)
    assert (flat.dof, flat.best, raw.dof, raw.best) == (None, 1e6, None, 6)


def test_what_it_cannot_do_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="at least the number of objects"):
        make_prior("wishart", dof=3).sample(5, 1, rng)
    with pytest.raises(InputError, match="missing cells"):
        data = Scatter.of_features(table(rng, missing=0.2))
        make_prior("wishart", anneal_steps=10).estimate(data, rng)
