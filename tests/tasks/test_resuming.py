"""Stored work is never taken for that of a learner or prior that has changed."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import priorscope as ps
from priorscope.learners.identity import learner_identity
from priorscope.learners.linear import LinearNetwork
from priorscope.learners.table import NAMED_LEARNERS, make_learner, make_study_learner
from priorscope.measure.table_priors import table_prior
from priorscope.priors.table import DEFAULT_PRIORS
from priorscope.tasks.resuming import opened
from priorscope.tasks.runner import Runner
from priorscope.tasks.user_code import UserCode

LEARNER = """
import numpy as np
import own_helper

calls = []

def learn(X, rng):
    calls.append(1)
    return np.cov(X) + (own_helper.RIDGE + float(open("weights.txt").read())) * np.eye(len(X))
"""


@pytest.fixture
def learner(tmp_path, monkeypatch):
    """A module of the user's, which imports another and reads a file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("own_learner.py").write_text(LEARNER)
    Path("own_helper.py").write_text("RIDGE = 1")
    Path("weights.txt").write_text("0")
    yield importlib.import_module("own_learner")
    del sys.modules["own_learner"], sys.modules["own_helper"]


def change_helper():
    Path("own_helper.py").write_text("RIDGE = 100")
    importlib.reload(sys.modules["own_helper"])


def learned(function, **options):
    found = ps.measure_bias(function, probes=6, num_objects=6, jobs=1, **options)
    return found.bias().learned_variances.tolist()


def test_a_change_that_cannot_be_seen_is_never_missed(learner):
    before = learned(learner.learn, store="out")
    learner.calls.clear()
    Path("weights.txt").write_text("50")
    assert before != learned(learner.learn, store="out") == learned(learner.learn)


def test_resuming_reuses_work_unless_an_imported_module_has_changed(learner, monkeypatch):
    before = learned("own_learner:learn", store="out")
    with monkeypatch.context() as broken:
        broken.setattr("priorscope.measure.probing.run_probe", None)
        assert learned("own_learner:learn", store="out", resume=True) == before
    change_helper()
    assert learned("own_learner:learn", store="out", resume=True) != before


def test_resuming_takes_only_the_latest_runs_work(tmp_path):
    def run(answer, count, resume=False):
        with opened(tmp_path, resume) as store:
            tasks = {
                (code, index): () for code in ("ours", UserCode("a")) for index in range(count)
            }
            return "".join(Runner(store=store).map("", lambda: answer, tasks).values())

    assert run("a", 3) == "aaaaaa"
    assert run("b", 1) == "ab"
    assert run("c", 3, resume=True) == "aaabcc"


def test_a_study_draws_again_from_a_users_prior(tmp_path):
    class Unrelated:
        def sample(self, num_objects, count, rng):
            spread = float((tmp_path / "spread.txt").read_text())
            return rng.lognormal(0, spread, (count, num_objects, 1)) * np.eye(num_objects)

        def estimate(self, data, rng):
            return np.diag(data.raw_covariance().diagonal())

    small = {"datasets": 2, "objects": 4, "scale_draws": 50, "epochs": 5, "jobs": 1}
    found = []
    for spread in ("0.1", "1"):
        (tmp_path / "spread.txt").write_text(spread)
        study = ps.run_study("matched", priors=["wishart", Unrelated], store=tmp_path, **small)
        found.append(study.set_wishartiness[1].tolist())
    assert found[0] != found[1]


def test_workers_that_hold_an_older_module_are_not_used_again(learner):
    def ridge():
        return importlib.import_module("own_helper").RIDGE

    tasks = {(0,): (), (1,): ()}
    assert {*Runner(jobs=2).map("", ridge, tasks).values()} == {1}
    change_helper()
    assert {*Runner(jobs=2).map("", ridge, tasks).values()} == {100}


def test_only_our_own_learners_and_priors_are_trusted():
    class Derived(LinearNetwork):
        pass

    ours = [*map(make_learner, [*NAMED_LEARNERS, np.eye(3)]), make_study_learner("linear")]
    ours += [table_prior(name, 1000, "quick", 5) for name in DEFAULT_PRIORS]
    assert not any(isinstance(learner_identity(own), UserCode) for own in ours)
    for spec in (lambda X, rng: X, "numpy:cov", Derived()):
        assert isinstance(learner_identity(make_learner(spec)), UserCode)


def test_resuming_needs_a_folder(cli):
    ran = cli("bias", "--resume")
    assert ran.code == 2 and "--resume needs --out" in ran.err
