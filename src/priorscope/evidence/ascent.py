"""Climbing the evidence from random weights."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.likelihoods import Gaussian
from priorscope.evidence.problem import Problem
from priorscope.evidence.pruning import weakest_units, without, without_idle_units
from priorscope.evidence.starts import (
    classifier_starts,
    flexible_starts,
    guided_start,
    usual_starts,
)

_NOISE_ROUNDS = 7
_FREE_ROUNDS = 14
_REMOVALS = 12
_SETTLING_ROUNDS = 60
_GUARDED_ROUNDS = 6
_LINEAR_ROUNDS = 200
# The noise, free and guarded rounds of a network that follows a pilot.
_FOLLOWING_ROUNDS = 2, 7, 2

_REACH = 0.8  # the most that a log precision moves in a round
_UNIT_COST = 1.0  # nats: a geometric prior on size, so that ties go to the smaller network
_HANDICAP = 0.1  # nats a case
_DECISIVE = 3.0  # nats
_CLEARLY = 1.5  # standard errors


def maximise_evidence(problem: Problem, rng: np.random.Generator, *, shrink: bool) -> Laplace:
    """The best converged mode found, with its precisions.

    `shrink` tries removing hidden units that are in use, as well as those that fall idle.
    """
    if not problem.network.hidden:
        return _climb(_from_usual_starts(problem, rng), _LINEAR_ROUNDS, tolerance=1e-6).polished()
    ceiling = -np.inf
    if isinstance(problem.likelihood, Gaussian) or problem.alpha is not None:
        state = _from_usual_starts(problem, rng)
        ceiling = _ceiling(problem, state)
        if problem.wide_limit and ceiling > -np.inf:
            states = [state, *_ascended(flexible_starts(problem, problem.wide_limit, rng), problem)]
            state = max(states, key=lambda each: (_rank(each, ceiling), each.score))
    else:
        states = _ascended(classifier_starts(problem, rng), problem)
        state = max(states, key=lambda each: each.log_marginal)
    if shrink:
        state = _remove_units(state, ceiling)
    return _climb(state, _GUARDED_ROUNDS, tolerance=0.05)


def follow(problem: Problem, pilot: Laplace, rng: np.random.Generator, *, shrink: bool) -> Laplace:
    """Another mode, found in far fewer rounds since its precisions start from the `pilot`'s."""
    noise, free, guarded = _FOLLOWING_ROUNDS
    state = _warmed_up(guided_start(problem, pilot, rng), noise)
    state = _alternate(state, free, prune=problem.prune)
    if shrink:
        state = _remove_units(state, _ceiling(problem, state))
    return _climb(state, guarded, tolerance=0.05)


def _ceiling(problem: Problem, state: Laplace) -> float:
    """How far a mode's symmetric copies may lift it: not at all, if it beats the wide limit."""
    limit = problem.wide_limit if isinstance(problem.likelihood, Gaussian) else None
    in_doubt = limit and state.score < limit.log_evidence + _DECISIVE
    return limit.log_evidence - _DECISIVE if limit and in_doubt else -np.inf


def most_promising(problem: Problem, pilots: list[Laplace]) -> Laplace:
    if not isinstance(problem.likelihood, Gaussian):
        return max(pilots, key=lambda each: each.log_marginal)
    return max(pilots, key=lambda each: (_rank(each, _ceiling(problem, each)), each.score))


def _from_usual_starts(problem: Problem, rng: np.random.Generator) -> Laplace:
    """A later start takes over if it is clearly ahead after warming up."""
    state, *others = map(_warmed_up, usual_starts(problem, rng))
    for other in others:
        if other.score > state.score + _HANDICAP * state.likelihood.num_cases:
            state = other
    return _alternate(state, _FREE_ROUNDS, prune=problem.prune)


def _ascended(starts: list[Laplace], problem: Problem) -> list[Laplace]:
    return [_alternate(_warmed_up(each), _FREE_ROUNDS, prune=problem.prune) for each in starts]


def _rank(state: Laplace, ceiling: float) -> float:
    """The score with a mode's symmetric copies, which the trivial mode lacks."""
    return state.network.with_copies(state.score, ceiling)


def _warmed_up(state: Laplace, rounds: int = _NOISE_ROUNDS) -> Laplace:
    """The weights and the noise level move first, under the starting prior.

    Judged too early, units that carry fine structure look idle, and once shrunk they don't return.
    """
    state = state.descended().descended()
    if isinstance(state.likelihood, Gaussian):
        for _ in range(rounds):
            state = state.reestimated(1.0, noise_only=True)
    return state


def _alternate(state: Laplace, rounds: int, *, prune: bool) -> Laplace:
    """Move precisions and weights in turn, waiting for neither to converge."""
    for _ in range(rounds):
        state = state.reestimated(_REACH)
        if prune:
            state = without_idle_units(state)
    return state


def _remove_units(state: Laplace, ceiling: float) -> Laplace:
    """Try the network without its weakest units, in batches that halve when they fail.

    One mode's evidence undervalues a wide network, which has many more modes than a narrow one.
    So a removal must also leave the leave-one-out loss not clearly worse than it was at first,
    and must not lose the rank for which its start was chosen.
    """
    first, batch = state, sum(state.network.hidden) // 4
    reference = _left_out_losses(first, first)
    for _ in range(_REMOVALS):
        units = weakest_units(state)[: max(batch, 1)]
        if not len(units):
            break
        trial = _alternate(without(state, units).descended(), 2, prune=True)
        harm = _left_out_losses(trial, first) - reference
        harmless = harm.mean() <= _CLEARLY * harm.std() / np.sqrt(len(harm))
        harmless &= _rank(trial, ceiling) >= min(_rank(first, ceiling), ceiling)
        if harmless and _net_score(trial) > _net_score(state):
            state, batch = trial, min(batch, sum(trial.network.hidden) // 3)
        elif len(units) == 1:
            break
        else:
            batch = len(units) // 2
    return state


def _net_score(state: Laplace) -> float:
    return state.score - _UNIT_COST * sum(state.network.hidden)


def _left_out_losses(state: Laplace, judge: Laplace) -> Floats:
    """One for each case."""
    losses, cases = judge.likelihood.loss(state.left_out()[0])[0], judge.likelihood.cases
    return losses if cases is None else np.bincount(cases, losses).astype(float)


def _climb(state: Laplace, rounds: int, tolerance: float) -> Laplace:
    """Go from mode to mode, keeping a step only if the evidence at the new mode is higher."""
    state, reach = state.settled(_SETTLING_ROUNDS), _REACH
    for _ in range(rounds):
        trial = state.reestimated(reach).settled(_SETTLING_ROUNDS // 10)
        gain = trial.score - state.score
        if gain > 0 and trial.converged >= state.converged:
            state = trial
        else:
            reach /= 3
        if abs(gain) < tolerance or reach < 0.1:
            break
    return state
