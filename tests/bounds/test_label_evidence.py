import math

import numpy as np
import pytest
from planted_structures import planted

import priorscope as ps
from priorscope.bounds import from_covariance, from_hypotheses, mcallester

PREDICTIONS = [["a", "b"], ["a", "a"], ["a", "b"], ["b", "b"]]


def test_a_finite_class_is_exact():
    assert from_hypotheses(PREDICTIONS, ["a", "b"]).nats == pytest.approx(math.log(2))
    weighted = from_hypotheses(PREDICTIONS, ["a", "b"], prior=[1, 2, 3, 4])
    assert weighted.log_evidence == pytest.approx(math.log(0.4))
    with pytest.raises(ps.InputError, match="No hypothesis"):
        from_hypotheses(PREDICTIONS, ["b", "a"])


def test_a_gaussian_prior_is_charged_for_being_estimated():
    found = from_covariance(np.eye(102) + 1, ["x"] * 3 + ["y"] * 97 + [None, np.nan])
    assert found.rows == 100
    assert found.log_evidence == pytest.approx(-math.log(101 * math.comb(100, 3)), abs=0.01)
    assert found.nats == pytest.approx(3 * found.log_evidence_error - found.log_evidence)
    assert found.mcallester == mcallester(rows=100, nats=found.nats)
    assert "Monte Carlo" in " ".join(found.notes)


def test_labels_that_follow_a_structure_give_a_tighter_bound():
    structure = planted("partition", 60, 2)
    follow = from_covariance(structure, structure.clusters)
    shuffled = np.random.default_rng(0).permutation(list(structure.clusters.values()))
    assert follow.mcallester < 0.5 < from_covariance(structure, shuffled).mcallester


@pytest.mark.parametrize(
    ("covariance", "labels", "message"),
    [
        (np.ones((2, 2)), [0, 1], "noise=0.01"),
        (1 - np.eye(2), [0, 1], "semi-definite"),
        (np.eye(3), [0, 1], "each of the 3"),
        (np.eye(3), [0, 1, 2], "`positive`"),
        (np.eye(3), {"7": 1}, "Unknown object"),
        (np.eye(2), [None, None], "No case"),
    ],
)
def test_bad_input_is_refused(covariance, labels, message):
    with pytest.raises(ps.InputError, match=message):
        from_covariance(covariance, labels)


def test_the_command_keeps_the_labels_out_of_the_prior(cli, tmp_path):
    table = ps.example_objects().to_frame()
    table.to_csv(tmp_path / "plain.csv")
    table.assign(tame=[1] * 4 + [0] * 10).to_csv(tmp_path / "labelled.csv")
    shared = ("--model", "raw", "--json")
    by_column = cli("bounds", tmp_path / "labelled.csv", "--labels", "tame", *shared).json
    names = ("--has", *table.index[:4], "--lacks", *table.index[4:])
    by_name = cli("bounds", tmp_path / "plain.csv", *names, *shared).json
    bundled = cli("bounds", "--labels", "category", "--positive", "mammal", *shared).json
    assert by_column["log_evidence"] == pytest.approx(by_name["log_evidence"])
    assert bundled["log_evidence"] == pytest.approx(by_name["log_evidence"])
    assert by_name["log_evidence"] > -14 * math.log(2)
