import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

import priorscope as ps
from priorscope.mixtures import InfiniteMixture, posterior, sample_mixture
from priorscope.mixtures.consensus import rand_index, summary_partition

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

X, TRUTH = make_blobs([60, 40, 20], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def quick(**options):
    return InfiniteMixture(**{"n_sweeps": 40} | options)


@pytest.fixture(scope="module")
def fitted():
    frame = pd.DataFrame(X, columns=["a", "b"], index=[f"r{i}" for i in range(len(X))])
    return quick(n_sweeps=100, sensitivity=True).fit(frame)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(quick(n_sweeps=10, n_chains=2))


def test_it_finds_the_clusters_largest_first(fitted):
    assert fitted.labels_.tolist() == TRUTH.tolist()
    assert fitted.result_.posterior.converged
    assert fitted.result_.num_clusters_posterior().idxmax() == 3
    assert fitted.result_.to_frame()["rows"].tolist() == [60, 40, 20]


@pytest.mark.parametrize(
    ("component", "prior"),
    [
        ("gaussian", {"shrinkage": 0.02}),
        ("diagonal", {"shrinkage": 0.05}),
        ("binary", {"strength": 0.3}),
        ("count", {"strength": 1}),
    ],
)
def test_it_recovers_draws_from_its_own_prior(component, prior):
    values, truth = sample_mixture(300, columns=16, component=component, prior=prior, seed=3)
    assert truth.max() >= 3
    assert adjusted_rand_score(truth, quick(component=component).fit_predict(values)) > 0.95


@pytest.mark.parametrize("start", [None, 1, 50])
def test_any_start_reaches_the_same_clusters(start):
    values, truth = make_blobs(3000, 10, centers=10, random_state=0)
    model = InfiniteMixture(initial_clusters=start, n_chains=2).fit(values)
    assert adjusted_rand_score(truth, model.labels_) > 0.99


def test_noise_is_one_cluster():
    assert InfiniteMixture().fit(np.random.default_rng(0).normal(size=(300, 3))).n_clusters_ == 1


def test_the_predictive_density_integrates_to_one_in_the_users_units():
    model = quick().fit(1000 * X[:, :1] + 5)
    grid = np.linspace(-60_000, 60_000, 4001)
    assert np.trapezoid(np.exp(model.score_samples(grid[:, None])), grid) == pytest.approx(1, 1e-3)


def test_new_rows_get_labels_even_with_gaps(fitted):
    new = pd.DataFrame({"a": [0, 9, 0, 9, np.nan], "b": [0, 0, 9, np.nan, 9]})
    assert fitted.predict(new).tolist() == [0, 1, 2, 1, 2]
    nothing_known = pd.DataFrame({"a": [np.nan], "b": [np.nan]})
    assert fitted.predict_proba(nothing_known)[0] == pytest.approx([1 / 2, 1 / 3, 1 / 6])


def test_coclustering_by_name(fitted):
    one, same = np.flatnonzero(TRUTH == 0)[:2]
    names = [f"R{i}" for i in (one, same, np.argmax(TRUTH == 1))]
    shares = fitted.result_.coclustering(names).to_numpy()
    assert shares == pytest.approx(np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]]), abs=0.15)


def test_sensitivity_moves_the_number_of_clusters_with_the_concentration(fitted):
    table = fitted.result_.sensitivity().set_index(["parameter", "factor"])
    assert table.loc["concentration", "mean_clusters"].is_monotonic_increasing
    assert table.loc["concentration", "rand_index"].min() > 0.9
    with pytest.raises(ps.InputError, match="sensitivity=True"):
        quick().fit(X).result_.sensitivity()


def test_fixed_hyperparameters_stay_fixed():
    table = quick(concentration=2, prior={"Scale": 0.1}).fit(X).result_.hyperparameters()
    assert table.loc["concentration"].tolist() == pytest.approx([2] * 3)
    assert table.loc["scale"].tolist() == pytest.approx([0.1] * 3)
    assert table.loc["dof", "low"] < table.loc["dof", "high"]


def test_chains_that_disagree_cause_a_warning(monkeypatch):
    # Without split–merge moves, chains stay near their different starts.
    monkeypatch.setattr("priorscope.mixtures.chain.Chain.split_merge", lambda *_: None)
    values, _ = make_blobs(600, 10, centers=10, random_state=0)
    with pytest.warns(ps.PriorscopeWarning, match="The chains disagree: R-hat"):
        result = quick(initial_clusters=4, n_sweeps=10).fit(values).result_
    assert result.to_dict()["diagnostics"]["converged"] is False

    monkeypatch.setattr(posterior, "default_sweeps", lambda _: 5)
    longer = InfiniteMixture(initial_clusters=4).fit(values).result_
    assert longer.posterior.cluster_counts.shape == (4, 40)


def test_chains_too_short_to_judge_cause_a_warning():
    with pytest.warns(ps.PriorscopeWarning, match="too short"):
        quick(n_sweeps=1).fit(X)


def test_the_seed_alone_decides_the_draws(monkeypatch):
    monkeypatch.setattr(posterior, "_WORTH_WORKERS", 0)
    one, two, other = (
        quick(n_jobs=jobs, random_state=seed).fit(X).result_.posterior.log_probability
        for jobs, seed in ((1, 5), (2, 5), (1, 6))
    )
    assert np.array_equal(one, two)
    assert not np.array_equal(one, other)


def test_a_saved_model_predicts_the_same(fitted, tmp_path):
    loaded = InfiniteMixture.load(fitted.save(tmp_path))
    new = pd.DataFrame(X[:9] + 0.5, columns=["a", "b"])
    assert loaded.get_params() == fitted.get_params()
    assert np.array_equal(loaded.score_samples(new), fitted.score_samples(new))
    assert repr(loaded.result_) == repr(fitted.result_)
    with pytest.raises(ps.InputError, match="same order"):
        loaded.predict(new[["b", "a"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"component": "gausian"}, "Did you mean 'gaussian'"),
        ({"component": "binary"}, "need 0 or 1, but column '0'"),
        ({"component": "count"}, "whole numbers"),
        ({"concentration": 0}, "concentration"),
        ({"prior": {"strength": 1}}, "Choose from: scale, dof, shrinkage"),
        ({"prior": {"scale": float("nan")}}, "scale"),
        ({"prior": 3}, "must map names"),
        ({"n_chains": 0}, "chains"),
        ({"n_sweeps": 2.5}, "sweeps"),
        ({"initial_clusters": 10**6}, "initial clusters"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ps.InputError, match=message):
        quick(**options).fit(X)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_the_rand_index_is_scikit_learns(pairs):
    one, other = np.array(pairs).T
    assert rand_index(one, other) == pytest.approx(adjusted_rand_score(one, other))


def test_the_summary_is_better_than_any_draw():
    rng = np.random.default_rng(0)
    draws = np.where(rng.random((60, 120)) < 0.2, rng.integers(5, size=(60, 120)), TRUTH)
    shuffled = np.array([rng.permutation(5)[draw] for draw in draws])
    assert summary_partition(shuffled).tolist() == TRUTH.tolist()


def test_chains_of_many_components_are_not_run_again(monkeypatch):
    monkeypatch.setattr("priorscope.mixtures.chain.Chain.split_merge", lambda *_: None)
    monkeypatch.setattr(posterior, "default_sweeps", lambda _: 5)
    monkeypatch.setattr(posterior, "_DEAREST", 0.25)
    values, _ = make_blobs(600, 10, centers=10, random_state=0)
    with pytest.warns(ps.PriorscopeWarning, match="chains"):
        result = InfiniteMixture(initial_clusters=4).fit(values).result_
    assert result.posterior.cluster_counts.shape == (4, 5)
