"""Refusing numbers such as −1 and 999 that are plainly codes for a missing answer."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.errors import Option
from priorscope.names import counted, listing
from priorscope.tables.choices import Choices, ask

_LARGE = (77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9998, 9999, 99999, 999999, 999.9, 9999.9)
_CODES = (-1, -7, -8, -9, 9, *_LARGE, *(-code for code in _LARGE))
_TIMES_FURTHER = 5
_FEWEST_OTHERS = 7


def require_no_codes(
    values: Floats, columns: Sequence[str], choices: Choices, *, alike: bool
) -> list[str]:
    """Refuse a usual code that lies apart from the rest of its column of `values`, (N, M).

    Columns that are `alike` speak for each other. Returns the codes that were taken as data.
    """
    if not values.size:
        return []
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    accepted, extremes = [], {*low.tolist(), *high.tolist()}
    for code in filter(extremes.__contains__, _CODES):
        text = f"{code:g}"
        places = np.flatnonzero((low if code < 0 else high) == code)
        if not len(places) or choices.keeps(text):
            continue
        places = places[[not choices.keeps(columns[place]) for place in places.tolist()]]
        coded = values[:, places] == code
        # Surveys use several codes side by side, as 98 and 99.
        kin = [other for other in _CODES if 0.7 < other / code < 1.3]
        rest = np.where(np.isin(values[:, places], kin), np.nan, values[:, places])
        if code < 0:
            apart = _is_below(code, coded, rest, values, alike)
        else:
            apart = _is_above(code, coded, rest, values, alike)
        if not apart.any():
            accepted.append(text)
            continue
        least, most = np.nanmin(rest[:, apart]), np.nanmax(rest[:, apart])
        raise ask(
            f"{text} is in {counted(int(coded[:, apart].sum()), 'cell')} of "
            f"{listing(columns[place] for place in places[apart])}, where the other values run "
            f"from {least:g} to {most:g}.",
            {Option("missing", text): "if it means missing", Option("keep", text): "if it is data"},
        )
    return accepted


def _is_below(code: float, coded: Flags, rest: Floats, table: Floats, alike: bool) -> Flags:
    """In which columns a negative code is the only negative value, or is far from any other."""
    least, most = np.fmin.reduce(rest), np.fmax.reduce(rest)
    far = (-code > _TIMES_FURTHER * np.maximum(-least, most)) & (code < -1)
    # Among a few numbers, one can be the only negative by chance.
    others = np.count_nonzero(~np.isnan(table) if alike else ~np.isnan(rest), None if alike else 0)
    alone = (least >= 0) & (others >= _FEWEST_OTHERS)
    if ((table < 0) & ~np.isin(table, _CODES)).any():
        # In a table with signs, −1 beside 0 is just the next number.
        alone &= (not alike) & ((code < -1) | (least > 0))
    if code == -1:
        # It may be the opposite of 1, if it is about as common.
        signs = (most <= 1) & (np.nansum(rest % 1, axis=0) == 0)
        balanced = 2 * coded[:, signs].sum() >= (rest[:, signs] == 1).sum()
        alone &= ~(signs & (balanced | (least == most)))
    return far | alone


def _is_above(code: float, coded: Flags, rest: Floats, table: Floats, alike: bool) -> Flags:
    """In which columns a code is far above the rest, or recurs beyond a gap in a scale."""
    least, most = np.fmin.reduce(rest), np.fmax.reduce(rest)
    far = (code > _TIMES_FURTHER * np.maximum(-least, most)) & (code > 9) & (most > least)
    uses = coded.sum(axis=0)
    if alike:
        # Sparse counts have many lone peaks, and some fall on a code by chance.
        peaks = np.where(np.isin(table, _CODES), np.nan, table)
        near = np.count_nonzero(np.fmax.reduce(peaks) > code / 2 + 1)
        if near > len(uses):
            return np.zeros(len(uses), bool)
        uses = np.where(near, uses, uses.sum())
    apart = (uses >= 3) & (code - most > np.maximum(2, (most - least) / 2))
    for place in np.flatnonzero(apart & ~far):
        steps = np.diff(np.unique(rest[np.isfinite(rest[:, place]), place]))
        apart[place] = len(steps) > 0 and np.median(steps) <= 1
    return far | apart
