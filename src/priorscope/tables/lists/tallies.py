"""One rater's matrix from each kind of list, whose objects have been numbered."""

from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.tables.cells import keyword
from priorscope.tables.triplets import Trials

Shape = tuple[int, int]
# A list's columns by role, each as an array.
Answers = dict[str, Any]


def of_values(answers: Answers, shape: Shape, unlisted: float, summed: bool) -> Floats:
    """Each cell's sum or mean over its rows. A cell whose rows have no value is missing."""
    cells = answers["first"] * shape[1] + answers["feature" if "feature" in answers else "second"]
    listed, codes = np.unique(cells, return_inverse=True)
    known = ~np.isnan(answers["value"])
    sums, counts = (
        np.bincount(codes, own) for own in (np.where(known, answers["value"], 0), known)
    )
    values = np.full(shape, unlisted)
    values.flat[listed] = sums / np.where(counts, 1 if summed else counts, np.nan)
    return values


def by_rater(answers: Answers) -> dict[str, Answers]:
    codes, raters = pd.factorize(answers["rater"])
    rows = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return {
        rater: {role: cells[own] for role, cells in answers.items()}
        for rater, own in zip(raters, rows, strict=True)
    }


def of_ratings(answers: Answers, shape: Shape, unlisted: float) -> Floats:
    """A pair is listed if either of its orders is."""
    means = of_values(answers, shape, np.nan, summed=False)
    listed = ~np.isnan(means) | ~np.isnan(means.T) | np.eye(len(means), dtype=bool)
    return np.where(listed, means, unlisted)


def of_norms(answers: Answers, shape: Shape, unlisted: float) -> Floats:
    """A rater says nothing of an object that they have no row for."""
    described = np.isin(range(shape[0]), answers["first"])[:, None]
    return np.where(described, of_values(answers, shape, unlisted, summed=False), np.nan)


def of_sorts(answers: Answers, shape: Shape) -> Floats:
    """The share of sorts that put two cards in one pile, of those that have both."""
    together, both = np.zeros(shape), np.zeros(shape)
    for sort in by_rater(answers).values():
        cells = np.ix_(sort["first"], sort["first"])
        piles = np.array([*map(keyword, sort["pile"])])
        together[cells] += piles[:, None] == piles
        both[cells] += 1
    return together / np.where(both, both, np.nan)


def of_triplets(answers: Answers, shape: Shape) -> Floats:
    return Trials.of_numbers(answers, shape[0]).shares()


def of_links(answers: Answers, shape: Shape, unlisted: float) -> Floats:
    """Each pair's rows are summed. A row with no value is a missing cell."""
    ends = {"first": ("first", "second"), "second": ("second", "first"), "value": ("value", "back")}
    links = {role: np.append(answers[forth], answers[back]) for role, (forth, back) in ends.items()}
    stated = links["value"] != -1
    return of_values(
        {role: own[stated] for role, own in links.items()}, shape, unlisted, summed=True
    )
