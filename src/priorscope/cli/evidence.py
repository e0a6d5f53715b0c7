"""`priorscope evidence`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from priorscope.cli.options import Jobs, Json, Out, Seed, Unit
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, load_records, only, reading_options, unit_column
from priorscope.cli.terminal import begin, finish, say
from priorscope.errors import InputError, choose

if TYPE_CHECKING:
    import pandas as pd

    from priorscope.evidence.result import EvidenceResult
    from priorscope.tables.choices import Choices
    from priorscope.tables.records import Records


def _network(help_text: str, *flags: str, **extra: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel="The networks", **extra)


@reading_options(without=("kind", "objects", "standardize"))
def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one case per row.")],
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column to predict.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="regression or classification.", show_default="inferred")
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Predict for these rows too.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Predict for FILE with a saved model.")
    ] = None,
    compare: Annotated[
        str | None,
        typer.Option(help="architectures (by evidence), or rivals (cross-validation and SVMs)."),
    ] = None,
    categorical: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column whose numbers are codes. Repeatable."),
    ] = None,
    unit: Unit = None,
    hidden: Annotated[
        list[str] | None,
        _network("Units per layer, as 30 or 20,10; 0 is linear. Repeat it to compare."),
    ] = None,
    activation: Annotated[
        list[str] | None, _network("tanh, softplus or relu. Repeat it to compare.")
    ] = None,
    group: Annotated[
        list[str] | None,
        _network("Columns that share one relevance. Repeatable.", metavar="NAME=A,B"),
    ] = None,
    committee: Annotated[
        int | None, _network("Networks to fit.", show_default="15, or 3 in a comparison")
    ] = None,
    relevance: Annotated[bool, _network("Give each column its own prior precision.")] = True,
    prune: Annotated[bool, _network("Remove hidden units that aren't needed.")] = True,
    folds: Annotated[int | None, _network("For --compare rivals.", show_default="3")] = None,
    hmc: Annotated[
        bool, _network("Check the best network against Hamiltonian Monte Carlo.", "--hmc")
    ] = False,
    draws: Annotated[int | None, _network("For --hmc, in each chain.", show_default="400")] = None,
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Fit Bayesian networks that choose their own complexity, and rank their inputs.

    Example: priorscope evidence houses.csv --target price --test new.csv --out results
    """
    begin(out, jobs, file, test, model)
    options = {
        "target": target,
        "task": task,
        "test": test,
        "compare": compare,
        "categorical": categorical,
        "unit": unit,
        "hidden": hidden,
        "activation": activation,
        "group": group,
        "committee": committee,
        "folds": folds,
        "hmc": hmc or None,
        "draws": draws,
        "no-relevance": not relevance or None,
        "no-prune": not prune or None,
    }
    mode = _mode(model, _given(**options))
    if model is not None:
        saved = _load_model(model)
        rows = load_records(file, **reading, like=saved.settings.get("reading") or _implied(saved))
        return finish(_predicting(saved, file, rows), out, as_json)

    from priorscope import evidence
    from priorscope.evidence.hmc import require_draws, require_sampler

    sampling = {} if draws is None else {"draws": require_draws(draws)}
    if hmc:
        require_sampler()
    records = load_records(file, labels=[*(categorical or ()), *unit_column(unit)], **reading)
    inputs, cells, task, notes = _split(records, str(target), task)
    groups, choices = _groups(group or []), records.choices
    if cells.name in records.answers and task == "classification":
        # The classes are the user's own words, so new rows must keep theirs.
        own = replace(choices.columns[cells.name], kind="text")
        choices = replace(choices, columns={**choices.columns, cells.name: own})
    # New rows that can't be read should fail before the fit.
    for_test = only(reading, "transpose", "sheet", "decimal", "header", "encoding")
    new: Any = test and load_records(test, **for_test, like=choices)
    with progress_bars() as progress:
        running: dict[str, Any] = {"task": task, "seed": seed, "jobs": jobs, "progress": progress}
        running["unit"] = unit
        result: Any
        if mode == "rivals":
            chosen = _given(folds=folds, committee=committee)
            result = evidence.compare_rivals(inputs, cells, **chosen, **running)
        elif mode == "architectures":
            chosen = _given(hidden=hidden, activations=activation, restarts=committee)
            result = evidence.compare_architectures(
                inputs, cells, relevance=relevance, groups=groups, **chosen, **running
            )
        else:
            regression = task == "regression"
            kind = evidence.EvidenceRegressor if regression else evidence.EvidenceClassifier
            chosen = _given(
                hidden=hidden and hidden[0],
                activation=activation and activation[0],
                committee=committee,
            )
            estimator = kind(relevance=relevance, prune=prune, groups=groups, **chosen)
            estimator.set_params(random_state=seed, n_jobs=jobs or -1)
            result = estimator.fit(inputs, cells, unit=unit, progress=progress).result_
            if hmc:
                at = new and result.committee.design.select(new.frame)
                result = estimator.check_posterior(
                    inputs, cells, unit=unit, new=at, progress=progress, **sampling
                )
    read = {
        "file": file.name,
        "target": cells.name,
        "task": task,
        "categorical": categorical,
        "unit": unit,
    }
    settings = {**read, **reading, **result.settings, "reading": choices.to_dict()}
    result = replace(result, settings=settings, notes=(*notes, *result.notes))
    finish(result if test is None else _predicting(result, test, new), out, as_json)


_DATA_FLAGS = {"target", "task", "compare", "categorical", "unit", "committee"}
_NETWORK_FLAGS = {"hidden", "activation", "group", "no-relevance"}
_COMPARISON_FLAGS = {
    "architectures": _DATA_FLAGS | _NETWORK_FLAGS | {"no-prune"},
    "rivals": _DATA_FLAGS | {"folds"},
}


def _mode(model: Path | None, given: dict[str, Any]) -> str:
    """What was asked for. An option that would have no effect is refused."""
    if model is not None:
        mode, allowed, where = "predict", {"target"}, "with --model"
    elif "target" not in given:
        raise InputError("Name the column to predict with --target, or give a saved --model.")
    elif "compare" in given:
        allowed = choose("comparison", given["compare"], _COMPARISON_FLAGS)
        mode = given["compare"].strip().lower()
        where = f"with --compare {mode}"
    elif len(given.get("hidden", ())) > 1 or len(given.get("activation", ())) > 1:
        raise InputError("Give one --hidden and one --activation, or add --compare architectures.")
    elif "draws" in given and "hmc" not in given:
        raise InputError("--draws has no effect without --hmc. Add that, or leave it out.")
    else:
        mode, where = "fit", "without --compare rivals"
        allowed = _DATA_FLAGS | _NETWORK_FLAGS | {"test", "no-prune", "hmc", "draws"}
    if idle := sorted(given.keys() - allowed):
        raise InputError(f"--{idle[0]} has no effect {where}. Leave it out.")
    return mode


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _groups(texts: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        name, _, columns = text.partition("=")
        if not name.strip() or not columns.strip():
            raise InputError(f"Write a group as NAME=COLUMN,COLUMN, not {text!r}.")
        groups.setdefault(name.strip(), []).extend(map(str.strip, columns.split(",")))
    return groups


def _split(
    records: Records, target: str, task: str | None
) -> tuple[pd.DataFrame, pd.Series, str, list[str]]:
    """The inputs, the target and the task, with notes on how they were found."""
    from priorscope.evidence.inputs import infer_task
    from priorscope.names import counted, locate
    from priorscope.tables.encoder import labels

    name = records.frame.columns[locate([target], list(records.frame), "column")[0]]
    frame, notes = records.frame.dropna(subset=name), list(records.notes)
    if lost := len(records.frame) - len(frame):
        notes.append(f"Left out {counted(lost, 'row')} with no value for {name!r}.")
    cells = frame[name]
    task, reason = infer_task(cells, task)
    if task == "classification" and cells.dtype.kind == "f":
        whole = (cells % 1 == 0).all() and name not in records.answers
        cells = cells.astype(int) if whole else labels(_in_own_words(records, name).dropna())
    notes.append(reason)
    for note in notes:
        say(note)
    return frame.drop(columns=name), cells, task, notes


def _in_own_words(records: Records, name: str) -> pd.Series:
    """A column, with any yes and no that were read as 1 and 0 spelt as the user did."""
    cells = records.frame[name]
    return cells.map(dict(enumerate(records.answers[name]))) if name in records.answers else cells


def _load_model(folder: Path) -> EvidenceResult:
    from priorscope.evidence.result import EvidenceResult
    from priorscope.storage.saved import load_latest

    result = load_latest(folder, "evidence")
    if not isinstance(result, EvidenceResult):
        raise InputError(f"{folder} holds a result of kind {result.kind!r}, not a fitted model.")
    return result


def _implied(result: EvidenceResult) -> Choices:
    """What a model that was saved with no choices shows of how its table was read."""
    from priorscope.tables.choices import Choices, ColumnType

    encoder, target = result.committee.design.encoder, result.committee.target
    texts = {own.name for own in encoder.variables if own.levels}
    columns = {name: ColumnType("text" if name in texts else "") for name in encoder.names}
    if target.classes and isinstance(target.classes[0], str):
        columns[target.name] = ColumnType("text")
    return Choices(**only(result.settings, "missing", "decimal"), columns=columns)


def _predicting(result: EvidenceResult, file: Path, rows: Records) -> EvidenceResult:
    settings = {**result.settings, "test": file.name}
    return replace(result, settings=settings).predicting(rows.frame, notes=rows.notes)
