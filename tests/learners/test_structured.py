"""Learners that can be structured: training options, Rumelhart's network, and relevance."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import ElasticNet

import priorscope as ps
from priorscope.covariance import Scatter, shape_distance
from priorscope.learners import find_factors, make_learner
from priorscope.learners.cascade import correlation, fit_sparse_outputs
from priorscope.learners.descent import Adam, Descent
from priorscope.learners.relevance import Posterior
from priorscope.learners.table import LEARNERS, make_study_learner
from priorscope.learners.training import Network, Targets


def rng(seed=0):
    return np.random.default_rng(seed)


def factored(seed, factors, noise=1.0):
    random = rng(seed)
    signal = random.normal(size=(20, factors)) @ random.normal(size=(factors, 200))
    return signal + noise * random.normal(size=signal.shape)


def elastic_net(inputs, wanted, network):
    total = network.l1 + network.weight_decay
    options = {"fit_intercept": False, "positive": network.nonnegative, "tol": 1e-12}
    model = ElasticNet(total / len(wanted), l1_ratio=network.l1 / total, **options)
    return model.fit(inputs, wanted).coef_


@pytest.mark.parametrize("nonnegative", [False, True])
@pytest.mark.parametrize("optimizer", ["gradient", "adam"])
def test_descent_finds_the_lassos_solution(optimizer, nonnegative):
    inputs, wanted = rng(1).normal(size=(30, 8)), rng(2).normal(size=30)
    network = Network(name="lasso", l1=3, optimizer=optimizer, nonnegative=nonnegative)
    weights = np.full(8, 0.1)

    def evaluate():
        error = wanted - inputs @ weights
        return error @ error / 2, error, [inputs.T @ error]

    assert Descent(network, [weights], evaluate, rate=0.01, momentum=None).advance_to(2000)
    expected = elastic_net(inputs, wanted, network)
    assert 0 < np.count_nonzero(expected) < 8
    np.testing.assert_allclose(weights, expected, atol=1e-4)


def test_adams_steps_do_not_depend_on_the_size_of_a_gradient():
    adam = Adam()
    for _ in range(3):
        np.testing.assert_allclose(adam.direction(np.array([1e3, -0.1])), [1, -1], rtol=1e-6)


@pytest.mark.parametrize("nonnegative", [False, True])
def test_cascades_sparse_outputs_are_the_elastic_nets(nonnegative):
    values, units = rng(1).normal(size=(4, 30)), rng(2).normal(size=(6, 30))
    values[0, :5] = np.nan
    targets, network = Targets.of(values), Network(name="", l1=2, weight_decay=1)
    network = Network(**vars(network) | {"nonnegative": nonnegative})
    found = fit_sparse_outputs(units, targets, network)
    for weights, row, seen in zip(found, targets.values, targets.seen > 0, strict=True):
        expected = elastic_net(units[:, seen].T, row[seen], network)
        np.testing.assert_allclose(weights, expected, atol=1e-5)


def test_the_gradient_of_positive_correlations_matches_differences():
    direct, lateral = rng(1).normal(size=(1, 6)), rng(2).normal(size=(1, 3))
    rest = rng(3).normal(size=(3, 6)), rng(4).normal(size=(4, 6)), True
    expected = approx_fprime(direct[0], lambda w: correlation(w[None], lateral, *rest)[0][0])
    np.testing.assert_allclose(correlation(direct, lateral, *rest)[1][0], expected, atol=1e-5)


@pytest.mark.parametrize("option", ["optimizer=adam", "l1=0.3", "nonnegative=true"])
@pytest.mark.parametrize("name", LEARNERS)
def test_every_network_takes_each_option_in_a_study_too(name, option):
    x = (np.eye(5) + 0.5) @ rng().normal(size=(5, 30))
    plain, changed = (
        make_study_learner(f"{name},weight_decay=0.1,{extra}", epochs=300).train(x, rng())
        for extra in ("", option)
    )
    assert not changed.diverged
    assert not np.allclose(plain.covariances[-1], changed.covariances[-1], rtol=0.01)


def test_nonnegative_weights_cannot_express_opposites():
    x = np.array([[1.0], [-1.0], [0.5]]) * rng().normal(size=40) + rng(1).normal(0, 0.1, (3, 40))
    assert make_learner("linear").train(x, rng()).covariances[-1].min() < 0
    assert make_learner("linear,nonnegative=yes").train(x, rng()).covariances.min() >= 0


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("tanh,optimizer=sgd", "Unknown optimizer"),
        ("tanh,l1=-1", "l1 must be"),
        ("tanh,nonnegative=maybe", "nonnegative"),
        ("linear,l1=1000", "removed every weight"),
        ("cascade,nonnegative=true", "needs a weight_decay"),
        ("relevance,by=layer", "unit, weight"),
        ("relevance,l1=1", "Unknown setting"),
    ],
)
def test_bad_settings_are_refused(spec, message):
    with pytest.raises(ps.InputError, match=message):
        make_learner(spec).train(factored(0, 2)[:5, :30], rng())


def assert_plants_and_animals_part_first(table, plants, seed):
    trajectory = make_learner("rumelhart").train(table.values, rng(seed))
    assert trajectory.converged
    shapes = trajectory.covariances / np.einsum("tii->t", trajectory.covariances)[:, None, None]
    own = np.einsum("tii->ti", shapes)
    apart = own[:, :, None] + own[:, None] - 2 * shapes
    plant = np.isin(table.objects, plants)
    across, within = plant[:, None] != plant, np.triu(plant[:, None] == plant, 1)
    # The first step at which each pair is a quarter as far apart as it ends.
    parted = (apart > apart[-1] / 4).argmax(axis=0)
    assert np.median(parted[across]) < parted[within].min()


@pytest.mark.parametrize("seed", range(3))
def test_rumelharts_network_learns_the_broadest_split_first(seed):
    plants = ["Oak", "Pine", "Rose", "Daisy"]
    assert_plants_and_animals_part_first(ps.example_objects(), plants, seed)


@pytest.mark.parametrize("seed", range(3))
def test_so_it_does_on_rogers_and_mcclellands_table(reference_data, seed):
    table = ps.read_objects(reference_data / "forms" / "rogers_mcclelland.csv")
    assert_plants_and_animals_part_first(table, table.objects[:4], seed)


@pytest.mark.parametrize("factors", [0, 3, 7])
def test_relevance_by_unit_counts_the_factors(factors):
    assert [find_factors(factored(seed, factors)).num_factors for seed in range(10)] == [
        factors
    ] * 10


def test_relevance_skips_missing_cells_and_ignores_units():
    x = factored(0, 3, noise=0.5)
    x[rng(1).random(x.shape) < 0.1] = np.nan
    found, scaled = find_factors(x, epochs=200), find_factors(1e6 * x, epochs=200)
    assert found.num_factors == 3 and found.noise == pytest.approx(0.25, rel=0.1)
    assert shape_distance(*(f.trajectory.covariances[-1] for f in (found, scaled))) < 1e-6


def test_relevance_by_weight_finds_sparse_factors():
    truth = np.kron(np.eye(3), np.ones((5, 1)))
    x = truth @ rng().normal(size=(3, 300)) + rng(1).normal(0, 0.3, (15, 300))
    by_weight, by_unit = (np.abs(find_factors(x, by=by).loadings) for by in ("weight", "unit"))
    assert (by_weight[:, :3] > 0.15).sum() == 15 < (by_unit > 0.15).sum()


@pytest.mark.parametrize("by_weight", [False, True])
def test_the_update_from_the_scatter_is_the_plain_one(by_weight):
    x = factored(0, 2)[:6, :25]
    posterior = Posterior(Scatter.of_features(x), 3, by_weight=by_weight)
    posterior.update(x @ x.T)
    y, spreads, noise = posterior.mean, np.resize(posterior.spread, (6, 3, 3)), posterior.noise
    posterior.update(x @ x.T)

    z_spread = np.linalg.inv(np.eye(3) + (y.T @ y + spreads.sum(axis=0)) / noise)
    z = z_spread @ y.T @ x / noise
    squares = y**2 + [spread.diagonal() for spread in spreads]
    for row in range(6):
        prior = np.diag(1 / (squares[row] if by_weight else squares.mean(axis=0)))
        precision = prior + (z @ z.T + 25 * z_spread) / noise
        np.testing.assert_allclose(
            posterior.mean[row], np.linalg.solve(precision, z @ x[row] / noise)
        )
