"""One network of a committee: how it is fitted, and what is kept of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.evidence.ascent import follow, maximise_evidence
from priorscope.evidence.curvature import Covariance
from priorscope.evidence.laplace import Laplace, linearised
from priorscope.evidence.likelihoods import Gaussian, Likelihood
from priorscope.evidence.network import Network, Pass
from priorscope.evidence.precisions import fixed_precisions
from priorscope.evidence.problem import Problem
from priorscope.tasks.seeds import task_rng

_SHRINK_EVERY = 5
_ALPHA_SCALES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Member:
    """A posterior mode and the Gaussian around it, for standardised inputs and targets.

    `alphas` holds each weight's prior precision, and `beta` the noise precision of a regression.
    `sensitivity` (D,) is the output's mean squared change for a standard deviation of each input.
    """

    network: Network
    weights: Floats
    alphas: Floats
    beta: float | None
    covariance: Covariance
    sensitivity: Floats
    log_likelihood: float
    log_occam: float
    effective_parameters: float
    converged: bool

    @property
    def log_evidence(self) -> float:
        return self.log_likelihood + self.log_occam

    def outputs(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The outputs' means and variances, each (N, C), without the noise."""
        means, covariances = linearised(self.network, self.weights, self.covariance, inputs)
        return means, _variances(covariances)

    def mode(self, inputs: Floats, likelihood: Likelihood) -> Laplace:
        """Back on its training data, with its precisions fixed."""
        if isinstance(likelihood, Gaussian) and self.beta is not None:
            likelihood = replace(likelihood, beta=self.beta)
        return Laplace(
            inputs=inputs,
            likelihood=likelihood,
            network=self.network,
            prior=fixed_precisions(self.network, self.alphas),
            weights=self.weights,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """The evidence's two factors when every prior precision is multiplied by each of `scales`."""

    scales: Floats
    log_likelihood: Floats
    log_occam: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Restart:
    """A member, with its leave-one-out `means` and `variances` (N, C) on the training rows.

    `log_marginal` is its evidence for standardised targets, with the precisions integrated out.
    `mode` has the precisions as factors, for other restarts to follow.
    """

    member: Member
    log_marginal: float
    means: Floats
    variances: Floats
    mode: Laplace


def fit_member(problem: Problem, seed: int, restart: int, pilot: Laplace | None = None) -> Restart:
    """Fit one network from random weights, with any `pilot`'s precisions to start from.

    Some restarts look for the fewest hidden units that will do, and usually end with the most
    evidence. The others keep their spare units, which makes the committee predict better.
    """
    shrink = problem.prune and restart % _SHRINK_EVERY == 0
    rng = task_rng(seed, "evidence", restart)
    if pilot:
        mode = follow(problem, pilot, rng, shrink=shrink)
    else:
        mode = maximise_evidence(problem, rng, shrink=shrink)
    member = Member(
        network=mode.network,
        weights=mode.weights,
        alphas=mode.alphas,
        beta=mode.likelihood.beta if isinstance(mode.likelihood, Gaussian) else None,
        covariance=mode.curvature.covariance(),
        sensitivity=_sensitivity(mode),
        log_likelihood=mode.log_likelihood + problem.log_units,
        log_occam=mode.log_occam,
        effective_parameters=float(mode.determined.sum()),
        converged=mode.converged,
    )
    means, covariances = mode.left_out()
    return Restart(
        member=member,
        log_marginal=mode.log_marginal,
        means=means,
        variances=_variances(covariances),
        mode=replace(mode),  # Without its large cached matrices.
    )


def alpha_profile(problem: Problem, member: Member) -> Profile:
    """Follow a member's mode outwards as its prior is loosened and tightened."""
    fitted = member.mode(problem.inputs, problem.likelihood)
    factors = {1.0: (fitted.log_likelihood, fitted.log_occam)}
    middle = _ALPHA_SCALES.index(1.0)
    for path in (_ALPHA_SCALES[middle + 1 :], _ALPHA_SCALES[middle - 1 :: -1]):
        state = fitted
        for scale in path:
            scaled = fixed_precisions(member.network, member.alphas * scale)
            state = replace(state, prior=scaled).settled(3)
            factors[scale] = (state.log_likelihood, state.log_occam)
    fits, occams = np.transpose([factors[scale] for scale in _ALPHA_SCALES])
    scales = np.array(_ALPHA_SCALES)
    return Profile(scales=scales, log_likelihood=fits + problem.log_units, log_occam=occams)


def _contrasts(outputs: int) -> Floats:
    """A softmax ignores a shift common to its outputs, so each is taken against their mean."""
    return np.eye(outputs) - (1 / outputs if outputs > 1 else 0)


def _variances(covariances: Floats) -> Floats:
    contrasts = _contrasts(covariances.shape[1])
    return np.maximum(((covariances @ contrasts) * contrasts).sum(axis=1), 0)


def input_slopes(at: Pass) -> Iterator[Floats]:
    """Each output's derivative by the inputs: (N, D)."""
    for contrast in _contrasts(at.outputs.shape[1]):
        yield at.input_gradient(np.broadcast_to(contrast, at.outputs.shape))


def _sensitivity(mode: Laplace) -> Floats:
    slopes = input_slopes(Pass(mode.network, mode.weights, mode.inputs))
    return sum(np.mean(slope**2, axis=0) for slope in slopes) * mode.inputs.var(axis=0)
