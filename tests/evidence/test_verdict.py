"""Whether the columns predict the target: on noise, and with an answer planted."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from priorscope import EvidenceClassifier, EvidenceRegressor


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_random_labels_on_many_columns_get_even_odds_and_no_leading_column(rng):
    X, y = rng.normal(size=(600, 25)), rng.integers(2, size=600)
    model = EvidenceClassifier(committee=1).fit(X[:100], y[:100])
    assert model.predict_proba(X[100:]).max(axis=1).mean() < 0.6
    assert model.result_.to_dict()["predictive"] is False
    assert "no clear evidence" in model.result_.summary()


def test_an_interaction_among_idle_columns_is_found(rng):
    X = rng.normal(size=(1200, 6))
    y = 6 * X[:, 0] * X[:, 1] + rng.logistic(size=1200) > 0
    model = EvidenceClassifier(committee=1).fit(X[:200], y[:200])
    found = model.result_.to_dict()
    assert found["predictive"] and found["linear_share"] == 0
    assert set(model.relevance_.nlargest(2).index) == {"x0", "x1"}
    assert model.score(X[200:], y[200:]) > 0.78


def test_noisy_labels_from_many_weak_columns_are_left_to_logistic_regression(rng, tmp_path):
    X = rng.normal(size=(2150, 30))
    y = X @ rng.normal(0, 0.6, 30) + rng.logistic(size=2150) > 0
    model = EvidenceClassifier(committee=1).fit(X[:150], y[:150])
    assert model.result_.predictive and model.result_.to_dict()["linear_share"] > 0.7
    chances = model.predict_proba(X[150:])
    assert chances.max(axis=1).mean() == pytest.approx(model.score(X[150:], y[150:]), abs=0.06)
    reopened = EvidenceClassifier.load(model.save(tmp_path))
    np.testing.assert_array_equal(reopened.predict_proba(X[150:]), chances)


@pytest.mark.parametrize("slope", [0.0, 1.0])
def test_fitting_an_outlying_target_is_not_evidence(rng, slope):
    X = rng.normal(size=(60, 3))
    y = slope * X[:, 1] + rng.normal(0, 0.5, 60)
    y[X[:, 1].argmax()] += 12
    result = EvidenceRegressor(committee=1).fit(X, y).result_
    assert result.predictive == bool(slope)
    assert ("'x1' matters most" in result.summary()) == bool(slope)


@pytest.mark.parametrize(("second", "level"), [(0.3, False), (1.0, True)])
def test_a_narrow_lead_is_called_narrow(rng, second, level):
    X = rng.normal(size=(300, 3))
    y = X @ [1.0, second, 0] + rng.normal(0, 0.3, 300)
    summary = EvidenceRegressor(hidden=0).fit(X, y).result_.summary()
    assert ("but hardly more than" in summary) == level and "'x2'" not in summary


@pytest.mark.parametrize("slope", [0.3, 1.0])
def test_the_bayes_factor_of_a_line_matches_integration(rng, slope):
    x = stats.zscore(rng.normal(size=80))
    y = stats.zscore(slope * x + rng.normal(size=80))
    found = EvidenceRegressor(hidden=0, relevance=False).fit(x[:, None], y).result_

    # Both are centred, so the bias's factor is the same in the two models.
    noise, logs = np.exp(np.linspace(-3, 1, 400))[:, None], np.linspace(-15, 15, 600)
    along, spread = (x @ y) ** 2 / 80, noise + 80 * np.exp(logs)
    null = -79 / 2 * np.log(noise) - 80 / (2 * noise)
    line = null + np.log(noise / spread) / 2 + along * (1 / noise - 1 / spread) / 2
    expected = logsumexp(line, b=stats.norm.pdf(logs, 0, 3) * np.diff(logs)[0]) - logsumexp(null)
    assert found.log_bayes_factor == pytest.approx(expected, abs=0.5)
