"""The result of asking learners questions."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.covariance.matrices import correlation_of
from priorscope.covariance.pairs import Pairs
from priorscope.implied.prior import ImpliedPrior
from priorscope.implied.questions import LEAST_OBJECTS
from priorscope.learners.lineup import pick
from priorscope.names import fold
from priorscope.numerics.statistics import correlations
from priorscope.results import Result
from priorscope.selection.comparison import HeldOutComparison


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ImpliedPriors(Result):
    """What each learner's predictions imply. Attributes describe the first of `learners`."""

    kind: ClassVar[str] = "implied"

    learners: dict[str, ImpliedPrior]

    def prior(self, learner: str | None = None) -> ImpliedPrior:
        """One learner's prior."""
        return pick(self.learners, learner)

    @property
    def structured(self) -> bool:
        return self.prior().structured

    @property
    def answer(self) -> str:
        return self.prior().answer

    @property
    def supported(self) -> tuple[str, ...]:
        return self.prior().supported

    @property
    def explained(self) -> float:
        return self.prior().explained

    @property
    def objects(self) -> tuple[str, ...]:
        return self.prior().objects

    @property
    def covariance(self) -> Floats:
        return self.prior().covariance

    @property
    def comparison(self) -> HeldOutComparison:
        return self.prior().comparison

    def agreement(self) -> pd.DataFrame:
        """How far each two learners' priors link the same pairs: a correlation, over the objects
        that both have. It is NaN for a learner with no structure."""
        priors = self.learners.values()
        cells = [[_agreement(first, second) for second in priors] for first in priors]
        return pd.DataFrame(cells, list(self.learners), list(self.learners)).rename_axis("learner")

    def summary(self) -> str:
        return " ".join(prior.finding() for prior in self.learners.values())

    def to_frame(self) -> pd.DataFrame:
        rows = {
            name: {
                "answer": own.answer,
                "explained": round(own.explained, 3),
                "with all pairs alike": round(own.explained_without_structure, 3),
                "ceiling": np.nan if own.ceiling is None else round(own.ceiling, 3),
                "answers": own.num_answers,
                "more needed": own.more_needed,
            }
            for name, own in self.learners.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("learner")

    def overview(self) -> pd.DataFrame:
        return self.to_frame() if len(self.learners) > 1 else self.comparison.to_frame()

    def to_dict(self) -> dict[str, Any]:
        learners = {name: own.to_dict() for name, own in self.learners.items()}
        first, agreement = next(iter(learners)), self.agreement().to_dict()
        return {"learner": first, **learners[first], "learners": learners, "agreement": agreement}


def _agreement(first: ImpliedPrior, second: ImpliedPrior) -> float:
    shared = sorted({*map(fold, first.objects)} & {*map(fold, second.objects)})
    if not (first.structured and second.structured) or len(shared) < LEAST_OBJECTS:
        return np.nan
    pairs, patterns = Pairs.every(len(shared)), []
    for prior in (first, second):
        rows = [[*map(fold, prior.objects)].index(name) for name in shared]
        pattern = pairs.beyond_baseline(correlation_of(prior.covariance)[np.ix_(rows, rows)])
        patterns.append(pattern[pairs.given])
    return correlations(*patterns)["pearson"]
