"""Questions: a new property's values for a few objects, from which to predict the others."""

from typing import NamedTuple

import numpy as np

from priorscope.errors import InputError, Option, require_count
from priorscope.tasks.seeds import task_rng

LEAST_OBJECTS, MOST_OBJECTS = 4, 300
MOST_QUESTIONS = 20_000

_QUESTIONS_EACH = 25
_USUAL_QUESTIONS = (300, 1000)
_MOST_SHOWN = 16
# Every tenth question repeats the one before, which shows how much of the answers is noise.
_REPEAT_EVERY = 10


class Question(NamedTuple):
    """The `shown` objects by position, in order, and their `values`. Yes is 1, and no is 0."""

    shown: tuple[int, ...]
    values: tuple[float, ...]


def require_objects(count: int) -> None:
    if not LEAST_OBJECTS <= count <= MOST_OBJECTS:
        raise InputError(
            f"An implied prior takes {LEAST_OBJECTS} to {MOST_OBJECTS} objects, not {count:,}."
        )


def draw_questions(
    size: int, count: int | None, seed: int, *, yes_or_no: bool, least_shown: int = 1
) -> list[Question]:
    """About `size` objects. Values are independent, so the questions teach no structure."""
    require_objects(size)
    if count is None:
        count = int(np.clip(_QUESTIONS_EACH * size, *_USUAL_QUESTIONS))
    require_count(Option("questions"), count, 2, MOST_QUESTIONS)
    least = max(least_shown, 1 + yes_or_no)
    # A learner that needs k objects may treat all k alike, and show its bias only with more.
    most = min(max(min(size // 2, _MOST_SHOWN), 2 * least), size - 1)
    rng = task_rng(seed, "questions")
    questions: list[Question] = []
    for number in range(1, count + 1):
        if number % _REPEAT_EVERY:
            questions.append(
                draw_question(size, int(rng.integers(least, most + 1)), yes_or_no, rng)
            )
        else:
            questions.append(questions[-1])
    return questions


def draw_question(size: int, count: int, yes_or_no: bool, rng: np.random.Generator) -> Question:
    """One that shows `count` objects. If `yes_or_no`, both occur, as a classifier needs."""
    shown = np.sort(rng.choice(size, count, replace=False))
    if yes_or_no:
        values = 1.0 * rng.permutation([0, 1, *rng.integers(2, size=count - 2)])
    else:
        values = rng.normal(size=count).round(1) + 0.0
    return Question(tuple(shown.tolist()), tuple(values.tolist()))
