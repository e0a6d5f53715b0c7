"""One learner's answers as they were given, before they are pooled."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError
from priorscope.implied.answers import Answers
from priorscope.implied.questions import Question, require_objects
from priorscope.names import counted

# With fewer answers each, respondents' own means and spreads would be mostly noise.
_LEAST_TO_STANDARDISE = 10
_CLEARLY = 4.0  # standard errors


@dataclass(frozen=True, kw_only=True, eq=False)
class AnswerSheet:
    """Answer i is `given[i]`, by `respondents[i]`, to `questions[which[i]]`, `about[i]` an object.

    Blank answers are NaN. `name` says whose they are, and `notes` what was read and left out.
    """

    name: str
    objects: tuple[str, ...]
    questions: tuple[Question, ...]
    which: Integers
    about: Integers
    given: Floats
    respondents: Integers
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        answered = counted(int(np.isfinite(self.given).sum()), "answer")
        return f"<AnswerSheet of {answered} about {len(self.objects)} objects>"

    def pooled(self) -> tuple[Answers, list[str]]:
        """With every respondent on one scale that rises with the evidence, and notes on that."""
        require_objects(len(self.objects))
        kept, notes = np.isfinite(self.given), list[str]()
        which, about, given = self.which[kept], self.about[kept], self.given[kept]
        if len({self.questions[index] for index in np.unique(which)}) < 2:
            raise InputError(
                f"{self.name!r} has {counted(len(given), 'answer')}. That is too few: it takes "
                "answers to two questions to begin, and some hundreds to find a prior."
            )
        _, person, counts = np.unique(self.respondents[kept], False, True, True)
        if len(counts) > 1 and np.median(counts) >= _LEAST_TO_STANDARDISE:
            given = _standardised(given, person)
            notes.append(f"Each of the {len(counts):,} respondents' answers were made z scores.")

        evidence = np.array([np.mean(question.values) for question in self.questions])[which]
        falling = _falls_with(given, evidence, which, person)
        if falling.any():
            whose = f" of {counted(int(falling.sum()), 'respondent')}" if len(counts) > 1 else ""
            notes.append(f"The answers{whose} fall as the shown values rise, so were reversed.")
            given = np.where(falling[person], 2 * given.mean() - given, given)
        return Answers.pooled(len(self.objects), self.questions, which, about, given), notes


def _centred(values: Floats, person: Integers) -> Floats:
    return values - (np.bincount(person, values) / np.bincount(person))[person]


def _standardised(given: Floats, person: Integers) -> Floats:
    deviations = _centred(given, person)
    spreads = np.sqrt(np.bincount(person, deviations**2) / np.bincount(person))
    return deviations / np.where(spreads > 1e-12 * np.abs(given).max(), spreads, np.inf)[person]


def _falls_with(given: Floats, evidence: Floats, which: Integers, person: Integers) -> Flags:
    """For each respondent, whether their scale runs backwards. Questions are the units."""
    products = _centred(given, person) * _centred(evidence, person)
    asked, place = np.unique(person * (which.max() + 1) + which, return_inverse=True)
    sums, owners = np.bincount(place, products), asked // (which.max() + 1)
    return np.bincount(owners, sums) < -_CLEARLY * np.sqrt(np.bincount(owners, sums**2))
