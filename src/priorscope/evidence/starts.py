"""Where the ascent of the evidence begins: a prior, and random weights to suit it."""

from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.likelihoods import Gaussian
from priorscope.evidence.precisions import fixed_precisions, loosened, weight_precisions
from priorscope.evidence.problem import Problem
from priorscope.evidence.wide_limit import WideLimit

_SHARPER = 25.0
_LOOSER_FOR_CLASSES = 5.0
_LOG_ODDS_VARIANCE = 6.0  # for each unit of variance in a standardised class indicator
_FIRST_OUTPUT = 0.1  # standard deviation of a flexible start's function
_SPARE_UNITS = 2  # beyond those that a pilot kept
_NOISIER = 5.0  # than a pilot, in variance


def usual_starts(problem: Problem, rng: np.random.Generator) -> list[Laplace]:
    """Random weights for smooth hidden units, and for sharp ones that can follow fast changes."""
    network, start = problem.network, _random_start(problem, rng)
    if problem.alpha is not None:
        return [replace(start, prior=fixed_precisions(network, problem.alpha))]
    if not network.hidden:
        return [start]
    sharp = loosened(start.prior, np.arange(2), _SHARPER)
    steep = start.weights * np.exp((start.prior.logs - sharp.logs) / 2)
    return [start, replace(start, prior=sharp, weights=steep)]


def classifier_starts(problem: Problem, rng: np.random.Generator) -> list[Laplace]:
    """Starts under the usual prior, a looser one, and the one that suits the wide limit.

    Labels say less than numbers. Under the usual prior a classifier starts linear and stays so,
    and under a loose one it can memorise noise. The evidence has a local peak at each.
    """
    usual = _random_start(problem, rng)
    shared = np.arange(2 * len(problem.network.hidden) + 2)
    starts = [usual, replace(usual, prior=loosened(usual.prior, shared, _LOOSER_FOR_CLASSES))]
    if limit := problem.wide_limit:
        output = limit.output * _LOG_ODDS_VARIANCE
        starts.append(_scaled_start(problem, rng, limit.inputs, limit.bias, output, limit.noise))
    return starts


def flexible_starts(problem: Problem, limit: WideLimit, rng: np.random.Generator) -> list[Laplace]:
    """One start under the prior that suits the wide limit, and one under a loose prior.

    A wave or a bump is a small difference between large units. The usual prior forbids that, so
    the curve is taken for noise, and the evidence has a local peak there.
    """
    sharp = np.full(len(limit.inputs), _SHARPER)
    return [
        _scaled_start(problem, rng, limit.inputs, limit.bias, limit.output, limit.noise),
        _scaled_start(problem, rng, sharp, _SHARPER, _SHARPER, limit.noise),
    ]


def guided_start(problem: Problem, pilot: Laplace, rng: np.random.Generator) -> Laplace:
    """Fresh weights under the precisions that a `pilot` found, with some more units than it kept.

    The noise starts higher than the pilot's, so that broad features are fitted first.
    """
    kept, (inputs, *most, outputs) = pilot.network.hidden, problem.network.sizes
    hidden = np.minimum(most, np.add(kept, _SPARE_UNITS))
    network = replace(problem.network, sizes=(inputs, *hidden.tolist(), outputs))
    start = _random_start(replace(problem, network=network), rng)
    factors, depth = start.prior.factors.copy(), len(kept)
    shared = len(factors) - problem.prune * hidden.sum()
    factors[:shared] = pilot.prior.factors[:shared]
    factors[2 : 2 * depth + 1 : 2] += np.log(most / hidden)  # The base precision counts the units.
    prior = replace(start.prior, factors=factors)
    weights = start.weights * np.exp((start.prior.logs - prior.logs) / 2)
    last = network.layers(weights)[-1]
    last *= _FIRST_OUTPUT / np.linalg.norm(last)
    likelihood = pilot.likelihood
    if isinstance(likelihood, Gaussian) and not likelihood.fixed:
        likelihood = replace(likelihood, beta=likelihood.beta / _NOISIER)
    return replace(pilot, network=network, prior=prior, weights=weights, likelihood=likelihood)


def _random_start(problem: Problem, rng: np.random.Generator) -> Laplace:
    labelled = not isinstance(problem.likelihood, Gaussian)
    prior = weight_precisions(problem.network, problem.groups, problem.prune, pooled=labelled)
    return Laplace(
        inputs=problem.inputs,
        likelihood=problem.likelihood,
        network=problem.network,
        prior=prior,
        weights=rng.normal(size=problem.network.num_weights) * np.exp(-prior.logs / 2),
        # The residuals of labels never average away: they all ask for larger weights.
        exact_drift=labelled and bool(problem.network.hidden),
    )


def _scaled_start(
    problem: Problem,
    rng: np.random.Generator,
    inputs: Floats,
    bias: float,
    output: float,
    noise: float,
) -> Laplace:
    """The usual prior's variances are multiplied by `inputs` (D,), `bias` and `output`."""
    start, depth = _random_start(problem, rng), len(problem.network.hidden)
    logs = np.log(inputs)
    prior = loosened(start.prior, [0, 1, 2 * depth], np.array([np.exp(logs.mean()), bias, output]))
    if problem.groups is not None:
        groups = np.unique(problem.groups, return_inverse=True)[1]
        own = np.bincount(groups, logs - logs.mean()) / np.bincount(groups)
        prior = loosened(prior, 2 * depth + 2 + np.arange(len(own)), np.exp(own))
    weights = start.weights * np.exp((start.prior.logs - prior.logs) / 2)
    problem.network.layers(weights)[-1][:] *= _FIRST_OUTPUT / np.sqrt(output)
    likelihood = problem.likelihood
    if isinstance(likelihood, Gaussian) and not likelihood.fixed:
        likelihood = replace(likelihood, beta=max(likelihood.beta, 1 / noise))
    return replace(start, prior=prior, weights=weights, likelihood=likelihood, exact_drift=True)
