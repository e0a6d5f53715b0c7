"""Objects at random places, and the sampler of their posterior."""

from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

import priorscope as ps
from priorscope.covariance.scatter import Scatter
from priorscope.priors import make_prior
from priorscope.priors.places import DISTANCES, PlacePrior, settings_of


def exact_mean(prior, moments, count):
    """Over every setting and every placing of the objects."""
    fields, _ = settings_of(prior.form)
    states = np.array([*product(range(len(fields)), *[range(fields.shape[1])] * len(moments))])
    covariances = prior.covariances(states[:, 0], states[:, 1:])
    misfit = np.linalg.slogdet(covariances)[1] + (np.linalg.inv(covariances) * moments).sum((1, 2))
    return np.tensordot(softmax(-count * misfit / 2), covariances, 1)


@pytest.mark.parametrize(
    ("form", "size"), [("partition", 6), ("chain", 3), ("ring", 3), ("tree", 3), ("grid", 3)]
)
def test_the_posterior_mean_is_that_of_enumeration(form, size):
    prior, rng = PlacePrior(form), np.random.default_rng(1)
    values = rng.normal(size=(size, 10)).cumsum(axis=0)
    unit = np.mean(values**2)
    moments = values @ values.T / 10 / unit
    found = prior.estimate(Scatter.of_features(values), rng, particles=400) / unit
    exact = exact_mean(prior, moments, 10)
    np.testing.assert_allclose(found, exact, atol=0.02)
    # The test can tell: the prior's own mean is far off, and so are the data.
    assert np.abs(prior.sample(size, 2000, rng).mean(axis=0) - exact).max() > 0.1
    assert np.abs(moments - exact).max() > 0.1


@pytest.mark.parametrize("form", DISTANCES)
def test_draws_are_correlations_and_the_estimate_beats_the_sample_covariance(form):
    prior, rng = make_prior(f"random-{form}"), np.random.default_rng(0)
    truths = prior.sample(12, 4, rng)
    np.testing.assert_allclose(truths.diagonal(axis1=1, axis2=2), 1)
    tables = np.linalg.cholesky(truths) @ rng.normal(size=(4, 12, 36))
    estimates = np.array([prior.estimate(Scatter.of_features(own), rng) for own in tables])
    samples = tables @ tables.swapaxes(1, 2) / 36
    assert np.linalg.norm(estimates - truths) < np.linalg.norm(samples - truths)


def test_a_tree_is_ultrametric():
    (covariance,) = make_prior("random-tree").sample(10, 1, np.random.default_rng(0))
    via = np.minimum(covariance[:, :, None], covariance[None]).max(axis=1)
    np.testing.assert_allclose(via, covariance)


def test_it_joins_a_comparison_with_missing_cells():
    values = ps.example_objects().values[:8, :30].copy()
    values[2, ::4] = np.nan
    result = ps.compare(values, priors=["random-tree"], bias=False, jobs=1)
    assert np.isfinite(result.held_out_log_likelihood["random-tree"])
