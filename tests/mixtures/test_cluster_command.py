import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import priorscope as ps

X, TRUTH = make_blobs([40, 20], centers=[[0, 0], [9, 9]], random_state=0)
QUICK = ("--sweeps", 40, "--jobs", 1)


@pytest.fixture
def table(tmp_path):
    frame = pd.DataFrame(X, columns=["<b>", "$x$"]).assign(site=["north", "south"] * 30)
    frame.insert(0, "name", [f"={i}+1" for i in range(len(X))])
    frame.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_labels_report_and_new_rows(cli, table, tmp_path):
    (tmp_path / "new.csv").write_text("$X$,<b>\n9.5,8.5\n0.5,-1\n,9\n")
    out = tmp_path / "out"
    found = cli(
        "cluster", table, *QUICK, "--predict", tmp_path / "new.csv", "--out", out, "--json"
    ).json
    assert (found["num_clusters"], found["labels"]) == (2, TRUTH.tolist())
    assert (found["answer"], found["separated"]) == ("groups", True)
    assert pd.read_csv(out / "comparison.csv")["candidate"].tolist() == ["groups", "nothing"]
    assert found["predictions"]["labels"] == [1, 0, 1]
    assert sum(found["num_clusters_posterior"].values()) == pytest.approx(1)
    assert len(found["sensitivity"]) == 4
    assert any("as categories: 'site'" in note for note in found["notes"])
    assert "<b>" not in (out / "report.html").read_text()
    assert (out / "labels.csv").read_text().splitlines()[1].startswith("'=0+1,")
    assert pd.read_csv(out / "coclustering.csv", index_col=0).shape == (60, 60)
    assert ps.InfiniteMixture.load(out).predict(ps.read_records(table)).tolist() == TRUTH.tolist()


def test_compare(cli, table, tmp_path):
    options = ("--compare", "--max-clusters", 3, "--restarts", 2, "--no-sensitivity")
    options += ("--drop", "site")
    found = cli("cluster", table, *QUICK, *options, "--out", tmp_path, "--json").json
    assert found["labels"] == TRUTH.tolist()
    assert list(found["comparison"]) == ["infinite", "evidence", "bic", "cv"]
    assert found["group_comparison"][0]["name"] == found["answer"] == "groups"
    assert "not clearly better or worse" in found["summary"]
    true_density = -np.log(2 * np.pi * np.e) + np.log(np.bincount(TRUTH) / 60)[TRUTH].mean()
    for trial in found["comparison"].values():
        assert trial["num_clusters"] == 2
        assert trial["held_out_log_density"] == pytest.approx(true_density, abs=0.8)
    assert ps.load(tmp_path).summary() == found["summary"]


@pytest.mark.parametrize(
    ("text", "component"),
    [
        ("a,b\n1.5,2\n", "auto"),
        ("a\n3\n3\n3\n", "auto"),
        ("a\n0\n1\n1\n", "auto"),
        ("a,b\n2,7\n", "count"),
    ],
)
def test_tiny_tables_get_a_report(cli, tmp_path, text, component):
    (tmp_path / "t.csv").write_text(text)
    options = ("--component", component, "--no-sensitivity", "--out", tmp_path, "--json")
    assert cli("cluster", tmp_path / "t.csv", *QUICK, *options).json["num_clusters"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--prior", "scale"), "NAME=VALUE"),
        (("--max-clusters", 3), "needs --compare"),
        (("--component", "count"), "whole numbers"),
        (("--chains", 0), "number of chains"),
        (("--compare", "--restarts", 0), "restarts"),
        (("--drop", "<b>", "$x$"), "needs numbers"),
    ],
)
def test_bad_input(cli, table, options, message):
    outcome = cli("cluster", table, *options)
    assert outcome.code == 2
    assert message in outcome.err


def test_old_faithful_has_two_kinds_of_eruption(cli, reference_data):
    found = cli("cluster", reference_data / "mixtures/faithful.csv", "--no-sensitivity", "--json")
    assert found.json["sizes"] == pytest.approx([175, 97], abs=3)
    assert found.json["separated"] is True
