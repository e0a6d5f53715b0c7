"""Rotations, the fits of each form, the test for structure, and the rule that names a form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from priorscope.measure.misfits import FORMS, form_misfits
from priorscope.measure.probes import random_rotation, table_like
from priorscope.measure.pull import compare_forms, may_be_blurred, overturns, pulls
from priorscope.measure.symmetry import asymmetry
from priorscope.selection.comparison import ALPHA

seeds = st.integers(0, 10_000)


def noise(rng, size=14):
    x = rng.normal(size=(size, 3 * size))
    return x @ x.T / x.shape[1]


def planted(form, rng, size=14):
    """Distances in a random structure of this form."""
    steps = np.abs(np.subtract.outer(*[rng.permutation(size)] * 2))
    if form == "partition":
        labels = rng.permutation(size) % 4
        return 1.0 * (labels[:, None] != labels)
    if form == "tree":
        edges = np.zeros((size, size))
        edges[range(1, size), rng.integers(range(1, size))] = rng.uniform(0.5, 1, size - 1)
        return shortest_path(edges, directed=False) / 3
    return 1 - np.exp(-(steps if form == "chain" else np.minimum(steps, size - steps)) / 4)


@given(seeds, st.integers(3, 30))
def test_a_rotation_is_orthogonal_and_keeps_the_mean(seed, size):
    rotation = random_rotation(size, np.random.default_rng(seed))
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(size), atol=1e-12)
    np.testing.assert_allclose(rotation.sum(axis=0), 1)


@given(seeds, st.sampled_from([0.0, 0.1, 5.0]))
def test_a_later_generations_table_has_the_covariance_but_for_its_shrinkage(seed, shrinkage):
    rng = np.random.default_rng(seed)
    probe, covariance = 7 * rng.normal(size=(14, 30)), noise(rng)
    table = table_like(probe, covariance + shrinkage * np.eye(14), rng)
    scatter, pairs = table @ table.T, np.triu_indices(14, 1)
    assert np.corrcoef(scatter[pairs], covariance[pairs])[0, 1] == pytest.approx(1)
    assert np.linalg.norm(table) == pytest.approx(np.linalg.norm(probe))
    assert np.linalg.eigvalsh(scatter)[0] <= 0.2001 * scatter.diagonal().mean()
    assert table_like(probe[:, :5], covariance, rng).shape == (14, 5)


@pytest.mark.parametrize("form", ["partition", "chain", "ring", "tree"])
@pytest.mark.parametrize("seed", range(3))
def test_a_form_fits_its_own_kind_through_the_free_terms_and_does_not_fit_noise(form, seed):
    rng = np.random.default_rng(seed)
    data, own = noise(rng), rng.normal(0, 0.1, 14)
    similarity = own + own[:, None] + 0.3 * data - planted(form, rng)
    similarity += 3 * np.eye(14)
    place = list(FORMS).index(form)
    assert form_misfits(similarity, data, 0)[place] < 0.05
    assert form_misfits(noise(rng), data, 0)[place] > 0.5


def test_the_pull_is_the_share_of_the_twins_misfit_that_is_removed():
    misfits = np.random.default_rng(0).uniform(0.2, 0.6, (20, 2, len(FORMS)))
    misfits[0, 1] = np.nan
    found = [own.mean() for own in pulls(misfits).values()]
    np.testing.assert_allclose(found, 1 - np.divide(*misfits[1:].mean(axis=0)))


def test_exchangeable_runs_are_seldom_called_structured_at_any_of_the_looks():
    rng, called, repeats = np.random.default_rng(0), 0, 300
    for _ in range(repeats):
        # Skewed, as distances and misfits are.
        sides, misfits = rng.lognormal(size=(3, 128)), rng.beta(1, 3, (128, 2, len(FORMS)))
        unevenness = np.subtract(*rng.exponential(size=(2, 128)))
        tests = (
            asymmetry(
                sides[1:, :n].mean(axis=0), sides[0, :n], unevenness[:n], pulls(misfits[:n]), 4
            )
            for n in (16, 32, 64, 128)
        )
        called += any(test.p_value < ALPHA for test in tests)
    assert called <= 0.025 * repeats


@pytest.mark.parametrize(
    ("pull", "answer", "blurred"),
    [
        ([1, 1, 1, 1, 1, 1, 1], "partition", False),
        ([0.8, 0.82, 0.8, 0.8, 0.8, 0.8, 0.6], "partition", False),
        ([0.2, 0.99, 0.4, 0.9, 0.5, 1, 1], "chain", False),
        ([0.2, 0.8, 0.98, 0.3, 0.3, 1, 1], "ring", False),
        ([0.1, 0.2, 0.2, 0.1, 1, 1, 1], "grid", False),
        ([0.1, 0.2, 0.3, 0.1, 0.2, 1, 1], "plane", False),
        ([0.5, 0.6, 0.5, 0.7, 0.5, 0.7, 0.85], "space", True),
        ([0.1, 0.1, 0.1, 0.2, 0.1, 0.2, 0.3], "other", False),
    ],
)
def test_the_simplest_form_that_fits_is_named(pull, answer, blurred):
    by_probe = np.random.default_rng(0).normal(pull, 0.01, (16, len(FORMS)))
    by_form = dict(zip(FORMS, by_probe.T, strict=True))
    found = compare_forms(by_form, p_value=0.001)
    assert (found.answer, may_be_blurred(found)) == (answer, blurred)
    assert compare_forms(by_form, p_value=0.5).answer == "nothing"


def test_later_generations_settle_a_near_tie_but_overturn_no_clear_lead():
    def compared(*pull):
        return compare_forms(dict(zip(FORMS, np.outer(pull, np.ones(6)), strict=True)), 0.001)

    groups = compared(1, 1, 1, 1, 1, 1, 1)
    assert not overturns(groups, compared(0.4, 0.5, 0.4, 0.4, 0.4, 0.5, 0.8))
    assert overturns(groups, compared(0.4, 0.7, 0.9, 0.5, 0.4, 0.9, 0.9))
