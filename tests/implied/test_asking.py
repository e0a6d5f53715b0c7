import numpy as np
import pandas as pd
import pytest
from planted_answers import NAMES
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import priorscope as ps
from priorscope.implied.asking import ask
from priorscope.implied.predictors import Predictor
from priorscope.tasks.runner import Runner

POINTS = np.random.default_rng(0).normal(size=(12, 2))


def asked(learner, objects=NAMES):
    return ask(Predictor.of(learner), objects, 20, False, 0, Runner(jobs=1))


@pytest.mark.parametrize(
    "learner",
    [
        lambda shown: np.arange(8),
        lambda shown, others: [NAMES.index(name) for name in others],
        lambda shown: {name.upper(): place for place, name in reversed([*enumerate(NAMES)])},
        lambda shown, others: pd.Series({name: NAMES.index(name) for name in others[::-1]}),
    ],
)
def test_a_function_answers_by_name_or_in_order(learner):
    sheet = asked(learner)
    assert (sheet.given == sheet.about).all()


def test_an_estimator_is_shown_as_many_objects_as_it_needs():
    sizes = {len(own.shown) for own in asked(KNeighborsRegressor(5), POINTS).questions}
    assert min(sizes) == 5 and max(sizes) > 8


def test_a_classifier_is_shown_both_classes_and_gives_graded_answers():
    sheet = asked(make_pipeline(StandardScaler(), SVC()), POINTS)
    assert all(set(own.values) == {0, 1} for own in sheet.questions)
    assert len(set(sheet.given)) > 50


def test_samples_that_an_estimator_refuses_are_left_blank():
    sheet = asked(QuadraticDiscriminantAnalysis(reg_param=0.5), POINTS)
    assert 0 < np.isnan(sheet.given).mean() < 0.8 and "blank" in sheet.notes[-1]


def test_an_estimator_by_name_is_the_same_and_the_users_own_stays_unfitted():
    own = Ridge(alpha=3)
    by_name = asked("sklearn.linear_model:Ridge,alpha=3", POINTS)
    assert (by_name.given == asked(own, POINTS).given).all() and not hasattr(own, "coef_")


@pytest.mark.parametrize(
    ("learner", "objects", "words"),
    [
        (lambda shown: 1 / 0, NAMES, "failed on a question that shows .*ZeroDivisionError"),
        (lambda shown: [1, 2] * 9, NAMES, "must return a number for each"),
        (lambda shown: {"yak": 1}, NAMES, "Unknown object: 'yak'"),
        (lambda shown, size: 0, NAMES, r"can't be called as f\(shown\)"),
        (LinearRegression(), NAMES, "takes the objects' features"),
        (KNeighborsRegressor(50), POINTS, "can't be fitted .*n_neighbors"),
        (lambda shown: 0, ["a", "b", "c", "a"], "Name each object once"),
        (lambda shown: 0, ["a", "b", "c"], "takes 4 to 300 objects"),
        (lambda shown: 0, None, "Give the objects"),
    ],
)
def test_bad_learners_and_objects_get_one_clear_error(learner, objects, words):
    with pytest.raises(ps.InputError, match=words):
        asked(learner, objects)


def test_the_command_and_measure_bias_take_a_regressor(cli, tmp_path):
    table = pd.DataFrame({"size": np.arange(6.0) ** 1.2}, pd.Index(NAMES[:6], name="animal"))
    table.to_csv(tmp_path / "sizes.csv")
    learner = "sklearn.neighbors:KNeighborsRegressor,n_neighbors=1"
    found = cli("bias", tmp_path / "sizes.csv", "--learner", learner, "--jobs", 1, "--json").json
    assert (found["structured"], found["supported"]) == (True, ["chain"])
    assert found["objects"] == NAMES[:6] and np.shape(found["covariance"]) == (6, 6)
    assert ps.measure_bias(KNeighborsRegressor(1), table, jobs=1).explained == found["explained"]
    mixed = cli("bias", tmp_path / "sizes.csv", "--learner", learner, "--learner", "linear")
    assert mixed.code == 2 and "a run of its own" in mixed.err
