"""The forms that can't be told from the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from priorscope.forms.data import Prepared
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.candidate import NATS_PER_PARAMETER, Candidate
from priorscope.forms.verdict.objectives import Objective

# Odds of 20 to 1. Laplace's method and the search can each be out by a nat or two.
DECISIVE_NATS = 3.0


@dataclass(frozen=True, eq=False)
class Entry:
    """A candidate that supports a form, and its `structure` as the forms are scored.

    `complexity` is what that score charges for the structure and its lengths, in nats.
    """

    candidate: Candidate
    structure: Structure
    complexity: float
    plain_loss: float

    @classmethod
    def of(cls, candidate: Candidate, data: Prepared, objective: Objective) -> "Entry":
        assert candidate.form and candidate.skeleton
        state = data.scored(candidate.form, candidate.skeleton)
        covariance = state.fit.covariance()
        complexity = data.distinct.log_likelihood(covariance) - state.log_score
        return cls(candidate, data.describe(state), complexity, objective.loss(covariance))

    @property
    def form(self) -> str:
        return self.structure.form

    def score(self, weight: float) -> float:
        """The log score, with the baseline and the smooth kernel where they earn their cost."""
        richer = weight * self.candidate.fit.loss + NATS_PER_PARAMETER * self.candidate.extra
        return -min(weight * self.plain_loss, richer) - self.complexity


def weight_of(data: Objective, entries: Sequence[Entry]) -> float:
    """Nats for a unit of loss, as the form that fits most closely leaves them."""
    return max(data.weight(e.candidate.fit.covariance, e.candidate.parameters) for e in entries)


def contenders(
    data: Objective, entries: Sequence[Entry], weight: float, disagreement: Mapping[str, float]
) -> list[Entry]:
    """The best entry of each form that is within the margin of the best of all, best first.

    The margin is at least the standard error of the difference, and the `disagreement` of the
    other form's searches.
    """
    by_form: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.score(weight)):
        by_form.setdefault(entry.form, entry)
    best, *others = by_form.values()

    def is_close(other: Entry) -> bool:
        first, second = best.candidate, other.candidate
        variance = data.standard_error(first.fit.covariance, second.fit.covariance, weight) ** 2
        # Each parameter that only one of them has parts the two fits by chance alone.
        variance = max(variance - abs(first.parameters - second.parameters), 0)
        scatter = disagreement.get(other.form, 0.0) * min(weight / data.count, 1)
        margin = max(DECISIVE_NATS, variance**0.5, scatter)
        return best.score(weight) - other.score(weight) < margin

    close = [best, *filter(is_close, others)]
    return _simplest_first(close, weight)


def _simplest_first(close: list[Entry], weight: float) -> list[Entry]:
    """A richer structure whose added lengths gain only what chance gives is the simpler one.

    A tree can be a chain with twigs of no length. A single length, such as the one that closes a
    ring, is too little to tell by, so that form stays, behind the simpler one.
    """

    def spare(entry: Entry, simple: Entry) -> int:
        own, other = entry.candidate, simple.candidate
        added = own.parameters - other.parameters
        assert other.skeleton
        nested = not other.skeleton.links or other.skeleton.is_path
        by_chance = weight * (other.fit.loss - own.fit.loss) < added + NATS_PER_PARAMETER
        undecided = entry.score(weight) - simple.score(weight) < DECISIVE_NATS
        return added if nested and by_chance and undecided else 0

    idle = {entry: max(spare(entry, simple) for simple in close) for entry in close}
    return sorted((entry for entry in close if idle[entry] < 2), key=idle.__getitem__)


def behind(data: Objective, entries: Sequence[Entry]) -> dict[str, float]:
    """The nats by which each form or rival trails the best, nearest first."""
    weight, scores = weight_of(data, entries), dict[str, float]()
    for entry in sorted(entries, key=lambda entry: -entry.score(weight)):
        name = entry.candidate.name
        scores.setdefault(entry.form if name in FORMS else name, entry.score(weight))
    return {name: max(scores.values()) - score for name, score in scores.items()}
