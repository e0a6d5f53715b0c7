"""One rater's matrix from each kind of list, whose objects have been numbered."""

from itertools import combinations

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.tables.cells import keyword

# The columns of `answers` that number the objects which a row names.
SIDES = ("first", "second", "third")
Shape = tuple[int, int]


def of_values(answers: pd.DataFrame, shape: Shape, unlisted: float, summed: bool) -> Floats:
    """Each cell's sum or mean over its rows. A cell whose rows have no value is missing."""
    cells = answers.groupby(["first", "feature" if "feature" in answers else "second"])["value"]
    found = cells.sum(min_count=1) if summed else cells.mean()
    values = np.full(shape, unlisted)
    values[found.index.get_level_values(0), found.index.get_level_values(1)] = found
    return values


def of_ratings(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    """A pair is listed if either of its orders is."""
    means = of_values(answers, shape, np.nan, summed=False)
    listed = ~np.isnan(means) | ~np.isnan(means.T) | np.eye(len(means), dtype=bool)
    return np.where(listed, means, unlisted)


def of_norms(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    """A rater says nothing of an object that they have no row for."""
    described = np.isin(range(shape[0]), answers["first"])[:, None]
    return np.where(described, of_values(answers, shape, unlisted, summed=False), np.nan)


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
    return of_values(links, shape, unlisted, summed=True)
