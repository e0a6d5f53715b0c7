"""Options that many commands take."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "Running and output"

Effort = Annotated[str, typer.Option(help="How hard to search: quick, default or thorough.")]
Seed = Annotated[
    int, typer.Option(min=0, help="The same seed gives the same result.", rich_help_panel=_PANEL)
]
Jobs = Annotated[
    int | None,
    typer.Option(help="Worker processes.", show_default="all cores", rich_help_panel=_PANEL),
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Write report.html, figures, CSV tables and result.json here. An earlier result "
        "is moved to a folder inside.",
        rich_help_panel=_PANEL,
    ),
]
Unit = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="Rows that share a value here are one case. 'row' makes each row a case, copies too.",
    ),
]
Json = Annotated[
    bool,
    typer.Option("--json", help="Print result.json, and nothing else.", rich_help_panel=_PANEL),
]
