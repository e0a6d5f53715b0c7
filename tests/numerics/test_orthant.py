import math
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import simpson
from scipy.special import log_ndtr, ndtr

from priorscope import InputError
from priorscope.numerics import orthant
from priorscope.numerics.orthant import ImpossibleSigns, conditional, log_orthant


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=["tilting", "splitting"])
def either_sampler(request, monkeypatch):
    monkeypatch.setattr(orthant, "_LEAST_EFFICIENCY", {"tilting": 0, "splitting": 2}[request.param])


def assert_near(estimate, exact, largest_error):
    assert estimate.error < largest_error
    assert estimate.value == pytest.approx(exact, abs=4 * estimate.error + 1e-6)


@given(st.floats(-0.999, 0.999))
def test_two_variables_follow_the_arcsine_law(correlation):
    covariance = np.array([[4, 6 * correlation], [6 * correlation, 9]])
    found = log_orthant(covariance, np.ones(2, bool), np.random.default_rng(0))
    assert found.value == pytest.approx(math.log(math.acos(-correlation) / 2 / math.pi), abs=2e-3)


@pytest.mark.parametrize("size", [1, 30, 200])
def test_exchangeable_signs_far_into_the_tail(size, rng):
    found = log_orthant(np.eye(size) + 1, np.arange(size) < size // 2, rng)
    assert_near(found, -math.log((size + 1) * math.comb(size, size // 2)), 0.01)


def test_a_distant_mean(rng):
    found = log_orthant(np.eye(3), np.ones(3, bool), rng, mean=np.full(3, -40.0))
    assert found.value == pytest.approx(3 * log_ndtr(-40), rel=1e-8)


def test_all_patterns_of_signs_sum_to_one(rng):
    root = rng.standard_normal((4, 3))
    patterns = map(np.array, product([False, True], repeat=4))
    chances = np.exp([log_orthant(root @ root.T, signs, rng).value for signs in patterns])
    assert chances.sum() == pytest.approx(1, abs=0.005)
    assert np.count_nonzero(chances) == 14  # Four planes cut space into fourteen.


def test_a_singular_covariance(either_sampler, rng):
    """Six independent numbers fall in order once in 6! times."""
    gaps = np.array([np.eye(6)[i] - np.eye(6)[j] for i, j in combinations(range(6), 2)])
    found = log_orthant(gaps @ gaps.T, np.ones(15, bool), rng, tolerance=0.05)
    assert_near(found, -math.log(720), 0.05)


def test_many_signs_in_a_plane_leave_a_thin_wedge(rng):
    angles = np.linspace(0, np.pi - 0.01, 150)
    found = log_orthant(np.cos(angles[:, None] - angles), np.ones(150, bool), rng, tolerance=0.05)
    assert_near(found, math.log(0.01 / (2 * np.pi)), 0.05)


def test_identical_variables(rng):
    assert_near(log_orthant(np.ones((3, 3)), np.ones(3, bool), rng), -math.log(2), 1e-9)
    assert log_orthant(np.ones((2, 2)), np.array([True, False]), rng).value == -np.inf
    with pytest.raises(ImpossibleSigns):
        conditional(np.ones((2, 2)), np.arange(2), np.array([True, False]), [[0]], rng)


def test_standard_errors_match_the_spread_between_seeds():
    covariance, signs = np.eye(20) + 1, np.arange(20) < 7
    found = [log_orthant(covariance, signs, np.random.default_rng(seed)) for seed in range(20)]
    ratio = np.std([one.value for one in found]) / np.mean([one.error for one in found])
    assert 0.5 < ratio < 2


@pytest.mark.parametrize("rank", [3, 8])
def test_conditionals_match_rejection_sampling(rank, either_sampler, rng):
    root, mean = rng.standard_normal((8, rank)) + 0.5, 0.3 * rng.standard_normal(8)
    signs = rng.standard_normal((2_000_000, rank)) @ root.T + mean > 0
    patterns, counts = np.unique(signs[:2000, :4], axis=0, return_counts=True)
    said = patterns[counts.argmax()]
    kept = signs[(signs[:, :4] == said).all(axis=1)]
    conclusions = [[4], [5], [0], [4, 5], [0, 6], [4, 5, 6, 7]]
    found = conditional(root @ root.T, np.arange(4), said, conclusions, rng, mean=mean)
    expected = [kept[:, members].all(axis=1).mean() for members in conclusions]
    assert found.probabilities == pytest.approx(expected, abs=0.005)


def test_thirty_premises_match_quadrature(rng):
    """With one shared factor, the answer is an integral over that factor."""
    loadings, factor = np.linspace(0.5, 3, 34), np.linspace(-8, 8, 2001)
    positive = np.arange(30) % 3 > 0
    fit = log_ndtr(np.outer(factor, np.where(positive, 1, -1) * loadings[:30])).sum(axis=1)
    weights, each = np.exp(fit - factor**2 / 2), ndtr(np.outer(loadings[30:], factor))
    exact = simpson(np.vstack([each, each.prod(axis=0)]) * weights) / simpson(weights)
    conclusions = [[30], [31], [32], [33], [30, 31, 32, 33]]
    covariance = np.outer(loadings, loadings) + np.eye(34)
    found = conditional(covariance, np.arange(30), positive, conclusions, rng)
    assert found.probabilities == pytest.approx(exact, abs=0.003)


def test_too_many_dimensions_are_refused(rng):
    with pytest.raises(InputError, match="1,000"):
        log_orthant(np.eye(1001), np.ones(1001, bool), rng)
