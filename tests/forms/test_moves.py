import numpy as np
import pytest
from every_structure import every_structure
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_graphs import assert_is_a, features_of, planted
from scipy.special import logsumexp

from priorscope.covariance.scatter import Scatter
from priorscope.forms.counting import fill_every_group
from priorscope.forms.landscape import Landscape
from priorscope.forms.neighbourhood import moves_at
from priorscope.forms.starts import starts
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel


def landscape_for(form, model=None, seed=0):
    data = Scatter.of_features(features_of(planted("ring", 8), 60, seed))
    return Landscape(FORMS[form], data, model or GraphModel())


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=6)
@given(seed=st.integers(0, 10_000))
def test_starts_and_moves_stay_within_the_form(form, seed):
    rng = np.random.default_rng(seed)
    landscape = landscape_for(form, seed=seed)
    options = starts(landscape, rng, varied=True)
    for state in options:
        assert_is_a(form, state.skeleton)
    state = options[rng.integers(len(options))]
    for _ in range(6):
        after = [m.apply()[0] for m in moves_at(state, int(rng.integers(state.fit.num_nodes)))]
        for skeleton in after:
            assert_is_a(form, skeleton)
        state = landscape.score(after[rng.integers(len(after))]) if after else state


@pytest.mark.parametrize("model", [GraphModel(sigma=3.0), GraphModel(sigma=3.0, latent_leak=True)])
@pytest.mark.parametrize("form", FORMS)
def test_local_estimates_track_full_refits(form, model):
    state = landscape_for(form, model).score(planted(form, 8))
    errors = []
    for node in range(state.fit.num_nodes):
        for move in moves_at(state, node):
            (estimate,), (log_weights,) = state.estimate([move], wide=True)
            gain = state.after(move, log_weights)[0].log_score - state.log_score
            if gain > -15:
                errors.append(estimate - gain)
    assert len(errors) > 3
    assert np.median(np.abs(errors)) < 0.5


@pytest.mark.parametrize("form", FORMS)
def test_counts_match_enumeration(form):
    listed = np.bincount([FORMS[form].size(len(s.nodes)) for s in every_structure(form, 4)])
    counted = np.zeros(17)
    for size, log_count in FORMS[form].log_counts(4):
        counted[size] += np.exp(log_count)
    np.testing.assert_allclose(counted[: len(listed)], listed)


@pytest.mark.parametrize("form", FORMS)
def test_the_prior_sums_to_one_and_survives_many_objects(form):
    priors = [FORMS[form].log_prior(4, len(s.nodes), 3.0) for s in every_structure(form, 4)]
    assert logsumexp(priors) == pytest.approx(0, abs=1e-9)
    assert np.isfinite(FORMS[form].log_prior(300, 40, 3.0))


def test_filling_every_group_is_uniform():
    rng = np.random.default_rng(0)
    draws = [fill_every_group(4, 3, rng) for _ in range(7200)]
    assignments, counts = np.unique(draws, axis=0, return_counts=True)
    assert len(assignments) == 36
    assert np.abs(counts / len(draws) - 1 / 36).sum() / 2 < 0.04
