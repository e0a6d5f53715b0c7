from itertools import combinations, compress, product

import numpy as np
import pytest
from scipy.optimize import minimize

from priorscope import InputError
from priorscope.covariance import Scatter, geodesic_distance
from priorscope.priors import PRIOR_NAMES, make_prior
from priorscope.priors.erdos_renyi import ErdosRenyiPrior
from priorscope.priors.rescaled import RescaledPrior, expected_variance
from priorscope.priors.table import prior_names


def features(prior, objects, count, rng):
    covariance = prior.sample(objects, 1, rng)[0]
    return covariance, np.linalg.cholesky(covariance) @ rng.normal(size=(objects, count))


def enumerated_optimum(values, p):
    """The best score over all graphs at σ² = 1, each with its lengths optimised."""
    size, count = values.shape
    pairs, scatter = list(combinations(np.eye(size), 2)), values @ values.T

    def loss(log_weights, edges):
        weights = np.exp(log_weights)
        precision = np.eye(size) + (edges.T * weights) @ edges
        fit = count * np.linalg.slogdet(precision / (2 * np.pi))[1] - np.vdot(precision, scatter)
        slopes = ((edges @ (count * np.linalg.inv(precision) - scatter)) * edges).sum(axis=1)
        return (1 / weights).sum() / 0.4 - fit / 2, -1 / weights / 0.4 - weights * slopes / 2

    scores = []
    for present in product([0, 1], repeat=len(pairs)):
        edges = np.reshape([a - b for a, b in compress(pairs, present)], (-1, size))
        start = np.zeros(len(edges))
        least = (
            minimize(loss, start, (edges,), jac=True).fun if len(edges) else loss(start, edges)[0]
        )
        scores.append(len(edges) * np.log(p / 0.4) + present.count(0) * np.log(1 - p) - least)
    return max(scores)


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_annealing_finds_the_enumerated_optimum_at_four_objects(p):
    rng, prior = np.random.default_rng(0), ErdosRenyiPrior(p, sigma_squared=1)
    for source, count in product([0.3, 0.6, 0.9], [10, 100, 100]):
        _, values = features(ErdosRenyiPrior(source), 4, count, rng)
        data = Scatter.of_features(values)
        found = prior.log_score(*prior.fit(data, rng), data)
        assert found == pytest.approx(enumerated_optimum(values, p), abs=1e-3)


def test_draws_have_the_stated_edges_and_lengths():
    prior = ErdosRenyiPrior(0.3, sigma_squared=0.4, mean_length=2)
    precisions = np.linalg.inv(prior.sample(5, 4000, np.random.default_rng(0)))
    weights = -precisions[:, *np.triu_indices(5, 1)]
    assert precisions.sum(axis=2) == pytest.approx(1 / 0.4, rel=1e-6)
    assert (weights > 1e-6).mean() == pytest.approx(0.3, abs=0.01)
    assert (1 / weights[weights > 1e-6]).mean() == pytest.approx(2, abs=0.06)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_much_data_recover_the_covariance_and_sigma(missing):
    rng = np.random.default_rng(1)
    truth, values = features(ErdosRenyiPrior(0.4, sigma_squared=3), 5, 20_000, rng)
    data = Scatter.of_features(np.where(rng.random(values.shape) < missing, np.nan, values))
    prior = make_prior("erdos-renyi-0.5")
    assert prior.fit(data, rng)[1] == pytest.approx(3, rel=0.05)
    assert geodesic_distance(prior.estimate(data, rng), truth) < 0.1


def test_identical_objects_keep_the_estimate_finite():
    rng = np.random.default_rng(0)
    data = Scatter.of_features(rng.normal(size=(4, 30))[[0, 0, 0, 1, 2, 3]])
    estimate = make_prior("erdos-renyi-0.1").estimate(data, rng)
    assert np.linalg.eigvalsh(estimate)[0] > 0
    assert estimate[0, 2] / estimate[0, 0] == pytest.approx(1, abs=1e-3)


def test_a_rescaled_prior_has_unit_variance_and_fits_in_its_own_units():
    prior = ErdosRenyiPrior(0.5, sigma_squared=1)
    factor = 1 / expected_variance(prior, 5, 20_000)
    matched, rng = RescaledPrior(prior, factor), np.random.default_rng(0)
    assert np.einsum("tii->", matched.sample(5, 5000, rng)) / 25_000 == pytest.approx(1, abs=0.02)
    truth, values = features(matched, 5, 20_000, rng)
    assert geodesic_distance(matched.estimate(Scatter.of_features(values), rng), truth) < 0.1


def test_priors_are_found_by_name():
    assert [make_prior(name.upper()).name for name in PRIOR_NAMES] == list(PRIOR_NAMES)
    assert prior_names(["Tree, erdos-renyi-.250", "tree"]) == ("tree", "erdos-renyi-0.25")
    for name, message in [("tre", "Did you mean 'tree'"), ("erdos-renyi-1", "below 1")]:
        with pytest.raises(InputError, match=message):
            make_prior(name)
