import numpy as np
import pytest

import priorscope as ps
from priorscope.evidence import compare_architectures, compare_rivals
from priorscope.evidence.architectures import Candidate
from priorscope.evidence.network import Network


def wave(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 5))
    return X, np.sin(2 * X[:, 0]) + rng.normal(0, 0.1, rows)


def test_evidence_prefers_a_network_only_where_one_is_needed(tmp_path):
    X, y = wave(80)
    options = {"hidden": [0, 4], "activations": ["tanh"], "restarts": 2}
    curved = compare_architectures(X, y, **options)
    assert (curved.best.name, curved.contenders) == ("4 tanh", [])
    straight = compare_architectures(X, y - np.sin(2 * X[:, 0]) + X[:, 1], **options)
    assert straight.best.name == "linear"
    assert ps.load(curved.save(tmp_path)).to_dict() == curved.to_dict()


def test_a_lead_must_outlast_the_spread_and_the_symmetries():
    def candidate(units, *restarts):
        details = {"log_likelihood": 0.0, "effective_parameters": 1.0, "converged": True}
        return Candidate(network=Network((2, units, 1)), restarts=np.array(restarts), **details)

    assert candidate(2, 0, -1).beats(candidate(2, -10))
    assert not candidate(2, 0, -20).beats(candidate(2, -10))
    assert not candidate(2, 0, -1).beats(candidate(10, -10))


def test_copies_of_idle_units_lift_the_evidence_no_higher_than_the_likelihood():
    details = {"log_likelihood": -40.0, "effective_parameters": 3.0, "converged": True}
    few, many = (
        Candidate(network=Network((2, units, 1)), restarts=np.array([-50.0]), **details)
        for units in (2, 30)
    )
    assert few.log_evidence_with_copies == pytest.approx(-50 + np.log(8))
    assert many.log_evidence_with_copies == -40


def test_rotation_leaves_the_svm_alone_and_costs_relevance_its_sparseness(monkeypatch, tmp_path):
    monkeypatch.setattr("priorscope.evidence.tuned._NETWORK_STEPS", 20)
    monkeypatch.setattr("priorscope.evidence.tuned._DECAYS", [0.1])
    monkeypatch.setattr("priorscope.evidence.preparing._USUAL_UNITS", 8)
    monkeypatch.setattr("priorscope.evidence.members._ALPHA_SCALES", (0.3, 1.0, 3.0))
    monkeypatch.setattr("priorscope.evidence.ascent.flexible_starts", lambda *_: [])
    result = compare_rivals(*wave(90), folds=2, committee=1)
    table = result.to_frame()
    svm, evidence = table.loc["cross-validated SVM"], table.loc["evidence network"]
    assert svm["rotated rmse"] == pytest.approx(svm["rmse"], rel=0.01)
    assert 0 < svm["support vectors"] <= 45
    assert evidence["rmse"] < svm["rmse"]
    assert evidence["features used"] < 2 < evidence["rotated features used"]
    assert ps.load(result.save(tmp_path)).summary() == result.summary()


def test_too_few_rows_are_refused():
    with pytest.raises(ps.InputError, match="at least 15 cases"):
        compare_rivals(*wave(10))
    with pytest.raises(ps.InputError, match="Class 'rare'"):
        compare_rivals(wave(21)[0], ["a", "b"] * 10 + ["rare"])
