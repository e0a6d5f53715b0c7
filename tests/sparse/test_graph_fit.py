from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_graphs import KINDS, features_of, planted_graph
from scipy.optimize import minimize

from priorscope.covariance.likelihood import Likelihood
from priorscope.covariance.scatter import Scatter
from priorscope.forms.sparse import edits
from priorscope.forms.sparse.moves import link_gains, promising_moves, reassignment_gains
from priorscope.forms.sparse.search import converged
from priorscope.forms.sparse.starts import perturbed
from priorscope.graphs import graph_covariance
from priorscope.graphs.cluster_graph import LEAST_SIGMA
from priorscope.graphs.fisher_scoring import Fit, fit_lengths

kinds, seeds = st.sampled_from(list(KINDS)), st.integers(0, 10_000)


def case(kind, seed, missing=0.0, count=60):
    rng = np.random.default_rng(seed)
    graph = planted_graph(kind, 9, 6, rng)
    return graph, Likelihood(Scatter.of_features(features_of(graph, count, rng, missing)))


def plain_covariance(graph):
    lengths = np.r_[graph.lengths, 1 / graph.weights]
    settings = {"sigma": graph.leak**-0.5, "latent_leak": True}
    return graph_covariance(graph.skeleton.edges, lengths, len(graph.assignments), **settings)


@given(kinds, seeds, st.sampled_from([0, 0.02, 0.4]))
def test_the_likelihood_is_the_plain_one(kind, seed, missing):
    graph, data = case(kind, seed, missing)
    fit, covariance = Fit(graph, data), plain_covariance(graph)
    assert fit.covariance == pytest.approx(covariance)
    assert fit.log_likelihood == pytest.approx(data.data.log_likelihood(covariance))
    assert fit.moments * data.count == pytest.approx(data.data.completed(covariance))


def test_patterns_give_the_same_in_batches(monkeypatch):
    graph, data = case("ring", 0, 0.3)
    whole = Fit(graph, data).terms
    monkeypatch.setattr("priorscope.covariance.likelihood._CELLS_PER_BATCH", 500)
    for batched, expected in zip(Fit(graph, data).terms, whole, strict=True):
        assert batched == pytest.approx(expected)


@pytest.mark.parametrize("missing", [0, 0.03])
def test_the_slope_and_the_information_match_differences(missing):
    graph, data = case("grid", 1, missing)
    fit = Fit(graph, data)
    steps = 1e-5 * np.eye(len(fit.slope))
    ahead, behind = ([Fit(fit.moved(s * step), data) for step in steps] for s in (1, -1))
    pairs = list(zip(ahead, behind, strict=True))
    slope = [(a.log_likelihood - b.log_likelihood) / 2e-5 for a, b in pairs]
    assert fit.slope == pytest.approx(slope, rel=1e-4, abs=1e-4)

    changes = np.array([(a.covariance - b.covariance) / 2e-5 for a, b in pairs])
    information = 0
    for block in data.data.blocks:
        rows = block.rows
        own = np.linalg.solve(fit.covariance[np.ix_(rows, rows)], changes[:, rows][:, :, rows])
        information += block.count / 2 * np.einsum("aij,bji->ab", own, own)
    assert fit.information == pytest.approx(information, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(("kind", "missing"), [("ring", 0), ("clusters", 0), ("tree", 0.3)])
def test_a_general_optimiser_finds_no_better_lengths(kind, missing):
    graph, data = case(kind, 2, missing)

    def loss(point):
        values = np.exp(point)
        moved = replace(graph, lengths=values[:9], weights=values[9:-1], leak=values[-1])
        return -Fit(moved, data).log_likelihood

    start = np.log(np.r_[graph.lengths, graph.weights, graph.leak])
    plain = minimize(loss, start, method="L-BFGS-B", bounds=[(-12, 12)] * len(start))
    assert converged(graph, data).log_likelihood > -plain.fun - 1e-3


def test_sigma_stops_at_its_floor():
    graph, data = case("clusters", 0)
    tiny = Likelihood(data.data.scaled(1e-8))
    assert fit_lengths(graph, tiny)[0].graph.leak == pytest.approx(LEAST_SIGMA**-2)


def test_estimates_for_links_are_near_what_a_refit_gives():
    rng = np.random.default_rng(0)
    truth = planted_graph("ring", 12, 6, rng)
    truth = replace(truth, weights=truth.weights * np.r_[0.03, np.ones(5)])
    data = Likelihood(Scatter.of_moments(truth.covariances()[0], 5000))
    weak, wrong = tuple(truth.links[0]), (0, 2)
    whole, cut = Fit(truth, data), converged(edits.rewire(truth, weak, None), data)
    loss = whole.log_likelihood - cut.log_likelihood
    assert loss > 1
    assert whole.loss_at(whole.bounds[0][whole.links])[0] == pytest.approx(loss, rel=0.2)
    assert link_gains(cut, np.array([weak]))[0] == pytest.approx([loss], rel=0.2)

    misled = converged(edits.rewire(cut.graph, None, wrong), data)
    instead = link_gains(misled, np.array([weak]))[1][misled.graph.links.tolist().index([*wrong])]
    assert instead == pytest.approx([whole.log_likelihood - misled.log_likelihood], rel=0.2)


def test_a_misplaced_object_is_sent_home():
    truth, data = case("ring", 3, count=500)
    member = np.flatnonzero(np.bincount(truth.assignments)[truth.assignments] > 1)[0]
    home = truth.assignments[member]
    gains, _ = reassignment_gains(Fit(edits.reassign(truth, member, (home + 3) % 6, 0.5), data))
    assert np.unravel_index(gains.argmax(), gains.shape) == (member, home)


@given(kinds, seeds)
def test_every_move_gives_a_valid_graph(kind, seed):
    graph, data = case(kind, seed, count=15)
    fit = converged(graph, data)
    moved = [move.edit(fit.graph, *move.arguments) for move in promising_moves(fit, 2.0)]
    for one in [*moved, perturbed(fit.graph, fit.moments, np.random.default_rng(seed))]:
        assert (
            np.bincount(one.assignments).all()
            and (one.lengths > 0).all()
            and (one.weights >= 0).all()
        )
        assert all(0 <= a < b < one.size for a, b in one.links)
        assert len(np.unique(one.links, axis=0)) == len(one.links)
