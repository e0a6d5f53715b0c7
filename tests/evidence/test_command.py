import numpy as np
import pandas as pd
import pytest

from priorscope import EvidenceRegressor

QUICK = ("--hidden", 3, "--committee", 1, "--jobs", 1)


@pytest.fixture
def files(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"<b>size": rng.normal(size=120), "$x$": rng.normal(size=120)})
    table["town"] = rng.choice(["Ayr", "Bath", "=1+1"], 120)
    table["price"] = 2 * table["<b>size"] + (table["town"] == "Ayr") + rng.normal(0, 0.1, 120)
    table["sold"] = np.where(table["$x$"] > 0, "yes", "no")
    table[:80].to_csv(tmp_path / "train.csv", index=False)
    table[80:].iloc[:, ::-1].to_csv(tmp_path / "test.csv", index=False)
    table[80:].drop(columns="price").to_csv(tmp_path / "new.csv", index=False)
    return [tmp_path / name for name in ("train.csv", "test.csv", "new.csv")]


def test_fit_save_and_predict(cli, files, tmp_path):
    (train, test, new), out = files, tmp_path / "out"
    run = cli(
        "evidence", train, "--target", "PRICE", "--test", test, *QUICK, "--out", out, "--json"
    )
    found = run.json
    assert "task as regression" in run.err
    assert sorted(found["relevance"], key=found["relevance"].get)[-2:] == ["town", "<b>size"]
    assert found["test"]["rmse"] < 0.2
    assert found["test"]["coverage"] > 0.8
    assert "<b>size" not in (out / "report.html").read_text()

    later = cli("evidence", new, "--model", out, "--json").json
    assert later["test"] is None
    assert later["predictions"]["prediction"] == pytest.approx(found["predictions"]["prediction"])
    assert "upper_95" in cli("evidence", new, "--model", out).out
    loaded = EvidenceRegressor.load(out).predict(pd.read_csv(new).replace({"yes": 1, "no": 0}))
    assert loaded == pytest.approx(found["predictions"]["prediction"])

    pd.read_csv(new).drop(columns="town").to_csv(new, index=False)
    assert "'town'" in cli("evidence", new, "--model", out).err


def test_classes_keep_the_users_words(cli, files):
    found = cli("evidence", files[0], "--target", "sold", "--test", files[1], *QUICK, "--json").json
    assert (found["task"], found["classes"]) == ("classification", ["no", "yes"])
    assert found["test"]["accuracy"] > 0.9


def test_the_task_can_be_overridden_and_unlabelled_rows_are_left_out(cli, files):
    table = pd.read_csv(files[0])
    table["grade"] = np.digitize(table["price"], [-1, 1]).astype(float)
    table.loc[:1, "grade"] = np.nan
    table.to_csv(files[0], index=False)
    arguments = ("evidence", files[0], "--target", "grade", *QUICK, "--json")
    inferred = cli(*arguments)
    assert inferred.json["classes"] == [0, 1, 2]
    assert "Left out 2 rows" in inferred.err
    assert cli(*arguments, "--task", "regression").json["task"] == "regression"


def test_groups(cli, files):
    run = cli(
        "evidence", files[0], "--target", "price", "--group", "idle=$x$,sold", *QUICK, "--json"
    )
    assert run.json["group_relevance"]["idle"] < 0.05


def test_comparisons(cli, files, monkeypatch):
    monkeypatch.setattr("priorscope.evidence.tuned._NETWORK_STEPS", 20)
    monkeypatch.setattr("priorscope.evidence.tuned._DECAYS", [0.1])
    monkeypatch.setattr("priorscope.evidence.preparing._USUAL_UNITS", 8)
    monkeypatch.setattr("priorscope.evidence.members._ALPHA_SCALES", (0.3, 1.0, 3.0))
    monkeypatch.setattr("priorscope.evidence.ascent.flexible_starts", lambda *_: [])
    start = ("evidence", files[0], "--target", "sold", "--json", "--compare")
    found = cli(*start, "architectures", "--hidden", "2,2", "--activation", "relu", *QUICK).json
    assert set(found["architectures"]) == {"2 + 2 relu", "3 relu"}
    found = cli(*start, "rivals", "--folds", 2, *QUICK[2:]).json
    assert min(method["accuracy"] for method in found["methods"].values()) > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--target"),
        (("--target", "prize"), "'price'"),
        (("--target", "town", "--task", "regression"), "Row 1, column 'town'"),
        (("--target", "price", "--task", "classification"), "use --task regression"),
        (("--target", "price", "--hidden", "wide"), "hidden units"),
        (("--target", "price", "--hidden", 2, "--hidden", 3), "--compare architectures"),
        (("--target", "price", "--group", "shape"), "NAME=COLUMN"),
        (("--target", "price", "--compare", "rivals", "--hidden", 3), "no effect"),
        (("--target", "price", "--test", "absent.csv"), "absent.csv"),
        (("--model", "absent"), "no saved result"),
    ],
)
def test_bad_input_gets_one_message(cli, files, arguments, message):
    outcome = cli("evidence", files[0], *arguments)
    assert outcome.code == 2
    assert message in outcome.err
    assert "Fitting" not in outcome.err
