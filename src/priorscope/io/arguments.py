"""Reading the other names by which a table of arguments knows the objects."""

from os import PathLike
from pathlib import Path

from priorscope.errors import InputError, Option
from priorscope.io.records import read_records
from priorscope.names import fold


def read_aliases(path: str | PathLike[str], *, encoding: str | None = None) -> dict[str, str]:
    """Two columns: a name as the arguments have it, and the name it means. A header is optional."""
    frame = read_records(path, header=0, encoding=encoding, keep="all").frame
    if frame.shape[1] != 2:
        raise InputError(
            f"{Path(path).name} must have two columns, an alias and the name it means, "
            f"and it has {frame.shape[1]}."
        )
    cells = frame.dropna().map(lambda cell: f"{cell:.15g}" if isinstance(cell, float) else cell)
    aliases: dict[str, str] = {}
    for alias, name in cells.itertuples(index=False, name=None):
        if fold(aliases.setdefault(alias, name)) != fold(name):
            raise InputError(
                f"{Path(path).name} pairs {alias!r} with both {aliases[alias]!r} and {name!r}. "
                "Put the aliases in the first column, once each. For a group, use ",
                Option("category"),
                ".",
            )
    return aliases
