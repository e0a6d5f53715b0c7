"""The forms that can't be told from the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from priorscope.covariance.objectives import Objective
from priorscope.forms.data import Prepared
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.candidate import NATS_PER_PARAMETER, Candidate

# Odds of 20 to 1. Laplace's method and the search can each be out by a nat or two.
DECISIVE_NATS = 3.0
# A graph with no baseline predicts how much all objects share. One with a baseline pays for that.
_BASELINE_NATS = 3.0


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
        return -min(weight * self.plain_loss, self._richer(weight)) - self.complexity

    def parameters(self, weight: float) -> int:
        """How many the score rests on: one fewer if it does without the baseline."""
        return self.candidate.parameters - (not self.needs_baseline(weight))

    def needs_baseline(self, weight: float) -> bool:
        return self._richer(weight) < weight * self.plain_loss

    def _richer(self, weight: float) -> float:
        cost = _BASELINE_NATS + NATS_PER_PARAMETER * self.candidate.extra
        return weight * self.candidate.fit.loss + cost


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
        # Each parameter that only one of them has parts the two fits by chance alone.
        added = abs(best.candidate.parameters - other.candidate.parameters)
        variance = max(_squared_distance(data, best, other, weight) - added, 0)
        scatter = disagreement.get(other.form, 0.0) * min(weight / data.count, 1)
        margin = max(DECISIVE_NATS, variance**0.5, scatter)
        return best.score(weight) - other.score(weight) < margin

    def idle_lengths(entry: Entry) -> int:
        simpler = (other for other in close if _imitates(data, entry, other, weight))
        return entry.parameters(weight) - min(e.parameters(weight) for e in (entry, *simpler))

    close = [best, *(e for e in others if is_close(e) or _imitates(data, best, e, weight))]
    # One length, such as that which closes a ring, is too little to tell by, so that form stays.
    return sorted((entry for entry in close if idle_lengths(entry) < 2), key=idle_lengths)


def _imitates(data: Objective, entry: Entry, simple: Entry, weight: float) -> bool:
    """Whether `entry` only adds lengths to a chain or partition, which change what chance would.

    A tree can be a chain with twigs of no length, and is then named as the chain.
    """
    graph = simple.candidate.skeleton
    added = entry.candidate.parameters - simple.candidate.parameters
    if added < 1 or graph is None or (graph.links and not graph.is_path):
        return False
    # Complexity is measured without the baseline, so it is less sure for a fit that needs one.
    margin = DECISIVE_NATS * (1 + simple.needs_baseline(weight))
    undecided = entry.score(weight) - simple.score(weight) < margin
    return undecided and _squared_distance(data, entry, simple, weight) < 2 * added + 4


def _squared_distance(data: Objective, first: Entry, second: Entry, weight: float) -> float:
    """Between two fits, in units of noise. It is also the variance of their scores' difference."""
    return weight * data.divergence(first.candidate.fit.covariance, second.candidate.fit.covariance)


def behind(data: Objective, entries: Sequence[Entry]) -> dict[str, float]:
    """The nats by which each form or rival trails the best, nearest first."""
    weight, scores = weight_of(data, entries), dict[str, float]()
    for entry in sorted(entries, key=lambda entry: -entry.score(weight)):
        name = entry.candidate.name
        scores.setdefault(entry.form if name in FORMS else name, entry.score(weight))
    return {name: max(scores.values()) - score for name, score in scores.items()}
