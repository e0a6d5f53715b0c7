"""Every move, and the whole sampler, against exact enumeration."""

from itertools import product

import numpy as np
import pytest
from enumeration import canonical, set_partitions, total_variation
from scipy import stats
from scipy.special import logsumexp, multigammaln, softmax

from priorscope.mixtures import sample_partition, schedule, split_merge
from priorscope.mixtures.chain import Chain, Model, State
from priorscope.mixtures.components import COMPONENTS, Mixed
from priorscope.mixtures.gibbs import reseat
from priorscope.mixtures.hyperparameters import Hyperprior, hyperprior_for, log_likelihood
from priorscope.mixtures.seating import arrange
from priorscope.numerics.jit import lean_kernel
from priorscope.numerics.restaurant import (
    CONCENTRATION_RATE,
    draw_seating,
    log_seating_probability,
)

TOLERANCE = 0.02
DRAWS = 25_000
POINTS = np.array([[-1.0, -0.6], [-0.7, -0.9], [0.1, 0.3], [0.9, 0.4], [0.5, 1.1]])
ROWS = {
    "gaussian": POINTS,
    "diagonal": POINTS,
    "binary": np.array([[1.0, 1, 0], [1, 1, 1], [0, 0, 1], [0, 0, 0], [1, 0, 0]]),
    "count": np.array([[0.0, 5], [1, 7], [3, 2], [6, 1], [14, 3]]),
    "mixed": np.c_[POINTS[:, 0], [0, 1, 3, 6, 14], [0, 0, 1, 0, 1], [2, 2, np.nan, 0, 1]],
}
FAMILIES = COMPONENTS | {"mixed": Mixed((0, 1, 2, 3))}
PARTITIONS = set_partitions(5)


def fixed_model(name, concentration=0.7):
    medians = hyperprior_for(FAMILIES[name], ROWS[name]).medians
    return Model(FAMILIES[name], ROWS[name], Hyperprior(medians, 0 * medians), concentration)


def log_fit(model, partition, prior):
    return log_likelihood(*arrange(model.family, model.rows, prior, np.array(partition)))


def exact(model):
    return {
        partition: log_fit(model, partition, model.hyperprior.medians)
        + log_seating_probability(np.bincount(partition), model.concentration)
        for partition in PARTITIONS
    }


def visited(model, move, draws=DRAWS):
    start = State(np.zeros(5, int), model.hyperprior.medians, model.concentration)
    chain = Chain(model, start, np.random.default_rng(0))
    for _ in range(draws):
        move(chain)
        yield canonical(chain.seating.labels)


MOVES = {
    "gibbs": lambda chain: chain.gibbs(np.arange(15) % 5),
    "split-merge": lambda chain: chain.split_merge(12),
}


@pytest.mark.parametrize(("name", "move"), list(product(ROWS, MOVES)))
def test_each_move_alone(name, move):
    model = fixed_model(name)
    assert total_variation(visited(model, MOVES[move]), exact(model)) < TOLERANCE


def test_split_merge_that_gives_up_early():
    model = fixed_model("gaussian")
    samples = visited(model, lambda chain: chain.split_merge(30, checkpoint=3))
    assert total_variation(samples, exact(model)) < TOLERANCE


def test_a_split_merge_that_ignores_its_proposal_probability_fails(monkeypatch):
    allocate = lean_kernel(split_merge._allocate)
    for name in ("_log_split_gain", "clear", "close"):  # Too slow as plain Python.
        monkeypatch.setattr(split_merge, name, lean_kernel(getattr(split_merge, name)))
    monkeypatch.setattr(
        split_merge, "_allocate", lambda *given: 0 * allocate(*given[:5], -np.inf, given[6])
    )
    monkeypatch.setattr(
        "priorscope.mixtures.chain.split_or_merge", split_merge.split_or_merge.py_func
    )
    model = fixed_model("gaussian")
    samples = visited(model, lambda chain: chain.split_merge(2))
    assert total_variation(samples, exact(model)) > 3 * TOLERANCE


def test_a_gibbs_step_that_counts_a_row_in_its_own_cluster_fails(monkeypatch):
    family = COMPONENTS["binary"]
    model = fixed_model("binary")
    right = exact(model)
    monkeypatch.setattr("priorscope.mixtures.chain.reseat", reseat.py_func)
    monkeypatch.setattr(family, "log_staying", family.log_joining)
    samples = visited(model, lambda chain: chain.gibbs(np.arange(5)), draws=8000)
    assert total_variation(samples, right) > 5 * TOLERANCE


def test_the_whole_sampler_with_inferred_hyperparameters_and_uneven_visits(monkeypatch):
    monkeypatch.setattr(schedule, "_visit_chances", lambda *_: np.array([1, 0.3, 1, 0.6]))
    family, rows = COMPONENTS["gaussian"], 2 * POINTS[:4]
    medians = hyperprior_for(family, rows).medians
    model = Model(family, rows, Hyperprior(medians, np.array([2.0, 0, 0, 1, 0])), None)

    # Quadrature over the scale, the first column's factor and the concentration.
    nodes, weights = np.polynomial.hermite_e.hermegauss(25)
    priors = [medians * np.exp([2 * a, 0, 0, b, 0]) for a, b in product(nodes, nodes)]
    alphas = np.geomspace(1e-7, 50, 400)
    expected = {}
    for partition in set_partitions(4):
        fits = [log_fit(model, partition, prior) for prior in priors]
        seatings = [log_seating_probability(np.bincount(partition), a) for a in alphas]
        expected[partition] = logsumexp(fits, b=np.outer(weights, weights).ravel()) + logsumexp(
            seatings - CONCENTRATION_RATE * alphas, b=alphas
        )

    plan = schedule.Plan(10, DRAWS, DRAWS)
    draws = schedule.start_and_run(model, None, plan, np.random.default_rng(0)).draws
    assert total_variation((canonical(draw.labels) for draw in draws), expected) < TOLERANCE


def log_fits_by_shape(rows, labels, prior, shapes):
    lent, nu, kappa = prior[0] * prior[1] * shapes, prior[1] + 1, prior[2]
    fits = 0
    for k in set(labels):
        own = rows[np.equal(labels, k)]
        n, total = len(own), own.sum(axis=0)
        scatter = lent + own.T @ own - np.outer(total, total) / (kappa + n)
        volumes = nu * np.log(np.linalg.det(lent)) - (nu + n) * np.log(np.linalg.det(scatter))
        gammas = multigammaln((nu + n) / 2, 2) - multigammaln(nu / 2, 2)
        fits += volumes / 2 + gammas + np.log(kappa / (kappa + n))
    return fits


@pytest.mark.parametrize(
    ("labels", "dof"),
    [
        pytest.param([0, 1, 1, 2], 8.0, id="by rows, the fewest"),
        pytest.param([0, 1, 2, 1, 0, 1, 3, 4, 4, 4, 4, 4], 8.0, id="by rows"),
        pytest.param([0, 1, 2, 1, 0, 1, 3, 4, 4, 4, 4, 4], 1.0, id="by columns"),
    ],
)
def test_the_shared_shape_alone(labels, dof):
    rng, prior = np.random.default_rng(0), np.array([0.25, dof, 0.3, 1.0, 1.0])
    rows = rng.normal(size=(len(labels), 2)) @ [[0.6, 0.5], [0, 0.2]]
    shapes = stats.wishart.rvs(3, np.eye(2) / 3, size=200_000, random_state=0)
    weights = softmax(log_fits_by_shape(rows, labels, prior, shapes))
    model = Model(COMPONENTS["gaussian"], rows, Hyperprior(prior, 0 * prior), 1.0)
    chain, drawn = Chain(model, State(np.array(labels), prior, 1.0, np.eye(2)), rng), []
    for _ in range(4000):
        chain.resample_shape()
        drawn.append(chain.shape)

    def moments(shapes, weights=None):
        volumes = np.linalg.slogdet(shapes)[1]
        values = np.c_[shapes.reshape(-1, 4), volumes]
        mean = np.average(values, axis=0, weights=weights)
        return mean, np.average((values - mean) ** 2, axis=0, weights=weights) ** 0.5

    (mean, spread), found = moments(shapes, weights), moments(np.array(drawn))
    assert (abs(found[0] - mean) < 0.1 * spread).all()
    assert found[1] == pytest.approx(spread, rel=0.08)


def test_the_shared_shape_moves_with_the_partition():
    family, rows = COMPONENTS["gaussian"], np.array([[-2.0, -1.7], [1.5, 1.9], [-0.8, 1.0]])
    prior = np.array([0.25, 8.0, 0.3, 1.0, 1.0])
    model = Model(family, rows, Hyperprior(prior, 0 * prior), 0.7)

    # The shape is integrated out by averaging each partition's marginal over its prior.
    shapes = stats.wishart.rvs(3, np.eye(2) / 3, size=40_000, random_state=0)
    expected = {
        p: logsumexp(log_fits_by_shape(rows, p, prior, shapes))
        + log_seating_probability(np.bincount(p), 0.7)
        for p in set_partitions(3)
    }
    chain = Chain(model, State(np.zeros(3, int), prior, 0.7, np.eye(2)), np.random.default_rng(0))

    def visits(move_shape):
        for _ in range(4000):
            move_shape()
            chain.gibbs(np.arange(9) % 3)
            yield canonical(chain.seating.labels)

    assert total_variation(visits(lambda: None), expected) > 3 * TOLERANCE
    assert total_variation(visits(chain.resample_shape), expected) < TOLERANCE


def test_hyperparameter_moves_alone():
    family, rows, labels = COMPONENTS["count"], ROWS["count"], np.array([0, 0, 1, 1, 2])
    model = Model(family, rows, hyperprior_for(family, rows), None)
    (median, *columns), (spread, *_) = model.hyperprior
    chain = Chain(model, State(labels, model.hyperprior.medians, 1.0), np.random.default_rng(0))
    drawn = []
    for _ in range(DRAWS):
        chain.resample_hyperparameters()
        drawn.append((chain.clusters.prior[0], chain.concentration))

    grid = np.arange(-10, 8, 0.05) + 0.025
    strength = [log_fit(model, labels, np.array([np.exp(x), *columns])) for x in grid]
    strength += stats.norm.logpdf(grid, np.log(median), spread)
    concentration = [log_seating_probability([2, 2, 1], np.exp(x)) for x in grid]
    concentration += grid - CONCENTRATION_RATE * np.exp(grid)
    for values, density in zip(np.log(drawn).T, (strength, concentration), strict=True):
        bins = dict(enumerate(logsumexp(density.reshape(-1, 20), axis=1), start=-10))
        assert total_variation(np.floor(values).astype(int).tolist(), bins) < TOLERANCE


def test_the_restaurant_process():
    chances = {p: log_seating_probability(np.bincount(p), 1.7) for p in PARTITIONS}
    assert logsumexp(list(chances.values())) == pytest.approx(0, abs=1e-12)
    rng = np.random.default_rng(0)
    samples = (tuple(draw_seating(5, 1.7, rng).tolist()) for _ in range(2 * DRAWS))
    assert total_variation(samples, chances) < TOLERANCE


def test_tables_grow_with_the_logarithm_of_the_customers():
    tables = [sample_partition(2000, concentration=3, seed=seed).max() + 1 for seed in range(100)]
    assert np.mean(tables) == pytest.approx(np.sum(3 / (3 + np.arange(2000))), rel=0.06)


def test_the_shape_still_moves_if_the_rows_lie_in_a_plane():
    rng, prior = np.random.default_rng(0), np.array([0.25, 8.0, 0.3, 1.0, 1.0, 1.0])
    rows = rng.normal(size=(30, 2)) @ [[1, 0, 1], [0, 1, 1]]
    model = Model(COMPONENTS["gaussian"], rows, Hyperprior(prior, 0 * prior), 1.0)
    chain = Chain(model, State(np.arange(30) // 2, prior, 1.0, np.eye(3)), rng)
    for _ in range(300):
        chain.resample_shape()
    assert 1e-6 < np.linalg.eigvalsh(chain.shape)[0] < 1e-4
