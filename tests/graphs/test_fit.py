import numpy as np
import pytest
from plain_graphs import dense_log_posterior, differences, features_of, planted
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from priorscope.covariance.scatter import Scatter
from priorscope.graphs.fit import fit_lengths
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.newton import LENGTH_FLOOR, newton_step
from priorscope.graphs.posterior import expected_scatter, log_posterior, make_problem

MODELS = [GraphModel(), GraphModel(sigma=0.8, latent_leak=True), GraphModel(latent_leak=True)]


def setting(form, model, missing=0.0, num_objects=6, num_features=40):
    skeleton = planted(form, num_objects)
    values = features_of(skeleton, num_features, missing=missing)
    return values, skeleton.edges, make_problem(Scatter.of_features(values), model)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("missing", [0.0, 0.15])
@pytest.mark.parametrize("form", ["partition", "ring", "tree"])
def test_value_gradient_and_hessian_match_the_plain_model(form, missing, model):
    values, edges, problem = setting(form, model, missing)
    size = int(edges.max()) + 1
    point = np.random.default_rng(1).normal(size=len(edges) + (model.sigma is None))
    value, slope, curvature = log_posterior(problem, edges, size, point)

    assert value == pytest.approx(dense_log_posterior(values, edges, point, model))
    by_differences = differences(lambda x: log_posterior(problem, edges, size, x)[0], point)
    np.testing.assert_allclose(slope, by_differences, atol=1e-5)
    hessian = differences(lambda x: log_posterior(problem, edges, size, x)[1], point)
    np.testing.assert_allclose(np.tril(curvature), -np.tril(hessian), atol=1e-5)


def test_laplace_is_close_to_the_integral():
    _, edges, problem = setting("chain", GraphModel(), num_objects=4, num_features=2000)
    fit = fit_lengths(problem, edges)
    lower = np.tril(log_posterior(problem, edges, fit.num_nodes, fit.point)[2])
    spread = np.linalg.inv(lower + np.tril(lower, -1).T)
    proposal = multivariate_t(fit.point, spread, df=6, seed=0)
    draws = proposal.rvs(4000)
    heights = np.array([log_posterior(problem, edges, fit.num_nodes, x)[0] for x in draws])
    integral = logsumexp(heights - proposal.logpdf(draws)) - np.log(len(draws))
    assert fit.log_evidence == pytest.approx(integral, abs=0.1)


def test_distant_starts_reach_one_mode():
    _, edges, problem = setting("tree", GraphModel(), num_objects=10, num_features=300)
    starts = np.random.default_rng(0).normal(0, 3, (8, len(edges) + 1))
    scores = [fit_lengths(problem, edges, start).log_evidence for start in starts]
    assert np.ptp(scores) < 0.01


def test_an_indefinite_hessian_gives_no_volume():
    saddle = np.array([[1.0, 0.0], [2.0, 1.0]])
    assert np.isnan(newton_step(np.zeros(2), np.zeros(2), saddle)[2])


def test_almost_identical_objects_stop_at_the_floor():
    values, edges, _ = setting("chain", GraphModel())
    values[1] = values[0]
    fit = fit_lengths(make_problem(Scatter.of_features(values), GraphModel()), edges)
    assert np.isfinite(fit.log_evidence)
    np.testing.assert_allclose(fit.lengths[:2], LENGTH_FLOOR)


def test_expected_scatter_matches_the_dense_step():
    values, edges, problem = setting("ring", GraphModel(), missing=0.3)
    fit = fit_lengths(problem, edges)
    plain = Scatter.of_features(values).completed(fit.covariance())
    np.testing.assert_allclose(expected_scatter(problem, edges, fit.num_nodes, fit.point), plain)
