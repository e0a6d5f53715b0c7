from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import check_estimator

import priorscope as ps
from priorscope.mixtures import FiniteMixture, em
from priorscope.mixtures.components import COMPONENTS
from priorscope.mixtures.hyperparameters import Hyperprior, hyperprior_for, log_likelihood
from priorscope.mixtures.seating import arrange, renumbered

X, TRUTH = make_blobs([90, 60, 30], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(FiniteMixture(max_clusters=3, n_restarts=1))


def test_every_criterion_finds_three_clusters():
    model = FiniteMixture(criterion="CV", max_clusters=5, n_restarts=3).fit(X)
    assert model.result_.choices() == {"evidence": 3, "bic": 3, "cv": 3}
    assert model.labels_.tolist() == model.predict(X).tolist() == TRUTH.tolist()
    assert model.result_.scores().loc[3, "restarts_at_best"] == 1


@pytest.mark.parametrize("component", ["binary", "count"])
def test_discrete_components(component):
    rng = np.random.default_rng(0)
    on = TRUTH[:, None] == np.arange(24) % 3
    values = (
        rng.random(on.shape) < 0.05 + 0.9 * on if component == "binary" else rng.poisson(1 + 5 * on)
    )
    model = FiniteMixture(component=component, max_clusters=5, n_restarts=2).fit(values)
    assert model.result_.choices() == {"evidence": 3, "bic": 3}
    assert model.labels_.tolist() == TRUTH.tolist()


@pytest.mark.parametrize(("component", "covariance"), [("gaussian", "full"), ("diagonal", "diag")])
def test_em_and_bic_match_scikit_learn(component, covariance):
    values, _ = make_blobs(600, centers=[[0, 0], [4, 1]], cluster_std=[1, 1.5], random_state=0)
    ours = FiniteMixture(2, component=component).fit(values)
    theirs = GaussianMixture(2, covariance_type=covariance, tol=1e-6, random_state=0).fit(values)
    assert ours.score(values) == pytest.approx(theirs.score(values), abs=1e-3)
    assert -2 * ours.result_.scores().loc[2, "bic"] == pytest.approx(theirs.bic(values), abs=1)


@pytest.mark.parametrize("size", [1, 2])
def test_the_evidence_of_clear_clusters_matches_enumeration(size):
    family, rows = COMPONENTS["count"], np.array([[0.0, 30], [1, 26], [2, 33], [28, 1], [31, 0]])
    prior = hyperprior_for(family, rows).medians
    terms = [
        log_likelihood(*arrange(family, rows, prior, renumbered(np.array(labels))))
        + gammaln(1 + np.bincount(labels)).sum()
        for labels in product(range(size), repeat=5)
    ]
    expected = logsumexp(terms) + gammaln(size) - gammaln(size + 5)
    fit, _ = em.best_fit(family, rows, size, 2, np.random.default_rng(0))
    found = em.log_evidence(family, rows, Hyperprior(prior, 0 * prior), fit.responsibilities)
    assert found == pytest.approx(expected, abs=1e-3)


def test_it_warns_when_the_largest_size_wins():
    with pytest.warns(ps.PriorscopeWarning, match="more than 2 clusters"):
        FiniteMixture(max_clusters=2).fit(X)


def test_a_saved_model_predicts_the_same(tmp_path):
    model = FiniteMixture(3).fit(X)
    loaded = FiniteMixture.load(model.save(tmp_path))
    assert loaded.get_params() == model.get_params()
    assert np.array_equal(loaded.score_samples(X), model.score_samples(X))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 5}, "more than the number of different rows"),
        ({"criterion": "aic"}, "Unknown criterion"),
        ({"criterion": "cv"}, "needs 5 rows"),
        ({"max_clusters": 0}, "largest number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ps.InputError, match=message):
        FiniteMixture(**options).fit(X[:4])


def test_a_given_size_is_not_drawn_as_a_choice():
    figure = FiniteMixture(3, n_restarts=1).fit(X).result_.plot().figure
    assert len(figure.axes) == 1 and figure.axes[0].get_xlabel() != "Components"
