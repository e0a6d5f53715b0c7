"""Whether the density along a line dips between two sets of places on it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from priorscope.arrays import Floats
from priorscope.selection.comparison import standard_error

CLEAR_VALLEY = 3.2  # In standard errors.
# Of the distance between the means. Tied places would otherwise have no width.
_LEAST_SPREAD = 0.005
_PEAK_GRID, _VALLEY_STEPS = np.linspace(-4, 4, 41)[:, None], 21
_SKEWS = np.array([-1, -0.5, -0.25, 0, 0.25, 0.5, 1])[:, None, None]
_TAILS = np.array([0.6, 1, 1.4, 2, 3])[:, None]
_EM_STEPS = 8


class Valley(NamedTuple):
    """Two losses for each stretch between `edges`, and for the two beyond them.

    `depths` is the share of the density that is lacking there: 0 on a peak, and 1 where a valley is
    empty. `expected` is the mean depth at which a row would fall if the valley were filled in.
    Both are 0 far from the valley, and everywhere if there is none.
    """

    edges: Floats
    expected: Floats
    depths: Floats

    def losses(self, places: Floats) -> Floats:
        """(2, places): the loss of one mode, and that of two."""
        stretches = self.edges.searchsorted(places)
        return np.array([self.expected[stretches], self.depths[stretches]])

    def clarity(self, places: Floats) -> float:
        """By how many standard errors these places keep out of the valley."""
        one_mode, two_modes = self.losses(places)
        gains = one_mode - two_modes
        return float(gains.mean() / max(standard_error(gains), 1e-9))


def fit_valley(low: Floats, high: Floats) -> Valley:
    """From a normal for each set of places. Filling in raises the valley to the lower peak."""
    sizes, means = np.array([len(low), len(high)]), np.array([low.mean(), high.mean()])
    if means[1] <= means[0]:
        return Valley(np.zeros(0), np.zeros(1), np.zeros(1))
    variances = np.array([low.var(), high.var()]) * (sizes + 1) / np.maximum(sizes - 1, 1)
    spreads = np.maximum(np.sqrt(variances), _LEAST_SPREAD * np.ptp(means))
    between = np.linspace(means[0], means[1], _VALLEY_STEPS)
    edges = np.union1d(means + spreads * _PEAK_GRID, between)
    middles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    normals = np.exp(-(((middles[:, None] - means) / spreads) ** 2) / 2)
    density = normals @ (sizes / spreads) + 1e-300
    from_left, from_right = np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])
    filled = np.minimum(from_left, from_right[::-1])
    depths = 1 - density / filled

    # The smaller side counts, with as many rows of the larger. Otherwise a crowd would vouch for
    # the gap beside a few outliers.
    masses = density * widths
    below, above = masses.cumsum(), masses[::-1].cumsum()[::-1]
    bottom = depths.argmax()
    outwards = below if below[bottom] < above[bottom] else above
    near = (outwards <= 2 * outwards[bottom]) | (depths > 0)
    expected = np.average(depths, weights=near * filled * widths)
    return Valley(edges, np.r_[0, near * expected, 0], np.r_[0, depths, 0])


def two_normal_gain(low: Floats, high: Floats) -> float:
    """The log likelihood of two equally wide normals, less that of the best shape with one mode.

    The rivals are the uniform and a grid of sinh–arcsinh distributions, which can be skewed,
    heavy-tailed or flat.
    """
    scores = np.sort(np.concatenate([low, high]))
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
