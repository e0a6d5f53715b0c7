"""Rows with missing cells."""

from collections.abc import Callable

import numpy as np

from priorscope.arrays import Flags, Floats


def by_observed_columns(points: Floats, function: Callable[[Flags, Floats], Floats]) -> Floats:
    """`function(columns, their cells)` for each group of rows with the same gaps, in row order."""
    observed = ~np.isnan(points)
    if observed.all():
        return function(observed[0], points)
    patterns, group = np.unique(observed, axis=0, return_inverse=True)
    parts = [function(seen, points[group == g][:, seen]) for g, seen in enumerate(patterns)]
    return np.concatenate(parts)[np.argsort(np.argsort(group, kind="stable"))]
