"""Options for choosing a covariance over objects, shared by `induce` and `bounds`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.reading import Reading, load_table, refuse_given

_PANEL = "The model"

Model = Annotated[
    str | None,
    typer.Option(
        help="A form, graph, a prior (prior:tree), a learner, or raw.",
        show_default="the best-scoring form",
        rich_help_panel=_PANEL,
    ),
]
Models = Annotated[
    list[str] | None,
    typer.Option(
        help="shrunk-correlation, correlation, raw, best, a form, graph, a prior (prior:tree), a "
        "learner, or similarity-coverage. Repeat it to compare models.",
        show_default="shrunk-correlation, or a saved result's supported form",
        rich_help_panel=_PANEL,
    ),
]
Noise = Annotated[
    float,
    typer.Option(help="Independent noise, as a share of each variance.", rich_help_panel=_PANEL),
]
Effort = Annotated[
    str, typer.Option(help="The form search: quick, default or thorough.", rich_help_panel=_PANEL)
]


def load_source(file: Path | None, reading: Reading, labels: Sequence[str] = ()) -> Any:
    """A table, a saved result, or with no file the bundled example."""
    from priorscope.storage.saved import load_latest

    if file and (file.name in ("result.json", "result.npz") or (file / "result.json").exists()):
        refuse_given(reading)
        return load_latest(file, "forms", "graph")
    return load_table(file, reading, labels)
