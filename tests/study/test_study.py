import json
from dataclasses import replace

import numpy as np
import pytest

import priorscope as ps
from priorscope.cli.study import command
from priorscope.covariance import Scatter
from priorscope.covariance.distances import squared_distance
from priorscope.learners.table import make_study_learner
from priorscope.priors.table import DEFAULT_PRIORS
from priorscope.storage.saved import to_json
from priorscope.study import paper, stages
from priorscope.study.protocols import PROTOCOLS, SETTING_NAMES, make_settings

PRIORS = ["wishart", "partition", "erdos-renyi-0.5"]
SMALL = {"objects": 5, "features": 30, "datasets": 4, "sets": 3, "jobs": 1, "priors": PRIORS}
QUICK = SMALL | {"anneal_steps": 500, "scale_draws": 500}


def sample_covariance(values, rng):
    return values @ values.T / values.shape[1]


@pytest.fixture(scope="module")
def matched():
    learners = {"linear": "linear", "<b>$x$": sample_covariance}
    return ps.run_study("matched", learner=learners, **QUICK | {"datasets": 12, "features": 100})


def verdicts(study):
    return {claim.name: claim.verdict for claim in study.claims()}


@pytest.mark.parametrize("prior", DEFAULT_PRIORS)
def test_row_one_is_near_the_papers(prior):
    drawn = stages.draw(make_settings("published", sets=31), 0, prior)
    tolerance = 0.01 if prior == "wishart" else 0.12
    printed = paper.TABLE_1["wishartiness"][prior]
    assert np.median(drawn["wishartiness"]) == pytest.approx(printed, rel=tolerance)


def test_row_one_does_not_depend_on_the_number_of_data_sets():
    few, many = (
        stages.draw(make_settings("published", datasets=count, sets=3), 0, "wishart")
        for count in (3, 100)
    )
    assert np.array_equal(few["wishartiness"], many["wishartiness"])
    assert np.array_equal(few["covariances"], many["covariances"][:3])


def test_another_experiment_is_not_called_a_reproduction():
    summary = ps.run_study(**QUICK).summary()
    assert summary.startswith("Under the published protocol, but with objects = 5, features = 30,")
    assert "reproduce" not in summary


def test_row_two_is_near_the_papers():
    priors = ["wishart", "erdos-renyi-0.5"]
    study = ps.run_study(priors=priors, datasets=25, sets=1, anneal_steps=100, jobs=1)
    assert study.truth_distance["wishart"] == pytest.approx(14.15, abs=0.5)
    assert 28 < study.truth_distance["erdos-renyi-0.5"] < 40
    assert study.outcome().truth_row.letters == {"wishart": "a", "erdos-renyi-0.5": "b"}


def test_a_cell_of_the_study_is_what_plain_code_gives():
    study = ps.run_study(**QUICK, epochs=300, seed=3)
    settings = make_settings("published", **{k: v for k, v in QUICK.items() if k != "jobs"})
    covariance = stages.draw(settings, 3, "partition")["covariances"][2]
    dataset = stages.Dataset(3, "partition", 2, covariance, 30)
    network = make_study_learner("linear", epochs=300)
    path = network.train(dataset.features(), dataset.rng("train")).covariances
    mode = settings.prior("wishart").estimate(Scatter.of_features(dataset.features()), None)
    outcome, from_truth = study.outcome(), squared_distance(path, covariance)
    assert outcome.truth_distances[1, 2] == pytest.approx(from_truth.min())
    assert outcome.curves[1, 2] == pytest.approx(from_truth[outcome.epochs - 1])
    assert outcome.estimate_distances[1, 2, 0] == pytest.approx(squared_distance(path, mode).min())
    assert study.fit_distances[1, 2, 0] == pytest.approx(squared_distance(mode, covariance))
    assert study.crossed().mean().to_dict() == pytest.approx(study.estimate_distance)


def test_each_prior_estimates_its_own_data_best(matched):
    assert matched.fit_distances.mean(axis=1).argmin(axis=1).tolist() == [0, 1, 2]


def test_the_linear_network_acts_as_a_wishart(matched):
    assert matched.wishart_dof == pytest.approx(106, rel=0.1)
    assert matched.outcome("<B>$x$").wishart_dof() is None
    found = verdicts(matched)
    assert (
        found["acts_as_a_wishart"] == found["learns_wishart_best"] == found["emulation"] == "holds"
    )


def test_verdicts_follow_the_numbers(matched):
    outcome = matched.outcome()

    def with_row_two(distances):
        changed = replace(matched, learners={"x": replace(outcome, truth_distances=distances)})
        return verdicts(changed)["learns_wishart_best"]

    assert with_row_two(-outcome.truth_distances) == "fails"
    assert with_row_two(outcome.truth_distances[[0, 0, 0]]) == "unclear"
    assert (
        verdicts(ps.run_study(**QUICK | {"priors": "wishart"}))["nearer_grammars"] == "not tested"
    )


def test_adding_priors_or_learners_changes_no_other_number():
    few = ps.run_study(**QUICK | {"priors": PRIORS[1:]})
    more = ps.run_study(**QUICK, learner=[sample_covariance, "linear"])
    assert np.array_equal(
        few.outcome().estimate_distances, more.outcome("linear").estimate_distances[1:, :, 1:]
    )
    assert ps.run_study(**QUICK, seed=1).truth_distance != more.outcome("linear").truth_row.values


def test_a_second_learner_reuses_the_fits(tmp_path, monkeypatch):
    ps.run_study(**QUICK, store=tmp_path)
    fresh = ps.run_study(**QUICK, learner=sample_covariance)
    monkeypatch.setattr(stages, "fit", None)
    reused = ps.run_study(**QUICK, learner=sample_covariance, store=tmp_path)
    assert to_json(reused) == to_json(fresh)


def test_one_store_serves_other_settings_and_never_mixes_them(tmp_path):
    ps.run_study(**QUICK, store=tmp_path)
    other = ps.run_study(**QUICK, seed=1, store=tmp_path)
    assert to_json(other) == to_json(ps.run_study(**QUICK, seed=1))


def test_a_broken_learner_is_named_before_any_fit(monkeypatch):
    def broken(values, rng):
        return np.ones(3)

    monkeypatch.setattr(stages, "fit", None)
    with pytest.raises(ps.InputError, match=r"'broken'.*not a covariance"):
        ps.run_study(**QUICK, learner=["linear", broken])


def test_divergence_is_reported_and_never_averaged(tmp_path):
    with pytest.warns(ps.PriorscopeWarning, match=r"4 of 12 data sets \(wishart 4\)"):
        study = ps.run_study(**QUICK, learning_rate=0.03)
    outcome, saved = study.outcome(), json.loads(to_json(study))
    assert saved["truth_distance"]["wishart"] is None
    assert saved["diverged"] == {"wishart": 4, "partition": 0, "erdos-renyi-0.5": 0}
    kept = outcome.estimate_distances[1:].mean(axis=(0, 1))
    assert list(study.estimate_distance.values()) == pytest.approx(kept)
    with pytest.warns(ps.PriorscopeWarning):
        lost = ps.run_study(
            **QUICK, learner=["linear,learning_rate=50", "linear,learning_rate=0.03"]
        )
    assert "diverged on every data set" in (lost.save(tmp_path) / "report.html").read_text()


def test_singular_learners_get_a_stated_ridge():
    study = ps.run_study(**QUICK | {"features": 3})
    assert np.isfinite(study.outcome().estimate_distances).all()
    assert any("ridge" in note for note in study.notes)


def test_the_report_reopens_and_keeps_names_as_text(matched, tmp_path):
    page = (matched.save(tmp_path) / "report.html").read_text()
    assert "<h1>The priors of the linear network and the learner" in page
    assert "<b>" not in page and "oracle" in page and "-567.87" in page
    assert to_json(ps.load(tmp_path)) == to_json(matched)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"protocol": "publishd"}, "Did you mean 'published'"),
        ({"dataset": 3}, "Did you mean 'datasets'"),
        ({"objects": 2}, "objects must be"),
        ({"datasets": 2.5}, "datasets must be"),
        ({"protocol": "as-written", "theta": 0.01}, "theta must be at least"),
        ({"dof": 5}, "at least the number of objects"),
        ({"sigma_squared": float("nan")}, "sigma_squared must be"),
        ({"distance": "euclid"}, "Choose from: geodesic"),
        ({"learning_rate": -1}, "learning_rate must be"),
        ({"learner": []}, "at least one learner"),
        ({"priors": []}, "at least one prior"),
        ({"objects": 100, "datasets": 100_000}, "GB"),
    ],
)
def test_bad_settings_are_refused_before_any_work(setting, message, monkeypatch):
    monkeypatch.setattr(stages, "draw", None)
    with pytest.raises(ps.InputError, match=message):
        ps.run_study(**setting, jobs=1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_command_runs_every_protocol(cli, protocol):
    sizes = ["--datasets=1", "--sets=2", "--objects", 4, "--anneal-steps=300", "--scale-draws=200"]
    found = cli("study", "--protocol", protocol, *sizes, "--jobs=1", "--json").json
    for row in ("wishartiness", "truth_distance", "estimate_distance"):
        assert tuple(found[row]) == DEFAULT_PRIORS
        assert np.isfinite(list(found[row].values())).all()
        assert found["learners"]["linear"][row] == found[row]
    assert abs(found["pearson"]) <= 1 and abs(found["spearman"]) <= 1
    assert found["settings"].items() >= ({"objects": 4} | PROTOCOLS[protocol]).items()


def test_every_setting_has_an_option():
    assert set(SETTING_NAMES) - set(command.__annotations__) == {"priors"}


def test_a_study_leads_with_each_learners_bias():
    learners = ["control-tree", "control-shrinkage"]
    study = ps.run_study("matched", learner=learners, **QUICK | {"objects": 10, "datasets": 2})
    assert study.summary().startswith("The learner 'control-tree' assumes structure")
    assert study.to_dict()["bias"]["supported"] == ("tree",)
    assert study.bias("control-shrinkage").structured is False
    assert "nearest" not in study.summary() and "degrees of freedom" not in study.summary()


def test_the_published_protocol_leads_with_what_reproduces():
    summary = ps.run_study(**QUICK | {"datasets": 12, "features": 100, "objects": 10}).summary()
    assert summary.startswith("Under the published protocol")
    assert 0 < summary.index("The ordering of Table 1 reproduces") < summary.index("no sign of")
