"""Options for choosing a covariance over objects, shared by `induce` and `bounds`."""

from collections.abc import Collection, Sequence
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


def load_source(
    file: Path | None, reading: Reading, labels: Sequence[str] = (), shared: Collection[str] = ()
) -> Any:
    """A table, a saved result, or the bundled example. `shared` options serve another file too."""
    from priorscope.storage.saved import load_latest

    own = {name: value for name, value in reading.items() if name not in shared}
    if file and (file.name in ("result.json", "result.npz") or (file / "result.json").exists()):
        refuse_given(own)
        return load_latest(file, "forms", "graph", "implied")
    return load_table(file, reading if file else own, labels=labels)
