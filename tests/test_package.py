import ast
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import networkx as nx
import pytest
import typer

import priorscope as ps
from priorscope.cli.app import COMMANDS, build
from priorscope.cli.flags import as_flag
from priorscope.errors import Option

ROWS = [
    {"numerics", "tables", "tasks"},
    {"selection"},
    {"covariance"},
    {"graphs"},
    {"forms", "relations"},
    {"priors", "learners"},
    {"implied", "induction", "measure", "study"},
    {"evidence", "bounds", "mixtures", "topics"},
    {"io"},
    {"storage", "report"},
    {"cli"},
]
ROW_OF = {folder: index for index, row in enumerate(ROWS) for folder in row}
SOURCE = Path(ps.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}
# Saving, loading and plotting hand over to a later row when they are called.
HANDOVERS = {
    ("results", "report.folder"),
    ("results", "storage.lock"),
    ("estimators", "storage.saved"),
    ("learners.equivariant", "storage.atomic"),
    ("tasks.resuming", "storage.store"),
    ("forms.structure", "report.structure"),
    ("relations.structure", "report.relation_structure"),
    ("relations.result", "report.relation_structure"),
}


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
    assert "<names" not in shown


def test_help_fills_its_lines(cli):
    assert "finished work is kept" in cli("study", "--help").out


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("forms", "forms.table:FORMS"),
        ("bias", "learners.table:NAMED_LEARNERS"),
        ("cluster", "mixtures.components:COMPONENTS"),
    ],
)
def test_help_lists_whatever_is_in_a_table(cli, monkeypatch, command, table):
    monkeypatch.setitem(resolve_name(f"priorscope.{table}"), "novelty", None)
    assert "novelty" in cli(command, "--help").out


def test_flags_are_spelled_only_by_the_command_line():
    # Dask's own command is the one exception.
    flag = re.compile(r"(?<![-\w])--(?!nthreads)[a-z]")
    spelling = [name for name, path in MODULES.items() if flag.search(path.read_text("utf-8"))]
    assert spelling and [name for name in spelling if not name.startswith("cli")] == []


def test_every_option_that_an_error_names_is_a_flag():
    text = "".join(path.read_text("utf-8") for path in MODULES.values())
    named = set(re.findall(r'Option\(\s*"(\w+)"', text))
    commands = typer.main.get_command(build(COMMANDS)).commands.values()
    flags = {flag for own in commands for option in own.params for flag in option.opts}
    assert {name for name in named if as_flag(Option(name)) not in flags} == set()


def imports_of(path):
    """The package's modules that a file imports, at its top or inside a function."""
    module = ast.parse(path.read_text(encoding="utf-8"))
    # What is imported only for annotations never runs.
    module.body = [own for own in module.body if "if TYPE_CHECKING" not in ast.unparse(own)[:20]]
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("priorscope."):
            home = node.module.removeprefix("priorscope.")
            for own in node.names:
                yield f"{home}.{own.name}" if f"{home}.{own.name}" in MODULES else home


def import_graph():
    edges = {(name, other) for name, path in MODULES.items() for other in imports_of(path)}
    assert edges >= HANDOVERS
    return nx.DiGraph(edges - HANDOVERS)


def test_folders_import_only_from_rows_above_them():
    def row(module):
        return ROW_OF.get(module.partition(".")[0], -1)

    assert [edge for edge in import_graph().edges if row(edge[1]) > row(edge[0]) >= 0] == []


def test_no_modules_import_each_other_in_a_cycle():
    assert [
        part for part in nx.strongly_connected_components(import_graph()) if len(part) > 1
    ] == []
