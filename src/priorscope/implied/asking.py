"""Putting questions to a predictor."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.implied.predictors import Predictor
from priorscope.implied.questions import Question, draw_question, draw_questions, require_objects
from priorscope.implied.sheet import AnswerSheet
from priorscope.learners.custom import describe
from priorscope.names import counted, distinct, listing, tidy
from priorscope.tables.objects import ObjectTable, as_objects
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

_BATCH = 10


def names_of(objects: Any) -> tuple[str, ...]:
    """Of a table's objects, or of a list that names them."""
    if not _only_names(objects):
        return _table(objects).objects
    names = [tidy(name) for name in objects]
    repeated = [old for old, new in zip(names, distinct(names), strict=True) if old != new]
    if repeated or not all(names):
        raise InputError(f"Name each object once. Repeated or blank: {listing(repeated or [''])}.")
    return tuple(names)


def ask(
    predictor: Predictor,
    objects: Any,
    count: int | None,
    yes_or_no: bool,
    seed: int,
    runner: Runner,
) -> AnswerSheet:
    """`count` questions about `objects`: their names, or for an estimator their features."""
    if objects is None:
        raise InputError(f"Give the objects that {predictor.name!r} is to be asked about.")
    names, inputs, least = names_of(objects), None, 1
    require_objects(len(names))
    notes: list[str] = []
    if predictor.is_estimator:
        yes_or_no |= predictor.is_classifier
        inputs = _inputs(predictor, objects, notes)
        least = _least_shown(predictor, names, inputs, yes_or_no, seed)
    else:
        predictor.require_callable()
    questions = draw_questions(len(names), count, seed, yes_or_no=yes_or_no, least_shown=least)
    tasks: dict[Key, tuple] = {
        (first,): (predictor, questions[first : first + _BATCH], first, names, inputs, seed)
        for first in range(0, len(questions), _BATCH)
    }
    batches = runner.map(f"Asking {predictor.name}", _answer_batch, tasks).values()
    given = np.concatenate([answers for batch in batches for answers in batch])
    others = [np.delete(np.arange(len(names)), question.shown) for question in questions]
    blank = int((~np.isfinite(given)).sum())
    if blank:
        notes.append(f"{predictor.name} left {blank:,} of {counted(len(given), 'answer')} blank.")
    return AnswerSheet(
        name=predictor.name,
        objects=names,
        questions=tuple(questions),
        which=np.repeat(np.arange(len(questions)), [len(own) for own in others]),
        about=np.concatenate(others),
        given=given,
        respondents=np.zeros(len(given), np.int64),
        notes=tuple(notes),
    )


def _only_names(objects: Any) -> bool:
    if isinstance(objects, str | dict | ObjectTable) or not isinstance(objects, Iterable):
        return False
    return getattr(objects, "ndim", 1) == 1 and all(isinstance(name, str) for name in objects)


def _table(objects: Any) -> ObjectTable:
    """An object's input is its row, even in a square such as that of one-hot codes."""
    return objects if isinstance(objects, ObjectTable) else as_objects(objects, kind="features")


def _inputs(predictor: Predictor, objects: Any, notes: list[str]) -> Floats:
    if _only_names(objects):
        raise InputError(f"{predictor.name} takes the objects' features as its inputs, not names.")
    table = _table(objects)
    notes += table.notes
    missing = np.isnan(table.values)
    if missing.any():
        notes.append(f"{counted(int(missing.sum()), 'missing cell')} took their feature's mean.")
    return np.where(missing, np.nanmean(table.values, axis=0), table.values)


def _least_shown(
    predictor: Predictor, names: tuple[str, ...], inputs: Floats, yes_or_no: bool, seed: int
) -> int:
    """The fewest objects that an estimator can be fitted to, such as five for five neighbours."""
    rng, failure = task_rng(seed, "least shown"), ""
    for count in range(1 + yes_or_no, len(names) - 1):
        question = draw_question(len(names), count, False, rng)
        if yes_or_no:
            question = question._replace(values=tuple(1.0 * (np.arange(count) % 2)))
        try:
            if np.isfinite(predictor.answer(question, names, inputs, rng)).all():
                return count
            failure = "it predicts NaN"
        except Exception as error:
            failure = describe(error)
    raise InputError(
        f"{predictor.name} can't be fitted to {len(names) - 2} of these objects, or to fewer: "
        f"{failure}."
    )


def _answer_batch(
    predictor: Predictor,
    questions: Sequence[Question],
    first: int,
    names: tuple[str, ...],
    inputs: Floats | None,
    seed: int,
) -> list[Floats]:
    answers = []
    for number, question in enumerate(questions, first):
        try:
            answers.append(predictor.answer(question, names, inputs, task_rng(seed, "ask", number)))
        except (Exception, SystemExit) as error:
            if inputs is None:
                raise InputError(
                    f"The learner {predictor.name!r} failed on a question that shows "
                    f"{listing(names[i] for i in question.shown)}: {describe(error)}."
                ) from error
            # An estimator that worked before may refuse some samples, such as a class of one.
            answers.append(np.full(len(names) - len(question.shown), np.nan))
    return answers
