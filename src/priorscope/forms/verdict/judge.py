"""One verdict for features, similarities, distances and raters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.pairs import Pairs
from priorscope.forms.data import Prepared
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.accuracy import accuracy_of
from priorscope.forms.verdict.candidates import CANDIDATES, candidates_for
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.fitting import Dissimilarities, Fit
from priorscope.forms.verdict.folds import by_unit, each_fold, over_folds, splits_of
from priorscope.forms.verdict.raters import rater_fits
from priorscope.forms.verdict.skeletons import skeleton_of
from priorscope.forms.verdict.spaces import coordinates_of
from priorscope.forms.verdict.units import Triplets, Units, units_of
from priorscope.results import FITS, NO_FORM_FITS, NO_STRUCTURE
from priorscope.selection.comparison import MARGIN, HeldOutComparison, compare_candidates
from priorscope.tasks.batches import one_thread
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

# For an exact matrix, and for a noisy one.
PAIR_MARGINS = (0.03, 0.1)


def judge(data: Prepared, forms: Collection[str], seed: int, runner: Runner) -> Findings:
    """Compare the candidates on held-out units, and fit the answer to all of the data."""
    units = units_of(data)
    names = candidates_for(forms, units.size)
    comparison = compare(units, names, seed, runner)
    chosen = comparison.answer
    comparison, names_now = named_by_answer(comparison, CANDIDATES[chosen].answer)
    with one_thread():
        observed = units.dissimilarities(units.every)
        whole = Dissimilarities(observed, task_rng(seed, "answer"), units.unrelated)
        findings = Findings(verdict=NO_STRUCTURE, comparison=comparison, explained=0.0)
        if comparison.structured:
            fit = CANDIDATES[chosen].fit(whole)
            findings = _with_fit(describe(data, comparison, fit), -fit.predicted(), -observed)
        if isinstance(units, Triplets):
            return replace(findings, accuracy=accuracy_of(units, chosen, seed, runner))
        if not data.has_raters:
            return findings
        distinct = np.ix_(data.firsts, data.firsts)
        models = {
            names_now.get(name, name): -CANDIDATES[name].fit(whole).predicted()[distinct]
            for name in (names if comparison.structured else ())
        }
    return replace(findings, raters=rater_fits(list(data.table.raters or ()), data.ratings, models))


def compare(units: Units, names: Sequence[str], seed: int, runner: Runner) -> HeldOutComparison:
    losses = held_out_losses(units, names, seed, runner)
    return compared(units, {name: CANDIDATES[name].complexity for name in names}, losses, seed)


def held_out_losses(units: Units, names: Sequence[str], seed: int, runner: Runner) -> Floats:
    """Those of `Units.all_losses`, over every unit. The first kind has the training share."""
    fold_losses, splits = partial(_fold_losses, units, names), splits_of(units, seed)
    if not units.training_share:
        return over_folds(fold_losses, splits, seed, runner)
    *folds, training = each_fold(fold_losses, [*splits, (units.every, units.every)], seed, runner)
    losses = by_unit(folds, splits)
    losses[0] += units.training_share * (training - losses)[0]
    return losses


def compared(
    units: Units, complexity: Mapping[str, int], losses: Floats, seed: int
) -> HeldOutComparison:
    """`losses` are those of `Units.all_losses`, for the candidates that `complexity` names."""
    chosen, plain, tested = (dict(zip(complexity, own, strict=True)) for own in losses)
    return compare_candidates(
        chosen,
        complexity,
        unit=units.name,
        margin=MARGIN if units.independent else _pair_margin(losses[0].mean(axis=1)),
        tested=tested,
        unadjusted=plain,
        flips=task_rng(seed, "flips"),
    )


def _pair_margin(mean_losses: Floats) -> float:
    """Twice the least loss, as a share of the best gain.

    The pairs of one matrix share its sampling noise, which a space can learn from the other pairs.
    So the noisier the matrix, the more a flexible candidate is flattered.
    """
    least = mean_losses.min()
    return float(np.clip(2 * least / (mean_losses[0] - least + 1e-12), *PAIR_MARGINS))


def _fold_losses(
    units: Units,
    names: Sequence[str],
    training: Integers,
    held_out: Integers,
    rng: np.random.Generator,
) -> Floats:
    data = Dissimilarities(units.dissimilarities(training), rng, units.unrelated)
    fits = (CANDIDATES[name].fit(data) for name in names)
    # Objects' levels are no sign of structure, so the test fits them alike in every candidate.
    # But they do tell forms apart: a plane has central objects, and a ring has none.
    predictions = (
        (units.calibrated(fit.predicted(), training), fit.predicted(levelled=True)) for fit in fits
    )
    return units.all_losses(predictions, held_out)


def named_by_answer(
    comparison: HeldOutComparison, answer: str
) -> tuple[HeldOutComparison, dict[str, str]]:
    """With the chosen candidate under its answer's name, and the names that this changed."""
    changed = {answer: f"even {answer}"} | {comparison.answer: answer}
    rows = tuple(replace(row, name=changed.get(row.name, row.name)) for row in comparison.rows)
    return replace(comparison, rows=rows), changed


def describe(data: Prepared, comparison: HeldOutComparison, fit: Fit) -> Findings:
    """An answer that has structure, with the graph or the coordinates of its `fit`."""
    answer, coordinates = comparison.answer, coordinates_of(fit)
    findings = Findings(verdict=NO_FORM_FITS, comparison=comparison, coordinates=coordinates)
    if answer not in FORMS:
        return findings
    structure = data.structure(answer, skeleton_of(answer, fit, data.firsts))
    return replace(findings, verdict=FITS, supported=(answer,), structure=structure)


def _with_fit(findings: Findings, fitted: Floats, similarities: Floats) -> Findings:
    pairs = Pairs(~np.isnan(similarities))
    return replace(
        findings,
        explained=pairs.explained(similarities, fitted),
        observed=np.where(pairs.given, pairs.beyond_baseline(similarities), np.nan),
        fitted=np.where(pairs.given, pairs.beyond_baseline(fitted), np.nan),
    )
