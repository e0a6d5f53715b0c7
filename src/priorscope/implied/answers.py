"""A learner's answers, pooled by question and object."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.implied.questions import Question

_LEAST_SHARE = 0.02  # Levels are fitted only so closely.


@dataclass(frozen=True, kw_only=True, eq=False)
class Answers:
    """Answers to Q distinct questions about `size` objects.

    Question q shows the first `counts[q]` objects of `shown[q]`, with standardised `values[q]`. A
    cell is one of `questions` about one of `targets`, in order of question. It has the `means` of
    its `weights` answers, and their `scatter`: the sum of squares about that mean.
    """

    size: int
    yes_or_no: bool
    shown: Integers
    values: Floats
    counts: Integers
    questions: Integers
    targets: Integers
    means: Floats
    weights: Floats
    scatter: Floats

    @classmethod
    def pooled(
        cls, size: int, asked: Sequence[Question], which: Integers, about: Integers, given: Floats
    ) -> "Answers":
        """Answer i is `given[i]`, to the question `asked[which[i]]`, `about[i]` one object."""
        used = np.unique(which).tolist()
        distinct = sorted({asked[index] for index in used})
        place = {question: index for index, question in enumerate(distinct)}
        numbers = np.zeros(len(asked), np.int64)
        numbers[used] = [place[asked[index]] for index in used]
        cells, cell_of = np.unique(numbers[which] * size + about, return_inverse=True)
        weights = np.bincount(cell_of).astype(float)
        means = np.bincount(cell_of, given) / weights

        counts = np.array([len(question.shown) for question in distinct])
        filled = np.arange(counts.max()) < counts[:, None]
        shown, values = np.zeros(filled.shape, np.int64), np.zeros(filled.shape)
        shown[filled] = np.concatenate([question.shown for question in distinct])
        values[filled], yes_or_no = _standardised(np.concatenate([q.values for q in distinct]))
        return cls(
            size=size,
            yes_or_no=yes_or_no,
            shown=shown,
            values=values,
            counts=counts,
            questions=cells // size,
            targets=cells % size,
            means=means,
            weights=weights,
            scatter=np.bincount(cell_of, (given - means[cell_of]) ** 2).astype(float),
        )

    @property
    def total(self) -> int:
        return round(self.weights.sum())

    @cached_property
    def starts(self) -> Integers:
        """Question q has the cells from `starts[q]` up to `starts[q + 1]`."""
        return np.searchsorted(self.questions, np.arange(len(self.counts) + 1))

    @cached_property
    def mean(self) -> float:
        return float(self.weights @ self.means / self.total)

    @cached_property
    def variance(self) -> float:
        return float(self.squared_errors(self.mean).sum() / self.total)

    @cached_property
    def inductive_share(self) -> float:
        """The share of the variance that is not from some objects always getting higher answers."""
        asked = np.bincount(self.targets, self.weights, self.size)
        levels = np.bincount(self.targets, self.weights * self.means, self.size) / asked.clip(1)
        left = self.squared_errors(levels[self.targets]).sum() / self.total
        return max(float(left / (self.variance or 1.0)), _LEAST_SHARE)

    @property
    def ceiling(self) -> float | None:
        """The share of the variance that is the same when a question is repeated, if any was."""
        repeats = self.total - len(self.weights)
        if not repeats or not self.variance:
            return None
        return max(float(1 - self.scatter.sum() / repeats / self.variance), 0.0)

    def squared_errors(self, predicted: Floats | float) -> Floats:
        """Summed over the answers in each cell."""
        return self.weights * (self.means - predicted) ** 2 + self.scatter

    def take(self, chosen: Integers) -> "Answers":
        """Only these questions, which are in order."""
        cells = np.isin(self.questions, chosen)
        return Answers(
            size=self.size,
            yes_or_no=self.yes_or_no,
            shown=self.shown[chosen],
            values=self.values[chosen],
            counts=self.counts[chosen],
            questions=np.searchsorted(chosen, self.questions[cells]),
            targets=self.targets[cells],
            means=self.means[cells],
            weights=self.weights[cells],
            scatter=self.scatter[cells],
        )


def _standardised(values: Floats) -> tuple[Floats, bool]:
    """The shown values about the prior's mean, and whether they are only yes and no."""
    levels = np.unique(values)
    if len(levels) <= 2:
        return np.where(values == levels[-1], 1.0, -1.0), True
    return (values - values.mean()) / values.std(), False
