"""Laplace's approximation around one set of weights: its evidence, and the ways to improve it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from priorscope.arrays import Floats
from priorscope.evidence.curvature import Covariance, RowCurvature, WeightCurvature
from priorscope.evidence.leaving_out import without_case
from priorscope.evidence.likelihoods import Likelihood
from priorscope.evidence.network import Batch, Network, Pass, row_blocks
from priorscope.evidence.precisions import Precisions
from priorscope.numerics.lbfgs import descend

_MODE_TOLERANCE = 0.01  # nats of log posterior still to be gained, per 1,000 rows
_CACHED_WIDTH = 1024  # gives blocks of rows whose activities stay in the processor's cache
_REFINEMENTS = 20
_FLATTEST = 0.05  # of the Gauss–Newton curvature
_STEPS = 64  # of descent, before the curvature is too stale to help


@dataclass(frozen=True, kw_only=True, eq=False)
class Laplace:
    """A network on its data, with the Gaussian that approximates its posterior (MacKay, 1992).

    `exact_drift` follows the mode's response to the precisions by the exact Hessian. Gauss–Newton's
    leaves out a term in the residuals, which matters where a loose prior all but interpolates.
    """

    inputs: Floats
    likelihood: Likelihood
    network: Network
    prior: Precisions
    weights: Floats
    exact_drift: bool = False

    @cached_property
    def alphas(self) -> Floats:
        """Each weight's prior precision."""
        return np.exp(self.prior.logs)

    @cached_property
    def outputs(self) -> Floats:
        return Pass(self.network, self.weights, self.inputs).outputs

    @cached_property
    def curvature(self) -> WeightCurvature | RowCurvature:
        form = RowCurvature if self.outputs.size < len(self.weights) else WeightCurvature
        return form((at.jacobian(signals) for at, signals in self._blocks()), self.alphas)

    @cached_property
    def determined(self) -> Floats:
        """How far the data fix each weight, from 0 to 1. The sum is MacKay's γ."""
        return np.clip(1 - self.alphas * self.curvature.variances(), 0, 1)

    @property
    def log_likelihood(self) -> float:
        return -float(self.likelihood.loss(self.outputs)[0].sum())

    @property
    def log_occam(self) -> float:
        """log [p(w) det(A/2π)^(−½)]."""
        twice = self.prior.logs.sum() - self.alphas @ self.weights**2
        return float(twice - self.curvature.log_determinant) / 2

    @property
    def log_evidence(self) -> float:
        return self.log_likelihood + self.log_occam

    @property
    def score(self) -> float:
        """What fitting maximises: the log evidence, plus the precisions' weak log hyperprior."""
        return self.log_evidence + self.prior.log_hyperprior

    @property
    def log_marginal(self) -> float:
        """The log evidence with the precisions integrated out, by Laplace's method again.

        Unlike the score, it pays for each precision that was tuned.
        """
        stiffness = np.maximum(self.alphas * self.weights**2, self.determined) / 2
        return self.score + self.prior.log_occam(stiffness)

    @property
    def shortfall(self) -> float:
        """The log posterior that a Gauss–Newton step expects to gain: zero at a mode."""
        whitened = self.curvature.times_root(self.energy(self.weights)[1])
        return float(whitened @ whitened) / 2

    @property
    def converged(self) -> bool:
        return self.shortfall < _MODE_TOLERANCE * max(1, len(self.inputs) / 1000)

    def energy(self, weights: Floats) -> tuple[float, Floats]:
        """The negative log posterior, up to a constant, and its gradient."""
        return self.energy_function()(weights)

    def energy_function(self) -> Callable[[Floats], tuple[float, Floats]]:
        """`energy`, for many calls. It holds every unit's activity on every row."""
        blocks, alphas = list(row_blocks(len(self.inputs), _CACHED_WIDTH)), self.alphas
        batches = [(Batch(self.network, self.inputs[rows]), rows) for rows in blocks]
        outputs = np.empty((len(self.inputs), self.network.sizes[-1]))

        def energy(weights: Floats) -> tuple[float, Floats]:
            for batch, rows in batches:
                outputs[rows] = batch.outputs(weights)
            losses, slopes = self.likelihood.loss(outputs)
            gradient = alphas * weights
            value = float(losses.sum() + gradient @ weights / 2)
            for batch, rows in batches:
                gradient += batch.gradient(slopes[rows])
            return value, gradient

        return energy

    def descended(self, guide: Laplace | None = None) -> Laplace:
        """Nearer the mode, by L-BFGS in coordinates that `guide`'s curvature (or ours) makes round.

        A step costs O(NP + P²), so one O(NP²) factorisation serves many of them.
        """
        curvature, energy = (guide or self).curvature, self.energy_function()

        def whitened_energy(position: Floats) -> tuple[float, Floats]:
            value, gradient = energy(self.weights + curvature.root_times(position))
            return value, curvature.times_root(gradient)

        found = descend(whitened_energy, len(self.weights), _STEPS, _MODE_TOLERANCE / 1e5)
        return replace(self, weights=self.weights + curvature.root_times(found))

    def settled(self, rounds: int) -> Laplace:
        """At the mode, if `rounds` of descent reach it."""
        state = self
        for _ in range(rounds):
            if state.converged:
                break
            state = state.descended()
        return state

    def polished(self) -> Laplace:
        """After one Newton step, which lands exactly on the mode of a linear regression."""
        step = self.curvature.solve(self.energy(self.weights)[1][None])[0]
        best = min(self.weights - step, self.weights, key=lambda weights: self.energy(weights)[0])
        return replace(self, weights=best)

    def reestimated(self, reach: float, *, noise_only: bool = False) -> Laplace:
        """With all precisions moved up the evidence, and the weights following them.

        For a weight, ∂ log evidence/∂ log α = (γ − αw² + αw u)/2, with u = H⁻¹ ∂(log det A)/∂w.
        MacKay's update is the first two terms. The third allows for the mode moving, and the
        curvature with it; without it the updates run on past the evidence's peak.
        """
        leverages, volume_gradient = self.volume_terms
        if self.exact_drift:
            pull = self.exact_solve(volume_gradient)
        else:
            pull = self.curvature.solve(volume_gradient[None])[0]
        size, drift = self.alphas * self.weights**2, self.alphas * self.weights * pull
        slopes = (self.determined + drift - size) / 2
        stiffness = np.maximum(size, self.determined + np.abs(drift)) / 2
        pulls = np.concatenate([at.jacobian(signals) @ pull for at, signals in self._blocks()])
        moved = replace(
            self,
            prior=self.prior if noise_only else self.prior.stepped(slopes, stiffness, reach),
            likelihood=self.likelihood.stepped(
                self.outputs, leverages, pulls.reshape(leverages.shape), reach
            ),
        )
        return moved.descended(guide=self)

    def exact_solve(self, vector: Floats) -> Floats:
        """H⁻¹ `vector`, for the exact Hessian H, by conjugate gradients that A preconditions.

        Away from a mode H may not be positive, and the search stops there.
        """
        curvature, energy = self.curvature, self.energy_function()
        gradient = energy(self.weights)[1]
        residual = curvature.times_root(vector)
        found, direction, first = np.zeros_like(residual), residual, residual @ residual
        for _ in range(_REFINEMENTS):
            if (size := residual @ residual) <= 1e-4 * first:
                break
            step = 1e-5 / np.linalg.norm(direction)
            moved = energy(self.weights + step * curvature.root_times(direction))[1]
            product = curvature.times_root(moved - gradient) / step
            if (bend := direction @ product) < _FLATTEST * (direction @ direction):
                break
            found, residual = found + size / bend * direction, residual - size / bend * product
            direction = residual + (residual @ residual) / size * direction
        return curvature.root_times(found if found.any() else residual)

    def left_out(self) -> tuple[Floats, Floats]:
        """Each row's output mean (N, C) and covariance (N, C, C), had its case not been seen.

        The case's own terms are divided out of the Gaussian, so nothing is refitted.
        """
        _, seen = linearised(self.network, self.weights, self.curvature.covariance(), self.inputs)
        roots = self.likelihood.roots(self.outputs)
        # The floor keeps a row that is fitted exactly from dividing by zero.
        remaining = (1 + 1e-9) * np.eye(seen.shape[1]) - seen @ roots.mT @ roots
        unseen = np.linalg.solve(remaining, seen)
        slopes = self.likelihood.loss(self.outputs)[1]
        shifts = np.einsum("ncd,nd->nc", unseen, slopes)
        for rows in self.likelihood.shared_cases():
            jacobian = _jacobians(Pass(self.network, self.weights, self.inputs[rows]))
            whitened = np.apply_along_axis(self.curvature.times_root, -1, jacobian)
            shifts[rows], unseen[rows] = without_case(whitened, roots[rows], slopes[rows])
        return self.outputs + shifts, np.asarray(unseen, float)

    @cached_property
    def volume_terms(self) -> tuple[Floats, Floats]:
        """The leverages diag(G A⁻¹ Gᵀ), as (N, C), and ∂(log det A)/∂w."""
        parts, gradient = list[Floats](), np.zeros_like(self.weights)
        for at, signals in self._blocks():
            jacobian = at.jacobian(signals)
            directions = self.curvature.solve_own(jacobian, sum(map(len, parts)))
            parts.append(np.einsum("np,np->n", jacobian, directions))
            gradient += 2 * at.hessian_product(signals, directions)
        leverages = np.clip(np.concatenate(parts), 0, 1).reshape(self.outputs.shape)
        skew = self.likelihood.skew(self.outputs, leverages)
        gradient += Pass(self.network, self.weights, self.inputs).gradient(skew)
        return leverages, gradient

    def _blocks(self) -> Iterator[tuple[Pass, Floats]]:
        """Passes and signals whose Jacobians are G's rows: one for each case and output."""
        roots = self.likelihood.roots(self.outputs)
        cases, outputs = self.outputs.shape
        for rows in row_blocks(cases, outputs * len(self.weights)):
            inputs = np.repeat(self.inputs[rows], outputs, axis=0)
            yield Pass(self.network, self.weights, inputs), roots[rows].reshape(-1, outputs)


def linearised(
    network: Network, weights: Floats, covariance: Covariance, inputs: Floats
) -> tuple[Floats, Floats]:
    """The outputs' mean (N, C) and covariance (N, C, C), to first order in the weights."""
    means, spreads = [], []
    for rows in row_blocks(len(inputs), network.sizes[-1] * len(weights)):
        at = Pass(network, weights, inputs[rows])
        means.append(at.outputs)
        spreads.append(covariance.project(_jacobians(at)))
    return np.concatenate(means), np.concatenate(spreads)


def _jacobians(at: Pass) -> Floats:
    """Each output's derivative by the weights: (N, C, P)."""
    identity = np.eye(at.outputs.shape[1])
    return np.stack([at.jacobian(np.broadcast_to(one, at.outputs.shape)) for one in identity], 1)
