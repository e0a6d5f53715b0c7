"""One rater's matrix from each kind of list, whose objects have been numbered."""

from itertools import combinations

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.tables.cells import keyword

# The columns of `answers` that number the objects which a row names.
SIDES = ("first", "second", "third")
Shape = tuple[int, int]


def cell_totals(answers: pd.DataFrame, across: str, shape: Shape) -> tuple[Floats, Integers]:
    """For each cell, the sum of its values and their number."""
    values = answers["value"].to_numpy(float)
    seen = np.isfinite(values)
    cells = (answers["first"].to_numpy() * shape[1] + answers[across].to_numpy())[seen]
    sums = np.bincount(cells, values[seen], minlength=shape[0] * shape[1]).astype(float)
    return sums.reshape(shape), np.bincount(cells, minlength=len(sums)).reshape(shape)


def of_ratings(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    sums, counts = cell_totals(answers, "second", shape)
    means = sums / np.where(counts, counts, np.nan)
    return np.where(counts + counts.T + np.eye(len(sums)) > 0, means, unlisted)


def of_norms(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    sums, counts = cell_totals(answers, "feature", shape)
    values = np.full(shape, np.nan)
    values[answers["first"].unique()] = unlisted
    values[answers["first"], answers["feature"]] = np.nan
    return np.where(counts > 0, sums / np.maximum(counts, 1), values)


def of_sorts(answers: pd.DataFrame, shape: Shape) -> Floats:
    """The share of sorts that put two cards in one pile, of those that have both."""
    together, both = np.zeros(shape), np.zeros(shape)
    for _, sort in answers.groupby("rater"):
        cells = np.ix_(sort["first"], sort["first"])
        piles = pd.factorize(sort["pile"].map(keyword))[0]
        together[cells] += piles[:, None] == piles
        both[cells] += 1
    return together / np.where(both, both, np.nan)


def of_triplets(answers: pd.DataFrame, shape: Shape) -> Floats:
    """The share of the triplets with two objects in which the third was the odd one."""
    together, both = np.eye(shape[0]), np.eye(shape[0])
    for one, other in combinations(SIDES, 2):
        left = (answers["odd"] != answers[one]) & (answers["odd"] != answers[other])
        for cells in ((answers[one], answers[other]), (answers[other], answers[one])):
            np.add.at(together, cells, left)
            np.add.at(both, cells, 1)
    return together / np.where(both, both, np.nan)


def of_links(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    """Each pair's rows are summed. A row with no value is a missing cell."""
    turned = {"first": answers["second"], "second": answers["first"], "value": answers["back"]}
    links = pd.concat([answers, answers.assign(**turned)]).query("value != -1")
    sums, counts = cell_totals(links, "second", shape)
    values = np.full(shape, unlisted)
    values[links["first"], links["second"]] = np.nan
    return np.where(counts > 0, sums, values)
