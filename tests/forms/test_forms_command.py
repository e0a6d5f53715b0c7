import numpy as np
import pandas as pd
import pytest
from plain_graphs import features_of, planted

import priorscope as ps

NAMES = ["<b>", "$x$", "=1+1", "d", "e", "f"]
QUICK = ("--effort", "quick", "--jobs", 1)


@pytest.fixture
def table(tmp_path):
    frame = pd.DataFrame(features_of(planted("chain", 6), 200), index=NAMES).add_prefix("f")
    frame["group"] = list("ppqqrr")
    frame.to_csv(tmp_path / "objects.csv", index_label="object")
    return tmp_path / "objects.csv"


def test_the_report_and_json_hold_the_finding(cli, table, tmp_path):
    (tmp_path / "mine.csv").write_text("source,target\n<b>,$x$\n$x$,=1+1\n=1+1,d\nd,e\ne,f\n")
    out = tmp_path / "out"
    options = ("--form", "chain", "--form", "Partition", "--bootstrap", 3, "--labels", "group")
    ran = cli(
        "forms",
        table,
        *options,
        "--hypothesis",
        tmp_path / "mine.csv",
        *QUICK,
        "--out",
        out,
        "--json",
    )

    assert ran.out == (out / "result.json").read_text()
    assert ran.json["objects"] == NAMES and ran.json["best"] == "chain"
    chain = ran.json["forms"]["chain"]
    assert chain["size"] == 3 and [edge[:2] for edge in chain["edges"][6:]] == [[6, 7], [7, 8]]
    partition = ran.json["forms"]["partition"]["log_score"]
    assert ran.json["hypotheses"]["group"]["log_score"] <= partition + 1e-3
    assert "<b>" not in (out / "report.html").read_text()
    assert "'=1+1" in (out / "clusters.csv").read_text()
    assert (out / "chain.nwk").exists() and (out / "partition.graphml").exists()
    assert cli("bounds", out, "--labels", "group", "--positive", "p").code == 0
    loaded = ps.load(out)
    assert loaded.summary() == ran.json["summary"]
    np.testing.assert_array_equal(loaded.best.lengths, [edge[2] for edge in chain["edges"]])


def test_the_bundled_example_needs_no_file(cli):
    ran = cli("forms", "--form", "tree", "--form", "ring", "--no-holdout", *QUICK, "--json")
    assert ran.json["best"] == "tree"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--form", "tre"), "Did you mean 'tree'"),
        (("--effort", "huge"), "quick, default, thorough"),
        (("--labels", "grup"), "group"),
        (("--hypothesis", "absent.nwk"), "absent.nwk"),
        (("--num-features", 10), "similarities"),
    ],
)
def test_bad_options_get_one_message(cli, table, options, words):
    ran = cli("forms", table, *options)
    assert ran.code == 2 and words in ran.err and not ran.out
