"""`priorscope cluster`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.choices import names_in
from priorscope.cli.options import Jobs, Json, Out, Seed, Unit
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import (
    Reading,
    load_cases,
    load_records,
    only,
    reading_options,
    unit_column,
)
from priorscope.cli.terminal import begin, finish
from priorscope.errors import InputError


def _sampling(help_text: str, **extra: Any) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Prior and sampler", **extra)


def _comparing(help_text: str, *flags: str, **extra: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel="Finite mixtures", **extra)


@reading_options(without=("kind", "objects"))
def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one case per row.")],
    component: Annotated[
        str, typer.Option(help=f"auto, mixed, {names_in('mixtures.components:COMPONENTS')}.")
    ] = "auto",
    predict: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also label the rows of this table.")
    ] = None,
    unit: Unit = None,
    compare: Annotated[
        bool, _comparing("Also fit each size by EM, and test on held-out rows.", "--compare")
    ] = False,
    max_clusters: Annotated[int | None, _comparing("The largest size to try.")] = None,
    restarts: Annotated[int, _comparing("Runs of EM at each size.")] = 10,
    concentration: Annotated[float | None, _sampling("Fix α.", show_default="inferred")] = None,
    prior: Annotated[
        list[str] | None, _sampling("Fix a hyperparameter, as in scale=0.1.", metavar="NAME=VALUE")
    ] = None,
    chains: Annotated[int, _sampling("Independent chains.")] = 4,
    sweeps: Annotated[int | None, _sampling("Sweeps to record.", show_default="automatic")] = None,
    initial_clusters: Annotated[int | None, _sampling("Start from this many clusters.")] = None,
    sensitivity: Annotated[bool, _sampling("Rerun under other priors.")] = True,
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Find how many clusters a table's rows support, and which row is in which.

    Columns may hold numbers, counts, yes and no, or categories. Units don't matter.

    Example: priorscope cluster measurements.csv --compare --out clusters
    """
    begin(out, jobs, file, predict)
    fixed = dict(map(_name_and_value, prior or ()))
    if max_clusters is not None and not compare:
        raise InputError("--max-clusters needs --compare: the infinite mixture has no bound.")
    read = {"file": file, "predict": predict, "unit": unit, **reading}
    del reading["standardize"]
    records = load_cases(file, labels=unit_column(unit), **reading)
    layout = only(reading, "transpose", "decimal", "header", "encoding")
    new = None if predict is None else load_records(predict, **layout, like=records.choices)

    from priorscope.mixtures import InfiniteMixture, compare_mixtures
    from priorscope.mixtures.estimator import with_new_rows

    model = InfiniteMixture(
        component=component,
        concentration=concentration,
        prior=fixed or None,
        n_chains=chains,
        n_sweeps=sweeps,
        initial_clusters=initial_clusters,
        sensitivity=sensitivity,
        random_state=seed,
        n_jobs=jobs or -1,
    )
    result: Any
    with progress_bars() as progress:
        if compare:
            result = compare_mixtures(
                records,
                infinite=model,
                unit=unit,
                max_clusters=max_clusters,
                restarts=restarts,
                progress=progress,
            )
        else:
            result = model.fit(records, unit=unit, progress=progress).result_
    if new is not None and compare:
        result = replace(result, infinite=with_new_rows(result.infinite, new))
    elif new is not None:
        result = with_new_rows(result, new)
    finish(
        replace(result, settings=result.settings | read | {"reading": records.choices.to_dict()}),
        out,
        as_json,
    )


def _name_and_value(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name, float(value)
    except ValueError:
        raise InputError(f"--prior takes NAME=VALUE, as in scale=0.1, not {text!r}.") from None
