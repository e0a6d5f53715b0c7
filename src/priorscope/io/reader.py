"""The one way from a user's source to a table, in five steps.

| Step | Where | Gives |
|---|---|---|
| Recognise the format | `formats.recognise` | The format's module |
| Parse it | That module's `parse` | Rows of cells, or named arrays |
| Find the table | `layout` among rows, `arrays` among arrays | A `Sheet` for each table |
| Type each column | `tables.typed` | The sheet with its numbers |
| Build the model's type | `tables.objects`, `records`, `relations`, `corpus` | What a model takes |

A DataFrame or an array is a table already, and joins at the fourth step.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeVar

from priorscope.errors import InputError, Option
from priorscope.io import workbook
from priorscope.io.arrays import sheets_among
from priorscope.io.formats import recognise, undamaged
from priorscope.io.text import File, open_file
from priorscope.tables.choices import Choices
from priorscope.tables.objects import sheets_of
from priorscope.tables.sheet import Sheet
from priorscope.tables.typed import typed

Table = TypeVar("Table")


def read(
    sources: Sequence[Any],
    choices: Choices,
    build: Callable[[list[Sheet], Choices], Table],
    *,
    sparse: bool = False,
) -> Table:
    """What `build` makes of one source, or of one for each rater. `sparse` data may stay so."""
    sheets = []
    for source in sources:
        if not isinstance(source, str | PathLike | File) and not hasattr(type(source), "read"):
            sheets += sheets_of(source, choices)
            continue
        file = open_file(source, choices)
        with undamaged(file.name):
            file_format = recognise(file)
            content = file_format.parse(file, choices)
            if isinstance(content, dict):
                found = sheets_among(content, file.name, choices, sparse)
            elif choices.sheet and file_format is not workbook:
                raise InputError(
                    Option("sheet"), f" is for several tables, and {file.name} has one."
                )
            else:
                found = [content]
        found[0].notes[:0] = file.notes
        sheets += found
    return build([typed(sheet, choices) for sheet in sheets], choices)
