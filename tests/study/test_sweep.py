import pandas as pd
import pytest

import priorscope as ps
from priorscope.storage.saved import to_json
from priorscope.study import stages
from priorscope.study.sweep import run_sweep

FIXED = {"priors": ["wishart", "erdos-renyi-0.5"], "datasets": 2, "sets": 1, "anneal_steps": 100}

PLAN = """
priors = ["wishart", "erdos-renyi-0.5"]
datasets = 2
sets = 1
anneal-steps = 100

[sweep]
objects = [4, 5]

[learner]
name = ["linear", "tanh"]
hidden = [6, 9]
epochs = 50
"""


def test_each_row_is_what_its_own_study_gives():
    table = run_sweep(FIXED | {"objects": [4, 5], "hidden": [6, 9]}, seed=2, jobs=1).to_frame()
    study = ps.run_study(**FIXED, objects=5, hidden=6, seed=2, jobs=1)
    rows = table.query("objects == 5 and hidden == 6").set_index("prior")
    assert len(table) == 8
    assert rows["estimate_distance"].to_dict() == study.estimate_distance
    assert rows["truth_distance"].to_dict() == study.truth_distance


def test_learner_settings_share_their_fits(monkeypatch):
    fits, fit = [], stages.fit
    monkeypatch.setattr(stages, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    run_sweep(FIXED | {"epochs": [10, 20, 30], "objects": [4, 5]}, jobs=1)
    assert len(fits) == 2 * 4


def test_the_command_writes_one_tidy_table(cli, tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN, encoding="utf-16")
    found = cli("sweep", tmp_path / "plan.toml", "--jobs=1", "--out", tmp_path, "--json")
    assert found.json["axes"] == ["objects", "learner.hidden"]
    table = pd.read_csv(tmp_path / "sweep.csv")
    assert len(table.groupby(["objects", "learner.hidden", "learner", "prior"])) == len(table) == 16
    assert table["estimate_distance"].nunique() == 16
    assert "the linear network and the tanh network" in (tmp_path / "report.html").read_text()
    assert to_json(ps.load(tmp_path)) == found.out
    shown = cli("report", tmp_path).out
    assert {"learner.hidden", "estimate_distance"} <= set(shown.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("objects = [5, 2]", "objects must be"),
        ("objcts = [5]", "Did you mean 'objects'"),
        ("objects = []", "list of values"),
        ("objects = [5, 5]", "same value twice"),
        ("objects = 5\n[sweep]\nobjects = [6]", "sets objects twice"),
        ("[learner]\nhiden = [3]", "Did you mean 'hidden'"),
        ("learner = 3", "learner"),
        ("protocol = matched", "not valid TOML"),
        ("", "no settings"),
        (f"sets = {[*range(1, 200)]}\ndatasets = {[*range(1, 200)]}", "limit is 10,000"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(cli, tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(stages, "draw", None)
    (tmp_path / "plan.toml").write_text(f"# A plan\n{text}")
    outcome = cli("sweep", tmp_path / "plan.toml", "--jobs=1")
    assert outcome.code == 2 and message in outcome.err


def test_the_headline_counts_verdicts_on_structure():
    plan = FIXED | {"objects": [4, 5], "learners": ["control-sample", "control-tree"]}
    assert run_sweep(plan, jobs=1).summary() == (
        "Over 2 settings of objects, the learner 'control-sample' is found to assume structure in "
        "none of 2; the learner 'control-tree' is found to assume structure in 2 of 2."
    )
