"""Whether one column has several modes, which decides how it is prepared."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import xlogy

from priorscope.arrays import Floats

# In standard errors. The deepest of a column's ten candidate valleys often reaches 3 by chance.
STRONG_VALLEY = 4.0
_MOST_MODES, FEWEST_IN_MODE, _LLOYD_STEPS = 5, 5, 10
_STARTS, _ENDS = np.triu_indices(11, 2)
_PEAK_RADII = np.array([[0.5], [1.0]])


def deepest_valley(ordered: Floats) -> float:
    """Its depth, in standard errors."""
    depth = -np.inf
    for size in range(2, _MOST_MODES + 1):
        for low, high in pairwise(_kmeans_runs(ordered, size)):
            if min(len(low), len(high)) >= FEWEST_IN_MODE:
                depth = max(depth, _valley_depth(low, high))
    return depth


def _valley_depth(low: Floats, high: Floats) -> float:
    """By how many standard errors a stretch between two sorted samples is sparser than both.

    Under a density with one mode no stretch is sparser than those on both sides of it. Each
    comparison of two stretches is the signed root of a binomial likelihood ratio.
    """
    (left, left_spread), (right, right_spread) = _centre_and_spread(low), _centre_and_spread(high)
    if right <= left:
        return -math.inf
    scores = np.sort(np.r_[low, high])
    edges = np.linspace(left, right, 13)[1:-1]
    start, end = edges[_STARTS], edges[_ENDS]
    inside = scores.searchsorted(end) - scores.searchsorted(start)

    def excess(first: Floats, last: Floats) -> Floats:
        peak = scores.searchsorted(last) - scores.searchsorted(first)
        total = np.maximum(peak + inside, 1)
        expected = total * (last - first) / (last - first + end - start)
        ratio = xlogy(peak, peak / expected) + xlogy(inside, inside / (total - expected))
        return (np.sign(peak - expected) * np.sqrt(2 * np.maximum(ratio, 0))).max(axis=0)

    radii = left_spread * _PEAK_RADII
    before = excess(left - radii, np.minimum(left + radii, start))
    radii = right_spread * _PEAK_RADII
    after = excess(np.maximum(right - radii, end), right + radii)
    return float(np.minimum(before, after).max())


def _centre_and_spread(ordered: Floats) -> tuple[float, float]:
    low, middle, high = (ordered[int(share * len(ordered))] for share in (0.16, 0.5, 0.84))
    return middle, max((high - low) / 2, 1e-9)


def _kmeans_runs(ordered: Floats, size: int) -> list[Floats]:
    """Lloyd's algorithm on sorted values, from cuts that are evenly spaced over their range."""
    cuts = np.linspace(ordered[0], ordered[-1], size + 1)[1:-1]
    for _ in range(_LLOYD_STEPS):
        runs = [run for run in np.split(ordered, ordered.searchsorted(cuts)) if len(run)]
        means = np.array([run.sum() / len(run) for run in runs])
        cuts = (means[1:] + means[:-1]) / 2
    return runs
