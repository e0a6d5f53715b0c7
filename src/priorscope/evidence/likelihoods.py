"""How targets depend on a network's outputs (N, C)."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, log_softmax, softmax

from priorscope.arrays import Floats, Integers

# Targets have variance 1. Without a ceiling, the evidence for noise-free data has no maximum.
_MOST_PRECISE = 1e8


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """`targets` is (N, C).

    Where some rows are one case, `cases` numbers each row's, and its log likelihood is weighted by
    its share of that case.
    """

    targets: Floats
    cases: Integers | None = field(default=None, kw_only=True)
    shares: Floats | None = field(default=None, kw_only=True)

    @property
    def num_cases(self) -> int:
        return len(self.targets) if self.cases is None else int(self.cases.max()) + 1

    def loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Each row's negative log likelihood (N,), and its derivative by the outputs (N, C)."""
        losses, slopes = self._loss(outputs)
        if self.shares is None:
            return losses, slopes
        return losses * self.shares, slopes * self.shares[:, None]

    def roots(self, outputs: Floats) -> Floats:
        """R (N, C, C), such that RₙᵀRₙ is the loss's Hessian by the outputs of row n."""
        roots = self._roots(outputs)
        return roots if self.shares is None else roots * np.sqrt(self.shares)[:, None, None]

    def one_row_each(self) -> Integers:
        """A row from each case, from no particular place in it."""
        if self.cases is None:
            return np.arange(len(self.targets))
        shuffled = np.random.default_rng(0).permutation(len(self.cases))
        return shuffled[np.unique(self.cases[shuffled], return_index=True)[1]]

    def shared_cases(self) -> list[Integers]:
        """The rows of each case that has several."""
        if self.cases is None:
            return []
        ends = np.cumsum(np.bincount(self.cases))[:-1]
        return [rows for rows in np.split(np.argsort(self.cases), ends) if len(rows) > 1]

    @abstractmethod
    def _loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        """`loss`, unweighted."""

    @abstractmethod
    def _roots(self, outputs: Floats) -> Floats:
        """`roots`, unweighted."""

    @abstractmethod
    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        """The derivative of log det A by the outputs, through R. `leverages` = diag(G A⁻¹ Gᵀ)."""

    def stepped(
        self, outputs: Floats, leverages: Floats, pulls: Floats, reach: float
    ) -> Likelihood:
        """With any noise level moved up the evidence. `pulls` = G A⁻¹ ∂(log det A)/∂w."""
        return self


class Bernoulli(Likelihood):
    """Two classes and one output, the log odds."""

    def _loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        loss = np.logaddexp(0, outputs) - self.targets * outputs
        return loss[:, 0], expit(outputs) - self.targets

    def _roots(self, outputs: Floats) -> Floats:
        return np.sqrt(expit(outputs) * expit(-outputs))[:, :, None]

    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        return leverages * (1 - 2 * expit(outputs))


class Categorical(Likelihood):
    """A softmax over one output per class. Targets are one-hot."""

    def _loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        logs = log_softmax(outputs, axis=1)
        return -(self.targets * logs).sum(axis=1), np.exp(logs) - self.targets

    def _roots(self, outputs: Floats) -> Floats:
        chances = softmax(outputs, axis=1)
        return np.sqrt(chances)[:, :, None] * (np.eye(outputs.shape[1]) - chances[:, None, :])

    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        return leverages - softmax(outputs, axis=1) * leverages.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Gaussian(Likelihood):
    """One output, and noise of precision `beta`."""

    beta: float
    fixed: bool = False

    def _loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        errors = outputs - self.targets
        losses = self.beta / 2 * errors[:, 0] ** 2 - math.log(self.beta / math.tau) / 2
        return losses, self.beta * errors

    def _roots(self, outputs: Floats) -> Floats:
        return np.full((len(outputs), 1, 1), np.sqrt(self.beta))

    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        return np.zeros_like(outputs)

    def stepped(self, outputs: Floats, leverages: Floats, pulls: Floats, reach: float) -> Gaussian:
        """∂ log evidence/∂ log β = (N − γ − β Σ errors² + the mode's drift)/2."""
        if self.fixed:
            return self
        errors = self.roots(outputs)[:, 0] * (outputs - self.targets)
        freedom = self.num_cases - np.sum(leverages)
        misfit, drift = np.sum(errors**2), np.vdot(pulls, errors)
        step = (freedom + drift - misfit) / max(misfit, abs(freedom) + abs(drift), 1e-9)
        return replace(self, beta=min(float(self.beta * np.exp(reach * step)), _MOST_PRECISE))
