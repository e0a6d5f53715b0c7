"""Whether rows are alike by chance, or because one is a copy of another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from priorscope.arrays import Flags, Floats, Integers

_DISTINCTIVE = 0.1  # other rows that chance would put on a row
_FEW_VALUES = 20
_SIGNIFICANT = 0.01


@dataclass(frozen=True, eq=False)
class Distinctive:
    """Some `rows` of a table, by place or by digest, that others are unlikely to match by chance.

    `chance` is a generous estimate of how often a row matches one of them all the same.
    """

    rows: Integers
    chance: float

    def are_copied(self, matches: int, trials: int) -> bool:
        """Whether so many `matches`, in so many rows, are beyond chance."""
        return bool(matches > 0 and pdtrc(matches - 1, trials * self.chance) < _SIGNIFICANT)


def patterns(values: Floats) -> Integers:
    """For each row, a number that identical rows share, in order of first appearance."""
    return pd.factorize(_cell_hashes(values).sum(axis=1))[0]


def distinctive_rows(rows: Floats, counts: Integers, categorical: Flags) -> list[Distinctive]:
    """Of distinct `rows` that stand `counts` times: those with a measurement, and those without.

    Independent columns give one estimate of how many others chance would put on a row. Related
    columns coincide more often than that, and show it by near misses: rows that differ in just one
    cell, and might have had that cell too.
    """
    hashes = _cell_hashes(rows)
    totals, measured = hashes.sum(axis=1), np.zeros(len(rows), dtype=bool)
    if_independent, from_near_misses = np.full(len(rows), float(len(rows))), np.zeros(len(rows))
    for column, is_category, own in zip(rows.T, categorical, hashes.T, strict=True):
        chance, measurements = _chance_of_values(column, is_category)
        rest = pd.factorize(totals - own)[0]
        near_misses = np.bincount(rest)[rest] - 1
        odds = chance / np.maximum(1 - chance, 1 / len(rows))
        from_near_misses = np.maximum(from_near_misses, near_misses * odds)
        if_independent *= chance
        measured |= measurements
    expected = np.maximum(if_independent, from_near_misses)
    # Where many rows of a kind coincide, the others may lack near misses only by luck, as when
    # every trial of one treatment succeeds. So all the kind's coincidences count as its chance.
    coinciding = counts * np.minimum(expected, 1) / counts.sum()
    return [
        Distinctive(np.flatnonzero(kind & (expected < _DISTINCTIVE)), float(coinciding[kind].sum()))
        for kind in (measured, ~measured)
    ]


def measured_columns(values: Floats, categorical: Flags) -> Flags:
    """The columns of numbers with many values, if there are several that may vary separately.

    They don't if the rest follow from one that fills its grid, as an age's square follows from it.
    """
    levels = [np.unique(column) for column in values.T]
    measured = ~categorical & np.array([len(own) > _FEW_VALUES for own in levels], dtype=bool)
    if measured.sum() < 2:
        return np.zeros_like(measured)
    together = patterns(values[:, measured]).max() + 1
    sources = [levels[at] for at in np.flatnonzero(measured) if len(levels[at]) == together]
    return measured & all(_share_of_grid(own) < 0.5 for own in sources)


def canonical(values: Floats) -> Floats:
    """With one bit pattern for every zero, and one for every NaN."""
    return np.where(np.isnan(values), np.nan, values + 0.0)


def _chance_of_values(column: Floats, is_category: bool) -> tuple[Floats, Flags]:
    """The chance that another row has each cell's value, and which cells are measurements."""
    levels, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    others, own = counts[codes] - 1, 1.0
    if not is_category and len(levels) > _FEW_VALUES:
        # A value's own row counts only as far as the values fill the grid of their precision.
        own = _share_of_grid(levels)
    chance = (others + own) / len(column)
    if is_category or len(levels) <= min(_FEW_VALUES, max(2, len(column) / 2)):
        return chance, np.zeros(len(column), dtype=bool)
    # Among measurements, zeros and blanks mean "none", which rows share in many columns at once.
    none = (column == 0) | np.isnan(column)
    return np.where(none, 1.0, chance), ~none


def _share_of_grid(levels: Floats) -> float:
    gaps = np.diff(levels[~np.isnan(levels)])
    return float(gaps.min() / np.median(gaps))


def _cell_hashes(values: Floats) -> np.ndarray:
    """(rows, columns) integers whose sum over some cells of a row identifies those cells."""
    hashes = pd.util.hash_array(canonical(values).ravel()).reshape(values.shape)
    salts = np.random.default_rng(0).integers(2**63, size=values.shape[1], dtype=np.uint64)
    return pd.util.hash_array((hashes ^ salts).ravel()).reshape(values.shape)
