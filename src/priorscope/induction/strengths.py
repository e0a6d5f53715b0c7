"""The strength that a model gives to each argument."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import naming
from priorscope.induction.gaussian import given_signs
from priorscope.induction.model import Model
from priorscope.induction.wording import Argument
from priorscope.tasks.progress import Progress
from priorscope.tasks.seeds import task_rng

Members = tuple[int, ...]


@dataclass(frozen=True)
class Reading:
    """A conclusion's strength is the mean, over its `parts`, of P(all of the part have it)."""

    parts: Callable[[Members], list[Members]]
    note: str


READINGS = {
    "every": Reading(
        lambda members: [members],
        "A general conclusion was read as the chance that every member has the property.",
    ),
    "share": Reading(
        lambda members: [(member,) for member in members],
        "A general conclusion was read as the expected share of its members with the property.",
    ),
}


def strengths(
    model: Model,
    objects: Sequence[str],
    arguments: Sequence[Argument],
    reading: Reading,
    seed: int,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Each argument's strength, and its standard error. For a share, that is an upper bound."""
    if model.rule is not None:
        return model.rule(arguments), np.zeros(len(arguments))
    # Arguments with the same premises share their draws.
    rows_with = defaultdict(list)
    for row, argument in enumerate(arguments):
        rows_with[argument.has, argument.lacks].append(row)
    predictions, errors = np.zeros((2, len(arguments)))
    for done, ((has, lacks), rows) in enumerate(rows_with.items(), start=1):
        rng = task_rng(seed, "argument", *has, "not", *lacks)
        parts = [reading.parts(arguments[row].conclusion) for row in rows]
        with naming(f"Argument {rows[0] + 1}"):
            asked = [part for own in parts for part in own]
            found = given_signs(model.covariance, objects, has, lacks, asked, rng)
        counts = np.array(list(map(len, parts)))
        starts = counts.cumsum() - counts
        predictions[rows] = np.add.reduceat(found.probabilities, starts) / counts
        errors[rows] = np.add.reduceat(found.errors, starts) / counts
        progress(f"Scoring arguments with {model.name}", done, len(rows_with))
    return predictions, errors
