"""Asking for a learner, and bringing one's own."""

import os
import pickle
import re
import runpy
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import LedoitWolf

from priorscope.errors import InputError
from priorscope.learners import Trajectory, make_learner
from priorscope.learners.table import for_objects, learner_identity

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
X = np.random.default_rng(0).normal(size=(3, 20))
SOURCE = """
import numpy as np
print("loading")
FIXED = np.eye(3)
def shrink(X, rng, amount=1.0):
    return X @ X.T + amount * np.eye(len(X))
"""


def train(spec):
    return make_learner(spec).train(X, np.random.default_rng(0))


def identity(spec):
    return learner_identity(make_learner(spec))


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


def test_a_specs_own_settings_override_the_defaults():
    learner = make_learner(" Tanh, hidden=20, weight-decay=0.01", hidden=5, epochs=7)
    assert (learner.hidden, learner.epochs, learner.weight_decay) == (20, 7, 0.01)
    assert learner.name == "tanh,hidden=20,weight_decay=0.01"
    assert make_learner(learner) is learner


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("tahn", "Did you mean 'tanh'"),
        ("", "Unknown learner"),
        ("tanh,hiden=3", "Did you mean 'hidden'"),
        ("tanh,relu", "each learner separately"),
        ("linear,hidden=0", "hidden must be a whole number"),
        ("linear,epochs=2.5", "epochs must be a whole number"),
        ("relu,learning_rate=nan", "learning_rate must be"),
        ("relu,weight_decay=-1", "weight_decay must be"),
        ("relu,momentum=1", "momentum must be"),
        ("deep-linear,depth=99", "depth must be"),
        ("nowhere:f", "No module named 'nowhere'"),
        ("mine:absent", "no attribute 'absent'"),
        ("mine:shrink,typo=1", "unexpected keyword argument 'typo'"),
        (lambda X: X, "can't be called as f(X, rng)"),
        (None, "is not a covariance"),
        (np.ones((2, 3)), "its shape is (2, 3)"),
    ],
)
def test_bad_specs_are_refused_before_training(module, spec, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make_learner(spec)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "it is None"),
        ("text", "of type str"),
        (1.0, "its shape is ()"),
        (np.eye(20), "its shape is (20, 20)"),
        (np.empty((0, 3, 3)), "its shape is (0, 3, 3)"),
        ([np.eye(3), np.eye(2)], "not an array"),
        (np.eye(3) * 1j, "real numbers"),
        (np.eye(3) * np.nan, "NaN or infinity"),
        (np.zeros((3, 3)), "all zeros"),
        (np.triu(np.ones((3, 3))), "not symmetric"),
        (np.diag([1.0, 1.0, -0.1]), "negative eigenvalue"),
        ([-np.eye(3), np.eye(3)], "negative eigenvalue"),
    ],
)
def test_an_answer_that_is_no_covariance_is_named(answer, message):
    def mine(X, rng):
        return answer

    with pytest.raises(InputError, match=f"'mine'.*{re.escape(message)}"):
        train(mine)


@pytest.mark.parametrize("error", [KeyError("oops"), SystemExit("oops")])
def test_a_learner_that_raises_is_named(error):
    def mine(X, rng):
        raise error

    with pytest.raises(InputError, match=r"'mine' raised .*oops.*test_own_learners.py, line \d+"):
        train(mine)


def test_a_function_may_return_one_step_or_many():
    def steps(X, rng):
        covariance = np.zeros((3, 3))
        for _ in range(3):
            yield covariance
            covariance += np.eye(3)

    assert train(lambda X, rng: pd.DataFrame(np.cov(X))).covariances.shape == (1, 3, 3)
    assert train(steps).covariances[:, 0, 0].tolist() == [0, 1, 2]
    assert train(steps).epochs.tolist() == [1, 2, 3]


def test_a_learner_object_keeps_its_name_and_verdict():
    @dataclass(frozen=True)
    class Unstable:
        name: str = "unstable"

        def train(self, values, rng):
            return Trajectory(covariances=np.eye(3)[None], epochs=np.array([5]), diverged=True)

    assert make_learner(Unstable()).name == "unstable"
    assert train(Unstable()).diverged


def test_a_learner_can_neither_change_the_data_nor_print_to_standard_output(capfd):
    def rude(X, rng):
        X[:] = 0
        print("from Python")
        os.write(1, b"from C\n")
        return np.eye(3)

    before = X.copy()
    train(rude)
    print("result")
    np.testing.assert_array_equal(X, before)
    assert tuple(capfd.readouterr()) == ("result\n", "from Python\nfrom C\n")


def test_a_fixed_covariance_follows_the_tables_names():
    learner = make_learner(pd.DataFrame(np.diag([1.0, 2, 3]), index=[*"abc"], columns=[*"abc"]))
    assert train(for_objects(learner, [*"cab"])).covariances[0].diagonal().tolist() == [3, 1, 2]
    with pytest.raises(InputError, match="over 2 objects, but the data have 3"):
        train(np.eye(2))


def test_a_module_is_found_by_name_or_path(module, capsys):
    for spec in ("mine:shrink,amount=2", f"{module}:shrink,amount=2"):
        np.testing.assert_allclose(train(spec).covariances[0], X @ X.T + 2 * np.eye(3))
    np.testing.assert_array_equal(train("mine:FIXED").covariances[0], np.eye(3))
    assert capsys.readouterr().out == ""


def test_users_code_reaches_a_process_that_cannot_import_it(module):
    sys.path.append(str(module.parent))
    learners = [make_learner("mine:shrink"), make_learner(__import__("mine").shrink)]
    sent = pickle.dumps((learners, X))
    del sys.modules["mine"]
    module.unlink()
    script = """
import pickle, sys
from priorscope.learners.table import learner_identity
learners, X = pickle.load(sys.stdin.buffer)
for learner in learners:
    print(learner_identity(learner), learner.train(X, None).covariances.shape)
"""
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    expected = [f"{learner_identity(learner)} (1, 3, 3)" for learner in learners]
    assert done.stdout.decode().splitlines() == expected, done.stderr


def test_identity_follows_settings_and_code(module):
    def scaled(factor):
        return lambda X, rng: factor * np.cov(X)

    def shifted(X, rng, by=0.0):
        return np.cov(X) + by

    def specs():
        return [
            *("tanh", "relu", "tanh,hidden=3", "mine:shrink", "mine:shrink,amount=2"),
            *(scaled(1), scaled(2), scaled(np.ones(1)), lambda X, rng: np.corrcoef(X)),
            *(partial(shifted, by=1), partial(shifted, by=2), np.eye(2), 2 * np.eye(2)),
        ]

    before = list(map(identity, specs()))
    assert before == list(map(identity, specs()))
    assert len(set(before)) == len(before)
    module.write_text(SOURCE.replace("1.0", "3.0"))
    assert identity("mine:shrink") not in before


def test_what_cannot_be_fingerprinted_is_never_reused():
    lock = threading.Lock()
    learner = make_learner(lambda X, rng: lock and np.cov(X))
    assert learner_identity(learner) != learner_identity(learner)


def test_the_scikit_learn_example():
    trajectory = train(runpy.run_path(EXAMPLES / "sklearn_learner.py")["ledoit_wolf"])
    expected = LedoitWolf(assume_centered=True).fit(X.T).covariance_
    np.testing.assert_allclose(trajectory.covariances[0], expected)


def test_the_pytorch_example():
    pytest.importorskip("torch")
    network = runpy.run_path(EXAMPLES / "torch_learner.py")["tanh_network"]
    first, again = train(network), train(network)
    np.testing.assert_array_equal(first.covariances, again.covariances)
    strongest = [np.linalg.eigh(c)[1][:, -1] for c in (first.covariances[-1], X @ X.T)]
    assert abs(np.dot(*strongest)) > 0.9
