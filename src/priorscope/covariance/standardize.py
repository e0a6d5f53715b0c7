"""Kemp and Tenenbaum's (2008) standard scale for a table of features."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError

# Tables in one unit are near 1 or 2, and those in mixed units are far past this.
_MOST_UNEVEN = 10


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


def is_centred(values: Floats) -> bool:
    """Whether each feature has had its mean over the objects taken out."""
    sums = np.nansum(values, axis=0)
    return bool(sums @ sums < 1e-3 * np.nansum(values**2))


def with_shared_level(centred: Floats) -> Floats:
    """Centred features, each shifted so that no two objects are left with negative covariance.

    Centring forces negative covariance, which no graph can express. The shifts alternate in sign,
    so they add about the same to every pair, and change no difference between objects.
    """
    lowest = Scatter.of_features(centred).pairwise_moments().min()
    return centred + np.sqrt(max(-lowest, 0)) * np.resize([1.0, -1.0], centred.shape[1])


def has_uneven_scales(values: Floats) -> bool:
    """Whether a minority of the features are so large that they would decide a fit.

    A feature's size is its largest square about the table's typical value. Its variance would not
    do: that of a rare yes-or-no feature is small, although its unit is the same.
    """
    values = values / (np.nanmax(np.abs(values)) or 1)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    varies = low < high
    if not varies.any():
        return False
    typical = np.nanmedian(values)
    sizes = np.maximum(high - typical, typical - low) ** 2
    return bool(np.nanmean(sizes) > _MOST_UNEVEN * np.median(sizes[varies]))


def scale_features(values: Floats) -> Floats:
    """Divide each column by its root mean square, so that none dominates.

    Centring them as well would force negative covariance between the objects.
    """
    largest = np.fmax.reduce(np.abs(values))
    values = values / np.where(largest > 0, largest, 1)
    counts = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    sizes = np.sqrt(np.nansum(values**2, axis=0) / counts)
    return values / np.where(sizes > 0, sizes, 1)
