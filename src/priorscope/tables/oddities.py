"""Columns and rows that are so unlike the rest that they would decide a result."""

import re
from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import Option
from priorscope.names import listing
from priorscope.tables.choices import Choices, ask
from priorscope.tables.titles import words_of

_NOT_FEATURES = re.compile(
    r"years?|yr|date|freq\w*|count|total|sum|n|rank|id|index|code|class|label|number|no|nr|order"
)
_TIMES_TYPICAL = 10
_LEAST_SHARE = 0.1


def check_dominance(
    values: Floats, objects: Sequence[str], features: Sequence[str], choices: Choices, titled: bool
) -> list[str]:
    """Refuse a dominant column or row that is plainly not data, and give a note on any other.

    That is plain if its title says so, as "year" does, or if the other columns share one scale.
    The columns of an array have no titles, and are all data.
    """
    squares = _squares(values)
    by_column, by_row = _dominant(squares), _dominant(squares.T)
    # One odd row inflates every column a little, and the reverse: blame the side that stands out.
    in_rows = max(by_row.values(), default=0) > max(by_column.values(), default=0)
    side, names, shares = ("Row", objects, by_row) if in_rows else ("Column", features, by_column)
    odd = [names[place] for place in shares if not choices.keeps(names[place])]
    if not odd:
        return []
    subject = f"{side} {listing(odd)} holds" if len(odd) == 1 else f"{side}s {listing(odd)} hold"
    finding = f"{subject} {sum(shares.values()):.0%} of the variance, and may decide the result."
    announced = any(_NOT_FEATURES.fullmatch(word) for name in odd for word in words_of(name))
    plainly = announced or (not in_rows and _share_a_scale(values, features, list(shares)))
    if not (titled and plainly):
        return [finding]
    answers = {
        Option("drop", tuple(odd)): "for what is not data",
        Option("standardize", True): "for features in different units",
        Option("keep", tuple(odd)): "to take it as it stands",
    }
    raise ask(finding, answers)


def _share_a_scale(values: Floats, features: Sequence[str], odd: list[int]) -> bool:
    """Whether the other columns have like ranges, and the odd ones are not of their series."""
    rest = np.delete(values, odd, axis=1)
    ranges = np.nanmax(rest, axis=0) - np.nanmin(rest, axis=0)
    low, high = np.quantile(ranges[ranges > 0] if ranges.any() else [1], [0.15, 0.85])
    stems = np.array([name.rstrip("0123456789") for name in features])
    # Some units of a network, d0 to d767, are far more active than the others.
    in_series = np.isin(stems[odd], np.delete(stems, odd)).all() and np.nansum(rest % 1) > 0
    # A feature with a long tail is mostly like the others.
    typical = np.abs(np.nanmedian(values[:, odd], axis=0) - np.nanmedian(rest))
    return bool(rest.shape[1] > 3 and high < 3 * low and typical.max() > low and not in_series)


def _squares(values: Floats) -> Floats:
    """About the typical column's mean, and 0 for a missing cell."""
    squares = values / (np.fmax.reduce(np.abs(values), axis=None) or 1)
    missing = np.isnan(squares)
    squares[missing] = 0
    squares -= np.median(squares.sum(axis=0) / (len(values) - missing.sum(axis=0)))
    squares[missing] = 0
    return np.square(squares, out=squares)


def _dominant(squares: Floats) -> dict[int, float]:
    """The share of each dominant column. It must also reach beyond all the other columns."""
    parts = squares.sum(axis=0)
    if np.count_nonzero(parts) < 2 or parts.max() <= _LEAST_SHARE * parts.sum():
        return {}
    typical, reach = np.quantile(parts[parts > 0], 0.5, method="lower"), squares.max(axis=0)
    large = (parts > _TIMES_TYPICAL * typical) & (parts > _LEAST_SHARE * parts.sum())
    large &= reach > 1.5 * reach[~large].max()
    return {int(column): parts[column] / parts.sum() for column in np.flatnonzero(large)}
