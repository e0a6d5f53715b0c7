"""Finding columns that only recode others: repeats, one-hot sets, and bins.

Each function takes (rows, columns) values, with categories as codes and NaN for a missing cell.
A relation counts only if it holds in every row, and independent columns would seldom show it.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import gammaln

from priorscope.arrays import Flags, Floats, Integers

_DECISIVE = math.log(100)  # nats, beyond the cost of the search
_MOST_SEARCHED = 2_000  # categories, since they are compared in pairs
_FIRST_ROWS = 64  # which rule out most pairs cheaply
_ROUNDING = 1e-9  # of a column's range


def repeated_columns(values: Floats, categorical: Flags) -> dict[int, int]:
    """Each column that is an earlier one in other units or words, with that one's place."""
    discrete = categorical | two_valued(values)
    found = _rescaled_columns(values, np.flatnonzero(~categorical))
    places = [place for place in np.flatnonzero(discrete).tolist() if place not in found]
    if len(places) > _MOST_SEARCHED:
        return found
    # The more complete of two columns is the one to keep.
    places.sort(key=lambda place: np.isnan(values[:, place]).sum())
    codes = values[:, places]
    for at, place in enumerate(places):
        if place in found:
            continue
        for other in at + 1 + _functions_of(codes[:, at], codes[:, at + 1 :], len(places)):
            if _is_function(codes[:, other], codes[:, [at]])[0]:
                found.setdefault(places[other], place)
    return {place: found.get(original, original) for place, original in found.items()}


def derived_columns(values: Floats, categorical: Flags) -> dict[int, int]:
    """Each column that follows from a category, or bins a number, with that source's place."""
    discrete = categorical | two_valued(values)
    found: dict[int, int] = {}
    if discrete.sum() > _MOST_SEARCHED:
        return found
    for place in np.flatnonzero(categorical).tolist():
        if place not in found:
            others = _functions_of(values[:, place], values, values.shape[1]).tolist()
            found |= {other: place for other in others if other != place and other not in found}
    measures = np.array([place for place in np.flatnonzero(~discrete) if place not in found], int)
    for place in np.flatnonzero(discrete).tolist():
        if place not in found and len(measures):
            binned = measures[_binned_by(values[:, place], values[:, measures])]
            if len(binned):
                found[place] = int(binned[0])
    return found


def one_hot_sets(values: Floats, most: int) -> list[list[int]]:
    """Sets of at `most` so many two-valued columns, of which no two are high in the same row.

    Either one is high in every row, or they stand side by side, as dummies that omit a level do.
    """
    places = np.flatnonzero(two_valued(values)).tolist()
    if len(places) > _MOST_SEARCHED:
        return []
    high = {place: _bits(values[:, place] == np.nanmax(values[:, place])) for place in places}
    known = {place: _bits(~np.isnan(values[:, place])) for place in places}
    sets, least_evidence = [], _DECISIVE + math.log(len(places) or 1)
    while places:
        first = places[0]
        members, taken, evidence, best = [first], high[first], 0.0, [first]
        rows = known[first].bit_count()
        for distance, place in enumerate(places[1:], start=1):
            if high[place] & taken or known[place] != known[first] or len(members) == most:
                continue
            count = high[place].bit_count()
            evidence += _log_choose(rows, count) - _log_choose(rows - taken.bit_count(), count)
            members.append(place)
            taken |= high[place]
            # Scattered features can exclude each other by nature, or among many, by chance.
            side_by_side = distance == len(members) - 1
            if evidence > least_evidence and (side_by_side or taken == known[first]):
                best = members[:]
        if len(best) > 1:
            sets.append(best)
        places = [place for place in places if place not in best]
    return sets


def two_valued(values: Floats) -> Flags:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return (low < high) & ((values == low) | (values == high) | np.isnan(values)).all(axis=0)


def _rescaled_columns(values: Floats, places: Integers) -> dict[int, int]:
    """Columns of numbers that are linear in an earlier one, and lack the same cells."""
    low, high = np.fmin.reduce(values)[places], np.fmax.reduce(values)[places]
    places, low, high = places[low < high], low[low < high], high[low < high]
    # Halving first keeps the range finite at any magnitude.
    scaled = (values[:, places] / 2 - low / 2) / (high / 2 - low / 2)
    centred = np.nan_to_num(scaled - 0.5, copy=False)
    # Only columns with the same projection on a random direction need comparing.
    projections = np.abs(np.random.default_rng(0).normal(size=len(values)) @ centred)
    order = np.argsort(projections, kind="stable")
    breaks = np.flatnonzero(np.diff(projections[order]) > _ROUNDING * len(values))
    found = {}
    for alike in np.split(order, breaks + 1):
        for at in alike[alike > alike.min(initial=len(places))]:
            one, other = centred[:, alike.min()], centred[:, at]
            same = min(np.abs(one - other).max(), np.abs(one + other).max()) < _ROUNDING
            if same and _surprise(other).sum() > _DECISIVE + 2 * math.log(len(places)):
                found[int(places[at])] = int(places[alike.min()])
    return found


def _functions_of(category: Floats, columns: Floats, searched: int) -> Integers:
    """The places of `columns` that have one value in each level, where chance would not."""
    places = np.flatnonzero(_is_function(category[:_FIRST_ROWS], columns[:_FIRST_ROWS]))
    found = []
    for place in places[_is_function(category, columns[:, places])] if len(places) else ():
        known = ~np.isnan(category) & ~np.isnan(columns[:, place])
        # A level's first row could hold anything.
        tested = pd.Series(category[known]).duplicated().to_numpy()
        if _surprise(columns[known, place])[tested].sum() > _DECISIVE + 2 * math.log(searched):
            found.append(place)
    return np.array(found, dtype=int)


def _is_function(category: Floats, columns: Floats) -> Flags:
    low, high = _ranges(category, columns)
    return np.logical_not((low < high).any(axis=0))


def _binned_by(category: Floats, columns: Floats) -> Flags:
    """The `columns` in which the category's levels take ranges that don't overlap."""
    low, high = (np.sort(ends, axis=0) for ends in _ranges(category, columns))
    apart = (high[:-1] < low[1:]).all(axis=0)
    _, sizes = np.unique(category[~np.isnan(category)], return_counts=True)
    # The levels' orders, as a share of all the ways to arrange the rows.
    log_chance = gammaln(len(sizes) + 1) + gammaln(sizes + 1).sum() - gammaln(sizes.sum() + 1)
    return apart & (-log_chance > _DECISIVE + 2 * math.log(columns.shape[1] + 1))


def _ranges(category: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """(levels, columns) twice: the lowest and highest value in each level."""
    order = np.argsort(category)[: np.count_nonzero(~np.isnan(category))]
    _, starts = np.unique(category[order], return_index=True)
    return np.fmin.reduceat(columns[order], starts), np.fmax.reduceat(columns[order], starts)


def _surprise(cells: Floats) -> Floats:
    """−log of the share of cells that have each one's value."""
    _, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.log(len(cells) / counts[codes])


def _bits(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags).tobytes())


def _log_choose(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)
