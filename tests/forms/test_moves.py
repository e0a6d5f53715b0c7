from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from every_structure import every_structure
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_graphs import assert_is_a, features_of, planted
from scipy.special import logsumexp

from priorscope.covariance.scatter import Scatter
from priorscope.forms.counting import fill_every_group
from priorscope.forms.moves import LAYOUT_STOP
from priorscope.forms.scoring import Scorer
from priorscope.forms.search.neighbourhood import moves_at
from priorscope.forms.search.starts import starts
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.local import screen


def landscape_for(form, model=None, seed=0):
    data = Scatter.of_features(features_of(planted("ring", 8), 60, seed))
    return Scorer(FORMS[form], data, model or GraphModel())


def moved(state, node):
    """Each move at a node: its estimated gain, and the structure that it leads to."""
    changes, spans = moves_at(state, np.array([node]))
    gains, points, _ = screen(state.matrices, changes, spans, state.log_priors, True, -np.inf)
    for gain, span, log_weights in zip(gains, spans, points, strict=True):
        yield gain, state.refitted(state.moved(changes, span, log_weights))


def written_out(skeleton):
    """A structure as a graph whose nodes are told apart only by their objects."""
    graph = nx.Graph(skeleton.links)
    graph.add_nodes_from((node, {"held": held}) for node, held in skeleton.members.items())
    return graph


@pytest.mark.parametrize("form", FORMS)
def test_moves_lead_from_one_cluster_to_every_structure(form):
    scorer = Scorer(FORMS[form], Scatter.of_features(np.eye(4) + 0.5), GraphModel(sigma=1.0))
    listed = [scorer.score(skeleton) for skeleton in every_structure(form, 4)]
    first = starts(scorer, np.random.default_rng(0), varied=False)
    waiting = [min(first, key=lambda state: state.fit.num_nodes)]
    reached = {waiting[0].fingerprint}
    for state in waiting:
        for node in range(state.fit.num_nodes):
            for _, refit in moved(state, node):
                if refit.fingerprint not in reached and refit.fit.num_nodes <= 4 + 6:
                    reached.add(refit.fingerprint)
                    waiting.append(refit)
    assert reached == {state.fingerprint for state in listed if state.fit.num_nodes <= 4 + 6}


@pytest.mark.parametrize("form", FORMS)
def test_fingerprints_match_just_when_structures_do(form):
    state = landscape_for(form).score(planted(form, 8))
    first = [refit for node in (0, 8, 9) for _, refit in moved(state, node)]
    found = [state, *first, *(refit for node in (0, 1, 8) for _, refit in moved(first[0], node))]
    for a, b in combinations(found[:70], 2):
        if a.fingerprint == b.fingerprint or abs(a.log_score - b.log_score) < 0.01:
            same = nx.is_isomorphic(written_out(a.skeleton), written_out(b.skeleton), dict.__eq__)
            assert (a.fingerprint == b.fingerprint) == same


def test_moves_that_overflow_their_room_are_drafted_again(monkeypatch):
    state, nodes = landscape_for("grid").score(planted("grid", 8)), np.arange(12)
    roomy = moves_at(state, nodes)
    monkeypatch.setattr("priorscope.forms.search.neighbourhood._ROOM_PER_NODE", 1)
    tight, used = moves_at(state, nodes), roomy.spans[:, LAYOUT_STOP].max()
    np.testing.assert_array_equal(tight.spans, roomy.spans)
    np.testing.assert_array_equal(tight.changes[:used], roomy.changes[:used])


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=6)
@given(seed=st.integers(0, 10_000))
def test_starts_and_moves_stay_within_the_form(form, seed):
    rng = np.random.default_rng(seed)
    scorer = landscape_for(form, seed=seed)
    options = starts(scorer, rng, varied=True)
    for state in options:
        assert_is_a(form, state.skeleton)
    state = options[rng.integers(len(options))]
    for _ in range(6):
        after = [refit for _, refit in moved(state, rng.integers(state.fit.num_nodes))]
        for refit in after:
            assert_is_a(form, refit.skeleton)
        state = after[rng.integers(len(after))] if after else state


@pytest.mark.parametrize("model", [GraphModel(sigma=3.0), GraphModel(sigma=3.0, latent_leak=True)])
@pytest.mark.parametrize("form", FORMS)
def test_local_estimates_track_full_refits(form, model):
    state = landscape_for(form, model).score(planted(form, 8))
    errors = []
    for node in range(state.fit.num_nodes):
        for estimate, refit in moved(state, node):
            gain = refit.log_score - state.log_score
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
