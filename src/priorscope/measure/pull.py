"""Which form a learner pulls its covariance toward.

The pull is 1 − misfit(C) / misfit(T). C is the learner's covariance, and its twin T is its
covariance for a rotation of the data, turned back. T has the learner's shrinkage and noise, but not
its view of the objects. So the pull is 1 if C has the form, and 0 for an unstructured learner.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.verdict.candidates import SPACE
from priorscope.measure.misfits import FORMS
from priorscope.selection.comparison import ALPHA, NOTHING, HeldOutComparison, compare_candidates

# With fewer objects, every form has nearly as many terms as there are pairs.
LEAST_OBJECTS = 10

# Structure of none of the forms is a candidate too, which is taken to have this pull.
OTHER, OTHER_PULL = "other", 0.65
# An average over structures has at least this pull toward something, and less than this toward
# its answer.
_LEAST_BLURRED, _EXACT = 0.5, 0.97
# Later generations can't overturn a greater lead of one form over another.
_DECISIVE_LEAD = 0.3
# A twin that all but has a form leaves no room for a pull toward it.
_LEAST_MISFIT = 0.1
_LEAST_PROBES = 3


def pulls(misfits: Floats) -> dict[str, Floats]:
    """Each form's pull on each probe, from the misfits of C and T, (probes, 2, forms).

    A probe is left out if either has nothing in it to explain. For an unstructured learner C and T
    are exchangeable, so the pulls are symmetric about zero.
    """
    own, twin = misfits[np.isfinite(misfits).all(axis=(1, 2))].transpose(1, 0, 2)
    if len(own) < _LEAST_PROBES:
        return {form: np.empty(0) for form in FORMS}
    by_probe = (twin - own) / np.maximum(twin.mean(axis=0), _LEAST_MISFIT)
    return dict(zip(FORMS, by_probe.T, strict=True))


def compare_forms(by_form: Mapping[str, Floats], p_value: float) -> HeldOutComparison:
    """A probe's loss is 1 − pull. `p_value` is that of the test for any structure at all."""
    structured = p_value < ALPHA
    gains = {form: own if len(own) else np.zeros(_LEAST_PROBES) for form, own in by_form.items()}
    ones = np.ones_like(gains[SPACE])
    losses = {NOTHING: ones} | {form: 1 - own for form, own in gains.items()}
    complexity = {NOTHING: 0} | {name: form.complexity for name, form in FORMS.items()}
    if structured:
        losses[OTHER] = (1 - OTHER_PULL) * ones
        complexity[OTHER] = complexity[SPACE] + 1
    # The gain over no structure has been tested already, along with more than these losses.
    found = compare_candidates(losses, complexity, unit="probe", alpha=np.inf if structured else 0)
    return replace(found, p_value=p_value, alpha=ALPHA, num_units=len(by_form[SPACE]))


def may_be_blurred(comparison: HeldOutComparison) -> bool:
    """Whether the learner may average over structures, and so pass for a more flexible form."""
    greatest = max(1 - comparison[form].loss for form in FORMS)
    answer = comparison[comparison.answer]
    already_simplest = answer.complexity <= FORMS["partition"].complexity
    return greatest >= _LEAST_BLURRED and 1 - answer.loss < _EXACT and not already_simplest


def overturns(later: HeldOutComparison, first: HeldOutComparison) -> bool:
    """Whether the `later` answer was far behind at `first`, as when a ring falls into groups."""
    best = min(first[form].loss for form in FORMS if form != SPACE)
    return first[later.answer].loss - best > _DECISIVE_LEAD
