"""The rows of one table of answered questions or of rated arguments."""

import re

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.induction.columns import argument_columns
from priorscope.induction.wording import Vocabulary
from priorscope.names import counted, listing, locate
from priorscope.tables import titles
from priorscope.tables.cells import NO, YES
from priorscope.tables.choices import Choices
from priorscope.tables.codes import require_no_codes
from priorscope.tables.columns import require_numbers
from priorscope.tables.records import records_of
from priorscope.tables.sheet import Sheet

Shown = tuple[tuple[str, float], ...]

_ANSWER = "answers?|ratings?|responses?|predictions?"
_NUMBER = r"[-+−]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?"
# A name may itself hold a semicolon or an equals sign, so a pair ends only after a value.
_PAIR = re.compile(rf"\s*(.+?)\s*=\s*({_NUMBER}|{'|'.join(YES | NO)})\s*(?:;|,\s|$)", re.IGNORECASE)
_GENERAL = re.compile(r"(all|every)\b(?!-)", re.IGNORECASE)
# An apostrophe keeps a spreadsheet from running a name as a formula.
_INERT = re.compile(r"^'(?=[-=+@])")


def rows_of(sheet: Sheet, choices: Choices, rating: str | None) -> pd.DataFrame:
    """A row for each answer, with `shown`, `object`, `respondent` and `answer`."""
    shown, asked = (titles.titled(sheet.columns, title) for title in ("shown", "object"))
    if shown and asked:
        return _of_questions(sheet, choices, shown[0], asked[0], rating)
    if titles.mentioning(sheet.columns, "premises?"):
        return _of_arguments(sheet, choices, rating)
    raise InputError(
        f"{sheet.name} must have the columns shown, object and answer, or else premises, "
        f"conclusion and rating. It has {listing(sheet.columns, most=12)}."
    )


def _of_questions(
    sheet: Sheet, choices: Choices, shown: str, asked: str, rating: str | None
) -> pd.DataFrame:
    rows = pd.DataFrame({"shown": sheet.text(shown), "object": sheet.text(asked)}, dtype=object)
    rows = rows.map(lambda cell: _INERT.sub("", cell))
    person = titles.titled(sheet.columns, titles.RATER)[:1]
    respondents = sheet.text(person[0]) if person else ""
    sheet.drop_columns([shown, asked, *person])
    answers = _answer_columns(sheet, choices, rating)

    answered = np.isfinite([*answers.values()]).any(axis=0)
    for row in np.flatnonzero(answered & (rows["object"] == ""))[:1]:
        raise InputError(f"There is an answer but no object in {sheet.place(row, asked)}.")
    firsts = rows["shown"][answered].drop_duplicates()
    parsed = {cell: _shown(cell, sheet.place(row, shown)) for row, cell in firsts.items()}
    rows["shown"] = [parsed.get(cell) for cell in rows["shown"]]
    return pd.concat(
        rows.assign(respondent=respondents + f"\0{column}", answer=values)
        for column, values in answers.items()
    )


def _answer_columns(sheet: Sheet, choices: Choices, rating: str | None) -> dict[str, Floats]:
    """The one named; or those titled as answers; or else the respondents' own columns."""
    filled = [column for column in sheet.columns if any(sheet.text(column))]
    if rating:
        columns = [sheet.columns[place] for place in locate([rating], sheet.columns, "column")]
    else:
        usable = [column for column in filled if not titles.is_bookkeeping(column)]
        columns = titles.titled(filled, rf"({_ANSWER})\d*") or titles.mentioning(usable, _ANSWER)
        columns = columns or [c for c in usable if c in sheet.numbers and c not in sheet.untitled]
    if unused := [column for column in filled if column not in columns]:
        sheet.notes.append(f"Not read as answers: {listing(unused)}.")
    if not columns:
        raise InputError(
            f"There are no answers in {sheet.name}. Fill in its column 'answer', or name another "
            "with ",
            Option("rating"),
            ".",
        )
    sheet.drop_columns([column for column in sheet.columns if column not in columns])
    for column in columns:
        _require_answers(sheet, column)
    require_numbers(sheet, choices)
    require_no_codes(sheet.values, columns, choices, alike=True)
    return dict(sheet.numbers)


def _require_answers(sheet: Sheet, column: str) -> None:
    if column in sheet.numbers and column not in sheet.unread:
        return
    cells = sheet.text(column)
    words = sheet.unread.get(column, (cells != "") & pd.isna(pd.to_numeric(cells, "coerce")))
    row = int(words.argmax())
    raise InputError(
        f"The answer {listing([cells[row]])} in {sheet.place(row, column)} is not a number. "
        "Correct it or leave it blank, or use ",
        Option("missing", cells[row][:60]),
        " if it means no answer.",
    )


def _shown(cell: str, place: str) -> Shown:
    pairs = _PAIR.findall(cell)
    if not pairs or _PAIR.sub("", cell).strip(" ;") or any(re.search("=.*;", n) for n, _ in pairs):
        raise InputError(
            f"Can't read {listing([cell])} in {place}. Write it as in 'horse=1.2; cow=-0.4', or "
            "'horse=yes; cow=no'."
        )
    return tuple((name, _value(value.lower())) for name, value in pairs)


def _value(written: str) -> float:
    if written in YES | NO:
        return float(written in YES)
    return float(written.replace(",", ".").replace("−", "-"))


def _of_arguments(sheet: Sheet, choices: Choices, rating: str | None) -> pd.DataFrame:
    """A premise shows a yes, or a no if it is negated. Only one object can be asked about."""
    person = titles.titled(sheet.columns, titles.RATER)[:1]
    respondents = sheet.text(person[0]) if person else np.full(sheet.height, "")
    table = argument_columns(records_of([sheet], choices).frame, None, None, rating, (), ())
    vocabulary, rows = Vocabulary((), {}, {}, {}), []
    arguments = zip(table.rows.values(), respondents, table.ratings, strict=True)
    for (premises, conclusion), respondent, answer in arguments:
        shown = tuple(
            (name, float(has)) for cell in premises for name, has in vocabulary.terms(cell)
        )
        asked = vocabulary.terms(conclusion)
        named = [name for name, _ in (*shown, *asked)]
        if shown and len(asked) == 1 and asked[0][1] and not any(map(_GENERAL.match, named)):
            rows.append((shown, asked[0][0], respondent, answer))
    sheet.notes += table.notes
    if len(rows) < len(table.rows):
        general = counted(len(table.rows) - len(rows), "argument")
        sheet.notes.append(f"Left out: {general} not from objects to one other object.")
    return pd.DataFrame(rows, columns=["shown", "object", "respondent", "answer"]).astype(
        {"answer": float}
    )
