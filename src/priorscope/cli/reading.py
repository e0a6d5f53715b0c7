"""Options for reading a user's table, shared by every command that does."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.terminal import say
from priorscope.errors import InputError

Reading = dict[str, Any]
Command = Callable[..., None]

PANEL = "Reading the file"
_LISTS = ("objects", "drop", "missing", "keep", "roles")
# Commands that read one case per row have no --kind, and no use for these.
_FOR_OBJECTS = ("roles", "absent")


def _option(kind: Any, help_text: str, *flags: str, metavar: str | None = None) -> tuple[Any, Any]:
    """An annotation and a default."""
    option = typer.Option(*flags, help=help_text, metavar=metavar, rich_help_panel=PANEL)
    if kind is bool:
        return Annotated[bool, option], False
    return Annotated[kind | None, option], None


_OPTIONS = {
    "kind": _option(str, "features, similarity, distance, confusion, sorts or triplets."),
    "transpose": _option(bool, "The objects are in columns.", "--transpose"),
    "sheet": _option(str, "The sheet of a workbook, or the array in an archive."),
    "names": _option(str, "The column that names the rows, or 'none'.", metavar="COLUMN"),
    "roles": _option(
        list[str], "A list's columns, as objects=a,b or rater=id.", metavar="ROLE=COLUMN"
    ),
    "objects": _option(list[str], "Keep only these objects.", metavar="NAME..."),
    "drop": _option(list[str], "Leave out these columns or rows.", metavar="NAME..."),
    "keep": _option(list[str], "A value, column, row or rater that is data.", metavar="NAME"),
    "missing": _option(list[str], "A value that means missing.", metavar="VALUE"),
    "absent": _option(str, "zero or missing: what a blank cell or an unlisted pair means."),
    "standardize": _option(bool, "Give each column mean 0 and variance 1.", "--standardize"),
    "separator": _option(str, "What is between cells: a character, tab, space or none."),
    "decimal": _option(str, "The decimal mark, '.' or ',', where it is unclear."),
    "header": _option(int, "The row that names the columns; 0 if none does."),
    "encoding": _option(str, "The text encoding, where it is unclear."),
}


def reading_options(
    *, without: tuple[str, ...] = (), also: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Show the reading options where a command has `reading`, and hand it their values there."""
    if "kind" in without:
        without += tuple(name for name in _FOR_OBJECTS if name not in also)
    offered = [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
        for name, (annotation, default) in _OPTIONS.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**arguments: Any) -> None:
            values = {option.name: arguments.pop(option.name) for option in offered}
            lists = {name: values[name] or () for name in _LISTS if name in values}
            command(**arguments, reading=values | lists)

        own = signature(command, eval_str=True)
        shown = list(own.parameters.values())
        place = shown.index(own.parameters["reading"])
        shown[place : place + 1] = offered
        vars(with_options)["__signature__"] = own.replace(parameters=shown)
        with_options.__annotations__ = {one.name: one.annotation for one in shown}
        return with_options

    return decorate


def only(reading: Reading, *names: str) -> Reading:
    return {name: value for name, value in reading.items() if name in names}


def given(reading: Reading) -> list[str]:
    """The flags that the user typed."""
    return [
        f"--{name}"
        for name, (_, default) in _OPTIONS.items()
        if reading.get(name, default) not in (default, ())
    ]


def refuse_given(reading: Reading) -> None:
    if flags := given(reading):
        raise InputError(f"{flags[0]} is for reading a table, and no table was given.")


def load_table(file: Path | list[Path] | None, reading: Reading, **options: Any) -> Any:
    """A table of objects, or with no file the bundled example."""
    from priorscope.io.example import example_objects

    if file:
        return load_objects(file, **reading, **options)
    refuse_given(reading)
    return announced(example_objects())


def load_objects(source: Any, **options: Any) -> Any:
    """`read_objects`, saying what was read."""
    from priorscope.io.objects import read_objects

    return announced(read_objects(source, **options))


def load_records(source: Any, **options: Any) -> Any:
    """`read_records`, saying what was read."""
    from priorscope.io.records import read_records

    return announced(read_records(source, **options))


def load_cases(source: Any, **options: Any) -> Any:
    """`load_records` for a model that a table of distances would mislead."""
    from priorscope.tables.records import require_cases

    records = load_records(source, **options)
    require_cases(records)
    return records


def unit_column(unit: str | None) -> list[str]:
    """The column that --unit names, if it names one. It is read as labels, whatever it holds."""
    from priorscope.tables.cases import EACH_ROW, NO_UNIT

    return [] if unit in (None, NO_UNIT, EACH_ROW) else [str(unit)]


def announced(table: Any) -> Any:
    for note in table.notes:
        say(note)
    return table
