"""The Gaussian over a classifier's weights that makes its Seeger–Maurer bound smallest."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit, ndtr

from priorscope.arrays import Floats
from priorscope.bounds.formulas import seeger_maurer


@dataclass(frozen=True, eq=False)
class Posterior:
    weights: Floats
    sample_error: float
    kl: float
    bound: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Objective:
    """The bound for Q = N(weights, I) against P = N(`prior_mean`, I), one of `choices` priors.

    `towards_label` holds each scored row's unit features, turned round if its label is negative.
    `shares` say how much of one of the `cases` each row stands for.
    """

    towards_label: Floats
    shares: Floats
    cases: int
    prior_mean: Floats
    choices: int
    delta: float

    def at(self, weights: Floats) -> Posterior:
        error = min(float(self.shares @ ndtr(-self.towards_label @ weights)) / self.cases, 1.0)
        kl = float(np.sum((weights - self.prior_mean) ** 2)) / 2 + math.log(self.choices)
        bound = seeger_maurer(rows=self.cases, sample_error=error, kl=kl, delta=self.delta)
        return Posterior(weights, error, kl, bound)

    def with_gradient(self, weights: Floats) -> tuple[float, Floats]:
        """From kl(q ‖ b) = ε follows db = b(1 − b)/(b − q) · (dε + (logit b − logit q) dq)."""
        found = self.at(weights)
        error = np.clip(found.sample_error, 1e-300, 1 - 2e-12)
        bound = min(found.bound, 1 - 1e-12)
        density = np.exp(-((self.towards_label @ weights) ** 2) / 2) / math.sqrt(2 * math.pi)
        errors_saved = (self.shares * density) @ self.towards_label
        pull = weights - self.prior_mean - (logit(bound) - logit(error)) * errors_saved
        return found.bound, bound * (1 - bound) / (bound - error) * pull / self.cases

    def best(self) -> Posterior:
        found = minimize(
            self.with_gradient,
            self.prior_mean,
            method="L-BFGS-B",
            jac=True,
            options={"maxiter": 200},
        )
        return self.at(found.x)
