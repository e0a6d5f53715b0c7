"""From a learner's answers to its prior."""

import math
from dataclasses import replace

import numpy as np

from priorscope.covariance.matrices import correlation_of
from priorscope.errors import InputError
from priorscope.forms.data import prepare
from priorscope.forms.verdict.candidates import CANDIDATES
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.judge import describe, named_by_answer
from priorscope.implied.answers import Answers
from priorscope.implied.candidates import Candidates, geometry_of
from priorscope.implied.held_out import compare_priors
from priorscope.implied.prior import ImpliedPrior
from priorscope.results import NO_STRUCTURE
from priorscope.selection.comparison import NOTHING, HeldOutComparison
from priorscope.tables.objects import ObjectTable
from priorscope.tasks.batches import one_thread
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

_MOST_KEPT = 3000  # answers, for the figure
# Fitted to simulations: see `benchmarks/implied.py needed`.
_NEEDED_IF_EXACT, _NEEDED_FOR_NOISE = 10.0, 9.0
# "No sign of structure" takes enough answers to have found a gain of this share of the variance.
_GAIN_WORTH_FINDING = 0.25


def judge_answers(
    name: str, objects: tuple[str, ...], answers: Answers, seed: int, runner: Runner
) -> ImpliedPrior:
    """Compare the candidates on held-out questions, and fit the answer to all of them."""
    if not answers.variance > 1e-20 * answers.mean**2:
        raise InputError(f"Every answer of {name!r} is the same, so they imply no prior.")
    comparison, predicted = compare_priors(answers, seed, runner)
    chosen, rng = comparison.answer, task_rng(seed, "answer")
    comparison, _ = named_by_answer(comparison, CANDIDATES[geometry_of(chosen)].answer)
    with one_thread():
        candidates = Candidates(answers, rng)
        if comparison.structured:
            prior, geometry = candidates.described(chosen)
            similarities = correlation_of(prior.covariance)
            table = ObjectTable(
                values=similarities, objects=objects, features=objects, kind="similarity"
            )
            findings = describe(prepare(table), comparison, geometry)
        else:
            prior = candidates.fit(NOTHING)
            findings = Findings(verdict=NO_STRUCTURE, comparison=comparison)
    kept = np.sort(rng.permutation(len(answers.means))[:_MOST_KEPT])
    return ImpliedPrior(
        name=name,
        objects=objects,
        covariance=prior.covariance / prior.covariance.diagonal().mean(),
        findings=replace(findings, explained=max(1 - comparison.rows[0].loss, 0.0)),
        ceiling=answers.ceiling,
        num_answers=answers.total,
        more_needed=_more_needed(answers, comparison),
        given=answers.means[kept],
        predicted=predicted[chosen][kept],
    )


def answers_needed(size: int, odds: float) -> float:
    """How many different answers name a form, if what is unexplained is `odds` times the gain."""
    return size * math.log(size) * (_NEEDED_IF_EXACT + _NEEDED_FOR_NOISE * odds)


def _more_needed(answers: Answers, comparison: HeldOutComparison) -> int:
    """Answers that repeat a question are not counted, but they lessen the noise."""
    gain, cells = comparison[NOTHING].difference, len(answers.means)
    within = answers.scatter.sum() / answers.total / answers.variance
    unexplained = float(np.clip(comparison.best.loss - within, 0, 1))
    odds = unexplained / (gain if comparison.structured else _GAIN_WORTH_FINDING)
    more = answers_needed(answers.size, odds) - cells
    if more <= 0:
        return 0
    step = 10 ** max(int(math.log10(more)) - 1, 1)
    return step * math.ceil(more / step)
