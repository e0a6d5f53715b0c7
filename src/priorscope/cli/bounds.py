"""`priorscope bounds`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.models import Effort, Model, Noise, load_source
from priorscope.cli.options import Jobs, Json, Out, Seed, Unit
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, given, load_records, only, reading_options, unit_column
from priorscope.cli.terminal import begin, finish
from priorscope.errors import InputError, require_positive

_USAGE = (
    "Give one of: numbers (--rows 1000 --nats 50); a table of cases (FILE --target COLUMN); or "
    "objects with labels (FILE --labels COLUMN, or FILE --has NAME... --lacks NAME...)."
)


def _number(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="From numbers")


def _labelled(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="From a file")


@reading_options()
def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="A table of cases or of objects, or a folder from `forms --out`."
        ),
    ] = None,
    delta: Annotated[float, typer.Option(help="The chance that a bound may fail.")] = 0.05,
    rows: Annotated[int | None, _number("Labelled training cases, m.")] = None,
    nats: Annotated[float | None, _number("ln(1/p), for the prior mass p.")] = None,
    bits: Annotated[float | None, _number("The same in bits: a description's length.")] = None,
    kl: Annotated[float | None, _number("KL(Q‖P) in nats, for Seeger–Maurer.")] = None,
    errors: Annotated[int | None, _number("Training errors.")] = None,
    sample_error: Annotated[float | None, _number("Training errors, as a share.")] = None,
    test_rows: Annotated[int | None, _number("Test cases, for PAC-MDL.")] = None,
    target: Annotated[str | None, _labelled("Certify a classifier of this.", "COLUMN")] = None,
    unit: Unit = None,
    hidden: Annotated[int, _labelled("Tanh units to try; 0 for linear only.", "UNITS")] = 32,
    labels: Annotated[str | None, _labelled("The objects' labels.", "COLUMN")] = None,
    has: Annotated[list[str] | None, _labelled("Objects labelled yes.", "NAME...")] = None,
    lacks: Annotated[list[str] | None, _labelled("Objects labelled no.", "NAME...")] = None,
    positive: Annotated[
        str | None, _labelled("The class to set against the rest.", "LABEL")
    ] = None,
    model: Model = None,
    noise: Noise = 0.0,
    effort: Effort = "default",
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Bound a classifier's error: from numbers, by fitting one, or from a structure and labels.

    Example: priorscope bounds --rows 1000 --nats 50
    """
    begin(out, jobs, file)
    require_positive("--delta", delta, below=1)
    numbers: dict[str, Any] = {"rows": rows, "nats": nats, "bits": bits, "kl": kl, "errors": errors}
    numbers |= {"sample_error": sample_error, "test_rows": test_rows}
    numeric = any(value is not None for value in numbers.values())
    if sum(map(bool, (numeric, target, labels, has or lacks))) != 1:
        raise InputError(_USAGE)
    if (numeric and (file or rows is None)) or (target and not file):
        raise InputError(_USAGE)
    for_objects = only(reading, "kind", "transpose", "objects", "standardize", "roles", "absent")
    if (numeric or target) and (model or noise or given(for_objects)):
        raise InputError(
            "--model, --noise, --kind, --transpose, --objects and --standardize are for objects "
            "with labels: --labels, or --has and --lacks."
        )
    if unit and not target:
        raise InputError("--unit is for a table of cases: FILE --target COLUMN.")
    from priorscope.bounds import certify, from_numbers

    shared: dict[str, Any] = {"positive": positive, "delta": delta, "seed": seed}
    if numeric:
        result = from_numbers(**numbers, delta=delta)
    elif target:
        options = {name: value for name, value in reading.items() if name not in for_objects}
        table = load_records(file, **options, labels=[target, *unit_column(unit)])
        table = _with_numbers_as_labels(table, target)
        with progress_bars() as progress:
            result = certify(table, target, unit=unit, hidden=hidden, progress=progress, **shared)
    else:
        # Read as a label, the column can't also serve as a feature of the prior.
        source = load_source(file, reading, labels=[labels] if labels else ())
        fitting = {"model": model, "noise": noise, "effort": effort, "seed": seed, "jobs": jobs}
        result = _of_objects(source, labels, has, lacks, fitting, shared)
    settings = (
        {}
        if numeric
        else {"file": file, "target": target, "labels": labels, "unit": unit, **reading}
    )
    finish(replace(result, seed=seed, settings=settings | result.settings), out, as_json)


def _with_numbers_as_labels(table: Any, target: str) -> Any:
    """Labels that are all whole numbers become numbers, as pandas would read them."""
    from priorscope.names import locate

    name = table.frame.columns[locate([target], list(table.frame), "column")[0]]
    cells = table.frame[name].astype(object)
    if not cells.dropna().astype(str).str.fullmatch(r"0|-?[1-9]\d*").all():
        return table
    return replace(
        table, frame=table.frame.assign(**{name: cells.map(int, "ignore").astype("Int64")})
    )


def _of_objects(
    source: Any,
    column: str | None,
    has: list[str] | None,
    lacks: list[str] | None,
    fitting: dict[str, Any],
    shared: dict[str, Any],
) -> Any:
    """The bound from the label evidence under a model of the objects."""
    import pandas as pd

    from priorscope.bounds import from_covariance
    from priorscope.bounds.classes import two_classes
    from priorscope.induction.models import recipe
    from priorscope.induction.predict import locate_observed
    from priorscope.names import locate

    with progress_bars() as progress:
        plan = recipe(source, **fitting, progress=progress)
        if column and not plan.text:
            raise InputError("This result holds no labels. Give them with --has and --lacks.")
        if column:
            labels = list(plan.text.values())[locate(column, list(plan.text), "column")[0]]
        else:
            yes, no, _ = locate_observed(plan.objects, has, lacks, [])
            said = dict.fromkeys(yes, "yes") | dict.fromkeys(no, "no")
            labels = tuple(said.get(index, "") for index in range(len(plan.objects)))
        two_classes(pd.Series(labels), shared["positive"])  # Refuses before the wait.
        fitted = plan.fit()
    result = from_covariance(fitted.covariance, labels, **shared)
    chosen = {"model": fitted.name, "noise": fitting["noise"], "effort": fitting["effort"]}
    return replace(
        result,
        subject=f"a labelling that fits, drawn from {fitted.description},",
        settings={**chosen, "has": has, "lacks": lacks, **result.settings},
        notes=(*fitted.notes, *result.notes),
    )
