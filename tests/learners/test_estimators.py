"""scikit-learn's estimators, as objects and by name."""

import re

import numpy as np
import pytest
from sklearn.covariance import GraphicalLasso, LedoitWolf, ShrunkCovariance
from sklearn.decomposition import PCA

from priorscope.errors import InputError
from priorscope.learners import make_learner
from priorscope.learners.imported import imported_object
from priorscope.learners.table import learner_identity

X = np.random.default_rng(0).normal(size=(4, 30)).cumsum(axis=0)


def train(spec, values=X, seed=0):
    return make_learner(spec).train(values, np.random.default_rng(seed))


def test_settings_are_python_literals_or_words():
    found = imported_object(
        "sklearn.neural_network:MLPRegressor, hidden_layer_sizes=(5, 3),alpha=1e-2,"
        "activation=tanh,solver='sgd',shuffle=false,random-state=None"
    )
    assert (found.hidden_layer_sizes, found.alpha, found.activation) == ((5, 3), 0.01, "tanh")
    assert (found.solver, found.shuffle, found.random_state) == ("sgd", False, None)
    assert imported_object("math:isclose,abs_tol=2")(1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sklearn.svm:SVQ", "no attribute 'SVQ'"),
        ("sklearn.svm:SVR,kernal=rbf", "unexpected keyword argument 'kernal'"),
        ("sklearn.svm:SVR,C", "Can't read 'C'"),
        ("sklearn.svm:SVR,C=(1,2", "Can't read 'C=(1,2'"),
    ],
)
def test_a_bad_name_or_setting_is_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        imported_object(text)


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("sklearn.covariance:LedoitWolf", LedoitWolf()),
        ("sklearn.covariance:GraphicalLasso,alpha=0.3", GraphicalLasso(alpha=0.3)),
    ],
)
def test_an_estimator_is_fitted_to_the_features_and_is_left_unchanged(name, estimator):
    by_name, as_object = train(name), train(estimator)
    assert not hasattr(estimator, "covariance_")
    expected = estimator.fit(X.T).covariance_
    np.testing.assert_allclose([*by_name.covariances, *as_object.covariances], [expected] * 2)


def test_factors_missing_cells_and_convergence():
    expected = PCA(2).fit(X.T).get_covariance()
    np.testing.assert_allclose(train(PCA(2)).covariances[0], expected)
    assert np.isfinite(train(LedoitWolf, np.where(X > 2, np.nan, X)).covariances).all()
    assert not train(GraphicalLasso(alpha=0.3, max_iter=1, tol=1e-12)).converged


def test_a_random_estimator_follows_the_seed():
    spec = "sklearn.decomposition:PCA,n_components=1,svd_solver=randomized,n_oversamples=1"
    first, again, other = (train(f"{spec},iterated_power=0", seed=s).covariances for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)


def test_settings_tell_stored_work_apart():
    specs = [ShrunkCovariance(shrinkage=share) for share in (0.1, 0.1, 0.2)]
    specs += [f"sklearn.covariance:ShrunkCovariance,shrinkage={share}" for share in (0.1, 0.2)]
    assert len({learner_identity(make_learner(spec)) for spec in specs}) == 4


def test_a_predictor_is_not_taken_for_a_covariance():
    with pytest.raises(InputError, match="makes predictions"):
        make_learner("sklearn.svm:SVR")
