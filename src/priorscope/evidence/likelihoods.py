"""How targets depend on a network's outputs (N, C)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax, softmax

from priorscope.arrays import Floats

# Targets have variance 1. Without a ceiling, the evidence for noise-free data has no maximum.
_MOST_PRECISE = 1e8


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """`targets` is (N, C)."""

    targets: Floats

    @abstractmethod
    def loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Each row's negative log likelihood (N,), and its derivative by the outputs (N, C)."""

    @abstractmethod
    def roots(self, outputs: Floats) -> Floats:
        """R (N, C, C), such that RₙᵀRₙ is the loss's Hessian by the outputs of row n."""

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

    def loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        loss = np.logaddexp(0, outputs) - self.targets * outputs
        return loss[:, 0], expit(outputs) - self.targets

    def roots(self, outputs: Floats) -> Floats:
        return np.sqrt(expit(outputs) * expit(-outputs))[:, :, None]

    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        return leverages * (1 - 2 * expit(outputs))


class Categorical(Likelihood):
    """A softmax over one output per class. Targets are one-hot."""

    def loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        logs = log_softmax(outputs, axis=1)
        return -(self.targets * logs).sum(axis=1), np.exp(logs) - self.targets

    def roots(self, outputs: Floats) -> Floats:
        chances = softmax(outputs, axis=1)
        return np.sqrt(chances)[:, :, None] * (np.eye(outputs.shape[1]) - chances[:, None, :])

    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        return leverages - softmax(outputs, axis=1) * leverages.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Gaussian(Likelihood):
    """One output, and noise of precision `beta`."""

    beta: float
    fixed: bool = False

    def loss(self, outputs: Floats) -> tuple[Floats, Floats]:
        errors = outputs - self.targets
        losses = (self.beta * errors[:, 0] ** 2 - np.log(self.beta / (2 * np.pi))) / 2
        return losses, self.beta * errors

    def roots(self, outputs: Floats) -> Floats:
        return np.full((len(outputs), 1, 1), np.sqrt(self.beta))

    def skew(self, outputs: Floats, leverages: Floats) -> Floats:
        return np.zeros_like(outputs)

    def stepped(self, outputs: Floats, leverages: Floats, pulls: Floats, reach: float) -> Gaussian:
        """∂ log evidence/∂ log β = (N − γ − β Σ errors² + the mode's drift)/2."""
        if self.fixed:
            return self
        errors = np.sqrt(self.beta) * (outputs - self.targets)
        freedom, misfit, drift = np.sum(1 - leverages), np.sum(errors**2), np.vdot(pulls, errors)
        step = (freedom + drift - misfit) / max(misfit, freedom + abs(drift), 1e-9)
        return replace(self, beta=min(float(self.beta * np.exp(reach * step)), _MOST_PRECISE))
