"""Small tables of everyday kinds, each with a control in which nothing is planted."""

import numpy as np
import pytest

from priorscope import EvidenceClassifier, EvidenceRegressor


def rmse(model, x, truth):
    return np.sqrt(np.mean((model.predict(x) - truth) ** 2))


@pytest.mark.parametrize(("rows", "gap", "noise"), [(80, 5.0, 0.3), (30, 0.0, 0.1)])
def test_a_sine_is_not_taken_for_noise(rows, gap, noise):
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 15 - gap, (rows, 1))
    x += gap * (x > 4)
    truth = np.sin(x[:, 0])
    model = EvidenceRegressor(committee=1).fit(x, truth + rng.normal(0, noise, rows))
    assert rmse(model, x, truth) < 0.8 * noise


def test_noise_is_not_taken_for_a_curve():
    # One sample can hold a chance trend, so it is the average that must be flat.
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 15, (60, 1))
    models = [EvidenceRegressor(committee=1).fit(x, y) for y in rng.normal(size=(3, 60))]
    assert np.mean([model.predict(x).std() for model in models]) < 0.2


def blobs(rows, separation, seed):
    rng = np.random.default_rng(seed)
    classes = np.arange(rows) % 8
    return separation * np.eye(8)[classes] + rng.normal(size=(rows, 8)), classes


@pytest.mark.parametrize("hidden", [0, 8])
@pytest.mark.parametrize("separation", [0.0, 4.0])
def test_confidence_in_one_of_many_classes_matches_accuracy(separation, hidden):
    model = EvidenceClassifier(hidden=hidden, committee=1).fit(*blobs(96, separation, 0))
    new = blobs(2000, separation, 1)
    confidence = model.predict_proba(new[0]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(*new), abs=0.05)
