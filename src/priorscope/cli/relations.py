"""`priorscope relations`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from priorscope.cli.choices import names_in
from priorscope.cli.options import Effort, Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import PANEL, Reading, announced, reading_options
from priorscope.cli.terminal import begin, finish


@reading_options(without=("kind", "standardize", "transpose"), also=("roles", "absent"))
def command(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A square table from row to column, or a list of links or events."
        ),
    ],
    form: Annotated[
        list[str] | None,
        typer.Option(
            help=f"Any of {names_in('relations.table:WITH_SELF_LINKS')}, with or without -noself "
            "at its end. Repeat for several.",
            show_default="all",
        ),
    ] = None,
    effort: Effort = "default",
    hypothesis: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Test your own order, groups, links or GraphML."),
    ] = None,
    contests: Annotated[
        bool | None,
        typer.Option(
            "--contests/--no-contests",
            help="Judge only who wins, given who meets; or judge the links.",
            show_default="as the data suggest",
        ),
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="links or counts.", show_default="links if none is over 1", rich_help_panel=PANEL
        ),
    ] = None,
    weight: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The column that counts each row of a list, or 'none'.",
            rich_help_panel=PANEL,
        ),
    ] = None,
    directed: Annotated[
        bool,
        typer.Option(
            "--directed", help="Links run from the first name to the second.", rich_help_panel=PANEL
        ),
    ] = False,
    undirected: Annotated[
        bool, typer.Option("--undirected", help="Links have no direction.", rich_help_panel=PANEL)
    ] = False,
    transpose: Annotated[
        bool, typer.Option("--transpose", help="Links run the other way.", rich_help_panel=PANEL)
    ] = False,
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Find whether who links to whom forms an order, a ring, a hierarchy or another structure.

    Example: priorscope relations fights.csv --hypothesis ranks.csv --out results
    """
    begin(out, jobs, file, *(hypothesis or ()))
    from priorscope.io.hypotheses import read_structure
    from priorscope.io.relations import read_relations

    reading |= {"kind": kind, "weight": weight, "directed": directed}
    reading |= {"undirected": undirected, "transpose": transpose}
    table = announced(read_relations(file, **reading))
    hypotheses = {str(path): read_structure(path, table.objects) for path in hypothesis or ()}

    from priorscope.relations.discovery import discover_relations

    with progress_bars() as progress:
        result = discover_relations(
            table,
            forms=form,
            contests=contests,
            effort=effort,
            hypotheses=hypotheses,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    finish(replace(result, settings={"file": file, **reading, **result.settings}), out, as_json)
