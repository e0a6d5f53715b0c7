import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from priorscope import InputError, discover
from priorscope.covariance.similarity import as_moments
from priorscope.tables.objects import ObjectTable

STEPS = np.abs(np.arange(8)[:, None] - np.arange(8)).astype(float)
SIMILAR = np.exp(-STEPS / 3)
DIAGONAL = np.eye(8, dtype=bool)


def table_of(values, kind):
    names = tuple(f"o{index}" for index in range(len(values)))
    return ObjectTable(values=values, objects=names, features=names, kind=kind)


def moments(values, kind="similarity"):
    return as_moments(table_of(values, kind))[0]


@pytest.mark.parametrize("values", [SIMILAR, 0.7 * SIMILAR + np.diag(np.linspace(0, 0.5, 8))])
def test_a_valid_matrix_stands(values):
    result, notes = as_moments(table_of(values, "similarity"))
    assert_array_equal(result, values)
    assert notes == ()


@pytest.mark.parametrize(
    ("values", "note"),
    [
        (100 * SIMILAR, "from 0 to 100"),
        (1 + 6 * SIMILAR, "from 1 to 7"),
        (SIMILAR / 1000, "rescaled"),
        (np.where(DIAGONAL, np.nan, SIMILAR), "set to 1"),
        (np.where(DIAGONAL, 0, SIMILAR), "set to 1"),
        (SIMILAR + 0.01 * (np.tri(8) - np.tri(8).T), "averaged"),
    ],
)
def test_other_ways_of_giving_the_same_similarities(values, note):
    result, notes = as_moments(table_of(values, "similarity"))
    assert_allclose(result, SIMILAR)
    assert note in " ".join(notes)


@pytest.mark.parametrize(
    "distances",
    [STEPS * 1e-200, STEPS * 1e200, STEPS + 1, np.where(STEPS == 1, 1, np.nan)],
    ids=["tiny", "huge", "from 1", "edges only"],
)
def test_distances_in_any_unit(distances):
    assert_allclose(moments(distances, "distance"), np.exp(-STEPS / 3))


@pytest.mark.parametrize(("kind", "values"), [("distance", STEPS), ("similarity", SIMILAR)])
def test_a_missing_pair_is_estimated(kind, values):
    gappy = values.copy()
    gappy[2, 5] = gappy[5, 2] = np.nan
    result, notes = as_moments(table_of(gappy, kind))
    assert_allclose(result, SIMILAR, atol=0.08)
    assert "1 missing pair" in " ".join(notes)


def test_an_indefinite_matrix_is_moved_a_little():
    values = np.array([[1, 0.9, 0.5], [0.9, 1, 0.9], [0.5, 0.9, 1]])
    result, notes = as_moments(table_of(values, "similarity"))
    assert np.linalg.eigvalsh(values)[0] < 0 < np.linalg.eigvalsh(result)[0]
    assert_allclose(result, values, atol=0.05)
    assert_allclose(result.diagonal(), 1)
    assert "not positive definite" in notes[0]


@given(
    seed=st.integers(0, 10**6),
    count=st.integers(3, 9),
    kind=st.sampled_from(["similarity", "distance"]),
    scale=st.sampled_from([1, 7, 1e4]),
)
def test_any_ratings_become_positive_definite_in_any_order(seed, count, kind, scale):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((count, count)) < 0.3, np.nan, scale * rng.random((count, count)))
    values[0, 1] = scale / 2
    np.fill_diagonal(values, np.nan)
    result = moments(values, kind)
    distinct = np.unique(result.round(9), axis=0, return_index=True)[1]
    assert np.linalg.eigvalsh(result[np.ix_(distinct, distinct)])[0] > 0
    order = np.ix_(*[rng.permutation(count)] * 2)
    assert_allclose(moments(values[order], kind), result[order], atol=1e-9)


@pytest.mark.parametrize(
    ("kind", "values"), [("distance", STEPS**2), ("similarity", 1 - STEPS**3 / 343)]
)
def test_identical_objects_stay_identical(kind, values):
    order = [*range(8), 2]
    result = moments(values[np.ix_(order, order)], kind)
    assert_array_equal(result[8], result[2])
    assert np.linalg.eigvalsh(result[:8, :8])[0] > 0


def test_features_are_refused():
    with pytest.raises(InputError, match="Only similarities"):
        moments(SIMILAR, "features")


@pytest.mark.parametrize(
    ("form", "distances"),
    [
        ("chain", STEPS),
        ("ring", np.minimum(STEPS, 8 - STEPS)),
        ("tree", np.ceil(np.log2((np.arange(8)[:, None] ^ np.arange(8)) + 1))),
    ],
)
def test_planted_distances_keep_their_shape(form, distances):
    forms = ("chain", "ring", "tree", "partition")
    found = discover(table_of(distances, "distance"), forms=forms, holdout=False, jobs=1)
    assert found.best.form == form
