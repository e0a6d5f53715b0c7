"""`priorscope graph`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from priorscope.cli.options import Effort, Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, load_table, reading_options
from priorscope.cli.terminal import begin, finish
from priorscope.cli.verdict import NumFeatures, Scale


@reading_options()
def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="Up to 100 objects by features, or similarities or distances.",
            show_default="a bundled example",
        ),
    ] = None,
    edge_cost: Annotated[
        float, typer.Option(metavar="B", help="Nats for each edge. More gives a sparser graph.")
    ] = 6.0,
    effort: Effort = "default",
    holdout: Annotated[bool, typer.Option(help="Check whether there is structure at all.")] = True,
    path: Annotated[bool, typer.Option(help="Also search at other costs of an edge.")] = True,
    color_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Colour the pictures.")
    ] = None,
    num_features: NumFeatures = None,
    scale: Scale = None,
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Find a sparse graph of your objects, of no fixed form.

    Example: priorscope graph animals.csv --edge-cost 6 --out results
    """
    begin(out, jobs, file)
    from priorscope.forms.sparse.discovery import discover_graph

    columns = [color_by] if color_by else []
    table = load_table(file, reading, labels=columns)
    with progress_bars() as progress:
        result = discover_graph(
            table,
            edge_cost=edge_cost,
            effort=effort,
            holdout=holdout,
            path=path,
            labels=color_by,
            num_features=num_features,
            scale=scale,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    settings = {"file": file, **reading, "labels": columns, **result.settings}
    finish(replace(result, settings=settings), out, as_json)
