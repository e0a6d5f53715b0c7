import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope as ps
from priorscope.covariance import Scatter
from priorscope.covariance.standardize import standardize
from priorscope.learners import make_learner
from priorscope.measure import held_out
from priorscope.priors import make_prior
from priorscope.priors.table import DEFAULT_PRIORS
from priorscope.storage.saved import to_json
from priorscope.tables.objects import as_objects

QUICK = {"priors": ["wishart", "partition", "erdos-renyi-0.5"], "effort": "quick", "jobs": 1}
NAMES = ["<b>", "$x$", "=1+1", "Élan", "e", "f"]
TRUTH = pd.DataFrame(np.kron(np.eye(2), np.full((3, 3), 0.8)) + 0.2 * np.eye(6), NAMES, NAMES)


def clustered(features=120, missing=0.0):
    rng = np.random.default_rng(0)
    values = np.linalg.cholesky(TRUTH) @ rng.normal(size=(6, features))
    values[rng.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values, NAMES, [f"f{index}" for index in range(features)])


def numbers(result):
    scores = result.held_out_log_likelihood.values()
    return [*result.estimate_distance.values(), *scores, result.wishart_dof]


def test_the_linear_network_implies_its_wishart():
    result = ps.compare(clustered(), **QUICK)
    assert result.wishart_dof == pytest.approx(127, rel=0.02)
    assert result.placement().wishart_distance < 0.01
    scores = result.held_out_log_likelihood
    assert min(scores["partition"], scores["linear"]) > scores["wishart"] + 1
    assert scores[result.best_predictor] == max(scores.values())


@pytest.mark.parametrize("table", [clustered(40), clustered(40, missing=0.1), clustered(5)])
def test_units_change_nothing(table):
    plain = numbers(ps.compare(table, bias=False, **QUICK))
    assert np.isfinite(plain[:-1]).all()
    for factor in (1e6, 1e-6):
        assert numbers(ps.compare(factor * table, bias=False, **QUICK)) == pytest.approx(
            plain, rel=1e-6
        )


def test_a_learner_that_is_a_prior_is_recognised():
    def wishart(values, rng):
        return make_prior("wishart", dof=300).estimate(Scatter.of_features(values), rng)

    result = ps.compare(clustered(), learner=wishart, dof=300, **QUICK)
    assert result.closest_prior == "wishart"
    assert result.estimate_distance["wishart"] < 1e-9
    assert result.wishart_dof == pytest.approx(300, rel=1e-3)
    assert list(result.learners) == ["wishart (learner)"]


def test_a_learner_unlike_any_wishart_is_not_called_one():
    result = ps.compare(clustered(), learner=TRUTH + np.diag([9, 0, 0, 0, 0, 0]), **QUICK)
    assert "no Wishart describes it" in result.summary()


def test_a_fixed_covariance_is_matched_by_name():
    order = [3, 0, 4, 1, 5, 2]
    learners = {"named": TRUTH.iloc[order, order], "bare": 1e3 * TRUTH.to_numpy()}
    result = ps.compare(clustered(), learner=learners, **QUICK)
    assert result.estimate_distance["partition"] < result.estimate_distance["wishart"] / 4
    assert result.placement("named").distances == pytest.approx(result.placement("bare").distances)
    assert result.covariance("named").equals(TRUTH)
    assert result.summary().startswith("The fixed covariance 'named'")


def test_folds_hold_each_feature_out_once_whatever_their_order():
    values = clustered(23).to_numpy()
    folds, mirrored = held_out.split(values, 0), held_out.split(values[:, ::-1], 0)
    assert sorted(np.concatenate([fold.test[0] for fold in folds])) == sorted(values[0])
    for fold, twin in zip(folds, mirrored, strict=True):
        assert sorted([*fold.training[0], *fold.test[0]]) == sorted(values[0])
        assert np.array_equal(fold.training, twin.training)


def test_held_out_features_affect_nothing_that_a_model_is_given():
    given = []

    def unrelated(model, fold):
        given.append(fold.training)
        return stats.norm(scale=fold.training.std()).logpdf(fold.test).sum(axis=0)

    values = clustered(20).to_numpy()
    for shift in (0, 50):
        table = standardize(values + shift * (np.arange(20) >= 16))
        fold = held_out.Fold(0, 0, table[:, :16], table[:, 16:])
        plain = stats.norm(fold.training.mean(), fold.training.std()).logpdf(fold.test).sum(axis=0)
        assert held_out.score_fold(unrelated, None, fold) == pytest.approx(plain)
    assert np.array_equal(*given)


def test_a_covariance_that_saw_the_table_is_not_said_to_predict_it_best():
    table = clustered(12)
    result = ps.compare(table, learner=table @ table.T, priors="wishart", bias=False, jobs=1)
    assert result.best_predictor == "fixed covariance"
    assert "predicted best" not in result.summary()


def test_the_headline_says_when_training_had_not_converged():
    with pytest.warns(ps.PriorscopeWarning, match="not converged"):
        result = ps.compare(
            clustered(), learner="tanh,epochs=3", priors=["wishart"], holdout=False, jobs=1
        )
    assert "had not converged on 16 of 16 probes" in result.summary()


def test_validation_finds_the_epoch_scale_and_noise():
    """Only the second step, with noise added, is the truth."""
    truth = TRUTH.to_numpy()
    steps = np.array([np.eye(6), 50 * (truth - 0.2 * np.eye(6)), np.ones((6, 6))])
    fold = held_out.split(clustered(5000).to_numpy(), 0)[0]
    scores = held_out.score_learner(make_learner(steps), fold)
    ideal = stats.multivariate_normal(cov=truth).logpdf(fold.test.T)
    assert scores.mean() == pytest.approx(ideal.mean(), abs=0.02)


@pytest.mark.parametrize(
    ("table", "rank"),
    [(clustered(4), 4), (clustered() - clustered().mean(), 5), (clustered().iloc[[0, 0, 1, 3]], 3)],
    ids=["few features", "centred", "twins"],
)
def test_singular_data_get_a_stated_ridge(table, rank):
    result = ps.compare(table.to_numpy(), bias=False, **QUICK)
    assert (result.rank, result.placement().ridge) == (rank, 1e-3)
    assert max(result.estimate_distance.values()) < 15
    assert any(f"rank {rank}" in note and "ridge" in note for note in result.notes)


def test_divergence_is_reported(tmp_path):
    with pytest.warns(ps.PriorscopeWarning, match="diverged"):
        result = ps.compare(clustered(), learner=["linear,learning_rate=9", "linear"], **QUICK)
    assert result.closest_prior is None and result.wishart_dof is None
    assert result.placement("linear").converged
    assert to_json(ps.load(result.save(tmp_path))) == to_json(result)


def test_stored_work_is_reused_but_never_for_another_table(tmp_path, monkeypatch):
    first, other = clustered(20), clustered(21)
    before = ps.compare(first, store=tmp_path, **QUICK)
    assert numbers(ps.compare(other, store=tmp_path, **QUICK)) == numbers(
        ps.compare(other, **QUICK)
    )
    monkeypatch.setattr(held_out, "score_prior", None)
    assert numbers(ps.compare(first, store=tmp_path, **QUICK)) == numbers(before)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.ones((4, 9)), {}, "same value"),
        (clustered().iloc[:2], {}, "at least 3 objects"),
        (np.random.default_rng(0).normal(size=(501, 4)), {}, "up to 500 objects"),
        (as_objects(TRUTH, kind="similarity"), {}, "kind='features'"),
        (clustered(), {"learner": np.eye(4)}, "over 4 objects"),
        (clustered(), {"dof": 2}, "at least the number of objects"),
        (clustered(), {"hiden": 2}, "Did you mean 'hidden'"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.compare(data, **QUICK, **options)


def test_the_command_writes_a_report(cli, tmp_path):
    clustered(30, missing=0.05).T.to_csv(tmp_path / "table.csv")
    TRUTH.iloc[::-1, ::-1].to_csv(tmp_path / "model.csv")
    options = ["--transpose", "--effort=quick", "--jobs=1", "--out", tmp_path / "out", "--json"]
    learners = ["--learner=linear", "--covariance", tmp_path / "model.csv"]
    found = cli("compare", tmp_path / "table.csv", *learners, *options).json
    assert tuple(found["estimate_distance"]) == DEFAULT_PRIORS
    others = ("linear", "model.csv", "wishart-tuned", "shrinkage")
    assert tuple(found["held_out_log_likelihood"]) == (*DEFAULT_PRIORS, *others)
    assert found["learners"]["linear"]["wishart_dof"] == found["wishart_dof"]
    assert found["learners"]["model.csv"]["closest_prior"] != "wishart"
    assert found["objects"] == NAMES and found["settings"]["transpose"]
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<h1>The priors of the linear network and the fixed covariance" in page
    assert "'=1+1" in (tmp_path / "out" / "estimate_tree.csv").read_text()


def test_ratings_with_missing_cells(reference_data):
    table = ps.read_objects(reference_data / "induction" / "mammals50.csv")
    result = ps.compare(
        table, priors=["wishart", "erdos-renyi-0.5"], holdout=False, bias=False, jobs=1
    )
    assert result.placement().converged
    assert result.wishart_dof == pytest.approx(136, rel=0.1)


@pytest.mark.parametrize(("learner", "structured"), [("linear", False), ("control-tree", True)])
def test_the_headline_is_the_bias_and_not_the_nearest_estimate(learner, structured):
    result = ps.compare(ps.example_objects(), learner=learner, holdout=False, **QUICK)
    assert result.to_dict()["bias"]["structured"] is structured
    assert result.bias().supported == (("tree",) if structured else ())
    assert result.summary().lower().startswith(result.bias().finding())
    assert "nearest" not in result.summary() and "degrees of freedom" not in result.summary()


@pytest.mark.parametrize("truth", [np.eye(6), TRUTH.to_numpy()], ids=["unrelated", "clustered"])
def test_the_baselines_are_tuned_to_the_table(truth):
    values = np.linalg.cholesky(truth) @ np.random.default_rng(0).normal(size=(6, 150))
    models = {"learner": ["linear", "tanh", truth], "priors": "wishart", "bias": False}
    scores = ps.compare(values, jobs=1, **models).held_out_log_likelihood
    assert min(scores["wishart-tuned"], scores["shrinkage"]) > max(scores.values()) - 0.15


def test_a_learner_named_as_a_baseline_keeps_its_name():
    result = ps.compare(clustered(), learner={"shrinkage": np.eye(6)}, bias=False, **QUICK)
    scores = result.held_out_log_likelihood
    assert scores["shrinkage"] < scores["shrinkage (baseline)"] - 1
