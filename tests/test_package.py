import ast
import subprocess
import sys
from pathlib import Path

import pytest

import priorscope as ps
from priorscope.cli.app import COMMANDS

ROWS = [
    {"numerics", "tables", "tasks"},
    {"covariance"},
    {"graphs"},
    {"forms", "relations"},
    {"priors", "learners"},
    {"induction", "measure", "study"},
    {"evidence", "bounds", "mixtures", "topics"},
    {"io"},
    {"storage", "report"},
    {"cli"},
]
ROW_OF = {folder: index for index, row in enumerate(ROWS) for folder in row}


@pytest.mark.parametrize("name", ps.__all__)
def test_every_public_name_loads(name):
    assert getattr(ps, name) is not None


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from priorscope.cli.app import build; build();"
        "print([m for m in ('numpy', 'numba', 'pandas', 'matplotlib') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_the_shared_options(cli, command):
    shown = cli(command, "--help").out
    for words in ("Example", "--seed", "--jobs", "--out", "--json"):
        assert words in shown


def test_help_fills_its_lines(cli):
    assert "finished work is kept" in cli("study", "--help").out


def test_folders_import_only_from_rows_above_them():
    source = Path(ps.__file__).parent
    upward = []
    for path in source.glob("*/**/*.py"):
        home = path.relative_to(source).parts[0]
        for statement in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(statement, ast.ImportFrom) and statement.module.startswith("priorscope."):
                folder = statement.module.split(".")[1]
                if ROW_OF.get(folder, -1) > ROW_OF[home]:
                    upward.append(f"{path.relative_to(source)} imports {statement.module}")
    assert not upward
