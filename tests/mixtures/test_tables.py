"""Awkward tables, for both mixtures."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import priorscope as ps
from priorscope.mixtures import FiniteMixture, InfiniteMixture

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

X, TRUTH = make_blobs([50, 30], centers=[[0, 0, 0], [9, 9, 9]], random_state=0)


@pytest.fixture(params=["infinite", "finite"])
def model(request):
    if request.param == "infinite":
        return InfiniteMixture(n_sweeps=60)
    return FiniteMixture(max_clusters=4, n_restarts=2)


@pytest.mark.parametrize("component", ["gaussian", "diagonal", "binary", "count"])
@pytest.mark.parametrize("rows", [1, 2, 30])
def test_one_row_or_identical_rows_are_one_cluster(model, component, rows):
    values = np.tile([1.0, 0.0], (rows, 1))
    assert model.set_params(component=component).fit_predict(values).tolist() == [0] * rows
    assert np.isfinite(model.score(values))
    assert "1 cluster" in repr(model.result_)


def test_repeated_points_are_clusters(model):
    values = np.repeat([[0, 0], [5, 10], [10, 5]], [30, 20, 10], axis=0)
    assert np.bincount(model.fit_predict(values)).tolist() == [30, 20, 10]


def test_constant_empty_and_implied_columns_change_nothing(model):
    frame = pd.DataFrame(X, columns=list("abc"))
    plain = model.fit(frame).score(frame)
    frame = frame.assign(one=1.0, none=np.nan, total=X.sum(axis=1))
    assert model.fit(frame).score(frame) == pytest.approx(plain)
    assert model.result_.notes[:2] == (
        "Left out, as constant or empty: 'one', 'none'.",
        "Left out, as implied by earlier columns: 'total'.",
    )


def test_units_change_nothing(model):
    assert model.fit_predict(X * [1e-200, 1, 1e200] + [0, 1e9, 0]).tolist() == TRUTH.tolist()


def test_a_wild_value_does_not_hide_the_clusters():
    values = np.vstack([X, [1e6, -1e6, 0]])
    assert InfiniteMixture(n_sweeps=100).fit_predict(values).tolist() == [*TRUTH, 2]


def test_a_wild_cell_is_named_and_leaves_its_column_useful():
    values = np.c_[X[:, 0], np.random.default_rng(0).normal(size=80)]
    values[3, 0] = 1e12
    result = InfiniteMixture(n_sweeps=60).fit(values).result_
    assert result.labels.tolist() == [*TRUTH[:3], 2, *TRUTH[4:]]
    assert "Row 3, column '0' holds 1e+12" in result.notes[-1]


def test_rows_with_gaps_are_labelled(model):
    values = X.copy()
    values[np.arange(0, 80, 4), np.arange(20) % 3] = np.nan
    assert model.fit_predict(values).tolist() == TRUTH.tolist()
    assert "20 rows with missing cells" in model.result_.notes[0]


def test_ratings_do_not_cluster_by_their_ties(model):
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 2
    ratings = np.round(rng.normal(2.5 + 3 * truth[:, None], 0.8, (300, 4)))
    assert adjusted_rand_score(truth, model.fit_predict(ratings)) > 0.95
    assert "tied" in model.result_.notes[0]


def test_the_component_suits_the_table(model):
    assert model.fit(X > 4).result_.data.component == "binary"
    wide = np.random.default_rng(0).normal(4 * TRUTH[:, None], size=(80, 120))
    assert model.fit_predict(wide).tolist() == TRUTH.tolist()
    assert model.result_.data.component == "diagonal"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.empty((0, 2)), "0 sample"),
        (np.full((4, 2), np.nan), "Every cell is missing"),
        ([[1, np.inf], [2, 3]], "infinity"),
        (np.where(np.arange(80)[:, None] % 3 == np.arange(3), np.nan, X), "most gaps"),
        (pd.DataFrame({"size": [1, 2], "kind": ["a", "b"]}), "not numbers: 'kind'"),
        (pd.DataFrame({"size": range(12), "name": list("abcdefghijkl")}), "numbers: 'name'"),
        (np.random.default_rng(0).normal(size=(3, 200)), "Choose diagonal"),
        (np.broadcast_to(0.0, (2_000_001, 1)), "too large"),
    ],
)
def test_unusable_tables(model, table, message):
    with pytest.raises(ps.InputError, match=message):
        model.set_params(component="gaussian").fit(table)
