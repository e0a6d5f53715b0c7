"""Whether the density of the rows dips between two sets of them."""

import math

import numpy as np
from scipy.special import ndtri, xlogy

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import CONTINUOUS, Coordinates
from priorscope.numerics.spacing import evenly_spaced

CLEAR_VALLEY = 3.2  # In standard errors.
# More rows would take longer, and only prove dips that are too shallow to matter.
_MOST_ROWS = 500
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # Its multiples spread evenly, and need no seed.
_STARTS, _ENDS = np.triu_indices(11, 2)
_PEAK_RADII = np.array([[0.5], [1.0]])
_SKEWS = np.array([-1, -0.5, -0.25, 0, 0.25, 0.5, 1])[:, None, None]
_TAILS = np.array([0.6, 1, 1.4, 2, 3])[:, None]
_EM_STEPS = 8


def discriminant_scores(
    coordinates: Coordinates, one: Integers, other: Integers
) -> tuple[Floats, Floats]:
    """The sorted places of two sets of rows along Fisher's discriminant, which rises to `other`.

    Each row is placed by a fit that leaves it out, or many columns would part any two sets.
    """
    if (share := _MOST_ROWS / min(len(one), len(other))) < 1:
        one = one[evenly_spaced(len(one), round(share * len(one)))]
        other = other[evenly_spaced(len(other), round(share * len(other)))]
    points, sources = coordinates.points[np.r_[one, other]], coordinates.sources
    count, columns = points.shape
    points = points - points.mean(axis=0)
    target = (np.arange(count) >= len(one)) - len(other) / count
    scatter, contrast = points.T @ points, target @ points
    within = (scatter.diagonal() - contrast**2 / (target @ target)) / count
    # An indicator counts as spread evenly over its step, which has variance 1/12.
    ridge = columns * within + count * np.where(sources == CONTINUOUS, 1e-10, 1 / 12)
    inverse = np.linalg.inv(scatter + np.diag(ridge + 1e-9 * scatter.diagonal()))
    weights, leverage = inverse @ contrast, np.einsum("ij,ij->i", points @ inverse, points)
    scores = (points @ weights - leverage * target) / (1 - leverage)
    # Filling the widest step keeps one discrete column from making a valley by itself.
    discrete = set(sources.tolist()) - {CONTINUOUS}
    steps = (np.ptp(np.append(weights[sources == j], 0)) for j in discrete)
    scores += max(steps, default=0.0) * (np.arange(count) * _GOLDEN_RATIO % 1 - 0.5)
    return np.sort(scores[: len(one)]), np.sort(scores[len(one) :])


def valley_depth(low: Floats, high: Floats) -> float:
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


def two_normal_gain(low: Floats, high: Floats) -> float:
    """The log likelihood of two equally wide normals, less that of the best shape with one mode.

    The rivals are the uniform and a grid of sinh–arcsinh distributions, which can be skewed,
    heavy-tailed or flat.
    """
    scores = np.sort(np.r_[low, high])
    scores, count = (scores - scores.mean()) / scores.std(), len(scores)
    upper = (np.arange(count) >= len(low)).astype(float)
    for _ in range(_EM_STEPS):
        share = np.clip(upper.mean(), 1e-6, 1 - 1e-6)
        shares = np.array([[1 - share], [share]])
        means = np.array([[-1], [1]]) * (upper @ scores) / count / shares
        variance = max(1 - (shares * means**2).sum(), 1e-9)
        joint = np.log(shares / math.sqrt(variance)) - (scores - means) ** 2 / (2 * variance)
        density = np.logaddexp(*joint)
        upper = np.exp(joint[1] - density)

    quantiles = np.sinh((np.arcsinh(ndtri((np.arange(count) + 0.5) / count)) + _SKEWS) / _TAILS)
    spread = quantiles.std(axis=-1, keepdims=True)
    matched = scores * spread + quantiles.mean(axis=-1, keepdims=True)
    normal = np.sinh(_TAILS * np.arcsinh(matched) - _SKEWS)
    slope = _TAILS * spread * np.sqrt((1 + normal**2) / (1 + matched**2))
    shaped = (np.log(slope) - normal**2 / 2).sum(axis=-1).max()
    uniform = count * math.log(math.sqrt(2 * math.pi) / np.ptp(scores))
    return float(density.sum() - max(shaped, uniform))


def _centre_and_spread(ordered: Floats) -> tuple[float, float]:
    low, middle, high = (ordered[int(share * len(ordered))] for share in (0.16, 0.5, 0.84))
    return middle, max((high - low) / 2, 1e-9)
