"""The winning candidate, fitted to every pair."""

from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.relations.candidates import BLOCKS, Fit, Fitter
from priorscope.relations.likelihood import Relation
from priorscope.relations.search import Found
from priorscope.relations.spaces import SPACES, places_along
from priorscope.relations.structure import RelationalStructure, describe
from priorscope.relations.table import FORMS
from priorscope.relations.verdict import Question, judge
from priorscope.relations.wiring import line_of
from priorscope.selection.comparison import NOTHING, HeldOutComparison
from priorscope.tasks.seeds import task_rng


class Answer(NamedTuple):
    """The fields of a result that the verdict settles."""

    comparison: HeldOutComparison
    contests: bool
    fitted: RelationalStructure | None
    coordinates: Floats | None
    blocks: Integers | None
    predicted: Floats | None


def find_answer(
    relation: Relation,
    objects: tuple[str, ...],
    forms: Collection[str],
    contests: bool | None,
    seed: int,
) -> Answer:
    question = judge(relation, forms, contests, seed)
    comparison, name = question.comparison, question.comparison.answer
    fitter = Fitter(relation, question.contests, forms, task_rng(seed, "answer"))
    for lender in takewhile(name.__ne__, question.candidates):
        fitter.fit(lender)
    fit = fitter.fit(name, final=True)
    fitted = _structure(question, objects, fit)
    if fitted and name in FORMS:
        first, *others = comparison.rows
        comparison = replace(comparison, rows=(replace(first, name=fitted.form), *others))
    blocks = fit.labels if name == BLOCKS else None

    if not question.contests:
        predicted = _missing_cells(fitter, fit)
    elif fitted:
        predicted = None
    else:
        # Contests say nothing of how often two would meet.
        fitter = Fitter(relation, False, forms, fitter.rng)
        predicted = _missing_cells(fitter, fitter.fit(NOTHING))
    return Answer(comparison, question.contests, fitted, fit.coordinates, blocks, predicted)


def _structure(
    question: Question, objects: tuple[str, ...], fit: Fit
) -> RelationalStructure | None:
    """The answer as a form, if it is one. A line or a circle has one object at each place."""
    name = question.comparison.answer
    form = SPACES[name].form if name in SPACES else name
    if form not in FORMS:
        return None
    twins = [own for own in (form, f"{form}-noself") if own in question.forms]
    if fit.coordinates is not None:
        found = Found(0.0, places_along(SPACES[name], fit.coordinates), line_of(len(objects)))
    else:
        assert fit.labels is not None and fit.parent is not None
        found = Found(0.0, fit.labels, fit.parent)
        if not question.contests:
            twins = [form if fit.within else f"{form}-noself"]
    # Who wins can't tell a form from its twin, so the log score does.
    options = [describe(question.relation, objects, FORMS[own], found) for own in twins]
    return max(options, key=lambda own: round(own.log_score, 4))


def _missing_cells(fitter: Fitter, fit: Fit) -> Floats:
    """The chance that each is not 0, and its mean."""
    chances = fit.chances[fitter.relation.missing]
    return np.array([fitter.cells.chances_of_any(chances), fitter.cells.means(chances)])
