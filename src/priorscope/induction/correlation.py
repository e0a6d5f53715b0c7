"""The correlation between objects over their features, as it stands or shrunk toward zero."""

from dataclasses import replace

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.similarity import as_moments
from priorscope.covariance.standardize import has_uneven_scales, scale_features
from priorscope.errors import InputError, Option
from priorscope.forms.data import SIMILARITY_FEATURES
from priorscope.names import listing
from priorscope.tables.objects import ObjectTable

# Short of 1, so that even a tiny table still ranks the objects.
_MOST_SHRINKAGE = 0.9


def object_correlations(table: ObjectTable) -> tuple[Floats, tuple[str, ...]]:
    """Pearson's correlation of each pair of rows, (N, N), and notes on how it was made.

    With missing cells it is the nearest covariance to the pairwise means, and for similarities or
    distances their second moments, each scaled to a diagonal of ones.
    """
    constant = _constant_objects(table)
    if constant:
        raise InputError(
            "A correlation needs features that vary within each object, and they don't for "
            f"{listing(constant)}. Use ",
            Option("model", "shrunk-correlation"),
            ", or leave those out with ",
            Option("drop"),
            ".",
        )
    return _correlations(table)


def shrunk_correlations(table: ObjectTable) -> tuple[Floats, tuple[str, ...]]:
    """(1 − λ)R + λI, which has full rank whatever the table, and notes on how it was made.

    λ is James and Stein's: the share of the correlations' mean square that chance alone gives.
    """
    notes: tuple[str, ...] = ()
    if table.kind == "features" and has_uneven_scales(table.values):
        table = replace(table, values=scale_features(table.values))
        notes = ("A few features would dominate, so each was divided by its root mean square.",)
    correlations, conversion = _correlations(table)
    notes += conversion
    shared = _shared_features(table)
    pairs = (shared > 0) & ~np.eye(len(shared), dtype=bool)
    # Times its degrees of freedom, a squared correlation is 1 on average by chance.
    squares = np.maximum(shared[pairs] - 1, 1) * correlations[pairs] ** 2
    share = _MOST_SHRINKAGE
    if len(squares) < _MOST_SHRINKAGE * squares.sum():
        share = 1 / squares.mean()
    notes += (f"Correlations were shrunk {share:.1%} of the way to zero, to allow for chance.",)
    constant = _constant_objects(table)
    if constant:
        notes += (f"Features don't vary within {listing(constant)}, so they relate to no others.",)
    return (1 - share) * correlations + share * np.eye(len(correlations)), notes


def _correlations(table: ObjectTable) -> tuple[Floats, tuple[str, ...]]:
    notes: tuple[str, ...] = ()
    if table.kind == "features":
        moments = Scatter.of_features(_standard_rows(table.values)).raw_covariance()
        # Standard rows have a variance of 1 or more, except for rows of zeros.
        np.fill_diagonal(moments, np.maximum(moments.diagonal(), 1))
    else:
        moments, notes = as_moments(table)
    spread = np.sqrt(moments.diagonal())
    return moments / np.outer(spread, spread), notes


def _standard_rows(values: Floats) -> Floats:
    """Rows with mean 0 and variance 1. A constant row is ±1, by its side of the table's mean."""
    varies = _varies(values)
    # Dividing first keeps squares in range whatever the units.
    centred = values[varies] / np.nanmax(np.abs(values[varies]), axis=1, keepdims=True)
    centred -= np.nanmean(centred, axis=1, keepdims=True)
    standard = np.sign(values - np.nanmean(values))
    standard[varies] = centred / np.nanstd(centred, axis=1, keepdims=True)
    return standard


def _shared_features(table: ObjectTable) -> Floats:
    """(N, N) the number of features that each correlation rests on."""
    if table.kind != "features":
        return np.full(table.values.shape, float(SIMILARITY_FEATURES))
    seen = np.isfinite(table.values).astype(float)
    return seen @ seen.T


def _constant_objects(table: ObjectTable) -> list[str]:
    if table.kind != "features":
        return []
    return np.array(table.objects)[~_varies(table.values)].tolist()


def _varies(values: Floats) -> Flags:
    return np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
