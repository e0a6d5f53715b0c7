"""Copied rows, and repeated or recoded columns, change no verdict and tighten no bound."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repeated_rows import copied

import priorscope as ps
from priorscope.bounds import certify
from priorscope.evidence import compare_rivals

SEEDS = st.integers(0, 2**32 - 1)
CHANGES = {
    "copied rows": lambda table, rng: copied(table, rng.geometric(0.3, len(table))),
    "repeated number": lambda table, rng: table.assign(again=table["b"]),
    "repeated category": lambda table, rng: table.assign(again=table["site"].str.upper()),
    "one-hot": lambda table, rng: pd.get_dummies(table, columns=["site"]),
}
changes = pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
controls = pytest.mark.parametrize("planted", [False, True])


def drawn(seed, planted, rows=90):
    """Two classes, which are far apart in `a` and `b` if they are `planted`."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=rows)
    table = pd.DataFrame(
        rng.normal(size=(rows, 2)) + 4 * planted * labels[:, None], None, ["a", "b"]
    )
    table.insert(0, "site", rng.permutation(np.resize(list("pqr"), rows)))
    return table.assign(y=labels), rng


@changes
@controls
@settings(max_examples=3)
@given(seed=SEEDS)
def test_the_certificate(change, planted, seed):
    table, rng = drawn(seed, planted)
    before, after = (certify(own, "y", hidden=3) for own in (table, change(table, rng)))
    assert (before.error_bound < 0.3) == planted
    assert after.rows == before.rows
    assert after.error_rates == pytest.approx(before.error_rates, abs=1e-3)


@changes
@controls
@settings(max_examples=3)
@given(seed=SEEDS)
def test_the_evidence(change, planted, seed):
    table, rng = drawn(seed, planted)
    before, after = (
        ps.EvidenceClassifier(hidden=0).fit(own.drop(columns="y"), own["y"]).result_
        for own in (table, change(table, rng))
    )
    assert before.predictive == after.predictive == planted
    assert after.log_bayes_factor == pytest.approx(before.log_bayes_factor, abs=0.05)
    assert set(after.relevance_frame().index) == {"a", "b", "site"}


@changes
@controls
@settings(max_examples=2)
@given(seed=SEEDS)
def test_the_clusters(change, planted, seed):
    table, rng = drawn(seed, planted)
    table = table.drop(columns="y")
    model = ps.InfiniteMixture(n_chains=2, n_sweeps=100)
    before, after = (model.fit(own).result_ for own in (table, change(table, rng)))
    assert before.separated == after.separated == planted
    assert after.labels[:90].tolist() == before.labels.tolist()


@pytest.mark.parametrize(
    "recoding",
    [
        lambda table: table["site"] == "p",
        lambda table: table["site"].map({"p": 1, "q": 2, "r": 3}),
        lambda table: np.where(table["a"] > 0, "high", "low"),
    ],
)
def test_a_column_that_follows_from_another_makes_no_groups(recoding):
    table = drawn(0, planted=False, rows=200)[0].drop(columns="y")
    found = ps.InfiniteMixture(n_chains=2, n_sweeps=100).fit(table.assign(made=recoding(table)))
    assert (found.n_clusters_, found.result_.separated) == (1, False)


@controls
def test_no_copy_is_held_out_from_the_rivals(planted, monkeypatch):
    monkeypatch.setattr("priorscope.evidence.tuned._DECAYS", (0.01,))
    monkeypatch.setattr("priorscope.evidence.tuned._NETWORK_STEPS", 40)
    monkeypatch.setattr("priorscope.evidence.preparing._USUAL_UNITS", 3)
    table = copied(drawn(0, planted, rows=40)[0], np.full(40, 8))
    found = compare_rivals(table.drop(columns="y"), table["y"], folds=2, committee=1)
    assert found.predictive == planted == ("No method clearly" not in found.summary())
    assert {trial.rows for trial in found.trials} == {20}
