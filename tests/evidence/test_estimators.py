import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import check_estimator

from priorscope import EvidenceClassifier, EvidenceRegressor, InputError
from priorscope.evidence.forecasts import NumberForecast

QUICK = {"hidden": 4, "committee": 1}


def curve(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return X, np.tanh(2 * X["a"]) + 0.3 * X["b"] + rng.normal(0, 0.1, rows)


@pytest.fixture(scope="module")
def fitted():
    return EvidenceRegressor(hidden=6, committee=2).fit(*curve())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [EvidenceRegressor, EvidenceClassifier])
def test_scikit_learns_checks(kind, monkeypatch):
    # These fit hundreds of times, and check the interface: short searches will do.
    for rounds in ("_NOISE_ROUNDS", "_FREE_ROUNDS", "_REMOVALS", "_GUARDED_ROUNDS"):
        monkeypatch.setattr(f"priorscope.evidence.ascent.{rounds}", 1)
    monkeypatch.setattr("priorscope.evidence.members._ALPHA_SCALES", (0.3, 1.0, 3.0))
    monkeypatch.setattr("priorscope.evidence.wide_limit._MOST_ROWS", 50)
    monkeypatch.setattr("priorscope.evidence.wide_limit._FIRST_VARIANCES", (1.0,))
    monkeypatch.setattr("priorscope.evidence.ascent._SETTLING_ROUNDS", 2)
    monkeypatch.setattr("priorscope.evidence.ascent.flexible_starts", lambda *_: [])
    check_estimator(kind(hidden=3, committee=1))


def linear_evidence(X, y, alphas, beta):
    design = np.column_stack([stats.zscore(X), np.ones(len(X))])
    covariance = (design / alphas) @ design.T + np.eye(len(X)) / beta
    return stats.multivariate_normal.logpdf(y, np.full(len(y), y.mean()), y.var() * covariance)


@settings(max_examples=8)
@given(st.integers(5, 40), st.integers(1, 30))
def test_linear_evidence_equals_the_closed_form(rows, columns):
    rng = np.random.default_rng([rows, columns])
    X = rng.normal(size=(rows, columns))
    y = 5 + 3 * X[:, 0] + rng.normal(size=rows)
    model = EvidenceRegressor(hidden=0).fit(X, y)
    exact = linear_evidence(X, y, model.alphas_, model.beta_)
    assert model.log_evidence_ == pytest.approx(exact, abs=1e-6)
    assert model.log_evidence_ == pytest.approx(model.log_likelihood_ + model.log_occam_)


def test_the_chosen_precisions_are_at_the_peak():
    X, y = (part.to_numpy() for part in curve())
    model = EvidenceRegressor(hidden=0, relevance=False).fit(X, y)
    for tighter, quieter in [(2, 1), (0.5, 1), (1, 1.05), (1, 0.95)]:
        alphas = model.alphas_ * [*[tighter] * 4, 1]
        assert linear_evidence(X, y, alphas, model.beta_ * quieter) < model.log_evidence_


def test_fixed_precisions_stay_fixed():
    X, y = (part.to_numpy() for part in curve())
    model = EvidenceRegressor(hidden=0, alpha=2.0, beta=5.0).fit(X, y)
    assert model.log_evidence_ == pytest.approx(linear_evidence(X, y, 2.0, 5.0), abs=1e-6)


def test_accuracy_error_bars_and_relevance(fitted):
    X, y = curve(1000, seed=1)
    scores = fitted.evaluate(X, y)
    low, high = fitted.predict_interval(X).T
    assert scores["rmse"] < 0.12
    assert 0.9 < scores["coverage"] < 0.99
    assert np.mean((low <= y) & (y <= high)) == pytest.approx(scores["coverage"])
    assert list(fitted.relevance_.nlargest(2).index) == ["a", "b"]
    assert fitted.relevance_[["c", "d"]].max() < 0.2 * fitted.relevance_["b"]


def test_the_profile_peaks_at_the_fitted_precisions(fitted):
    profile = fitted.result_.profile
    evidence = profile.log_likelihood + profile.log_occam
    assert profile.scales[evidence.argmax()] == 1
    assert evidence.max() == pytest.approx(fitted.log_evidence_)


def test_error_bars_follow_noise_that_varies():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (300, 1))
    y = x[:, 0] + 0.1 * np.exp(x[:, 0]) * rng.normal(size=300)
    _, std = EvidenceRegressor(**QUICK).fit(x, y).predict([[-0.8], [0.8]], return_std=True)
    np.testing.assert_allclose(std, 0.1 * np.exp([-0.8, 0.8]), rtol=0.35)


def test_a_mixtures_summaries_match_samples():
    forecast = NumberForecast(np.array([[0.0], [3.0]]), np.array([[1.0], [0.5]]), 10.0)
    draws = forecast.means + forecast.scales * np.random.default_rng(0).standard_t(10, (2, 10**5))
    assert forecast.std[0] == pytest.approx(draws.std(), rel=0.01)
    assert forecast.quantile(0.1)[0] == pytest.approx(np.quantile(draws, 0.1), abs=0.02)


def test_a_bottleneck_is_found():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    y = np.tanh(X @ rng.normal(size=(4, 3))) @ [1, -1, 1] + rng.normal(0, 0.1, 300)
    assert 2 <= EvidenceRegressor(hidden=30, committee=1).fit(X, y).hidden_units_[0] <= 6


def test_a_fast_wave_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 4, (120, 1))
    model = EvidenceRegressor(committee=1).fit(x, np.sin(6 * x[:, 0]) + rng.normal(0, 0.1, 120))
    assert model.score(x, np.sin(6 * x[:, 0])) > 0.95


def test_a_groups_columns_share_a_precision():
    model = EvidenceRegressor(hidden=0, groups={"shape": ["A", "b"], "material": [2, 3]})
    a, b, c, d, _ = model.fit(*curve()).alphas_
    assert a == b < c == d
    assert model.group_relevance_["shape"] > 10 * model.group_relevance_["material"]


def test_classes_that_no_line_separates():
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = np.where(X[:, 0] * X[:, 1] > 0, "same", "different")
    model = EvidenceClassifier(hidden=10, committee=1).fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.88
    assert model.relevance_.idxmin() == "x2"


def test_separable_classes_keep_a_finite_evidence():
    X, y = load_iris(return_X_y=True)
    model = EvidenceClassifier(**QUICK).fit(X, y == 0)
    assert -30 < model.log_evidence_ < 0
    assert model.score(X, y == 0) == 1
    assert model.predict_proba(X).min() > 0


def test_categories_gaps_constants_and_copied_columns():
    X, y = curve()
    colour = np.random.default_rng(2).choice(["red", "green", "blue"], len(X))
    X = X.assign(colour=colour, one=1.0, again=X["a"], name=[f"case {i}" for i in X.index])
    X.loc[:5, ["c", "colour"]] = np.nan
    model = EvidenceRegressor(**QUICK).fit(X, y := y + (colour == "red"))
    assert model.score(X, y) > 0.9
    assert model.relevance_["one"] == model.relevance_["name"] == 0
    assert model.relevance_["colour"] > model.relevance_["d"]
    assert all(word in " ".join(model.result_.notes) for word in ("Missing", "constant", "'name'"))
    assert np.isfinite(model.predict(X.assign(colour="mauve", b=np.nan))).all()


def test_copied_rows_do_not_shrink_the_error_bars():
    X, y = curve(40)
    once = EvidenceRegressor(**QUICK).fit(X, y)
    twice = EvidenceRegressor(**QUICK).fit(pd.concat([X, X]), pd.concat([y, y]))
    assert twice.beta_ == pytest.approx(once.beta_, rel=0.2)


def test_more_weights_than_rows():
    # Coverage from 30 rows varies widely between samples, so it is the average that must hold.
    models = [EvidenceRegressor(committee=1).fit(*curve(30, seed)) for seed in range(4)]
    scores = pd.DataFrame(model.evaluate(*curve(300, seed=9)) for model in models).mean()
    assert scores["rmse"] < 0.2
    assert scores["coverage"] > 0.85


@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
def test_targets_without_noise():
    X, _ = curve(40)
    y = 7 + 2 * X["a"]
    np.testing.assert_allclose(EvidenceRegressor(**QUICK).fit(X, y).predict(X), y, atol=0.02)


def test_units_of_measurement_only_shift_the_evidence():
    X, y = curve()
    plain = EvidenceRegressor(hidden=0).fit(X, y)
    scaled = EvidenceRegressor(hidden=0).fit(X * 1e-170, y * 1e170)
    assert scaled.log_evidence_ == pytest.approx(plain.log_evidence_ - len(y) * np.log(1e170))


def test_workers_do_not_change_the_result(fitted):
    again = EvidenceRegressor(hidden=6, committee=2, n_jobs=2).fit(*curve())
    assert again.log_evidence_ == pytest.approx(fitted.log_evidence_, abs=1e-9)


def test_a_saved_model_predicts_the_same(fitted, tmp_path):
    X, _ = curve(10, seed=3)
    loaded = EvidenceRegressor.load(fitted.save(tmp_path))
    np.testing.assert_allclose(loaded.predict(X, True), fitted.predict(X, True))
    with pytest.raises(InputError, match="for regression"):
        EvidenceClassifier.load(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": -1}, "hidden units"),
        ({"hidden": 10**6}, "past the limit"),
        ({"activation": "tan"}, "Did you mean 'tanh'"),
        ({"committee": 0}, "number of networks"),
        ({"alpha": 0}, "alpha"),
        ({"groups": {"g": ["z"]}}, "Unknown input column"),
        ({"groups": {"g": ["a"], "h": ["a"]}}, "only one group"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        EvidenceRegressor(**options).fit(*curve())


def test_bad_data_are_refused():
    X, y = curve()
    for inputs, targets, message in [
        (X.assign(b=X["b"].mask(X.index == 3, np.inf)), y, "Row 3, column 'b'"),
        (X, y.mask(y.index == 4), "Row 4 has no value"),
        (X * 0, y, "No input column varies"),
        (X, y * 0 + 7, "is 7 in every row"),
        (np.zeros((100_001, 1)), np.zeros(100_001), "limit of 100,000"),
    ]:
        with pytest.raises(InputError, match=message):
            EvidenceRegressor().fit(inputs, targets)
