"""`priorscope bias`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.experiment import Learners, Resume, Scheduler, client_for
from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, load_objects, reading_options, refuse_given
from priorscope.cli.terminal import begin, finish


def _probes(help_text: str, default: str | bool = True) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Probes", show_default=default)


@reading_options()
def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A table of objects by features.", show_default="generated"
        ),
    ] = None,
    learner: Learners = None,
    controls: Annotated[
        bool, typer.Option("--controls", help="Also measure the learners of known bias.")
    ] = False,
    probes: Annotated[
        int | None, _probes("Tables to train on, three times each.", "16, or more if unclear")
    ] = None,
    num_objects: Annotated[int | None, _probes("Objects in a generated probe.", "16")] = None,
    num_features: Annotated[int | None, _probes("Its features.", "3 for each object")] = None,
    *,
    reading: Reading,
    resume: Resume = False,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Say whether a learner assumes structure among the objects, and of which form.

    It is trained on probes and on rotations of them. The probes are generated, or resampled from
    your table. With --out, finished probes are kept, and the same command goes on from there.

    Example: priorscope bias --learner linear --learner rumelhart --controls --out results
    """
    begin(out, jobs, file)
    if file is None:
        refuse_given(reading)
    table = None if file is None else load_objects(file, **reading)

    from priorscope.measure.bias import measure_bias

    with client_for(scheduler) as client, progress_bars() as progress:
        result = measure_bias(
            learner or "linear",
            table,
            controls=controls,
            probes=probes,
            num_objects=num_objects,
            num_features=num_features,
            seed=seed,
            jobs=jobs,
            client=client,
            store=out,
            resume=resume,
            progress=progress,
        )
    if file is not None:
        result = replace(result, settings={"file": str(file), **reading, **result.settings})
    finish(result, out, as_json)
