"""Fitting a Gaussian prior to a learner's answers, by penalised least squares.

Σ is a pattern, plus a covariance that all pairs share, plus each object's own variance. An answer
is a multiple of the posterior mean, plus a level for the object that was asked about. Where the
questions are yes-or-no, the posterior mean first passes through a sigmoid.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from priorscope.arrays import Floats, Integers
from priorscope.implied.answers import Answers
from priorscope.implied.kriging import Design, covariance_gradient, posterior_means
from priorscope.implied.patterns import Factors, Pattern

# A point holds these, then each object's log variance about the common one, then the pattern's.
SHARED, VARIANCE, STEEPNESS, MIDDLE = range(4)
_NUM_COMMON = 4
_COMMON_START = (0.0, -1.0, 0.0, 0.0)
_LOG_LIMIT = 9.0  # Keeps Σ far from singular.

# Precisions of the parameters' Gaussian priors.
_COMMON_PRECISION, _VARIANCE_PRECISION = 0.25, 1.0
_GEOMETRY_PRECISION, _FACTOR_PRECISION = 0.1, 4.0

_MOST_STEPS = 100
_TOLERANCE = 1e-5  # of the answers' variance


@dataclass(frozen=True, eq=False)
class Prior:
    """A fitted `covariance`, with the `slope` and `levels` that turn its beliefs into answers."""

    pattern: Pattern
    point: Floats
    covariance: Floats
    slope: float
    levels: Floats

    @property
    def own(self) -> Floats:
        """The pattern's parameters."""
        return self.point[_NUM_COMMON + len(self.levels) :]

    def predict(self, answers: Answers) -> Floats:
        """For each cell."""
        beliefs = posterior_means(self.covariance, design_of(answers))
        if answers.yes_or_no:
            beliefs = _sigmoid(self.point, beliefs)
        return self.slope * beliefs + self.levels[answers.targets]


def design_of(answers: Answers) -> Design:
    return Design(answers.shown, answers.values, answers.counts, answers.starts, answers.targets)


def _sigmoid(point: Floats, means: Floats) -> Floats:
    return np.tanh(np.exp(point[STEEPNESS]) * (means - point[MIDDLE]))


class Fitter:
    """Fits priors to one set of `answers`."""

    def __init__(self, answers: Answers) -> None:
        self.answers, self.design, self.size = answers, design_of(answers), answers.size
        self._asked = np.bincount(answers.targets, answers.weights, self.size)
        self._residuals = self._beyond_levels(answers.means)
        self._scale = answers.total * answers.variance * answers.inductive_share or 1.0

    @cached_property
    def alike(self) -> Prior:
        """All pairs covary alike. Objects may still differ in their level, and in their weight."""
        return self.fit(Factors(self.size), np.zeros(0), even=False)

    @cached_property
    def free(self) -> Prior:
        """Any covariance, from how the errors of `alike` go with each shown object's value."""
        answers = self.answers
        errors = np.zeros((len(answers.counts), self.size))
        errors[answers.questions, answers.targets] = answers.means - self.alike.predict(answers)
        values = np.zeros(errors.shape)
        np.add.at(values, (np.arange(len(values))[:, None], answers.shown), answers.values)
        moments = errors.T @ values
        variances, axes = np.linalg.eigh(moments + moments.T)
        start = axes * np.sqrt(np.maximum(variances / (variances[-1] or 1.0), 0) + 0.01)
        return self.fit(Factors(self.size), start.ravel(), even=False)

    def fit(self, pattern: Pattern, start: Floats, *, even: bool) -> Prior:
        """From the pattern's parameters `start`. If `even`, objects have one own variance."""
        point = np.concatenate([_COMMON_START, np.zeros(self.size), start])
        return self.descend(pattern, point, even=even)

    def descend(
        self, pattern: Pattern, point: Floats, *, even: bool, fixed: Integers | None = None
    ) -> Prior:
        """From a whole point, which keeps its values at the places that are `fixed`."""
        moves = np.ones(len(point))
        moves[_NUM_COMMON : _NUM_COMMON + self.size] = not even
        if fixed is not None:
            moves[fixed] = 0.0

        def objective(point: Floats) -> tuple[float, Floats]:
            loss, gradient = self.objective(point, pattern)
            return loss, moves * gradient

        options = {"maxiter": _MOST_STEPS, "ftol": _TOLERANCE, "gtol": 0}
        found = minimize(objective, point, method="L-BFGS-B", jac=True, options=options)
        covariance = self._covariance(found.x, pattern(found.x[_NUM_COMMON + self.size :])[0])
        _, beliefs = self._beliefs(found.x, covariance)
        slope, _ = self._regress(beliefs)
        levels = self._levels(self.answers.means - slope * beliefs)
        return Prior(pattern, found.x, covariance, slope, levels)

    def objective(self, point: Floats, pattern: Pattern) -> tuple[float, Floats]:
        """The squared error and the penalty, as shares of the sum of squares beyond the levels."""
        answers, own = self.answers, slice(_NUM_COMMON, _NUM_COMMON + self.size)
        matrix, backward = pattern(point[own.stop :])
        covariance = self._covariance(point, matrix)
        means, beliefs = self._beliefs(point, covariance)
        slope, errors = self._regress(beliefs)
        weighted = answers.weights * errors / self._scale
        loss = weighted @ (answers.means - answers.mean - slope * beliefs)

        gradient, by_mean = np.zeros(len(point)), -2 * slope * weighted
        if answers.yes_or_no:
            by_mean *= np.exp(point[STEEPNESS]) * (1 - beliefs**2)
            gradient[STEEPNESS] = by_mean @ (means - point[MIDDLE])
            gradient[MIDDLE] = -by_mean.sum()
        by_cell = covariance_gradient(covariance, self.design, by_mean)
        by_cell = (by_cell + by_cell.T) / 2
        shared, variances = self._variances(point)
        gradient[SHARED] = shared * by_cell.sum()
        gradient[VARIANCE] = variances @ by_cell.diagonal()
        gradient[own] = variances * by_cell.diagonal()
        gradient[own.stop :] = backward(by_cell)

        precision = _FACTOR_PRECISION if isinstance(pattern, Factors) else _GEOMETRY_PRECISION
        pull = precision * point
        pull[: own.start] = _COMMON_PRECISION * point[: own.start]
        pull[own] = _VARIANCE_PRECISION * point[own]
        return float(loss + pull @ point / answers.total), gradient + 2 * pull / answers.total

    def _variances(self, point: Floats) -> tuple[float, Floats]:
        """The covariance that all pairs share, and each object's own variance."""
        logs = np.append(point[SHARED], point[VARIANCE] + point[_NUM_COMMON:][: self.size])
        variances = np.exp(logs.clip(-_LOG_LIMIT, _LOG_LIMIT))
        return variances[0], variances[1:]

    def _covariance(self, point: Floats, pattern: Floats) -> Floats:
        shared, variances = self._variances(point)
        return pattern + shared + np.diag(variances)

    def _beliefs(self, point: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """The posterior means, and what the answers should be a multiple of."""
        means = posterior_means(covariance, self.design)
        return means, _sigmoid(point, means) if self.answers.yes_or_no else means

    def _regress(self, beliefs: Floats) -> tuple[float, Floats]:
        """The best slope, and the errors that it leaves once the levels are fitted too."""
        varying = self._beyond_levels(beliefs)
        weighted = self.answers.weights * beliefs
        slope = float(weighted @ self._residuals / (weighted @ varying + 1e-9))
        return slope, self._residuals - slope * varying

    def _levels(self, cells: Floats) -> Floats:
        """Each object's mean, shrunk towards the others' by up to one more answer."""
        sums = np.bincount(self.answers.targets, self.answers.weights * cells, self.size)
        shrunk = self._asked + self.answers.inductive_share
        overall = (sums / shrunk).sum() / (self._asked / shrunk).sum()
        return (sums + self.answers.inductive_share * overall) / shrunk

    def _beyond_levels(self, cells: Floats) -> Floats:
        return cells - self._levels(cells)[self.answers.targets]
