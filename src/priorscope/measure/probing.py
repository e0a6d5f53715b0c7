"""Measuring one learner's bias: probes are drawn until the answer is clear."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.learners.learner import Learner
from priorscope.learners.table import learner_identity
from priorscope.measure.probe_runs import GENERATIONS, ProbeError, run_generations, run_probe
from priorscope.measure.probes import Probes
from priorscope.measure.pull import LEAST_OBJECTS, compare_forms, may_be_blurred, overturns, pulls
from priorscope.measure.symmetry import asymmetry
from priorscope.measure.verdict import Bias
from priorscope.selection.comparison import ALPHA, HeldOutComparison
from priorscope.tasks.runner import Key, Runner

# If correlations shrink or grow by more over the generations, the learner is only drifting.
_MOST_DRIFT = 5 / 3

Run = dict[str, Any]


def assess(title: str, learner: Learner, probes: Probes, seed: int, runner: Runner) -> Bias:
    """The numbers of probes are fixed beforehand, so the workers can't change the answer."""
    # A probe's key names all that it depends on.
    shared = ("bias", probes.identity, seed, learner_identity(learner))

    def run(stage: str, function: Callable[..., Run], indices: range) -> list[Run]:
        tasks: dict[Key, Any] = {
            (*shared, stage, index): (learner, probes, seed, index) for index in indices
        }
        return [*runner.map(f"{stage} {title}", function, tasks).values()]

    runs: list[Run] = []
    for count in probes.looks:
        runs += run("Probing", run_probe, range(len(runs), count))
        bias = _from_runs(title, probes, runs)
        if not bias.inconclusive:
            break
    if bias.comparison and may_be_blurred(bias.comparison):
        later = run("Iterating", run_generations, range(probes.looks[0]))
        return _sharpened(bias, bias.comparison, later)
    return bias


def assess_if_possible(
    title: str, learner: Learner, probes: Probes, seed: int, runner: Runner
) -> Bias:
    """As `assess`, for runs whose other findings stand even if the learner can't be probed."""
    try:
        return assess(title, learner, probes, seed, runner)
    except ProbeError as error:
        return _unmeasured(title, probes, str(error))


def _from_runs(title: str, probes: Probes, runs: list[Run]) -> Bias:
    kept = [run for run in runs if not run["diverged"]]
    if len(kept) < len(runs) / 2:
        reason = f"It diverged on {len(runs) - len(kept)} of {len(runs)} probes."
        return _unmeasured(title, probes, f"{reason} A smaller learning rate may help.")
    found = {field: np.array([run[field] for run in kept]) for field in kept[0]}
    by_form = pulls(found["misfits"])
    test = asymmetry(
        found["rotated"], found["repeated"], found["unevenness"], by_form, len(probes.looks)
    )
    compared = probes.num_objects >= LEAST_OBJECTS
    return Bias(
        title=title,
        num_objects=probes.num_objects,
        num_features=probes.num_features,
        structured=test.p_value < ALPHA,
        inconclusive=test.inconclusive,
        p_value=test.p_value,
        rotated=found["rotated"],
        repeated=found["repeated"],
        reordered=found["reordered"],
        pulls=by_form,
        comparison=compare_forms(by_form, test.p_value) if compared else None,
        data_variances=found["data_variances"],
        learned_variances=found["learned_variances"],
        implied_dof=found["implied_dof"],
        implied_distance=found["implied_distance"],
        diverged=len(runs) - len(kept),
        unconverged=int(found["unconverged"].sum()),
    )


def _sharpened(bias: Bias, first: HeldOutComparison, runs: list[Run]) -> Bias:
    """With the pulls of the last generation, if that still has the structure of the first."""
    by_form = pulls(np.array([run["misfits"] for run in runs]))
    comparison = compare_forms(by_form, bias.p_value)
    kept = np.median([run["kept"] for run in runs])
    settled = 1 / _MOST_DRIFT < kept < _MOST_DRIFT
    if not settled or overturns(comparison, first):
        return bias
    return replace(bias, pulls=by_form, comparison=comparison, generations=GENERATIONS)


def _unmeasured(title: str, probes: Probes, reason: str) -> Bias:
    objects, features = probes.num_objects, probes.num_features
    return Bias(title=title, num_objects=objects, num_features=features, failure=reason)
