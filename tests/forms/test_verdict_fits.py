from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_graphs import differences, planted
from scipy.linalg import null_space
from scipy.optimize import minimize
from verdict_cases import features_from, smooth_ring

from priorscope.covariance.objectives import restricted_loss, toward_correlation
from priorscope.covariance.pairs import Pairs
from priorscope.covariance.replicates import equivalent_features
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.standardize import scale_features
from priorscope.forms.verdict.descent import minimise
from priorscope.forms.verdict.fitting import Axes, Dissimilarities, Tree
from priorscope.forms.verdict.stress import NUM_SHARED, stress
from priorscope.forms.verdict.units import Cells, Features, Raters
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
    ],
)
def test_each_kernel_has_the_gradient_of_its_differences(kernel, parameters):
    rng = np.random.default_rng(0)
    point, moments = rng.uniform(0.2, 1.8, parameters), np.cov(rng.normal(size=(8, 20)))

    def loss(point):
        return restricted_loss(kernel(point)[0] + np.eye(8), moments)

    expected = differences(lambda point: loss(point)[0], point, 1e-5)
    np.testing.assert_allclose(kernel(point)[1](loss(point)[1]), expected, atol=1e-6)


OWN = np.arange(8)
GEOMETRIES = {
    "tree": (Tree(np.array([0, 0, 0, 1, 1]), np.array([3, 3, 4, 4, 2, 2, 1, 0])), 5),
    "line": (Axes(OWN[:, None]), 8),
    "space": (Axes(np.arange(24).reshape(8, 3)), 24),
    "circle": (Axes(OWN[:, None], wraps=True, along=True), 8),
    "grid": (Axes(np.column_stack([OWN % 4, 4 + OWN // 4]), along=True), 6),
    "cylinder": (Axes(np.column_stack([OWN % 4, 4 + OWN // 4]), wraps=True, along=True), 6),
}


def stress_of(name, rng):
    geometry, count = GEOMETRIES[name]
    problem = Dissimilarities(symmetric(rng), rng).problem(geometry)._replace(ridge=2.0)

    def with_gradient(point):
        gradient = np.zeros(len(point))
        return stress(problem, point, gradient, np.zeros(28)), gradient

    return problem, with_gradient, rng.uniform(-1, 1, 8 + count + NUM_SHARED)


@pytest.mark.parametrize("bend", [0.0, 0.4])
@pytest.mark.parametrize("name", GEOMETRIES)
def test_the_stress_has_the_gradient_of_its_differences(name, bend):
    _, function, point = stress_of(name, np.random.default_rng(0))
    point[-1] = bend
    expected = differences(lambda point: function(point)[0], point, 1e-5)
    np.testing.assert_allclose(function(point)[1], expected, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("name", ["tree", "space"])
def test_scipy_can_hardly_improve_on_the_compiled_descent(name):
    problem, function, point = stress_of(name, np.random.default_rng(1))
    fitted, plain = minimise(problem, point, np.full(len(point), 0.1), 150), np.zeros(28)
    value = stress(problem, point, np.zeros(len(point)), plain)
    assert fitted == pytest.approx(plain)
    assert minimize(function, point, jac=True, method="L-BFGS-B").fun > 0.95 * value


@given(SEEDS)
def test_a_features_loss_is_its_squared_error_over_the_pairs_that_it_gives(seed):
    rng = np.random.default_rng(seed)
    values, predicted = rng.normal(size=(8, 12)), symmetric(rng) * (1 - np.eye(8))
    values[0, 10] = np.nan
    training, upper = values[:, :9], np.triu_indices(8, 1)
    scores = (values.T - np.nanmean(values, axis=1)) / np.nanstd(values, axis=1)
    errors = (scores[9:, None] - scores[9:, :, None]) ** 2 / 2 - predicted
    plain = np.nansum(errors[:, *upper] ** 2, axis=1)
    units = Features(values, np.arange(12))
    losses = units.losses(predicted, np.arange(9, 12))
    np.testing.assert_allclose(losses * (28 - 7 / 12), plain)
    np.testing.assert_allclose(
        units.dissimilarities(np.arange(9)), 1 - np.corrcoef(training), atol=1e-9
    )


def test_a_training_fold_shows_nothing_that_is_held_out():
    rng, training = np.random.default_rng(0), np.arange(6)
    values, sheets = rng.normal(size=(8, 8)), np.array([symmetric(rng) for _ in range(8)])
    later = 100.0 * (np.arange(8) >= 6)
    for first, second in [
        (Features(values, OWN), Features(values + later, OWN)),
        (Raters(sheets, OWN), Raters(sheets + later[:, None, None], OWN)),
        (Cells(sheets[0]), Cells(sheets[0] + np.outer(later, later))),
    ]:
        np.testing.assert_array_equal(*(own.dissimilarities(training) for own in (first, second)))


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
