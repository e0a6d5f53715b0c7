"""`priorscope sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from priorscope.cli.experiment import Resume, Scheduler, client_for
from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.terminal import begin, finish


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file of study settings.")],
    resume: Resume = False,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Run the study over many settings, and gather one tidy table.

    In FILE, a single value fixes a setting and a list sweeps it, as in the lines datasets = 20 and
    objects = [5, 10, 20]. With --out, finished work is kept, and the table is sweep.csv.

    Example: priorscope sweep plan.toml --out results
    """
    begin(out, jobs)

    from priorscope.io.plans import read_plan

    plan = read_plan(file)

    from priorscope.study.sweep import run_sweep

    with client_for(scheduler) as client, progress_bars() as progress:
        result = run_sweep(
            plan, seed=seed, jobs=jobs, client=client, store=out, resume=resume, progress=progress
        )
    finish(result, out, as_json)
