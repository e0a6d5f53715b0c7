"""Writing questions for a person, or for a model behind an API, to answer."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.implied.asking import names_of
from priorscope.implied.questions import Question, draw_questions
from priorscope.report.cells import to_csv
from priorscope.storage.atomic import write_atomically
from priorscope.tasks.seeds import task_rng

# Answers are costly here, and those to one question say less than those to many.
_MOST_ASKED = 10
_HEADER = b"shown,object,answer"


def write_questions(
    path: str | PathLike[str],
    objects: Any,
    *,
    questions: int | None = None,
    yes_or_no: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Write questions as a CSV file, to be answered and then read by `read_answers`.

    Parameters
    ----------
    path : path
        A file that is there already is replaced only if it holds unanswered questions.
    objects : table, or sequence of str
    questions, yes_or_no, seed
        As in `implied_prior`. A question has a row for each of up to ten objects.

    Returns
    -------
    DataFrame
        What was written, with the columns `shown`, `object` and a blank `answer`.
    """
    path, names = Path(path).expanduser(), names_of(objects)
    if path.suffix.lower() != ".csv":
        raise InputError(f"Questions are written as CSV, so {path.name} should end in .csv.")
    _require_nothing_lost(path)
    rng, rows = task_rng(seed, "asked"), []
    asked: dict[Question, Any] = {}
    for question in draw_questions(len(names), questions, seed, yes_or_no=yes_or_no):
        others = rng.permutation(np.delete(np.arange(len(names)), question.shown))
        shown = _worded(question, names, yes_or_no)
        rows += [
            (shown, names[own], "") for own in asked.setdefault(question, others[:_MOST_ASKED])
        ]
    frame = pd.DataFrame(rows, columns=_HEADER.decode().split(","))
    write_atomically(path, to_csv(frame))
    return frame


def _worded(question: Question, names: Sequence[str], yes_or_no: bool) -> str:
    values = (("no", "yes")[int(own)] if yes_or_no else f"{own:g}" for own in question.values)
    return "; ".join(f"{names[i]}={value}" for i, value in zip(question.shown, values, strict=True))


def _require_nothing_lost(path: Path) -> None:
    try:
        header, *rows = path.read_bytes().splitlines() or [_HEADER]
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None
    if header != _HEADER or not all(row.endswith(b",") for row in rows):
        raise InputError(f"{path} holds answers or other data, and was kept. Choose another name.")
