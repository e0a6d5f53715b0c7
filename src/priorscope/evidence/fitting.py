"""Fitting a committee to a prepared problem."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import require_count
from priorscope.evidence.ascent import most_promising
from priorscope.evidence.bayes_factor import log_bayes_factor
from priorscope.evidence.committee import Committee
from priorscope.evidence.extrapolation import training_range
from priorscope.evidence.forecasts import ErrorBars, fit_error_bars, fit_sharpening
from priorscope.evidence.likelihoods import Gaussian
from priorscope.evidence.linear_rival import linear_rival, without_hidden_layers
from priorscope.evidence.members import Member, Restart, alpha_profile, fit_member
from priorscope.evidence.preparing import Prepared, hidden_sizes
from priorscope.evidence.problem import Problem
from priorscope.evidence.result import EvidenceResult
from priorscope.evidence.wide_limit import WidePosterior, wide_posterior
from priorscope.tables.seen import seen_cases
from priorscope.tasks.batches import one_thread
from priorscope.tasks.runner import Key, Runner

MAX_RESTARTS = 200
_PILOTS = (1, 2)  # Restart 0 sheds units that the others would miss.


def restart_tasks(problem: Problem, count: int, seed: int) -> dict[Key, tuple[Any, ...]]:
    """Arguments for `fit_member`. With no hidden units there is one mode, and so one task."""
    count = require_count("The number of networks", count, most=MAX_RESTARTS)
    restarts = range(count if problem.network.hidden else 1)
    return {(at,): (problem, seed, at) for at in restarts}


def fit_committee(
    problem: Problem, settings: Mapping[str, Any], seed: int, runner: Runner
) -> list[Restart]:
    """The restarts; and first, for a classifier that the user left open, its linear rival.

    Most of a fit goes into finding the precisions. So two pilots do, and the rest start from there.
    """
    tasks = restart_tasks(problem, settings["committee"], seed)
    guided = problem.alpha is None and len(tasks) > max(_PILOTS) + 1
    first = {key: tasks[key] for key in tasks if key[0] in _PILOTS or not guided}
    if not isinstance(problem.likelihood, Gaussian) and _left_open(settings):
        first = {("linear",): (without_hidden_layers(problem), seed, 0), **first}
    fits = runner.map("Fitting networks", fit_member, first)
    if guided:
        with one_thread():
            pilot = replace(most_promising(problem, [fits[at,].mode for at in _PILOTS]))
        rest = {key: (*tasks[key], pilot) for key in tasks if key not in fits}
        fits |= runner.map("Fitting the rest of the committee", fit_member, rest)
    return [fits[key] for key in (("linear",), *tasks) if key in fits]


def build_result(
    prepared: Prepared,
    fits: list[Restart],
    *,
    seed: int,
    settings: Mapping[str, Any],
    named_columns: bool,
) -> EvidenceResult:
    """Join the fits of `fit_committee` into a committee, and see how well it is calibrated."""
    problem, sample = prepared.problem, prepared.sample
    target, design = sample.target, prepared.design
    restarts = [fit for fit in fits if len(fit.member.network.sizes) == len(problem.network.sizes)]
    members = tuple(restart.member for restart in restarts)
    means = np.array([restart.means for restart in restarts])
    variances = np.array([restart.variances for restart in restarts])
    best = max(members, key=lambda member: member.log_evidence)
    with one_thread():
        limits = training_range(design, sample.frame, members)
        committee = Committee(design=design, target=target, members=members, training_range=limits)
        rival = None
        if target.classes:
            sharpening = fit_sharpening(means, variances, sample.values)
            committee = replace(committee, sharpening=sharpening)
            if len(fits) > len(restarts):
                linear = linear_rival(fits[0], restarts, sample.values)
                committee = replace(committee, linear=linear)
                rival = fits[0].means, fits[0].variances
        elif problem.network.hidden and problem.infers_noise:
            bars = _error_bars(problem, committee, means, variances)
            wide = _wide_posterior(problem, best, settings)
            committee = replace(committee, error_bars=bars, wide_limit=wide)
            rival = wide.left_out() if wide else None
        left_out = committee.combine(problem.inputs, means, variances, rival)
        profile = alpha_profile(problem, best)
        gain = log_bayes_factor(problem, fits, seed)
    return EvidenceResult(
        committee=committee,
        num_rows=len(problem.inputs),
        num_cases=sample.num_cases,
        seen=seen_cases(*committee.compared(sample.frame, sample.values), sample.units),
        first_hidden=problem.network.hidden,
        groups=prepared.groups,
        named_columns=named_columns,
        profile=profile,
        log_bayes_factor=gain,
        left_out=left_out.assess(sample.values),
        seed=seed,
        settings=dict(settings),
        notes=(*prepared.notes, *_notes(committee, best)),
    )


def _notes(committee: Committee, best: Member) -> Iterator[str]:
    if wide := committee.wide_limit:
        yield (
            f"By its evidence, an infinitely wide network makes {wide.share:.0%} of each "
            "prediction. Relevance and the figures on evidence describe the finite networks."
        )
    if linear := committee.linear:
        yield (
            f"By its evidence, logistic regression makes {linear.share:.0%} of each prediction. "
            "Relevance and the log evidence describe the networks."
        )
    if not best.converged:
        yield "The best network stopped short of its mode, so its evidence is approximate."


def _error_bars(
    problem: Problem, committee: Committee, means: Floats, variances: Floats
) -> ErrorBars:
    errors = (problem.likelihood.targets - means.mean(axis=0))[:, 0]
    residuals = errors / np.sqrt(committee.with_noise(variances))
    used = float(np.mean([member.effective_parameters for member in committee.members]))
    rows = problem.likelihood.one_row_each()
    return fit_error_bars(
        problem.inputs[rows], means[:, rows, 0], residuals[:, rows], len(rows) - used
    )


def _left_open(settings: Mapping[str, Any]) -> bool:
    """Another model may share the prediction only if the user chose no size or precision."""
    return hidden_sizes(settings["hidden"]) is None and settings["alpha"] is None


def _wide_posterior(
    problem: Problem, best: Member, settings: Mapping[str, Any]
) -> WidePosterior | None:
    """The limit is that of tanh units, with a precision for each column."""
    same = problem.network.activation == "tanh" and settings["relevance"] and not settings["groups"]
    if problem.wide_limit is None or not same or not _left_open(settings):
        return None
    rival = best.log_evidence - problem.log_units
    targets = problem.likelihood.targets[:, 0]
    return wide_posterior(problem.wide_limit, problem.inputs, targets, rival)
