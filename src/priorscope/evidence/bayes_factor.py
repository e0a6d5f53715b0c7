"""The evidence that the columns predict the target at all."""

from dataclasses import replace

import numpy as np
from scipy import stats

from priorscope.evidence.ascent import maximise_evidence
from priorscope.evidence.members import Restart
from priorscope.evidence.problem import Problem
from priorscope.evidence.wide_limit import fit_wide_limit
from priorscope.tasks.seeds import task_rng

DECISIVE = 3.0  # nats
_OUTLYING = 3.5  # standard deviations


def log_bayes_factor(problem: Problem, fits: list[Restart], seed: int) -> float:
    """Of the best model fitted, against one that ignores every column.

    Under Gaussian noise, a network gains evidence just by bending to meet an outlying target. So a
    gain on such a target counts only as far as it holds for the targets' normal scores.
    """
    rng, targets = task_rng(seed, "bayes factor"), problem.likelihood.targets
    found = _against_null(problem, [fit.log_marginal for fit in fits], rng)
    if found < DECISIVE or not problem.infers_noise or np.abs(targets).max() < _OUTLYING:
        return found
    scores = stats.zscore(stats.norm.ppf(stats.rankdata(targets, axis=0) / (len(targets) + 1)))
    ranked = replace(
        problem,
        likelihood=replace(problem.likelihood, targets=scores),
        wide_limit=problem.wide_limit and fit_wide_limit(problem.inputs, scores),
    )
    mode = maximise_evidence(ranked, rng, shrink=problem.prune)
    return min(found, _against_null(ranked, [mode.log_marginal], rng))


def _against_null(problem: Problem, log_marginals: list[float], rng: np.random.Generator) -> float:
    if problem.wide_limit and problem.infers_noise:
        log_marginals = [*log_marginals, problem.wide_limit.log_marginal]
    null = replace(
        problem,
        inputs=np.zeros((len(problem.inputs), 1)),
        network=replace(problem.network, sizes=(1, problem.network.sizes[-1])),
        groups=None,
        alpha=None,
        prune=False,
    )
    return max(log_marginals) - maximise_evidence(null, rng, shrink=False).log_marginal
