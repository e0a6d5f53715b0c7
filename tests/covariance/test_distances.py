import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh

from priorscope.covariance import geodesic_distance, shape_distance
from priorscope.covariance.distances import (
    DISTANCES,
    RIDGE,
    Distance,
    Route,
    needed_ridge,
    rank,
    squared_distance,
    with_ridge,
)

seeds, sizes = st.integers(0, 2**32), st.integers(2, 8)


def covariances(rng, count, size):
    roots = rng.normal(size=(count, size, size + 2))
    return roots @ roots.transpose(0, 2, 1)


def wandering(rng, steps, size, stride):
    roots = rng.normal(size=(size, size + 2)) + stride * rng.normal(
        size=(steps, size, size + 2)
    ).cumsum(0)
    return roots @ roots.transpose(0, 2, 1)


@given(seeds, sizes)
def test_distances_follow_the_generalised_eigenvalues(seed, size):
    a, b = covariances(np.random.default_rng(seed), 2, size)
    logs = np.log(eigh(a, b, eigvals_only=True))
    assert geodesic_distance(a, b) == pytest.approx(np.linalg.norm(logs))
    assert squared_distance(a, b) == pytest.approx(logs @ logs)
    assert shape_distance(a, b) == pytest.approx(np.linalg.norm(logs - logs.mean()))


@given(seeds, sizes, st.sampled_from([geodesic_distance, shape_distance]))
def test_they_are_metrics_in_any_basis(seed, size, distance):
    a, b, c, basis = covariances(np.random.default_rng(seed), 4, size)
    assert distance(a, a) < 1e-9
    assert distance(a, b) == pytest.approx(distance(b, a))
    assert distance(a, c) <= distance(a, b) + distance(b, c) + 1e-9
    assert distance(basis @ a @ basis, basis @ b @ basis) == pytest.approx(distance(a, b), rel=1e-4)


def test_shape_distance_is_the_least_over_scales():
    a, b = covariances(np.random.default_rng(0), 2, 5)
    scaled = np.geomspace(0.01, 100, 2001)[:, None, None] * a
    assert shape_distance(1e9 * a, b) == pytest.approx(geodesic_distance(scaled, b).min(), abs=1e-4)


def test_singular_covariances_are_infinitely_far_until_they_get_a_ridge():
    flat, identity = np.ones((3, 3)), np.eye(3)
    assert shape_distance(flat, identity) == shape_distance(identity, flat) == np.inf
    assert (rank(flat), needed_ridge(identity, flat), needed_ridge(identity)) == (1, RIDGE, 0)
    assert shape_distance(with_ridge(flat, RIDGE), with_ridge(1e6 * flat, RIDGE)) < 1e-9


@given(
    seeds,
    sizes,
    st.integers(1, 400),
    st.sampled_from([1e-4, 0.01, 1]),
    st.sampled_from([*DISTANCES]),
)
def test_the_search_finds_what_trying_every_step_finds(seed, size, steps, stride, name):
    rng, distance = np.random.default_rng(seed), DISTANCES[name]
    path, target = wandering(rng, steps, size, stride), covariances(rng, 1, size)[0]
    path[rng.random(steps) < 0.02] = rng.choice([0.0, 1.0])  # Some steps are singular.
    every = distance(path, target)
    found, step = Route(path, distance).nearest(target)
    assert found == pytest.approx(every.min(), rel=1e-9)
    assert every[step] == pytest.approx(found, rel=1e-9)


def test_the_search_finds_a_brief_visit():
    rng = np.random.default_rng(0)
    path, target = wandering(rng, 2000, 4, 1e-4), covariances(rng, 1, 4)[0]
    path[777] = target
    assert Route(path, shape_distance).nearest(target) == (pytest.approx(0, abs=1e-9), 777)


def test_the_search_skips_most_steps_of_a_smooth_path():
    tried = []

    class Counting(Distance):
        def whitened(self, covariances, whitener):
            tried.append(len(covariances))
            return super().whitened(covariances, whitener)

    start, end, offset = covariances(np.random.default_rng(0), 3, 6)
    share = np.linspace(0, 1, 2000)[:, None, None]
    path = (1 - share) * start + share * end
    Route(path, Counting("counted")).nearest(path[600] + 0.1 * offset)
    assert sum(tried) < 200
