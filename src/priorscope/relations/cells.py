"""Links, counts and contests, all as successes among trials, so that one likelihood serves.

A link is one trial. A count y is y successes among y + shape trials, which is the negative binomial
likelihood of its mean. A pair's contests are one trial, and its success is the share won.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from priorscope.arrays import Floats
from priorscope.relations.likelihood import Relation


@dataclass(frozen=True)
class Cells:
    """A missing cell has no trials. Where a pair's two cells say the same, each weighs a half."""

    successes: Floats
    trials: Floats
    symmetric: bool = False
    contests: bool = False
    shape: float | None = None

    @classmethod
    def of_links(cls, relation: Relation, shape: float | None = None) -> "Cells":
        """Counts need a `shape`: the lower it is, the burstier they are."""
        weights = relation.seen / (1 + relation.symmetric)
        values = np.nan_to_num(relation.values)
        trials = 1 if shape is None else values + shape
        return cls(weights * values, weights * trials, relation.symmetric, shape=shape)

    @classmethod
    def of_contests(cls, relation: Relation) -> "Cells":
        meetings = np.nan_to_num(relation.values + relation.values.T)
        weights = (meetings > 0) / 2
        shares = np.nan_to_num(relation.values) / np.maximum(meetings, 1)
        return cls(weights * shares, weights, contests=True)

    def __len__(self) -> int:
        return len(self.trials)

    def log_likelihoods(self, log_odds: Floats) -> Floats:
        return self.successes * log_odds - self.trials * np.log1p(np.exp(log_odds))

    def losses(self, chances: Floats) -> Floats:
        """For each pair, the nats by which these chances fall short of a perfect prediction."""
        failures, trials = self.trials - self.successes, np.maximum(self.trials, 1e-12)
        own = xlogy(self.successes, self.successes / trials / chances)
        own += xlogy(failures, failures / trials / (1 - chances))
        return own + own.T

    def means(self, chances: Floats) -> Floats:
        return chances if self.shape is None else self.shape * chances / (1 - chances)

    def chances(self, means: Floats) -> Floats:
        return means if self.shape is None else means / (means + self.shape)

    def chances_of_any(self, chances: Floats) -> Floats:
        """That a cell is not 0."""
        return chances if self.shape is None else 1 - (1 - chances) ** self.shape
