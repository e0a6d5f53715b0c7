"""The options and files of `bias` for learners that answer questions."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.reading import Reading, announced, only, refuse_given
from priorscope.cli.terminal import say
from priorscope.errors import InputError
from priorscope.names import counted, listing, split_lists

_FOR_ANSWERS = ("sheet", "keep", "missing", "separator", "decimal", "header", "encoding")


def _option(help_text: str, *flags: str, metavar: str | None = None, default: Any = False) -> Any:
    panel = "Learners that make predictions"
    return typer.Option(
        *flags, help=help_text, metavar=metavar, rich_help_panel=panel, show_default=default
    )


Ask = Annotated[
    Path | None, _option("Write questions about the objects in FILE or --objects.", metavar="CSV")
]
Answers = Annotated[
    list[Path] | None,
    _option(
        "Answered questions, rated arguments, or a folder of respondents. Repeat it to compare.",
        metavar="FILE",
    ),
]
Questions = Annotated[
    int | None, _option("How many to ask.", default="25 for each object, from 300 to 1,000")
]
YesOrNo = Annotated[bool, _option("Show yes and no, and not numbers.", "--yes-or-no")]
Rating = Annotated[
    list[str] | None, _option("The column of answers. Repeat it to compare.", metavar="COLUMN")
]
Aliases = Annotated[
    Path | None, _option("Two columns: a name in the answers, and its object.", metavar="FILE")
]


def load_subjects(file: Path | None, reading: Reading) -> Any:
    """What questions are about: a table of objects, or only their names."""
    from priorscope.io.answers import read_named_objects

    if file:
        objects = read_named_objects(file, **reading)
        return objects if isinstance(objects, list) else announced(objects)
    if not reading["objects"]:
        raise InputError("Give a FILE of the objects to ask about, or name them with --objects.")
    return split_lists(reading["objects"], ())


def load_answers(
    files: list[Path] | None,
    ratings: list[str] | None,
    aliases: Path | None,
    reading: Reading,
    has_table: bool,
) -> list[Any]:
    """One learner's answers for each file and column. Beside a table, layout options are its."""
    if not files:
        return []
    from priorscope.io.answers import read_answers
    from priorscope.io.arguments import read_aliases

    own = only(reading, *(("encoding", "missing", "keep") if has_table else _FOR_ANSWERS))
    if not has_table:
        refuse_given({name: value for name, value in reading.items() if name not in own})
    columns: list[Any] = ratings or [None]
    renamed = read_aliases(aliases, encoding=reading["encoding"]) if aliases else None
    return [
        announced(read_answers(file, rating=rating, aliases=renamed, **own))
        for file in files
        for rating in columns
    ]


def write(
    path: Path, objects: Any, questions: int | None, yes_or_no: bool, seed: int, as_json: bool
) -> None:
    from priorscope.implied.asking import names_of
    from priorscope.report.questions import write_questions

    rows = len(write_questions(path, objects, questions=questions, yes_or_no=yes_or_no, seed=seed))
    names = names_of(objects)
    say(
        f"Wrote {counted(rows, 'row')} to {path}, about {len(names)} objects: {listing(names)}. "
        "Fill in as many answers as you can, from the top, and then read it with --answers."
    )
    if as_json:
        print(json.dumps({"questions": str(path), "rows": rows}))
