"""Reading answered questions, or rated arguments, as one learner's answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.implied.questions import Question
from priorscope.implied.sheet import AnswerSheet
from priorscope.io.answer_rows import Shown, rows_of
from priorscope.io.hypotheses import is_one_column, read_names
from priorscope.io.objects import raters_files, read_objects
from priorscope.io.reader import read
from priorscope.names import counted, fold, listing
from priorscope.tables import titles
from priorscope.tables.cells import usual_spellings
from priorscope.tables.choices import Choices
from priorscope.tables.objects import ObjectTable
from priorscope.tables.sheet import Sheet


def read_answers(
    source: Any,
    *,
    rating: str | None = None,
    aliases: Mapping[str, str] | None = None,
    sheet: str | None = None,
    keep: Sequence[str] = (),
    missing: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> AnswerSheet:
    """Read a learner's answers, for `implied_prior`.

    Parameters
    ----------
    source : path or DataFrame
        A table with the columns `shown`, `object` and `answer`, as `write_questions` makes it; a
        table of rated arguments; or a folder with a table for each respondent. Respondents may
        also be named in a column, or have a column of answers each.
    rating : str, optional
        The one column of answers to read.
    aliases : mapping, optional
        For a name in the table, the name to give that object.
    sheet, keep, missing, separator, decimal, header, encoding
        As in `read_objects`.

    Returns
    -------
    AnswerSheet
    """
    choices = Choices(
        sheet=sheet,
        names="none",
        keep=keep,
        missing=missing,
        separator=separator,
        decimal=decimal,
        header=header,
        encoding=encoding,
    )
    sources, notes, name = [source], list[str](), "the table"
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        name = path.resolve().name
        if path.is_dir():
            sources, notes, choices = raters_files(path, choices)
    build = partial(_answers_of, name=name, rating=rating, aliases=aliases, notes=notes)
    return read(sources, choices, build)


def read_named_objects(path: Path, **options: Any) -> ObjectTable | list[str]:
    """A table of objects, as `read_objects` reads it with these `options`, or a list of names."""
    try:
        return read_objects(path, **options)
    except InputError:
        if not is_one_column(path):
            raise
    names, header = read_names(path), options.get("header")
    titled = titles.titled(names[:1], f"({titles.OBJECT})s?") if header is None else ()
    return names[len(titled) or header or 0 :]


def _answers_of(
    sheets: list[Sheet],
    choices: Choices,
    *,
    name: str,
    rating: str | None,
    aliases: Mapping[str, str] | None,
    notes: list[str],
) -> AnswerSheet:
    tables = [rows_of(sheet, choices, rating) for sheet in sheets]
    rows = pd.concat(tables, keys=range(len(tables)), names=["table"]).reset_index("table")
    answered = rows[np.isfinite(rows["answer"])]
    if answered.empty:
        raise InputError(f"There are no answers in {name}. Fill in its column of answers first.")

    which, shown = pd.factorize(answered["shown"])
    about, asked = pd.factorize(answered["object"])
    objects, place = _objects(
        [*asked, *(own for pairs in shown for own, _ in pairs)], aliases or {}
    )
    questions = tuple(_question(pairs, place) for pairs in shown)
    about = np.array([place[own] for own in asked])[about]
    unseen = np.array([own not in questions[q].shown for q, own in zip(which, about, strict=True)])
    respondents = answered.groupby(["table", "respondent"], sort=False).ngroup().to_numpy()

    notes = [*notes, *(note for sheet in sheets for note in sheet.notes)]
    notes.append(
        f"Read {name}: {counted(len(answered), 'answer')} about {len(objects)} objects, from "
        f"{counted(respondents.max() + 1, 'respondent')}; {len(rows) - len(answered):,} are blank."
    )
    if not unseen.all():
        notes.append(f"Left out: {counted((~unseen).sum(), 'answer')} about an object on show.")
    return AnswerSheet(
        name=rating or name,
        objects=objects,
        questions=questions,
        which=which[unseen],
        about=about[unseen],
        given=answered["answer"].to_numpy()[unseen],
        respondents=respondents[unseen],
        notes=tuple(dict.fromkeys(notes)),
    )


def _objects(
    written: list[str], aliases: Mapping[str, str]
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The objects in order of name, so that the order of rows is nothing, and each spelling's."""
    renamed = {fold(alias): str(name) for alias, name in aliases.items()}
    uses = Counter(written)
    usual = dict(zip(uses, usual_spellings([*uses], [*uses.values()]), strict=True))
    meant = {own: renamed.get(fold(name), name) for own, name in usual.items()}
    names = {fold(name): name for name in reversed(meant.values())}
    place = {key: index for index, key in enumerate(sorted(names))}
    return tuple(names[key] for key in place), {own: place[fold(meant[own])] for own in meant}


def _question(pairs: Shown, place: Mapping[str, int]) -> Question:
    values = {place[name]: value for name, value in pairs}
    if any(values[place[name]] != value for name, value in pairs):
        raise InputError(f"A question gives one object two values: {listing(n for n, _ in pairs)}.")
    return Question(*zip(*sorted(values.items()), strict=True))
