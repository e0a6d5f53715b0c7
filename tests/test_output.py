"""A finished result is never lost, and a results folder never costs the user a file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import priorscope as ps
from priorscope.cli.app import COMMANDS
from priorscope.storage.saved import to_json
from priorscope.storage.store import open_store

SAVED = Path(__file__).parent / "saved" / "v1"
BOUNDS = ("bounds", "--rows=1000", "--nats=50")


@pytest.fixture
def forms(tmp_path, cli):
    """A folder with a result and its report."""
    assert cli("report", SAVED / "forms", "--out", tmp_path / "out").code == 0
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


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


@pytest.mark.parametrize("name", ["result.json", "result.npz", "tasks/settings.json"])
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


def test_replacing_is_announced_and_leaves_only_what_the_user_touched(cli, forms, tmp_path):
    (forms / "tree.nwk").write_text("edited")
    assert "Replaced the earlier forms result" in cli(*BOUNDS, "--out", forms).err
    assert "Replaced" not in cli(*BOUNDS, "--out", tmp_path / "fresh").err
    assert contents(forms) == contents(tmp_path / "fresh") | {"tree.nwk": b"edited"}


def test_a_folder_whose_ledger_has_only_names_is_still_ours(cli, forms, tmp_path):
    (tmp_path / "outside").write_text("mine")
    names = [name for name in contents(forms) if not name.startswith(("re", "."))]
    (forms / ".priorscope-files").write_text("\n".join([*names, "../outside"]))
    cli(*BOUNDS, "--out", forms), cli(*BOUNDS, "--out", tmp_path / "fresh")
    assert contents(forms) == contents(tmp_path / "fresh") and (tmp_path / "outside").exists()


@pytest.mark.parametrize("name", ["result.json", "result.npz"])
def test_a_damaged_result_can_be_replaced(cli, forms, name):
    (forms / name).write_bytes((forms / name).read_bytes()[:200])
    assert cli(*BOUNDS, "--out", forms).code == 0 and ps.load(forms).kind == "bounds"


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
    with open_store(forms, {}):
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
