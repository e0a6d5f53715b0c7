"""Small tables of everyday kinds, each with a control in which nothing is planted."""

import numpy as np
import pandas as pd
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


def test_the_wide_limit_predicts_a_smooth_surface_but_not_a_step(tmp_path):
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(-1, 1, (540, 2)), rng.normal(0, 0.05, 540)
    step = EvidenceRegressor(committee=1).fit(x[:40], (x[:40, 0] > 0) + noise[:40])
    assert step.result_.to_dict()["wide_limit_share"] == 0
    y = np.sin(3 * x[:, 0]) * np.cos(3 * x[:, 1]) + noise
    model = EvidenceRegressor(committee=1).fit(x[:40], y[:40])
    assert model.result_.to_dict()["wide_limit_share"] > 0.7
    assert "infinitely wide" in model.result_.notes[0]
    scores = model.evaluate(x[40:], y[40:])
    assert scores["rmse"] < 0.2 and scores["coverage"] > 0.9
    assert EvidenceRegressor.load(model.save(tmp_path)).evaluate(x[40:], y[40:]) == scores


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


@pytest.fixture(scope="module")
def skewed_line():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.lognormal(0, 0.7, 60), "one": 1.0})
    return EvidenceRegressor(hidden=4, committee=1).fit(X, 3 * X["x"] + rng.normal(0, 0.2, 60))


def test_error_bars_keep_growing_away_from_the_data(skewed_line):
    new = pd.DataFrame({"x": [1.0, 8, 20, 100, 1e4, -50], "one": 1.0})
    low, high = skewed_line.predict_interval(new).T
    assert np.all((low < 3 * new["x"]) & (3 * new["x"] < high))
    assert high[0] - low[0] < 1.2
    assert np.all(np.diff(high - low)[:4] > 0)


def test_only_rows_outside_the_training_range_are_named(skewed_line):
    new = pd.DataFrame({"x": [1.0, 20, 2], "one": 1.0}, index=["near", "far", "close"])
    fitted = skewed_line.result_
    predicted = fitted.predicting(new)
    (note,) = predicted.notes[len(fitted.notes) :]
    assert "'x' is outside the training range" in note and "1 new row: 'far'." in note
    # Neither the last table's notes nor the constant column leave a trace.
    assert predicted.predicting(new.drop("far")).notes == fitted.notes


@pytest.mark.parametrize("column", [None, "a", "y"])
def test_a_cell_that_dominates_an_input_or_the_target_is_named(column):
    table = pd.DataFrame(np.random.default_rng(0).normal(6, 1, (40, 3)), columns=list("aby"))
    if column:
        table.loc[3, column] *= 1000
    notes = EvidenceRegressor(hidden=0).fit(table[["a", "b"]], table["y"]).result_.notes
    named = [note.split(" holds")[0] for note in notes if " holds" in note]
    assert named == ([f"Row 3, column {column!r}"] if column else [])
