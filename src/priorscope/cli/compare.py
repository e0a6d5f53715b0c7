"""`priorscope compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.experiment import Dof, Learners, Priors, Resume, Ridge, Scheduler, client_for
from priorscope.cli.options import Effort, Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, load_objects, reading_options
from priorscope.cli.terminal import begin, finish


def _network(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Networks", show_default="from the data")


@reading_options()
def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of objects by features.")],
    learner: Learners = None,
    covariance: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A trained model's covariance, to use as a learner."),
    ] = None,
    prior: Priors = None,
    dof: Dof = 1000,
    effort: Effort = "default",
    holdout: Annotated[bool, typer.Option(help="Score each model on held-out features.")] = True,
    bias: Annotated[bool, typer.Option(help="Measure what each learner assumes.")] = True,
    ridge: Ridge = None,
    hidden: Annotated[int | None, _network("Hidden units.")] = None,
    epochs: Annotated[int | None, _network("Epochs of training.")] = None,
    learning_rate: Annotated[float | None, _network("The size of a step.")] = None,
    initial_sd: Annotated[float | None, _network("The spread of the first weights.")] = None,
    weight_decay: Annotated[float, typer.Option(rich_help_panel="Networks", help="Penalty.")] = 0,
    *,
    reading: Reading,
    resume: Resume = False,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Train a learner on your table: say what it assumes, and set it against priors.

    It gives the distance from each prior's estimate, and says whose covariance best predicts
    held-out features. The table's units don't matter, and missing cells are skipped.

    Example: priorscope compare animals.csv --learner linear --learner tanh --out results
    """
    begin(out, jobs, file, *(covariance or ()))
    table = load_objects(file, **reading)

    from priorscope.measure.compare import compare
    from priorscope.priors.table import DEFAULT_PRIORS

    learners = [*(learner or ()), *(_fixed(path, table.objects) for path in covariance or ())]
    with client_for(scheduler) as client, progress_bars() as progress:
        result = compare(
            table,
            learner=learners or "linear",
            priors=prior or DEFAULT_PRIORS,
            dof=dof,
            effort=effort,
            ridge=ridge,
            holdout=holdout,
            bias=bias,
            seed=seed,
            jobs=jobs,
            client=client,
            store=out,
            resume=resume,
            progress=progress,
            hidden=hidden,
            epochs=epochs,
            learning_rate=learning_rate,
            initial_sd=initial_sd,
            weight_decay=weight_decay,
        )
    settings = {"file": str(file), **reading, **result.settings}
    finish(replace(result, settings=settings), out, as_json)


def _fixed(file: Path, objects: tuple[str, ...]) -> Any:
    import pandas as pd

    from priorscope.learners.table import make_learner

    table = load_objects(file, kind="similarity")
    # Rows that are only numbered follow the table's order, unless those numbers are its names.
    unnamed = all(map(str.isdigit, table.objects)) and not set(objects) <= set(table.objects)
    matrix = table.values if unnamed else pd.DataFrame(table.values, table.objects, table.objects)
    return replace(make_learner(matrix), name=file.name)  # type: ignore[type-var]
