"""Options for choosing a covariance over objects, shared by `induce` and `bounds`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.reading import load_objects
from priorscope.errors import InputError

_PANEL = "The model"

Model = Annotated[
    str | None,
    typer.Option(
        help="A form, a prior (prior:tree), a learner, or raw.",
        show_default="the best-scoring form",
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


def load_source(file: Path | None, options: dict[str, Any]) -> Any:
    """A table, a saved result, or with no file the bundled example."""
    from priorscope.io.example import example_objects
    from priorscope.io.saved import load

    saved = file and (file.name in ("result.json", "result.npz") or (file / "result.json").exists())
    if file and not saved:
        return load_objects(file, **options)
    given = [name for name, value in options.items() if value is not None and value is not False]
    if flags := [f"--{name}" for name in given if name != "labels"]:
        raise InputError(f"{flags[0]} is for reading a table, and no table was given.")
    return load(file) if file else example_objects()
