import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorscope.covariance.standardize import standardize
from priorscope.measure.cka import cka_p_value, debiased_cka


def gram(embeddings):
    return embeddings @ embeddings.T


def plain_hsic(first, second):
    """The unbiased estimator, term by term."""
    size = len(first)
    a, b = (matrix - np.diag(matrix.diagonal()) for matrix in (first, second))
    terms = np.trace(a @ b) + a.sum() * b.sum() / (size - 1) / (size - 2)
    return (terms - 2 * (a @ b).sum() / (size - 2)) / size / (size - 3)


@given(st.integers(0, 10**6), st.integers(4, 12), st.integers(2, 30))
def test_it_is_the_ratio_of_unbiased_hsics(seed, size, width):
    a, b = map(gram, np.random.default_rng(seed).normal(1, 1, size=(2, size, width)))
    expected = plain_hsic(a, b) / np.sqrt(plain_hsic(a, a) * plain_hsic(b, b))
    assert debiased_cka([a, b]) == pytest.approx(np.array([[1, expected], [expected, 1]]), abs=1e-7)


@given(st.integers(0, 10**6))
def test_rotating_shifting_and_rescaling_the_units_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    layer = rng.normal(size=(7, 5))
    moved = 1e4 * (layer @ np.linalg.qr(rng.normal(size=(5, 5)))[0] + 10 * rng.normal(size=5))
    assert debiased_cka([gram(layer), gram(standardize(moved))])[0, 1] == pytest.approx(1)


def test_unrelated_wide_layers_are_not_alike():
    rng = np.random.default_rng(0)
    layers = list(map(gram, rng.normal(size=(80, 12, 1000))))
    assert abs(debiased_cka(layers)[np.triu_indices(80, 1)].mean()) < 0.01
    p_values = np.array([cka_p_value(*layers[i : i + 2], rng) for i in range(0, 80, 2)])
    assert (p_values < 0.05).sum() <= 5
    assert 0.35 < p_values.mean() < 0.65


def test_planted_shared_structure_is_found_under_noise():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(12, 3))
    a, b = (gram(points @ rng.normal(size=(3, m)) + rng.normal(size=(12, m))) for m in (100, 900))
    assert debiased_cka([a, b])[0, 1] > 0.9
    assert cka_p_value(a, b, rng) == 0.001


def test_shuffles_that_change_nothing_count_as_ties():
    halves = np.kron(np.eye(2), np.ones((2, 2)))
    assert cka_p_value(halves, halves, np.random.default_rng(0)) == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("covariance", [np.eye(6) + 0.3, gram(np.tri(3))])
def test_it_is_missing_where_there_is_nothing_to_align(covariance):
    assert np.isnan(debiased_cka([covariance, covariance])).all()
    assert np.isnan(cka_p_value(covariance, covariance, np.random.default_rng(0)))
