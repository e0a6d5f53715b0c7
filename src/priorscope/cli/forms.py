"""`priorscope forms`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from priorscope.cli.choices import names_in
from priorscope.cli.flags import as_flag
from priorscope.cli.options import Effort, Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, load_table, reading_options
from priorscope.cli.terminal import begin, finish, say
from priorscope.cli.verdict import (
    Cycle,
    Holdout,
    Hypothesis,
    NumFeatures,
    Order,
    Scale,
    load_hypotheses,
)
from priorscope.errors import Option


@reading_options()
def command(
    file: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE",
            help="Features, similarities, sorts or triplets; or a folder for each group.",
            show_default="a bundled example",
        ),
    ] = None,
    form: Annotated[
        list[str] | None,
        typer.Option(
            help=f"Any of {names_in('forms.table:FORMS')}. Repeat for several.",
            show_default="all",
        ),
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Compare the groups or conditions in this column."),
    ] = None,
    effort: Effort = "default",
    holdout: Holdout = True,
    bootstrap: Annotated[int, typer.Option(help="Resamples of the features or raters.")] = 0,
    hypothesis: Hypothesis = None,
    order: Order = None,
    cycle: Cycle = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Test a column of labels as a partition."),
    ] = None,
    color_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Colour the pictures.", show_default="--labels"),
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
    """Find whether your objects form a tree, a ring, a grid or another structure.

    Example: priorscope forms animals.csv --form tree --form ring --out results
    """
    begin(out, jobs, *(file or ()), *(hypothesis or ()))
    from priorscope.forms.discovery import discover
    from priorscope.forms.result import Discovery

    columns = list(dict.fromkeys(filter(None, [color_by, *(labels or ())])))
    source = file[0] if file and len(file) == 1 else file
    table = load_table(source, reading, labels=columns, group_by=group_by)
    hypotheses = load_hypotheses(hypothesis, order, cycle)
    with progress_bars() as progress:
        result = discover(
            table,
            forms=form,
            group_by=group_by,
            effort=effort,
            holdout=holdout,
            bootstrap=bootstrap,
            hypotheses=hypotheses | {column: column for column in labels or ()},
            labels=color_by or next(iter(labels or ()), None),
            num_features=num_features,
            scale=scale,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    for column in result.pooled if isinstance(result, Discovery) else ():
        say(f"The raters are pooled. To compare them, use {as_flag(Option('group_by', column))}.")
    settings = {"file": source, **reading, "labels": columns, **result.settings}
    finish(replace(result, settings=settings), out, as_json)
