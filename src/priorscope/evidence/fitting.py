"""Fitting a committee to a prepared problem."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.errors import require_count
from priorscope.evidence.committee import Committee, Target
from priorscope.evidence.extrapolation import training_range
from priorscope.evidence.forecasts import fit_error_bars, fit_sharpening
from priorscope.evidence.members import Member, Restart, alpha_profile
from priorscope.evidence.preparing import Prepared
from priorscope.evidence.problem import Problem
from priorscope.evidence.result import EvidenceResult
from priorscope.evidence.wide_limit import WidePosterior, wide_posterior
from priorscope.tasks.batches import one_thread
from priorscope.tasks.runner import Key

MAX_RESTARTS = 200


def restart_tasks(problem: Problem, count: int, seed: int) -> dict[Key, tuple[Any, ...]]:
    """Arguments for `fit_member`. With no hidden units there is one mode, and so one task."""
    count = require_count("The number of networks", count, most=MAX_RESTARTS)
    restarts = range(count if problem.network.hidden else 1)
    return {(at,): (problem, seed, at) for at in restarts}


def build_result(
    prepared: Prepared,
    target: Target,
    restarts: list[Restart],
    *,
    seed: int,
    settings: Mapping[str, Any],
    named_columns: bool,
) -> EvidenceResult:
    """Join restarts into a committee, and see how well it is calibrated."""
    problem, members = prepared.problem, tuple(restart.member for restart in restarts)
    means = np.array([restart.means for restart in restarts])
    variances = np.array([restart.variances for restart in restarts])
    committee = Committee(encoder=prepared.encoder, target=target, members=members)
    best = max(members, key=lambda member: member.log_evidence)
    with one_thread():
        if target.classes:
            sharpening = fit_sharpening(means, variances, prepared.values)
            committee = replace(committee, sharpening=sharpening)
        elif problem.network.hidden and settings["beta"] is None:
            errors = (problem.likelihood.targets - means.mean(axis=0))[:, 0]
            residuals = errors / np.sqrt(committee.with_noise(variances))
            freedom = len(errors) - float(np.mean([m.effective_parameters for m in members]))
            error_bars = fit_error_bars(problem.inputs, means[..., 0], residuals, freedom)
            committee = replace(committee, error_bars=error_bars)
        limits = training_range(prepared.encoder, prepared.frame, members)
        wide = _wide_posterior(problem, best, settings)
        committee = replace(committee, training_range=limits, wide_limit=wide)
        left_out = committee.combine(
            problem.inputs, means, variances, wide.left_out() if wide else None
        )
        profile = alpha_profile(problem, best)
    notes = list(prepared.notes)
    if wide:
        notes.append(
            f"By its evidence, an infinitely wide network makes {wide.share:.0%} of each "
            "prediction. Relevance and the figures on evidence describe the finite networks."
        )
    if not best.converged:
        notes.append("The best network stopped short of its mode, so its evidence is approximate.")
    return EvidenceResult(
        committee=committee,
        num_rows=len(problem.inputs),
        first_hidden=problem.network.hidden,
        groups=prepared.groups,
        named_columns=named_columns,
        profile=profile,
        left_out=left_out.assess(prepared.values),
        seed=seed,
        settings=dict(settings),
        notes=tuple(notes),
    )


def _wide_posterior(
    problem: Problem, best: Member, settings: Mapping[str, Any]
) -> WidePosterior | None:
    """The wide limit predicts only where the user has left the model open."""
    limit, network = problem.wide_limit, problem.network
    free = settings["hidden"] == "auto" and network.activation == "tanh" and settings["relevance"]
    if limit is None or not free or settings["groups"] or settings["beta"] is not None:
        return None
    rival = best.log_evidence - problem.log_units
    return wide_posterior(limit, problem.inputs, problem.likelihood.targets[:, 0], rival)
