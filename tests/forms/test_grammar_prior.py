from collections import Counter

import numpy as np
import pytest
from plain_graphs import dense_covariance, features_of, planted

from priorscope import InputError
from priorscope.covariance.scatter import Scatter
from priorscope.forms.table import FORMS
from priorscope.priors.grammar import GrammarPrior


@pytest.mark.parametrize("size_rule", ["nodes", "splits"])
@pytest.mark.parametrize("form", FORMS)
def test_draws_are_covariances_of_leaky_graphs(form, size_rule):
    prior = GrammarPrior(form, sigma_squared=0.4, size_rule=size_rule, theta=0.5)
    draws = prior.sample(6, 50, np.random.default_rng(0))
    eigenvalues = np.linalg.eigvalsh(draws)
    assert eigenvalues.min() > 0 and eigenvalues.max() <= 0.4
    assert draws.min() >= 0


def test_partition_draws_match_enumeration():
    prior = GrammarPrior("partition", sigma_squared=1.0, theta=0.5)
    draws = prior.sample(3, 6000, np.random.default_rng(0))
    shares = Counter(np.count_nonzero(draws, axis=(1, 2)).tolist())
    nodes = np.arange(1, 4)
    odds = 0.5**nodes / np.sum(0.5**nodes)
    assert shares[9] / 6000 == pytest.approx(odds @ nodes**-2.0, abs=0.02)
    assert shares[3] / 6000 == pytest.approx(odds[2] * 6 / 27, abs=0.01)


def test_one_cluster_draws_have_the_plain_mean():
    rng = np.random.default_rng(0)
    prior = GrammarPrior("chain", sigma_squared=1.0, size_rule="splits", theta=1 - 1e-12)
    star = [(0, 3), (1, 3), (2, 3)]
    plain = [dense_covariance(star, rng.exponential(0.4, 3), 3, 1.0, True) for _ in range(3000)]
    np.testing.assert_allclose(prior.sample(3, 3000, rng).mean(0), np.mean(plain, 0), atol=0.01)


def test_drawn_trees_have_no_empty_leaf():
    rng = np.random.default_rng(0)
    for _ in range(50):
        tree = FORMS["tree"].draw(10, 9, rng)
        assert set(tree.assignments) == set(range(9)) - {parent for parent, _ in tree.links}


def test_an_estimate_approaches_the_truth_and_keeps_twins_together():
    values = features_of(planted("chain", 8), 5000)
    values = np.vstack([values, values[:1]])
    estimate = GrammarPrior("chain").estimate(Scatter.of_features(values), np.random.default_rng(0))
    np.testing.assert_allclose(estimate, values @ values.T / 5000, atol=0.15)
    np.testing.assert_array_equal(estimate[0], estimate[-1])


@pytest.mark.parametrize("bad", [{"theta": 1}, {"effort": "x"}, {"sigma_squared": 0}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError):
        GrammarPrior("tree", **bad)
