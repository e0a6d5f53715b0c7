"""Whether one column has several modes."""

from itertools import pairwise

import numpy as np

from priorscope.arrays import Floats
from priorscope.mixtures.valleys import two_normal_gain, valley_depth

# In standard errors. The deepest of a column's ten candidate valleys often reaches 3 by chance.
_FAINT_VALLEY, STRONG_VALLEY = 1.0, 4.0
_MOST_MODES, FEWEST_IN_MODE, _LLOYD_STEPS = 5, 5, 10


def deepest_valley(ordered: Floats, least_gain: float = np.inf) -> float:
    """Its depth. A faint one counts as strong if two normals gain `least_gain` nats on one hump."""
    depth = -np.inf
    for size in range(2, _MOST_MODES + 1):
        for low, high in pairwise(_kmeans_runs(ordered, size)):
            if min(len(low), len(high)) >= FEWEST_IN_MODE:
                depth = max(depth, valley_depth(low, high))
                if size == 2 and depth > _FAINT_VALLEY and two_normal_gain(low, high) > least_gain:
                    depth = max(depth, STRONG_VALLEY)
    return depth


def _kmeans_runs(ordered: Floats, size: int) -> list[Floats]:
    """Lloyd's algorithm on sorted values, from cuts that are evenly spaced over their range."""
    cuts = np.linspace(ordered[0], ordered[-1], size + 1)[1:-1]
    for _ in range(_LLOYD_STEPS):
        runs = [run for run in np.split(ordered, ordered.searchsorted(cuts)) if len(run)]
        means = np.array([run.sum() / len(run) for run in runs])
        cuts = (means[1:] + means[:-1]) / 2
    return runs
