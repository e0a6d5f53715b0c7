"""Finding the premises, conclusions, ratings and other columns in a table of arguments."""

import re
from ast import literal_eval
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.names import counted, distinct, fold, listing, locate, matches
from priorscope.tables.records import Records
from priorscope.tables.sheet import as_pandas

MAX_ARGUMENTS = 100_000
PREMISE_COUNT = "premise_count"

_RATING_WORDS = ("strength", "rating", "human", "people", "judg")
# A heading made only of these is people's mean, and not a model's ratings or a count of raters.
_PEOPLES_MEAN = re.compile(r"(mean|average|avg|human|people|strength|rating|judge?ment|s|\W)+")


@dataclass(frozen=True, eq=False)
class ArgumentColumns:
    """Each row's cells of premises and its conclusion, by its number, and the columns `chosen`.

    `predictions` are the columns of outside predictions, and `grouping` those to group by. It
    has None for `PREMISE_COUNT`, which is known only once the premises are read.
    """

    rows: dict[str, tuple[Sequence[str], str]]
    ratings: Floats
    predictions: dict[str, Floats]
    grouping: dict[str, list[str] | None]
    chosen: dict[str, Any]
    notes: tuple[str, ...]


def argument_columns(
    table: Any,
    premises: str | Sequence[str] | None,
    conclusion: str | None,
    rating: str | None,
    predictions: str | Sequence[str],
    group_by: str | Sequence[str],
) -> ArgumentColumns:
    """Columns that are not named are found by words in their headings."""
    frame = _as_frame(table)
    headings = list(frame.columns)
    premise_columns = _find(headings, premises, ("premise",), "premises", several=True)
    conclusion_columns = _find(headings, conclusion, ("conclusion",), "conclusion")
    for found, option in ((premise_columns, "premises"), (conclusion_columns, "conclusion")):
        if not found:
            raise InputError(
                f"No column of the arguments is headed {option!r}. Name one with ",
                Option(option),
                f", from: {listing(headings, most=20)}.",
            )
    others = [name for name in headings if name not in premise_columns + conclusion_columns]
    outside = _find(others, predictions, (), "predictions", several=True)
    groupable = headings if matches([PREMISE_COUNT], headings)[0] else [*headings, PREMISE_COUNT]
    grouping = _find(groupable, group_by, (), "group_by", several=True)
    unused = [name for name in others if rating or name not in outside + grouping]
    rating_column, passed_over = _rating_column(unused, rating)
    if rating_column in outside:
        raise InputError(f"{rating_column!r} can't be both the ratings and a model's predictions.")

    cells = (
        frame[premise_columns + conclusion_columns].astype(object).map(_text).to_numpy().tolist()
    )
    rows: dict[str, tuple[Sequence[str], str]] = {
        str(number): (list(filter(None, row[:-1])), row[-1])
        for number, row in enumerate(cells, start=1)
    }
    note = (
        f"Took {counted(len(rows), 'argument')}, with premises from {listing(premise_columns)}, "
        f"conclusions from {listing(conclusion_columns)} and "
        + (f"ratings from {rating_column!r}." if rating_column else "no ratings.")
    )
    if passed_over:
        note += f" Not used: {listing(passed_over)}."
    numbers = {name: _numbers(frame[name], f"prediction in {name!r}") for name in outside}
    empty = [name for name, values in numbers.items() if np.isnan(values).all()]
    if empty:
        raise InputError(f"There are no predictions in {listing(empty)}.")
    return ArgumentColumns(
        rows,
        _numbers(frame[rating_column], "rating") if rating_column else np.full(len(rows), np.nan),
        numbers,
        {name: list(map(_text, frame[name])) if name in frame else None for name in grouping},
        {
            "premises": premise_columns,
            "conclusion": conclusion_columns[0],
            "rating": rating_column,
            "predictions": list(numbers),
            "group_by": grouping,
        },
        (*table.notes, note) if isinstance(table, Records) else (note,),
    )


def _as_frame(table: Any) -> pd.DataFrame:
    try:
        frame = table.frame if isinstance(table, Records) else pd.DataFrame(as_pandas(table))
    except (TypeError, ValueError):
        raise InputError("Give the arguments as a DataFrame, or from read_records.") from None
    if not 0 < len(frame) <= MAX_ARGUMENTS:
        raise InputError(f"Give from 1 to {MAX_ARGUMENTS:,} arguments, not {len(frame):,}.")
    # A reader may have taken a first column of distinct premises for the rows' names.
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    return frame.set_axis(distinct(list(map(str, frame.columns))), axis="columns")


def _find(
    headings: list[str],
    typed: str | Sequence[str] | None,
    words: Sequence[str],
    option: str,
    several: bool = False,
) -> list[str]:
    if typed:
        try:
            return [headings[place] for place in locate(typed, headings, "column")]
        except InputError as error:
            raise InputError("In ", Option(option), ": ", *error.args) from None
    found = [name for name in headings if fold(name).rstrip("s0123456789") in words]
    found = found or [name for name in headings if any(word in fold(name) for word in words)]
    if len(found) > 1 and not several:
        raise InputError(f"Choose one of the columns {listing(found)} with ", Option(option), ".")
    return found


def _rating_column(headings: list[str], typed: str | None) -> tuple[str | None, list[str]]:
    """The column of ratings, and any others that are headed like one."""
    found = _find(headings, typed, _RATING_WORDS, "rating", several=True)
    if len(found) <= 1:
        return next(iter(found), None), []
    means = [name for name in found if _PEOPLES_MEAN.fullmatch(fold(name))]
    if len(means) != 1:
        raise InputError(f"Choose one of the columns {listing(found)} with ", Option("rating"), ".")
    return means[0], [name for name in found if name not in means]


def _text(cell: Any) -> str:
    # pandas saves a cell that holds several names as Python writes them: ('Cats', 'Dogs').
    if isinstance(cell, str) and re.fullmatch(r"""\s*[(\[{]\s*['"].*[)\]}]\s*""", cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            cell = literal_eval(cell.strip())
    if isinstance(cell, list | tuple | set | np.ndarray):
        return " + ".join(map(_text, cell))
    if pd.isna(cell):
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _numbers(column: pd.Series, what: str) -> Floats:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    bad = np.flatnonzero(column.notna().to_numpy() & ~np.isfinite(numbers))
    if len(bad):
        raise InputError(
            f"The {what} of argument {bad[0] + 1} is {column.iloc[bad[0]]!r}, which is not a "
            "number. Correct it, or leave the cell empty."
        )
    return numbers
