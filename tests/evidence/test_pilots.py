"""The networks of a committee that start from a pilot's precisions."""

import numpy as np
import pytest

from priorscope import EvidenceClassifier, EvidenceRegressor

RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (400, 3))
TRUTH = np.sin(2 * X[:, 0]) + 0.5 * X[:, 1]
Y = TRUTH + RNG.normal(0, 0.1, 400)


@pytest.mark.parametrize(
    "options", [{"hidden": 8}, {"hidden": (5, 4)}, {"hidden": 6, "prune": False, "beta": 100.0}]
)
def test_each_follower_finds_the_function_by_other_weights(options):
    model = EvidenceRegressor(committee=5, **options).fit(X[:100], Y[:100])
    committee = model.result_.committee
    inputs, target = committee.design.inputs(model._inputs(X[100:])), committee.target
    assert len({member.weights.tobytes() for member in committee.members}) == 5
    for member in committee.members:
        predicted = target.centre + target.scale * member.outputs(inputs)[0][:, 0]
        assert np.std(predicted - TRUTH[100:]) < 0.15
        assert options.get("prune", True) or member.network.hidden == (6,)


def test_followers_find_nothing_in_noise():
    noise = np.random.default_rng(1).normal(size=60)
    assert not EvidenceRegressor(committee=5, hidden=6).fit(X[:60], noise).result_.predictive


def test_a_classifiers_followers_are_the_same_for_any_number_of_workers():
    one, two = (
        EvidenceClassifier(committee=4, hidden=5, n_jobs=jobs).fit(X[:100], Y[:100] > 0)
        for jobs in (1, 2)
    )
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))
    assert one.score(X[100:], TRUTH[100:] > 0) > 0.88
