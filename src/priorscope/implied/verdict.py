"""From a learner's answers to its prior."""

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


def _more_needed(answers: Answers, comparison: HeldOutComparison) -> int:
    return 0
