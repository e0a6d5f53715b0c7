"""The correlation between objects, over their features."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.similarity import as_moments
from priorscope.errors import InputError
from priorscope.names import listing
from priorscope.tables.objects import ObjectTable


def object_correlations(table: ObjectTable) -> tuple[Floats, tuple[str, ...]]:
    """Pearson's correlation of each pair of rows, (N, N), and notes on how it was made.

    With missing cells it is the nearest covariance to the pairwise means, and for similarities or
    distances their second moments, each scaled to a diagonal of ones.
    """
    notes: tuple[str, ...] = ()
    if table.kind == "features":
        moments = Scatter.of_features(_standard_rows(table)).raw_covariance()
    else:
        moments, notes = as_moments(table)
    spread = np.sqrt(moments.diagonal())
    return moments / np.outer(spread, spread), notes


def _standard_rows(table: ObjectTable) -> Floats:
    values = table.values
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    if not varies.all():
        raise InputError(
            f"A correlation needs features that vary within each object, and they don't for "
            f"{listing(np.array(table.objects)[~varies])}. Leave those out with --drop, or use raw."
        )
    # Dividing first keeps squares in range whatever the units.
    centred = values / np.nanmax(np.abs(values), axis=1, keepdims=True)
    centred -= np.nanmean(centred, axis=1, keepdims=True)
    return centred / np.nanstd(centred, axis=1, keepdims=True)
