"""The search by sweeps, the limits on size, and the search's own uncertainty."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_graphs import assert_is_a, features_of, planted

import priorscope as ps
from priorscope.covariance.scatter import Scatter
from priorscope.forms import form as limits
from priorscope.forms.scoring import Scorer
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.search.sparse_scoring import SparseScorer
from priorscope.forms.search.starts import starts
from priorscope.forms.search.sweeps import anneal
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel

SPARSE = [name for name, form in FORMS.items() if form.sparse]
QUICK = {"effort": "quick", "holdout": False, "jobs": 1}


@pytest.mark.parametrize("form", SPARSE)
@settings(max_examples=8)
@given(seed=st.integers(0, 10_000))
def test_moves_made_together_stay_within_the_form(form, seed):
    rng = np.random.default_rng(seed)
    data = Scatter.of_features(rng.normal(size=(30, 6)).cumsum(axis=0) / 3)
    options = starts(SparseScorer(FORMS[form], data, GraphModel()), rng, varied=True)
    state = options[rng.integers(len(options))]
    for _ in range(3):
        state = anneal(state, [50], rng)
        assert_is_a(form, state.skeleton)


@pytest.mark.parametrize(("form", "missing"), [*((form, 0) for form in SPARSE), ("tree", 0.001)])
def test_sweeps_score_as_well_as_the_planted_structure(form, missing):
    truth = planted(form, EFFORTS["default"].large + 10)
    data = Scatter.of_features(features_of(truth, 150, missing=missing) / 2)
    found = search(FORMS[form], data, GraphModel(), EFFORTS["quick"], np.random.default_rng(0))
    assert_is_a(form, found.skeleton)
    exact = Scorer(FORMS[form], data, GraphModel())
    assert found.log_score == pytest.approx(exact.score(found.skeleton).log_score, abs=0.01)
    assert found.log_score >= exact.score(truth).log_score - 0.01


def test_a_large_table_of_noise_has_no_structure():
    values = np.random.default_rng(0).normal(size=(EFFORTS["default"].large, 40))
    assert ps.discover(values, forms="partition", effort="quick", jobs=1).verdict == "no structure"


def test_forms_that_cannot_take_the_table_are_left_out_or_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_DENSE_OBJECTS", 10)
    result = ps.discover(ps.example_objects(), **QUICK)
    assert sorted(result.structures) == sorted(SPARSE)
    assert "The grid was left out: it takes up to 10 objects." in result.notes
    with pytest.raises(ps.InputError, match="A grid can have up to 10 objects"):
        ps.discover(ps.example_objects(), forms=["tree", "grid"], **QUICK)


def test_only_a_search_limits_the_number_of_objects():
    values = np.random.default_rng(0).normal(size=(3001, 4))
    with pytest.raises(ps.InputError, match="the limit is 3,000"):
        ps.discover(values)
    assert len(ps.induce(values, has=["1"], model="raw").probabilities) > 2999


def test_a_lead_within_the_searchs_own_error_is_not_decisive():
    values = features_of(planted("ring", 12), 300)
    result = ps.discover(values, forms=["ring", "partition"], **QUICK)
    assert result.disagreement == {"ring": 0, "partition": 0}
    assert "Repeated searches" not in result.summary()
    lead = result.best.log_score - result["partition"].log_score
    unsure = replace(result, disagreement={"ring": 0, "partition": lead + 1})
    assert "Repeated searches differ by more than that" in unsure.summary()


def test_one_climb_finds_a_large_lattice():
    rows, columns = np.divmod(np.arange(64), 16)
    cells = FORMS["grid"].from_cells(rows, columns // 4)
    data = Scatter.of_features(features_of(cells, 400) / 2)
    found = search(FORMS["grid"], data, GraphModel(), EFFORTS["quick"], np.random.default_rng(0))
    assert np.shape(found.skeleton.layout) == (4, 4)
    assert found.log_score >= Scorer(FORMS["grid"], data, GraphModel()).score(cells).log_score - 1
