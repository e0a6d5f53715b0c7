"""Covariances that assume no graph, to set beside those that do."""

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.covariance.folds import padded_scatter
from priorscope.covariance.scatter import Scatter

_SHARES = (1.0, 0.8, 0.6, 0.4, 0.25, 0.15, 0.08, 0.04, 0.02, 0.01, 3e-3, 1e-3, 1e-4)


def independent_covariance(data: Scatter) -> Floats:
    """Each object has its own variance, and no two are related."""
    return np.diag(data.pairwise_moments().diagonal())


def shrinkage_covariance(values: Floats, aside: Flags | None = None) -> Floats:
    """The sample covariance, mixed with its diagonal in the share that predicts best.

    The features set `aside`, or else every fifth, choose the share. EM fills in missing cells.
    """
    aside = np.arange(values.shape[1]) % 5 == 0 if aside is None else aside
    fitting, judging = padded_scatter(values[:, ~aside]), Scatter.of_features(values[:, aside])
    covariance = independent_covariance(fitting)
    best = (-np.inf, 1.0, covariance)
    for share in _SHARES:
        covariance = shrunk(fitting, share, covariance)
        score = judging.log_likelihood(covariance)
        if score < best[0]:
            break
        best = (score, share, covariance)
    return shrunk(padded_scatter(values), *best[1:])


def shrunk(data: Scatter, share: float, covariance: Floats) -> Floats:
    """The sample covariance with `share` of its diagonal mixed in, by EM from `covariance`."""
    for _ in range(1 if data.complete else 4):
        moments = data.completed(covariance) / data.count
        covariance = (1 - share) * moments + share * np.diag(moments.diagonal())
    return covariance
