"""A user's own prior, in a comparison and in a study."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import priorscope as ps
from priorscope.priors import make_prior
from priorscope.storage.saved import to_json

TABLE = np.random.default_rng(0).normal(size=(5, 30)).cumsum(axis=0)
SMALL = {"datasets": 3, "objects": 5, "features": 20, "sets": 3, "epochs": 50}

MODULE = """
import numpy as np

class Independent:
    name = "../own variances"

    def sample(self, num_objects, count, rng):
        return rng.gamma(5, 0.2, (count, num_objects, 1)) * np.eye(num_objects)

    def estimate(self, data, rng):
        return np.diag(data.raw_covariance().diagonal()) + {extra} * np.eye(data.num_objects)
"""


class Borrowed:
    """The library's Wishart, as a user's object."""

    name = "wishart"

    def sample(self, num_objects, count, rng):
        return make_prior("wishart", mean_variance=1000).sample(num_objects, count, rng)

    def estimate(self, data, rng):
        return make_prior("wishart", mean_variance=1).estimate(data, rng)


def answering(answer):
    return type("Mine", (), {"estimate": lambda self, data, rng: answer()})()


def test_a_users_copy_of_our_prior_gives_our_numbers_and_a_note():
    ours, theirs = (
        ps.run_study(priors=[prior, "erdos-renyi-0.5"], anneal_steps=200, jobs=1, **SMALL)
        for prior in ("wishart", Borrowed())
    )
    assert theirs.estimate_distance == pytest.approx(ours.estimate_distance)
    assert theirs.wishartiness == pytest.approx(ours.wishartiness)
    assert "take the place of priorscope's wishart" in theirs.notes[0]


def test_a_prior_in_a_file_joins_a_study_on_workers(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MODULE.format(extra=0))
    options = [f"--{name}={value}" for name, value in SMALL.items()]
    priors = ["--prior=wishart", f"--prior={tmp_path / 'mine.py'}:Independent"]
    command = ["study", "--protocol=matched", "--scale-draws=50", *options, *priors, "--json"]
    found = cli(*command, "--jobs=2", "--out", tmp_path / "out").json
    assert list(found["estimate_distance"]) == ["wishart", "../own variances"]
    assert found == cli(*command, "--jobs=1").json


def test_stored_fits_are_not_reused_once_the_priors_code_changes(tmp_path):
    estimates = []
    for extra in (0, 1):
        (tmp_path / "mine.py").write_text(MODULE.format(extra=extra))
        prior = f"{tmp_path / 'mine.py'}:Independent"
        result = ps.compare(TABLE, priors=prior, store=tmp_path / "out", bias=False, jobs=1)
        estimates.append(result.estimates[0])
    np.testing.assert_allclose(estimates[1] - estimates[0], np.eye(5), atol=1e-12)
    assert to_json(ps.load(result.save(tmp_path / "out"))) == to_json(result)
    assert (tmp_path / "out" / "estimate_.._own_variances.csv").exists()


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        (answering(lambda: 1 / 0), "'Mine' raised ZeroDivisionError"),
        (answering(lambda: np.eye(4)), r"estimated is not a covariance: its shape is \(4, 4\)"),
        (answering(lambda: np.ones((5, 5))), "singular"),
        ([np.eye], "no method estimate"),
        (["wishart", Borrowed()], "Two priors are called 'wishart'"),
        ("absent:prior", "Can't load the prior"),
    ],
)
def test_a_broken_prior_is_named(priors, message):
    with pytest.raises(ps.InputError, match=message):
        ps.compare(TABLE, priors=priors, jobs=1)


def test_a_study_needs_draws():
    with pytest.raises(ps.InputError, match="'mine' has no method sample"):
        ps.run_study(priors={"mine": answering(lambda: np.eye(5))}, jobs=1, **SMALL)


def test_the_faulty_priors_give_the_papers_third_row(monkeypatch):
    script = Path(__file__).parents[2] / "examples" / "paper_row_3.py"
    monkeypatch.setattr("sys.argv", [str(script), "1"])
    found = runpy.run_path(str(script), run_name="__main__")
    wishart, *grammars = found["table"]["estimate_distance"][:5]
    assert wishart < min(grammars) <= max(grammars) < found["table"]["estimate_distance"][5:].min()
    assert found["study"].pearson <= -0.8
