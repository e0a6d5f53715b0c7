"""Each component against textbook densities, and its fast paths against the plain ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from priorscope.mixtures import sample_mixture
from priorscope.mixtures.chain import State
from priorscope.mixtures.components import COMPONENTS, Component
from priorscope.mixtures.hyperparameters import hyperprior_for, log_likelihood
from priorscope.mixtures.predictive import log_joint
from priorscope.mixtures.seating import arrange, shift

every_component = pytest.mark.parametrize("name", COMPONENTS)


def case(name, seed, rows=7, columns=3):
    values, _ = sample_mixture(rows, columns=columns, component=name, seed=seed)
    medians, spreads = hyperprior_for(COMPONENTS[name], values)
    return values, medians * np.exp(np.random.default_rng(seed).normal(size=len(medians)) * spreads)


def gaussian_predictive(seen, x, prior):
    scale, dof, shrinkage, *factors = prior
    kappa, total = shrinkage + len(seen), seen.sum(axis=0)
    lent = np.diag(dof * scale * np.array(factors) + 1e-8)
    scatter = lent + seen.T @ seen - np.outer(total, total) / kappa
    shape = scatter * (kappa + 1) / kappa / (dof + len(seen))
    return stats.multivariate_t(total / kappa, shape, dof + len(seen)).logpdf(x)


def diagonal_predictive(seen, x, prior):
    columns = range(len(x))
    return sum(gaussian_predictive(seen[:, [j]], x[[j]], prior[[0, 1, 2, 3 + j]]) for j in columns)


def binary_predictive(seen, x, prior):
    chance = (prior[0] * prior[1:] + seen.sum(axis=0)) / (prior[0] + len(seen))
    return stats.bernoulli.logpmf(x, chance).sum()


def count_predictive(seen, x, prior):
    rate = prior[0] / prior[1:] + len(seen)
    return stats.nbinom.logpmf(x, prior[0] + seen.sum(axis=0), rate / (rate + 1)).sum()


TEXTBOOK = {
    "gaussian": gaussian_predictive,
    "diagonal": diagonal_predictive,
    "binary": binary_predictive,
    "count": count_predictive,
}


@pytest.mark.parametrize("name", TEXTBOOK)
@given(seed=st.integers(0, 999), columns=st.integers(1, 4))
def test_the_marginal_is_a_product_of_textbook_predictives(name, seed, columns):
    rows, prior = case(name, seed, columns=columns)
    expected = sum(TEXTBOOK[name](rows[:i], rows[i], prior) for i in range(len(rows)))
    found = log_likelihood(*arrange(COMPONENTS[name], rows, prior, np.zeros(len(rows), int)))
    assert found == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("scale", [1e-6, 1e4])
def test_a_determinant_may_lie_outside_the_range_of_a_float(scale):
    rows = np.random.default_rng(0).normal(0, scale**0.5, (5, 120))
    prior = np.array([scale, 3.0, 0.5, *np.ones(120)])
    expected = sum(gaussian_predictive(rows[:i], rows[i], prior) for i in range(5))
    found = log_likelihood(*arrange(COMPONENTS["gaussian"], rows, prior, np.zeros(5, int)))
    assert found == pytest.approx(expected, rel=1e-9)


@given(seed=st.integers(0, 999), columns=st.integers(1, 30), repeats=st.booleans())
def test_a_gaussian_cluster_predicts_rightly_as_it_grows_and_shrinks(seed, columns, repeats):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(12, columns))
    rows = rng.choice(rows[:3], 12) if repeats else rows
    prior = np.exp(rng.normal(size=3 + columns))
    clusters, _ = arrange(COMPONENTS["gaussian"], rows, prior, np.r_[0, np.full(11, -1)])
    fit = gaussian_predictive(rows[:0], rows[0], prior)
    for n in range(1, 12):
        assert clusters.log_marginal(0) == pytest.approx(fit, rel=1e-7)
        clusters.focus_on(n)
        joining = gaussian_predictive(rows[:n], rows[n], prior)
        assert clusters.log_joining(0) == pytest.approx(joining, rel=1e-7)
        shift(clusters, 0, 1.0)
        fit += joining
    for n in range(11, 0, -1):
        clusters.focus_on(n)
        expected = gaussian_predictive(rows[:n], rows[n], prior)
        assert clusters.log_staying(0) == pytest.approx(expected, rel=1e-7)
        shift(clusters, 0, -1.0)


@every_component
@pytest.mark.parametrize("sign", [1.0, -1.0])
@pytest.mark.parametrize("size", [1, 2, 6])
def test_predictions_are_right_straight_after_one_shift(name, sign, size):
    rows, prior = case(name, 0)
    clusters, _ = arrange(COMPONENTS[name], rows, prior, 1 * (np.arange(7) >= size))
    clusters.focus_on(6 if sign > 0 else 0)
    shift(clusters, 0, sign)
    clusters.focus_on(6 if sign > 0 else 1)
    assert clusters.log_joining(0) == pytest.approx(Component.log_joining(clusters, 0), 1e-5)
    if size + sign > 0:
        assert clusters.log_staying(0) == pytest.approx(Component.log_staying(clusters, 0), 1e-5)


@every_component
@given(seed=st.integers(0, 999), moves=st.lists(st.integers(0, 5), max_size=8))
def test_cached_predictions_match_differences_of_marginals(name, seed, moves):
    rows, prior = case(name, seed, rows=8)
    labels = np.arange(8) % 2
    clusters, _ = arrange(COMPONENTS[name], rows, prior, labels)
    for i in moves:
        clusters.focus_on(i)
        shift(clusters, labels[i], -1.0)
        labels[i] = 1 - labels[i]
        shift(clusters, labels[i], 1.0)
    for i, own in enumerate(labels):
        clusters.focus_on(i)
        assert clusters.log_staying(own) == pytest.approx(
            Component.log_staying(clusters, own), 1e-5
        )
        for k in (1 - own, 2):
            assert clusters.log_joining(k) == pytest.approx(
                Component.log_joining(clusters, k), 1e-5
            )


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("gaussian", np.linspace(-60, 60, 6001)),
        ("diagonal", np.linspace(-60, 60, 6001)),
        ("binary", np.arange(2.0)),
        ("count", np.arange(300.0)),
    ],
)
def test_a_missing_cell_is_integrated_out(name, grid):
    family = COMPONENTS[name]
    rows, labels = sample_mixture(20, component=name, seed=1)
    state = State(labels, hyperprior_for(family, rows).medians, 0.7)
    filled = log_joint(family, rows, state, np.c_[np.full(len(grid), rows[0, 0]), grid])
    gaps = log_joint(family, rows, state, np.array([[rows[0, 0], np.nan], [np.nan, np.nan]]))
    assert gaps[0] == pytest.approx(logsumexp(filled, axis=0) + np.log(grid[1] - grid[0]), abs=1e-4)
    assert np.exp(gaps[1]) == pytest.approx(np.append(np.bincount(labels), 0.7) / 20.7)


@every_component
def test_drawn_clusters_follow_the_marginal(name):
    # The prior that drew the clusters should explain them better than its neighbours do.
    family, rng = COMPONENTS[name], np.random.default_rng(0)
    prior = hyperprior_for(family, np.array([[0.0, 1], [1, 1]])).medians
    drawn = [family.draw_cluster(prior, 3, rng) for _ in range(1500)]
    rows, labels = np.concatenate(drawn), np.repeat(np.arange(len(drawn)), 3)

    def fit(changed, factor):
        other = prior * np.where(np.arange(len(prior)) == changed, factor, 1)
        return log_likelihood(*arrange(family, rows, other, labels))

    for j in range(len(family.hyperpriors) + 1):
        assert fit(j, 1) > max(fit(j, 0.7), fit(j, 1.4))
