"""The algebra for large forests and rings, against the dense one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_graphs import dense_log_posterior, differences, features_of, planted
from scipy.spatial.distance import pdist

from priorscope.covariance.scatter import Scatter
from priorscope.forms.scoring import Scorer
from priorscope.forms.search.neighbourhood import moves_at
from priorscope.forms.search.sparse_scoring import SparseScorer
from priorscope.forms.table import FORMS
from priorscope.graphs import newton
from priorscope.graphs.contraction import contract
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.local import screen
from priorscope.graphs.posterior import make_problem
from priorscope.graphs.sparse_fit import log_posterior, scatter_root

SPARSE = [name for name, form in FORMS.items() if form.sparse]
MODELS = [GraphModel(), GraphModel(sigma=1.5, latent_leak=True)]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("form", SPARSE)
@settings(max_examples=4)
@given(seed=st.integers(0, 1000), clusters=st.integers(3, 9))
def test_the_posterior_and_its_gradient_are_the_dense_ones(form, model, seed, clusters):
    skeleton = planted(form, 2 * clusters, seed)
    values, edges = features_of(skeleton, 9, seed), skeleton.edges
    problem = make_problem(Scatter.of_features(values), model)
    point = np.random.default_rng(seed).normal(size=len(edges) + (model.sigma is None))
    plan = contract(edges, edges.max() + 1, len(values))
    value, slope, _ = log_posterior(problem, scatter_root(values @ values.T), edges, plan, point)

    def dense(at):
        return dense_log_posterior(values, edges, at, model)

    assert value == pytest.approx(dense(point), rel=1e-9)
    np.testing.assert_allclose(slope, differences(dense, point), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("form", ["chain", "ring", "tree"])
def test_a_node_depends_on_few_others_however_large_the_graph(form):
    edges = planted(form, 2000).edges
    plan = contract(edges, edges.max() + 1, 2000)
    assert len(plan.order) == edges.max() + 1 and plan.depth.max() < 30


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("form", SPARSE)
def test_moves_are_judged_as_in_the_whole_graph(form, model, wide):
    skeleton = planted(form, 16)
    data = Scatter.of_features(features_of(skeleton, 60))
    dense = Scorer(FORMS[form], data, model).score(skeleton, tolerance=1e-12)
    sparse = SparseScorer(FORMS[form], data, model).score(skeleton, tolerance=1e-12)
    np.testing.assert_allclose(sparse.fit.point, dense.fit.point, atol=1e-4)
    np.testing.assert_allclose(pdist(sparse.positions), pdist(dense.positions) * 60**0.5, atol=1e-3)
    for node in range(dense.fit.num_nodes):
        moves = moves_at(dense, np.array([node]))
        if len(moves.spans):
            gains = sparse.estimate(moves, wide=wide)[0]
            plain = screen(dense.matrices, *moves, dense.log_priors, wide, dense.cutoff)[0]
            np.testing.assert_allclose(gains, plain, atol=0.02)


def test_a_noise_floor_costs_only_a_few_columns():
    values = np.random.default_rng(0).normal(size=(200, 5))
    assert scatter_root(values @ values.T).shape == (200, 5)
    root = scatter_root(scatter := values @ values.T + np.eye(200))
    assert root.shape == (200, 37)
    np.testing.assert_allclose((root @ root.T).diagonal(), scatter.diagonal())


def test_a_large_newton_step_is_the_plain_one():
    rng = np.random.default_rng(0)
    root, slope = rng.normal(size=(250, 500)), rng.normal(size=250)
    curvature = root @ root.T
    step, _, log_volume = newton.newton_step(np.zeros(250), slope, np.tril(curvature))
    np.testing.assert_allclose(step, np.linalg.solve(curvature, slope))
    assert log_volume == pytest.approx(-np.linalg.slogdet(curvature / (2 * np.pi))[1] / 2)
    curvature[1, 0] = 1e4
    assert np.isnan(newton.newton_step(np.zeros(250), slope, np.tril(curvature))[2])
