"""Kemp and Tenenbaum's (2008) standard scale for a table of features."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError


def standardize(values: Floats) -> Floats:
    """Subtract the mean of all observed cells, and make the largest entry of XXᵀ/M one.

    With missing cells the largest group of features with the same objects sets the scale. If it
    holds under a quarter of the features, the largest mean square of an object does.
    """
    if np.nanmin(values) == np.nanmax(values):
        raise InputError("Every cell has the same value, so there is no structure to look for.")
    # Dividing first keeps squares in range whatever the units.
    centred = values / np.nanmax(np.abs(values))
    centred -= np.nanmean(centred)
    data = Scatter.of_features(centred)
    most = data.blocks[0].count
    largest = max(b.scatter.max() / most for b in data.blocks if b.count == most)
    if most < data.count / 4 or largest <= 1e-24:
        largest = data.pairwise_moments().diagonal().max()
    return centred / np.sqrt(largest)


def scale_features(values: Floats) -> Floats:
    """Divide each column by its root mean square, so that none dominates.

    Centring them as well would force negative covariance between the objects.
    """
    largest = np.fmax.reduce(np.abs(values))
    values = values / np.where(largest > 0, largest, 1)
    counts = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    sizes = np.sqrt(np.nansum(values**2, axis=0) / counts)
    return values / np.where(sizes > 0, sizes, 1)
