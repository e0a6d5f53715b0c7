"""`priorscope induce`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.models import Effort, Models, Noise, load_source
from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import Reading, load_records, only, reading_options
from priorscope.cli.terminal import begin, finish
from priorscope.errors import InputError


def _observed(help_text: str, metavar: str = "NAME...") -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="One property")


def _argued(help_text: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="A table of arguments")


@reading_options()
def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="A table of objects, or a folder written by `forms`, `graph` or `bias`.",
            show_default="a bundled example",
        ),
    ] = None,
    has: Annotated[list[str] | None, _observed("Objects that have it.")] = None,
    lacks: Annotated[list[str] | None, _observed("Objects that lack it.")] = None,
    value: Annotated[
        list[str] | None, _observed("A measured value, as a z score. Repeat.", "NAME=X")
    ] = None,
    arguments: Annotated[Path | None, _argued("One argument in each row.", "FILE")] = None,
    premises: Annotated[list[str] | None, _argued("Premises, as in cow+seal. Repeat.")] = None,
    conclusion: Annotated[str | None, _argued("An object, a category, or all.")] = None,
    rating: Annotated[str | None, _argued("People's ratings.")] = None,
    predictions: Annotated[
        list[str] | None, _argued("Outside predictions, such as a language model's. Repeat.")
    ] = None,
    group_by: Annotated[
        list[str] | None, _argued("Figures for each value, or by premise_count. Repeat.")
    ] = None,
    general: Annotated[
        str | None,
        _argued("A category as conclusion: its share (default), or every member.", "share|every"),
    ] = None,
    category: Annotated[list[str] | None, _argued("Define a category. Repeat.", "NAME=A+B")] = None,
    aliases: Annotated[Path | None, _argued("Two columns: alias, and name.", "FILE")] = None,
    model: Models = None,
    noise: Noise = 0.0,
    effort: Effort = "default",
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Predict which objects have a new property, or score arguments against people's ratings.

    Example: priorscope induce --has dog cow --lacks salmon
    """
    begin(out, jobs, file, arguments, aliases)
    if bool(has or lacks or value) == bool(arguments):
        raise InputError(
            "Give either what was observed (--has, --lacks or --value) or a table of --arguments. "
            "For example: priorscope induce --has dog cow --lacks salmon"
        )
    columns = premises or conclusion or rating or predictions or group_by
    if not arguments and (columns or general or category or aliases):
        raise InputError(
            "--premises, --conclusion, --rating, --predictions, --group-by, --general, --category "
            "and --aliases need --arguments."
        )
    from priorscope.induction import induce, score_arguments
    from priorscope.io.arguments import read_aliases

    spelling = only(reading, "encoding", "missing", "keep")
    source = load_source(file, reading, shared=spelling if arguments else ())
    table = load_records(arguments, **spelling) if arguments else None
    shared: dict[str, Any] = {
        "model": model or None,
        "noise": noise,
        "effort": effort,
        "seed": seed,
    }
    result: Any
    with progress_bars() as progress:
        if table is None:
            result = induce(
                source,
                has=has or (),
                lacks=lacks or (),
                values=_assignments("--value", value),
                **shared,
                jobs=jobs,
                progress=progress,
            )
        else:
            result = score_arguments(
                source,
                table,
                premises=premises,
                conclusion=conclusion,
                rating=rating,
                predictions=predictions or (),
                group_by=group_by or (),
                general="share" if general is None else general,
                categories=_assignments("--category", category),
                aliases=read_aliases(aliases, encoding=reading["encoding"]) if aliases else None,
                **shared,
                jobs=jobs,
                progress=progress,
            )
    settings = {"file": file, "arguments": arguments, **reading, **result.settings}
    finish(replace(result, settings=settings), out, as_json)


def _assignments(flag: str, words: list[str] | None) -> dict[str, Any]:
    pairs = {}
    for word in words or ():
        name, _, meaning = (part.strip() for part in word.rpartition("="))
        if not name or not meaning or name in pairs:
            raise InputError(f"Write each {flag} as NAME=..., once for each name, not {word!r}.")
        pairs[name] = meaning
    return pairs
