"""Pointing out numbers that may not be data."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.tables.names import listing

_TIMES_TYPICAL = 10
_LEAST_SHARE = 0.1


def dominance_notes(values: Floats, objects: Sequence[str], features: Sequence[str]) -> list[str]:
    """Name columns, or else rows, with over a tenth of the variance and ten times the usual part.

    Variance is taken about one typical value for the whole table, as the models take it: a column
    of years dominates even if it barely varies.
    """
    squares = values / (np.nanmax(np.abs(values)) or 1)
    squares -= np.median(np.nanmean(squares, axis=0))
    np.square(squares, out=squares)
    by_column, by_row = np.nansum(squares, axis=0), np.nansum(squares, axis=1)
    cures = {
        "column": "If that is a count or a code, use --drop; if it is in other units, --standardize.",
        "row": "If that is a total or a code and not an object, use --drop.",
    }
    sides = [("column", by_column, features), ("row", by_row, objects)]
    # One odd row inflates every column a little, and the reverse: blame the side that stands out.
    found = [(_dominant(parts), side, parts, names) for side, parts, names in sides]
    found = [item for item in found if len(item[0])]
    if not found:
        return []
    large, side, parts, names = max(found, key=lambda item: item[2][item[0]].sum() / len(item[0]))
    subject = f"{side.title()} {{}} holds" if len(large) == 1 else f"{side.title()}s {{}} hold"
    return [
        f"{subject.format(listing(names[index] for index in large))} "
        f"{parts[large].sum() / parts.sum():.0%} of the variance, and will dominate the result. "
        f"{cures[side]}"
    ]


def _dominant(parts: Floats) -> np.ndarray:
    varying = parts[parts > 0]
    if len(varying) < 2:
        return np.array([], dtype=int)
    typical = np.quantile(varying, 0.5, method="lower")
    return np.flatnonzero((parts > _TIMES_TYPICAL * typical) & (parts > _LEAST_SHARE * parts.sum()))
