"""Each rater's answers as one number for each pair of objects, whatever their use of the scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priorscope.arrays import Flags, Floats, Integers
from priorscope.tables.objects import ObjectTable
from priorscope.tables.triplets import Trials

KNOTS = 2  # In each half of the pairs.


@dataclass(frozen=True, eq=False)
class Profiles:
    """`sums` of each rater's centred answers on each pair, and their `counts`: (raters, pairs).

    The pairs are those of the upper triangle. Both arrays are sparse for triplets. A rater may
    spread out each of the `parts` of the pairs by a different amount.
    """

    names: tuple[str, ...]
    sums: Any
    counts: Any
    parts: Sequence[Integers]


def profiles_of(table: ObjectTable) -> Profiles:
    if (trials := table.trials()) is not None:
        return _of_triplets(trials)
    assert table.raters is not None
    upper = np.triu_indices(len(table.objects), 1)
    answers = np.array([_square(own, table.kind)[upper] for own in table.raters.values()])
    seen = ~np.isnan(answers)
    ranks = _standardised(np.nan_to_num(pd.DataFrame(answers).rank(axis=1)), seen)
    mean = ranks.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    # Some raters tell apart only the near pairs, and some only the far ones.
    high = mean > np.median(mean)
    halves = [np.flatnonzero(own) for own in (high, ~high) if own.any()]
    for half in halves:
        ranks[:, half] = _straightened(ranks[:, half], seen[:, half], mean[half])
    return Profiles(tuple(table.raters), ranks, seen.astype(float), halves)


def _square(values: Floats, kind: str) -> Floats:
    if kind == "features":
        return pd.DataFrame(values.T).corr().to_numpy()
    return (np.fmin(values, values.T) + np.fmax(values, values.T)) / 2


def _standardised(values: Floats, seen: Flags) -> Floats:
    counts = np.maximum(seen.sum(axis=1, keepdims=True), 1)
    deviations = (values - values.sum(axis=1, keepdims=True) / counts) * seen
    spreads = np.sqrt((deviations**2).sum(axis=1, keepdims=True) / counts)
    return deviations / np.where(spreads > 1e-9, spreads, np.inf)


def _straightened(ranks: Floats, seen: Flags, mean: Floats) -> Floats:
    """Centred, and without the bend in each rater's curve against the `mean`.

    Ranks alone leave one where a rater ties many pairs, makes few piles, or is less precise.
    """
    knots = np.quantile(mean, np.arange(1, KNOTS + 1) / (KNOTS + 1))
    basis = np.column_stack([np.ones(len(mean)), mean, np.maximum(mean[:, None] - knots, 0)])
    straightened = ranks.copy()
    for own, given in zip(straightened, seen, strict=True):
        curve, line, level = (_fitted(basis[given, :width], own[given]) for width in (None, 2, 1))
        own[given] -= curve - line + level
    return straightened


def _fitted(basis: Floats, values: Floats) -> Floats:
    return basis @ np.linalg.lstsq(basis, values, rcond=1e-9)[0]


def _of_triplets(trials: Trials) -> Profiles:
    """A pair counts for how much more often than chance it was chosen."""
    number = np.zeros(trials.size**2, np.int64)
    upper = np.flatnonzero(np.triu(np.ones((trials.size,) * 2), 1))
    number[upper] = np.arange(len(upper))
    offered = trials.pairs > 0
    beyond_chance = np.array([[1], [0], [0]]) - 1 / offered.sum(axis=0)
    cells = np.tile(trials.raters, (3, 1))[offered], number[trials.pairs[offered]]
    shape = len(trials.names), len(upper)
    sums = sparse.csr_array((beyond_chance[offered], cells), shape)
    counts = sparse.csr_array((np.ones(offered.sum()), cells), shape)
    return Profiles(trials.names, sums, counts, [np.arange(len(upper))])
