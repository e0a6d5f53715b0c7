"""What the released manual shows still runs, and released models predict as they did."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import small_inputs as inputs
import typer

import priorscope as ps
from priorscope.cli.app import COMMANDS, build

TESTS = Path(__file__).resolve().parent
SAMPLES = TESTS / "saved" / "v1"
MANUAL = tomllib.loads((TESTS / "released" / "manual.toml").read_text(encoding="utf-8"))

# Added to each command, since only whether it runs matters here.
QUICK = {
    "bias": "--probes 6",
    "bounds": "",
    "cluster": "--chains 2 --sweeps 10 --no-sensitivity --restarts 1",
    "compare": "--effort quick --epochs 10 --no-bias --no-holdout",
    "evidence": "--committee 1",
    "layers": "--effort quick --form chain --form tree --prior wishart",
    "study": "--datasets 2 --objects 4 --features 12 --sets 1 --scale-draws 20 --anneal-steps 20 "
    "--epochs 10 --effort quick --prior wishart --prior chain",
    "topics": "--chains 2 --sweeps 5",
}


def released(part):
    return json.loads((TESTS / "released" / f"{part}.json").read_text())


def pages_with(part):
    return [page for page, parts in MANUAL.items() if part in parts]


def todays_python(page):
    path = TESTS.parent / ("README.md" if page == "README" else f"docs/{page}.md")
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    return "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))


def quick(words):
    if "--model" in words and words[0] == "evidence":
        return []
    draws = ["--draws", "50", "--hidden", "0"] if "--hmc" in words else []
    size = ["--num-objects", "6"] if words[:2] == ["bias", "--learner"] else []
    folds = ["--folds", "2"] if "rivals" in words else []
    return QUICK.get(words[0], "--effort quick").split() + draws + size + folds


def write_inputs():
    """A small file under each name that the manual's commands use."""
    rng = np.random.default_rng(0)
    animals, houses = inputs.walk(rng), inputs.houses(rng, 40).drop(columns="band")
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    tables = {
        "animals": animals.assign(habitat=["land"] * 4 + ["water"] * 2 + ["land"] * 2),
        "mammals": animals[:6],
        "arguments": inputs.arguments(rng),
        "aliases": pd.DataFrame({"name": ["hound"], "object": ["dog"]}),
        "colors": inputs.ratings(rng),
        "months": inputs.ratings(rng, months),
        "fights": inputs.fights(rng),
        "ranks": pd.DataFrame({"name": inputs.ANIMALS, "rank": range(1, 9)}),
        "patients": houses.drop(columns="price").rename(columns={"sold": "diagnosis"}),
        "houses": houses[:30],
        "new": houses[30:35].reset_index(drop=True),
        "later": houses[35:].drop(columns="price").reset_index(drop=True),
        "measurements": inputs.blobs(rng, 30, 2),
        "abstracts": inputs.abstracts(rng, 12),
    }
    tables |= {name: inputs.walk(rng) for name in ("conv5", "fc6", "fc7")}
    tables |= {name: inputs.walk(rng).T.cov() for name in ("model", "kernel")}
    for name, table in tables.items():
        inputs.write(f"{name}.csv", table)
    for name in ("checkpoints", "trained", "untrained"):
        np.savez(name, early=inputs.walk(rng)[:5], late=inputs.walk(rng)[:5])
    Path("mymodel.py").write_text("def learn(X, rng):\n    return X @ X.T / X.shape[1]\n")
    Path("examples").mkdir()
    shutil.copy(TESTS.parent / "examples" / "hues.csv", "examples")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.mark.parametrize("page", pages_with("python"))
def test_a_released_pages_python_runs(page):
    if MANUAL[page]["python"] in todays_python(page):
        pytest.skip("test_documentation.py runs the same code")
    namespace = {"__name__": "page"}
    exec(MANUAL[page]["python"], namespace)
    assert len(namespace) > 2


@pytest.mark.parametrize("page", pages_with("commands"))
def test_a_released_pages_commands_run_in_a_used_folder(page, cli, monkeypatch):
    # Drawing takes longer than these runs do, and every kind's report has tests of its own.
    monkeypatch.setattr("priorscope.report.folder.write_report", lambda _, folder: folder)
    write_inputs()
    shutil.copytree(SAMPLES / "rivals", "results")
    for command in MANUAL[page]["commands"]:
        words = command.split()[1:]
        ran = cli(*words, *quick(words))
        assert ran.code == 0 and ran.out, f"{command}\n{ran.err}"
    assert "rivals" in [ps.load(path).kind for path in Path("results").rglob("result.npz")]


def test_every_released_flag_is_kept():
    commands = typer.main.get_command(build(COMMANDS)).commands
    for name, then in released("flags").items():
        now = {flag for own in commands[name].params for flag in (*own.opts, *own.secondary_opts)}
        assert set(then) - now == set(), name


def test_the_first_releases_models_predict_as_they_did():
    rng, now = np.random.default_rng(0), {}

    def rows_for(model):
        rows = rng.random((3, model.n_features_in_))
        columns = getattr(model, "feature_names_in_", None)
        return rows if columns is None else pd.DataFrame(rows, columns=columns)

    model = ps.EvidenceRegressor.load(SAMPLES / "evidence")
    now["evidence"] = model.predict(rows_for(model), return_std=True)
    for name, kind in (("cluster", ps.InfiniteMixture), ("finite_mixture", ps.FiniteMixture)):
        model = kind.load(SAMPLES / name)
        rows = rows_for(model)
        now[name] = np.column_stack([model.predict_proba(rows), model.score_samples(rows)])
    model = ps.TopicHierarchy.load(SAMPLES / "topics")
    now["topics"] = model.transform(rng.poisson(2, (3, len(model.vocabulary_))))
    tree = ps.load(SAMPLES / "forms").best
    now["forms"] = ps.induce(tree, values={tree.objects[0]: 1.0}).mean
    for name, then in released("predictions").items():
        assert np.array(now[name]) == pytest.approx(np.array(then), rel=1e-6, abs=1e-9), name
