"""A finished result is never lost, and a results folder never costs the user a file."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import priorscope as ps
from priorscope import bounds
from priorscope.cli.app import COMMANDS
from priorscope.storage.saved import to_json
from priorscope.storage.store import open_store

SAVED = Path(__file__).parent / "saved" / "v1"
BOUNDS = ("bounds", "--rows=1000", "--nats=50")


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return ps.load(SAVED / "forms").save(tmp_path_factory.mktemp("drawn"))


@pytest.fixture
def forms(tmp_path, drawn):
    """A folder with a result and its report."""
    return Path(shutil.copytree(drawn, tmp_path / "out"))


def contents(folder):
    files = (path for path in folder.iterdir() if path.is_file() and "lock" not in path.name)
    return {path.name: path.read_bytes() for path in files}


def program(*arguments, encoding="utf-8", **streams):
    command = [sys.executable, "-m", "priorscope", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": encoding}, **streams)


@pytest.mark.parametrize("streams", [["stdout"], ["stdout", "stderr"]])
def test_a_reader_that_has_left_loses_nothing(tmp_path, streams):
    reading, writing = os.pipe()
    os.close(reading)
    ran = program("report", SAVED / "forms", "--out", tmp_path, **dict.fromkeys(streams, writing))
    os.close(writing)
    assert ran.returncode == 0 and b"Error" not in (ran.stderr or b"")
    assert ps.load(tmp_path).kind == "forms" and (tmp_path / "report.html").exists()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_full_standard_output_is_one_error_and_loses_nothing(tmp_path):
    with open("/dev/full", "w") as full:
        ran = program(*BOUNDS, "--json", "--out", tmp_path, stdout=full)
    assert ran.returncode == 2 and ran.stderr.count(b"Error") == 1
    assert b"Can't write to standard output" in ran.stderr and ps.load(tmp_path).kind == "bounds"


def test_names_and_help_survive_a_narrow_encoding(tmp_path):
    (tmp_path / "t.csv").write_text("name,a,b,c\nŁoś,1,0,2\nb,0,1,5\nc,3,1,1\nd,2,2,0\n", "utf-8")
    ran = program("induce", tmp_path / "t.csv", "--has=b", "--model=raw", encoding="cp1252")
    assert ran.returncode == 0 and rb"\u0141o\u015b" in ran.stdout
    assert program("study", "--help", encoding="cp1252").returncode == 0


def test_the_finding_is_shown_if_saving_fails(cli, tmp_path, monkeypatch):
    def full(*_):
        raise ps.InputError("No space left.")

    monkeypatch.setattr("priorscope.report.folder.save", full)
    ran = cli(*BOUNDS, "--out", tmp_path, "--json")
    assert ran.code == 2 and '"kind": "bounds"' in ran.out


def test_a_users_page_is_kept_and_ours_is_named(cli, tmp_path):
    mine = {"report.html": b"<p>mine", "priorscope-report.html": b"<p>mine too"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    for _ in range(2):
        assert "priorscope-2-report.html" in cli(*BOUNDS, "--out", tmp_path).err
    assert contents(tmp_path).items() > mine.items()
    assert len(list(tmp_path.glob("*.html"))) == 3


@pytest.mark.parametrize("name", ["result.json", "result.npz", "tasks/finished.log"])
def test_a_users_file_under_a_fixed_name_is_refused_before_the_work(cli, tmp_path, name):
    (tmp_path / "tasks").mkdir()
    if name.endswith("npz"):
        np.savez(tmp_path / name, tree=np.arange(3))
    else:
        (tmp_path / name).write_text('{"kind": "mine"}')
    before = (tmp_path / name).read_bytes()
    ran = cli("bias", "--out", tmp_path)
    assert ran.code == 2 and "Move it" in ran.err and "Probing" not in ran.err
    assert (tmp_path / name).read_bytes() == before


def test_an_earlier_result_is_moved_aside_whole_and_what_the_user_touched_stays(
    cli, forms, tmp_path
):
    edited = {"tree.nwk": b"edited", "report.html": (forms / "report.html").read_bytes() + b"mine"}
    for name, content in edited.items():
        (forms / name).write_bytes(content)
    before = contents(forms)
    assert f"forms result to {forms / 'earlier-1-forms'}" in cli(*BOUNDS, "--out", forms).err
    assert contents(forms / "earlier-1-forms") == before
    assert "Moved" not in cli(*BOUNDS, "--out", forms).err
    cli(*BOUNDS, "--out", tmp_path / "fresh")
    fresh = contents(tmp_path / "fresh")
    fresh["priorscope-report.html"] = fresh.pop("report.html")
    ledger = {".priorscope-files": b""}
    assert contents(forms) | ledger == fresh | edited | ledger


def test_only_the_very_same_result_is_replaced(cli, tmp_path):
    table, out = tmp_path / "table.csv", tmp_path / "out"
    command = ["induce", table, "--model=raw", "--has=a", "--json", "--out", out]
    found = []
    for last, more in [(0, []), (0, []), (7, []), (7, ["--seed=1"]), (7, ["--lacks=b"])]:
        table.write_text(f"name,x,y,z\na,1,0,2\nb,0,1,5\nc,3,1,1\nd,2,2,{last}\n")
        found.append(cli(*command, *more).out)
    places = [*sorted(out.glob("earlier-*")), out]
    assert [to_json(ps.load(place)) for place in places] == found[1:]
    assert all((place / "report.html").exists() for place in places)


def test_python_moves_a_result_aside_and_a_displaced_model_is_found(cli, tmp_path, capsys):
    sample = SAVED / "evidence-wide-limit"
    for name in ("evidence", sample.name):
        ps.EvidenceRegressor.load(SAVED / name).save(tmp_path)
    ps.load(SAVED / "bounds").save(tmp_path)
    assert "earlier-2-evidence" in capsys.readouterr().err
    assert to_json(ps.EvidenceRegressor.load(tmp_path).result_) == to_json(ps.load(sample))
    ran = cli("evidence", sample / "new.csv", "--model", tmp_path, "--json")
    assert f"Using {tmp_path / 'earlier-2-evidence'}" in ran.err
    assert ran.json == cli("evidence", sample / "new.csv", "--model", sample, "--json").json


def test_a_folder_whose_ledger_has_only_names_is_still_ours(cli, forms, tmp_path):
    (tmp_path / "outside").write_text("mine")
    names = [name for name in contents(forms) if not name.startswith(("re", "."))]
    (forms / ".priorscope-files").write_text("\n".join([*names, "../outside"]))
    before = contents(forms)
    cli(*BOUNDS, "--out", forms), cli(*BOUNDS, "--out", tmp_path / "fresh")
    assert contents(forms) == contents(tmp_path / "fresh") and (tmp_path / "outside").exists()
    assert contents(forms / "earlier-1-forms") == before


@pytest.mark.parametrize("name", ["result.json", "result.npz"])
def test_a_damaged_result_is_moved_aside_too(cli, tmp_path, name):
    cli(*BOUNDS, "--out", tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:200])
    before = contents(tmp_path)
    assert cli(*BOUNDS, "--out", tmp_path).code == 0 and ps.load(tmp_path).kind == "bounds"
    assert [contents(place) for place in tmp_path.glob("earlier-*")] == [before]


def test_wherever_saving_is_killed_no_result_is_lost_or_mixed(tmp_path, monkeypatch):
    old, new = (bounds.from_numbers(rows=rows, nats=5) for rows in (100, 200))
    whole = [contents(result.save(tmp_path / str(result.rows))) for result in (old, new)]
    folder, moments = tmp_path / "100", []

    def watched(change):
        def look_then_change(*arguments, **options):
            moments.append([contents(place) for place in (folder, *folder.glob("earlier-*"))])
            return change(*arguments, **options)

        return look_then_change

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, watched(getattr(Path, name)))
    new.save(folder)
    assert len(moments) > 5 and contents(folder) == whole[1]
    for shown, *earlier in moments:
        visible = {name: own for name, own in shown.items() if not name.startswith(".")}
        assert any(visible.items() <= files.items() for files in whole)
        assert whole[0] in (shown, *earlier)


def test_results_that_are_saved_at_once_are_all_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("priorscope.report.folder.write_report", lambda *_: None)
    results = [bounds.from_numbers(rows=rows, nats=5) for rows in range(100, 106)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda result: result.save(tmp_path), results))
    places = [tmp_path, *tmp_path.glob("earlier-*")]
    assert sorted(ps.load(place).rows for place in places) == [*range(100, 106)]


@pytest.mark.parametrize(
    "command",
    [
        ["induce", "{}", "--has=a"],
        ["induce", "{}/result.json", "--has=a"],
        ["bounds", "{}", "--has=a"],
        ["evidence", "new.csv", "--model={}"],
        ["topics", "new.txt", "--model={}/../out"],
    ],
)
def test_the_result_being_read_is_not_replaced(cli, forms, command):
    before = contents(forms)
    ran = cli(*(word.format(forms) for word in command), "--out", forms)
    assert ran.code == 2 and "which this command reads" in ran.err
    assert contents(forms) == before


def test_a_table_of_ours_that_is_being_read_is_kept(cli, tmp_path):
    cli("report", SAVED / "compare", "--out", tmp_path)
    table = tmp_path / "estimate_wishart.csv"
    first = ps.read_objects(table).objects[0]
    assert cli("induce", table, "--model=raw", "--has", first, "--out", tmp_path).code == 0
    assert table.exists() and not (tmp_path / "comparison.png").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_respects_a_running_study(cli, forms, command):
    before, source = contents(forms), [] if command == "study" else [forms]
    with open_store(forms):
        ran = cli(command, *source, "--out", forms)
        with pytest.raises(ps.InputError, match="Another run"):
            ps.load(SAVED / "bounds").save(forms)
    assert ran.code == 2 and "Another run is using" in ran.err
    assert contents(forms) == before


def test_any_flipped_bit_is_harmless_or_called_damage(tmp_path):
    folder = Path(shutil.copytree(SAVED / "induction", tmp_path / "saved"))
    whole, expected = (folder / "result.npz").read_bytes(), to_json(ps.load(folder))
    messages = set()
    for place in [*range(80), *range(80, len(whole) - 400, 23), *range(-400, 0)]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        (folder / "result.npz").write_bytes(damaged)
        try:
            assert to_json(ps.load(folder)) == expected
        except ps.InputError as error:
            messages.add(str(error))
    assert messages == {f"{folder / 'result.npz'} is damaged, or was not written by priorscope."}
