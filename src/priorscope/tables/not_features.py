"""Refusing tables that only look like objects by features: card sorts, and raters' tables."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import Option
from priorscope.tables import titles
from priorscope.tables.choices import ask
from priorscope.tables.sheet import Sheet

_SAMPLED = 60


def require_one_table(sheet: Sheet, text: dict[str, list[str]]) -> None:
    """Refuse rows that run through the same names twice or more, with no name of their own."""
    if sheet.names is not None and len(set(sheet.names)) == sheet.height:
        return
    filled = ~np.isnan(sheet.values).all(axis=1)
    for cells in (sheet.row_names(), *text.values()):
        names = np.array(cells, object)[filled]
        count = len(set(names))
        if count > 4 and len(set(names[:count])) == count == len(set(names[count : 2 * count])):
            raise ask(
                f"{sheet.name} runs through {names[0]!r} and the others again and again.",
                {Option("kind", "features"): "if each row is an object"},
                "To average raters, save each one's table as a file in one folder.",
            )


def require_no_piles(values: Floats, columns: Sequence[str], sheet: Sheet) -> None:
    """Refuse numbers that people seem to have given to piles of cards."""
    by_sorter = bool(titles.titled([sheet.title], titles.RATER))
    piles = values[:_SAMPLED, :_SAMPLED]
    people = titles.titled(columns[:5], titles.PERSON)
    if _are_piles(piles.T if by_sorter else piles, by_sorter or len(people) > 3):
        raise ask(
            f"The numbers in {sheet.name} could be the piles into which people sorted cards.",
            {
                Option("kind", "sorts"): "if they are",
                Option("kind", "features"): "if they are amounts",
            },
        )


def _are_piles(values: Floats, of_people: bool) -> bool:
    """Whether columns agree on which rows are equal, though a larger gap means nothing more."""
    ordered = np.sort(values, axis=0)
    steps = np.nan_to_num(np.diff(ordered, axis=0))
    unbroken = ((steps == 0) | (steps == 1)).all(axis=0) & (steps.sum(axis=0) > 1)
    from_one = unbroken & ((ordered[0] == 0) | (ordered[0] == 1))
    if min(values.shape) < 4 or len(values) < 6 or from_one.mean() < 0.6:
        return False
    first, second = np.triu_indices(len(values), 1)
    gaps = np.abs(values[first] - values[second])
    equal = gaps == 0
    # For each pair of rows and each column, how often the other columns have that pair equal.
    elsewhere = (equal.sum(axis=1, keepdims=True) - equal) / (values.shape[1] - 1)
    if not equal.any() or not (gaps > 1).any():
        return False
    same, near, far = (elsewhere[own].mean() for own in (equal, gaps == 1, gaps > 1))
    return bool(same - far > 0.15 and near - far < (0.3 if of_people else 0.03) * (same - far))
