import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import priorscope as ps
from priorscope.induction import score_arguments
from priorscope.induction.correlation import object_correlations
from priorscope.tables.objects import ObjectTable

NAMES = tuple("abcd")
SIMILARITY = pd.DataFrame(
    [[1, 0.8, 0.2, 0.1], [0.8, 1, 0.3, 0.2], [0.2, 0.3, 1, 0.6], [0.1, 0.2, 0.6, 1]], NAMES, NAMES
)


def features(values):
    columns = tuple(f"f{number}" for number in range(values.shape[1]))
    return ObjectTable(values=values, objects=NAMES, features=columns)


@given(st.integers(0, 10**6), st.integers(2, 20))
def test_correlations_are_pearsons_in_any_units(seed, width):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(4, width))
    rescaled = (values + rng.normal(size=(4, 1))) * 10.0 ** rng.integers(-200, 200, (4, 1))
    assert object_correlations(features(rescaled))[0] == pytest.approx(np.corrcoef(values))


def test_missing_cells_leave_a_correlation_matrix_near_the_full_one():
    rng = np.random.default_rng(0)
    values = rng.multivariate_normal(np.arange(4), SIMILARITY, 3000).T
    found, _ = object_correlations(features(np.where(rng.random((4, 3000)) < 0.3, np.nan, values)))
    assert found == pytest.approx(np.corrcoef(values), abs=0.06)
    assert found.diagonal() == pytest.approx(1)


def test_an_object_whose_features_do_not_vary_is_named():
    values = np.arange(20.0).reshape(4, 5)
    values[2] = 0
    with pytest.raises(ps.InputError, match="don't for 'c'"):
        ps.induce(features(values), has=["a"], model="correlation")


def test_the_correlation_model_follows_the_arcsine_law():
    values = np.random.default_rng(0).poisson([[1], [2], [5], [9]], (4, 30)).astype(float)
    expected = 0.5 + np.arcsin(np.corrcoef(values)[0]) / np.pi
    found = ps.induce(features(values), has=["a"], model="correlation")
    assert found.probability == pytest.approx(expected, abs=1e-3)


def test_similarity_coverage_on_a_worked_example():
    arguments = {"premises": ["a", "a+b", "a+c", "b"], "conclusion": ["b", "all", "all", "c+d"]}
    found = score_arguments(SIMILARITY, arguments, model="similarity-coverage")
    assert found.predictions == pytest.approx(
        [(0.8 + 2.1 / 4) / 2, 2.5 / 4, 3.4 / 4, (0.25 + 2.3 / 4) / 2]
    )


def test_similarity_coverage_refuses_a_negative_premise():
    arguments = {"premises": ["a", "a + not c"], "conclusion": ["b", "b"]}
    with pytest.raises(ps.InputError, match="Argument 2 has a negative premise"):
        score_arguments(SIMILARITY, arguments, model="similarity-coverage")
