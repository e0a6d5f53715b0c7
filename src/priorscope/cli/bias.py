"""`priorscope bias`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.experiment import Learners, Resume, Scheduler, client_for
from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.questions import (
    Aliases,
    Answers,
    Ask,
    Questions,
    Rating,
    YesOrNo,
    load_answers,
    load_subjects,
    write,
)
from priorscope.cli.reading import Reading, load_objects, reading_options, refuse_given
from priorscope.cli.terminal import begin, finish
from priorscope.errors import InputError

_PANEL = "Learners of a covariance"


def _probes(help_text: str, default: str | bool = True) -> Any:
    return typer.Option(help=help_text, rich_help_panel=_PANEL, show_default=default)


@reading_options()
def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A table of objects by features.", show_default="generated"
        ),
    ] = None,
    learner: Learners = None,
    ask: Ask = None,
    answers: Answers = None,
    questions: Questions = None,
    yes_or_no: YesOrNo = False,
    rating: Rating = None,
    aliases: Aliases = None,
    controls: Annotated[
        bool,
        typer.Option(
            "--controls", help="Also measure those of known bias.", rich_help_panel=_PANEL
        ),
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

    A learner that makes predictions, such as a scikit-learn regressor, is asked questions about
    the objects in FILE. For a person or a language model, write the questions with --ask, and read
    them back with --answers.

    A learner of a covariance is trained on probes and on rotations of them. The probes are
    generated, or resampled from your table. With --out, finished probes are kept, and the same
    command goes on from there.

    Example: priorscope bias animals.csv --learner sklearn.svm:SVR --out results
    """
    begin(out, jobs, file, aliases, *(answers or ()))
    if (rating or aliases) and not answers:
        raise InputError("--rating and --aliases need --answers.")
    if ask:
        if learner or answers or out or controls:
            raise InputError("--ask only writes questions. Measure their --answers in a later run.")
        write(ask, load_subjects(file, reading), questions, yes_or_no, seed, as_json)
        return

    from priorscope.implied.measure import all_predict, implied_prior
    from priorscope.measure.bias import measure_bias

    learners = [*load_answers(answers, rating, aliases, reading, bool(file)), *(learner or ())]
    probing: dict[str, Any] = {"num_objects": num_objects, "num_features": num_features}
    result: Any
    if all_predict(learners):
        if controls or probes or any(probing.values()):
            raise InputError("--controls and the probes' options are for learners of a covariance.")
        objects = load_subjects(file, reading) if learner else None
        with client_for(scheduler) as client, progress_bars() as progress:
            result = implied_prior(
                learners,
                objects,
                questions=questions,
                yes_or_no=yes_or_no,
                seed=seed,
                jobs=jobs,
                client=client,
                progress=progress,
            )
    else:
        if questions or yes_or_no:
            raise InputError("--questions and --yes-or-no are for learners that make predictions.")
        if file is None:
            refuse_given(reading)
        table = None if file is None else load_objects(file, **reading)
        with client_for(scheduler) as client, progress_bars() as progress:
            result = measure_bias(
                learners or "linear",
                table,
                controls=controls,
                probes=probes,
                **probing,
                seed=seed,
                jobs=jobs,
                client=client,
                store=out,
                resume=resume,
                progress=progress,
            )
    if file or answers:
        files = {"file": file and str(file)} | ({"answers": answers} if answers else {})
        result = replace(result, settings={**files, **reading, **result.settings})
    finish(result, out, as_json)
