"""Options for reading a user's table, shared by every command that does."""

from typing import Annotated, Any

import typer

from priorscope.cli.terminal import say


def _option(help_text: str, *flags: str, **extra: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel="Reading the file", **extra)


Kind = Annotated[str | None, _option("features, similarity or distance, where it is unclear.")]
Transpose = Annotated[bool, _option("The objects are in columns.", "--transpose")]
Sheet = Annotated[str | None, _option("The sheet of a workbook, or the array in an archive.")]
Names = Annotated[
    str | None, _option("The column that names the rows, or 'none'.", metavar="COLUMN")
]
Objects = Annotated[list[str] | None, _option("Keep only these objects.", metavar="NAME...")]
Drop = Annotated[list[str] | None, _option("Leave out these columns or rows.", metavar="NAME...")]
Missing = Annotated[list[str] | None, _option("A value that means missing.", metavar="VALUE")]
Standardize = Annotated[bool, _option("Give each column mean 0 and variance 1.", "--standardize")]
Decimal = Annotated[str | None, _option("The decimal mark, '.' or ',', where it is unclear.")]
Header = Annotated[int | None, _option("The row that names the columns; 0 if none does.")]
Encoding = Annotated[str | None, _option("The text encoding, where it is unclear.")]


def load_objects(source: Any, **options: Any) -> Any:
    """`read_objects` with a command's options, saying what was read."""
    from priorscope.io.objects import read_objects

    return _announced(read_objects(source, **_given(options)))


def load_records(source: Any, **options: Any) -> Any:
    """`read_records` with a command's options, saying what was read."""
    from priorscope.io.records import read_records

    return _announced(read_records(source, **_given(options)))


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _announced(table: Any) -> Any:
    for note in table.notes:
        say(note)
    return table
