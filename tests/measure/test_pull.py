"""Rotations, the fits of each form, and the rule that names one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from priorscope.measure.form_fits import FORM_FITS, Pairs, rising_curve
from priorscope.measure.probes import random_rotation
from priorscope.measure.pull import pulls, supported_forms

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


@pytest.mark.parametrize("form", FORM_FITS)
@pytest.mark.parametrize("seed", range(3))
def test_a_form_fits_its_own_kind_through_the_free_terms_and_does_not_fit_noise(form, seed):
    rng = np.random.default_rng(seed)
    data, own = noise(rng), rng.normal(0, 0.1, 14)
    similarity = own + own[:, None] + 0.3 * data - planted(form, rng)
    assert FORM_FITS[form].misfit(Pairs(similarity, data), rng) < 0.05
    assert FORM_FITS[form].misfit(Pairs(noise(rng), data), rng) > 0.5


@pytest.mark.parametrize("closed", [False, True])
def test_the_scalings_gradient_matches_differences(closed):
    rng = np.random.default_rng(0)
    places = np.sort(rng.random(14))
    pairs = Pairs(noise(rng) - np.abs(places[:, None] - places), noise(rng))
    curve = rising_curve(pairs, places, closed=closed)
    gradient = -2 * curve.jacobian.T @ pairs.beyond_free_terms(pairs.values - curve.fitted)
    offsets = pairs.differences @ places
    furthest = np.abs((offsets + 0.5) % 1 - 0.5 if closed else offsets).argmax()
    # The furthest pair also sets the knots, which a step treats as fixed.
    for index in np.flatnonzero(pairs.differences[furthest] == 0):
        moved = rising_curve(pairs, places + 1e-7 * np.eye(14)[index], closed=closed)
        assert (moved.error**2 - curve.error**2) / 1e-7 == pytest.approx(gradient[index], abs=1e-3)


def test_the_pulls_error_matches_the_jackknifes():
    misfits = np.random.default_rng(0).uniform(0.2, 0.6, (200, 2, 4))
    by_probe = pulls(misfits)
    np.testing.assert_allclose(by_probe.mean(axis=0), 1 - np.divide(*misfits.mean(axis=0)))
    left_out = [1 - np.divide(*np.delete(misfits, i, 0).mean(axis=0)) for i in range(200)]
    expected = np.std(left_out, axis=0) * np.sqrt(199)
    np.testing.assert_allclose(by_probe.std(axis=0, ddof=1) / np.sqrt(200), expected, rtol=0.01)


@pytest.mark.parametrize(
    ("pull", "forms"),
    [
        ([1, 1, 1, 1], ("partition",)),
        ([0.2, 0.95, 0.96, 0.3], ("chain",)),
        ([0.2, 0.8, 0.98, 0.3], ("ring",)),
        ([0.2, 0.65, 0.72, 0.3], ("chain", "ring")),
        ([0.3, 0.4, 0.5, 0.4], ()),
    ],
)
def test_the_simplest_form_that_fits_is_named(pull, forms):
    assert supported_forms(np.random.default_rng(0).normal(pull, 0.01, (16, 4))) == forms
