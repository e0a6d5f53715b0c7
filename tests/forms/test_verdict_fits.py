from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_graphs import differences, planted
from scipy.linalg import null_space
from verdict_cases import features_from, smooth_ring

from priorscope.covariance.objectives import restricted_loss, toward_correlation
from priorscope.covariance.pairs import Pairs
from priorscope.covariance.replicates import equivalent_features
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.standardize import scale_features
from priorscope.forms.verdict.spaces import circle_kernel, space_kernel
from priorscope.graphs.baseline_fit import cluster_kernel, graph_kernel, incidence_matrix

SEEDS = st.integers(0, 10**6)
TREE = planted("tree", 8)
GRAPH = partial(graph_kernel, incidence_matrix(TREE), np.array(TREE.assignments) - 8)


def symmetric(rng, size=8):
    cells = rng.normal(size=(size, size))
    return cells + cells.T


@pytest.mark.parametrize(
    ("kernel", "parameters"),
    [
        (partial(cluster_kernel, np.eye(4).repeat(2, axis=0)), 4),
        (GRAPH, 6),
        (partial(toward_correlation, GRAPH), 8),
        (partial(space_kernel, 8), 26),
        (circle_kernel, 11),
    ],
)
def test_each_kernel_has_the_gradient_of_its_differences(kernel, parameters):
    rng = np.random.default_rng(0)
    point, moments = rng.uniform(0.2, 1.8, parameters), np.cov(rng.normal(size=(8, 20)))

    def loss(point):
        return restricted_loss(kernel(point)[0] + np.eye(8), moments)

    expected = differences(lambda point: loss(point)[0], point, 1e-5)
    np.testing.assert_allclose(kernel(point)[1](loss(point)[1]), expected, atol=1e-6)


@given(SEEDS)
def test_the_restricted_likelihood_is_that_of_the_contrasts(seed):
    rng = np.random.default_rng(seed)
    values, basis = rng.normal(size=(6, 9)), null_space(np.ones((1, 6)))
    covariances = [np.cov(rng.normal(size=(6, 20))) + shared for shared in (0, 50)]
    plain = [
        Scatter.of_features(basis.T @ values).log_likelihood(basis.T @ own @ basis)
        for own in covariances
    ]
    losses = [restricted_loss(own, values @ values.T / 9)[0] for own in covariances]
    assert np.diff(plain) == pytest.approx(-9 * np.diff(losses))


@given(SEEDS)
def test_the_baseline_is_the_least_squares_one_over_the_given_pairs(seed):
    rng = np.random.default_rng(seed)
    cells, pairs = symmetric(rng), Pairs(symmetric(rng) > -1)
    rows, columns = np.nonzero(pairs.given)
    design = np.eye(8)[rows] + np.eye(8)[columns]
    plain = cells[rows, columns] - design @ np.linalg.lstsq(design, cells[rows, columns])[0]
    np.testing.assert_allclose(pairs.beyond_baseline(cells)[rows, columns], plain, atol=1e-9)


def test_raters_who_are_samples_of_features_are_worth_those_features():
    rng = np.random.default_rng(0)
    samples = [features_from(np.eye(20), 30, rng) for _ in range(10)]
    stack = np.array([sample @ sample.T / 30 for sample in samples])
    assert equivalent_features(stack, stack.mean(axis=0)) == pytest.approx(300, rel=0.1)


@given(SEEDS)
def test_scaled_features_have_no_units_and_are_not_centred(seed):
    rng = np.random.default_rng(seed)
    values = np.column_stack([features_from(smooth_ring(5), 4, rng), np.zeros(5)])
    values[0, 0] = np.nan
    scaled = scale_features(values * 10.0 ** rng.integers(-200, 200, 5))
    np.testing.assert_allclose(scaled, scale_features(values))
    np.testing.assert_allclose(np.nanmean(scaled**2, axis=0), [1, 1, 1, 1, 0])
    np.testing.assert_array_equal(np.sign(scaled), np.sign(values))
