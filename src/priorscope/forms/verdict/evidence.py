"""What each kind of input says about whether there is structure, and how much a model captures."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.stats import ttest_1samp, wilcoxon

from priorscope.arrays import Floats
from priorscope.covariance.objectives import LeastSquares, Objective
from priorscope.covariance.pairs import Pairs
from priorscope.covariance.replicates import errors_of_mean
from priorscope.covariance.scatter import Scatter
from priorscope.forms.verdict.candidate import Candidate
from priorscope.forms.verdict.chance import SIGNIFICANT, agreement_p_value, transitivity_p_value
from priorscope.forms.verdict.holdout import (
    EQUAL_VARIANCES,
    ONE_CLUSTER,
    likelihood_of,
    standard_error,
)
from priorscope.tables.raters import mean_of

# A model fits if it misses at most this share of what the best rival captures.
TOLERATED_SHORTFALL = 0.1
# In a matrix it may also miss no more than that rival does, down to this share.
_LEAST_SHORTFALL = 0.04
# Nats over all held-out features: odds of 400 to 1 against one cluster.
_LEAST_EVIDENCE = 6.0
# One matrix can't tell its noise from what a model misses, so a model must explain most of it.
_LEAST_EXPLAINED = 0.6
_FEATURE_BATCHES = 20


class Evidence(ABC):
    """`objective` fits models to all the data. `explainable` is the share that is not noise."""

    source: ClassVar[str]
    objective: Objective
    structured: bool
    explainable: float | None = None
    p_value: float | None = None

    @abstractmethod
    def captured(self, candidates: Sequence[Candidate]) -> dict[str, float]:
        """How much of the structure each model captures, allowing for its freedom."""

    @abstractmethod
    def fits(self, own: Candidate, candidates: Sequence[Candidate]) -> bool:
        """Whether `own` captures nearly as much as any model does."""

    def explained(self, candidate: Candidate) -> float:
        data = self.objective
        return data.pairs.explained(data.moments, candidate.fit.covariance, candidate.parameters)


class Features(Evidence):
    """`densities` are each model's, with a shared baseline, for each held-out feature."""

    source = "features"

    def __init__(self, values: Floats, densities: dict[str, Floats]) -> None:
        self.objective = likelihood_of(values)
        plain = max((densities[name] for name in (ONE_CLUSTER, EQUAL_VARIANCES)), key=np.mean)
        self.gains = {name: own - plain for name, own in densities.items()}
        self.structured = any(map(_beats_one_cluster, self.gains.values()))
        count = min(values.shape[1], _FEATURE_BATCHES)
        batches = np.array([_moments(values[:, start::count]) for start in range(count)])
        self.explainable = _reliable_share(self.objective, _noise(batches, self.objective.pairs))

    def captured(self, candidates: Sequence[Candidate]) -> dict[str, float]:
        return {name: float(gains.mean()) for name, gains in self.gains.items()}

    def fits(self, own: Candidate, candidates: Sequence[Candidate]) -> bool:
        # A fold's search may have come upon the same form by another route.
        kin = [one.name for one in candidates if own.form and one.form == own.form]
        gains = max((self.gains[name] for name in (own.name, *kin)), key=np.mean)
        best = max(self.gains.values(), key=np.mean)
        allowed = max(TOLERATED_SHORTFALL * best.mean(), standard_error(best - gains))
        if not _beats_one_cluster(gains) or best.mean() - gains.mean() > allowed:
            return False
        # Where structure is weak, held-out features alone can't tell a form from a space.
        rivals = [one.name for one in candidates if one.form is None]
        leads = all(gains.mean() >= self.gains[name].mean() for name in rivals)
        return leads or self.explained(own) >= (1 - TOLERATED_SHORTFALL) * (self.explainable or 0)


class Matrix(Evidence):
    """One matrix of `cells`, with NaN where a pair is missing, that is worth `count` features."""

    source = "cells"

    def __init__(self, cells: Floats, count: float, rng: np.random.Generator) -> None:
        self.objective = least_squares(cells, count)
        self.p_value = transitivity_p_value(self.objective.moments, self.objective.pairs, rng)
        self.structured = self.p_value <= SIGNIFICANT

    def captured(self, candidates: Sequence[Candidate]) -> dict[str, float]:
        return {one.name: self.explained(one) for one in sorted(candidates, key=self.explained)}

    def fits(self, own: Candidate, candidates: Sequence[Candidate]) -> bool:
        best = max(map(self.explained, candidates))
        allowed = min(TOLERATED_SHORTFALL * best, max(1 - best, _LEAST_SHORTFALL))
        return self.explained(own) >= max(best - allowed, self._least_explained())

    def _least_explained(self) -> float:
        if self.explainable is None:
            return _LEAST_EXPLAINED
        return (1 - 2 * TOLERATED_SHORTFALL) * self.explainable


class Raters(Matrix):
    """`ratings` is (R, N, N). Their disagreement gives the noise, unless the user set `count`."""

    source = "raters"

    def __init__(
        self, ratings: Floats, count: float, rng: np.random.Generator, *, count_given: bool
    ) -> None:
        self.objective = data = least_squares(mean_of(ratings), count)
        noise = _noise(ratings, data.pairs)
        if not count_given:
            data.noise = max(noise / max(data.pairs.degrees_of_freedom, 1), data.noise / 100)
        self.explainable = _reliable_share(data, noise)
        self.p_value = agreement_p_value(ratings, rng)
        self.structured = self.p_value <= SIGNIFICANT


def least_squares(cells: Floats, count: float) -> LeastSquares:
    given = ~np.isnan(cells)
    return LeastSquares(np.where(given, cells, np.nanmean(cells)), count, Pairs(given))


def _beats_one_cluster(gains: Floats) -> bool:
    if gains.sum() < _LEAST_EVIDENCE:
        return False
    # Ranks are not swayed by the odd binary feature that a model gets badly wrong, and the t test
    # has power with few features.
    tests = wilcoxon(gains, alternative="greater"), ttest_1samp(gains, 0, alternative="greater")
    return any(test.pvalue < SIGNIFICANT for test in tests)


def _moments(values: Floats) -> Floats:
    """Each pair's mean product; NaN if they share no feature."""
    seen = (~np.isnan(values)).astype(float)
    return np.where(seen @ seen.T > 0, Scatter.of_features(values).pairwise_moments(), np.nan)


def _noise(copies: Floats, pairs: Pairs) -> float:
    """The sum of squares that noise puts into the mean of (R, N, N), beyond the baseline."""
    return sum(map(pairs.sum_of_squares, errors_of_mean(copies)))


def _reliable_share(data: Objective, noise: float) -> float:
    return max(1 - noise / max(data.pairs.sum_of_squares(data.moments), 1e-300), 0.0)
