"""Wide tables that diagonal components don't suit: probabilistic PCA in front of full ones."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.mixtures.coordinates import MOST_AXES, principal_axes, winsorised
from priorscope.mixtures.kmeans import kmeans_labels
from priorscope.mixtures.missing import by_observed_columns
from priorscope.results import freeze_arrays

_ROWS_PER_AXIS = 8
_LEAST_NOISE = 1e-6
_KMEANS_STARTS = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Projection:
    """(D, R) orthonormal `axes`, the standard deviation along each, and the variance off them."""

    axes: Floats
    deviations: Floats
    noise: float

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def scores(self, points: Floats) -> Floats:
        """(N, R) standardised scores. With missing cells, their expectation given the others."""

        def given(seen: Flags, cells: Floats) -> Floats:
            loadings = self.axes[seen] * self.deviations
            if seen.all():
                return cells @ self.axes / self.deviations
            if not seen.any():
                return np.full((len(cells), len(self.deviations)), np.nan)
            precision = loadings.T @ loadings + self.noise * np.eye(len(self.deviations))
            return cells @ loadings @ np.linalg.inv(precision)

        return by_observed_columns(points, given)

    def log_remainder(self, points: Floats) -> Floats:
        """The log density of (N, D) points, less that of their scores."""
        residuals = points - (self.scores(points) * self.deviations) @ self.axes.T
        seen = (~np.isnan(points)).mean(axis=1)
        free = len(self.axes) - len(self.deviations)
        constant = np.log(self.deviations).sum() + free * math.log(2 * math.pi * self.noise) / 2
        return -seen * constant - np.nansum(residuals**2, axis=1) / (2 * self.noise)


def fit_projection(rows: Floats) -> Projection:
    """Keep the principal axes of standardised rows that stand above noise, and at least one."""
    axes, variances, above = _signal_axes(rows)
    rank = max(above, 1)
    noise = (winsorised(rows).var(axis=0).sum() - variances[:rank].sum()) / (rows.shape[1] - rank)
    deviations = np.sqrt(np.maximum(variances[:rank], _LEAST_NOISE))
    return Projection(
        axes=axes[:, :rank], deviations=deviations, noise=max(float(noise), _LEAST_NOISE)
    )


def needs_projection(rows: Floats, rng: np.random.Generator) -> bool:
    """Whether diagonal components would fail on these standardised rows.

    They miss groups that show in few columns, and split those in which columns are correlated.
    K groups raise K - 1 axes above noise, and only correlation outlasts taking away their means.
    """
    axes, _, rank = _signal_axes(rows)
    if not rank:
        return False
    residuals = winsorised(rows)
    labels = kmeans_labels(residuals @ axes[:, :rank], rank + 1, rng, _KMEANS_STARTS)
    for k in np.unique(labels):
        residuals[labels == k] -= residuals[labels == k].mean(axis=0)
    return _signal_axes(residuals / np.maximum(residuals.std(axis=0), _LEAST_NOISE))[2] > 0


def _signal_axes(rows: Floats) -> tuple[Floats, Floats, int]:
    """The leading axes and variances, and how many exceed what the rest would give by chance."""
    count, columns = rows.shape
    axes, variances = principal_axes(
        rows, min(MOST_AXES, max(count // _ROWS_PER_AXIS, 1), columns - 1)
    )
    left = winsorised(rows).var(axis=0).sum() - np.cumsum(variances) + variances
    place = np.arange(len(variances))
    edge = (
        left
        / (columns - place)
        * (1 + np.sqrt((columns - place) / np.maximum(count - 1 - place, 1))) ** 2
    )
    above = variances > np.maximum(edge, _LEAST_NOISE)
    return axes, variances, int(np.flatnonzero(above).max(initial=-1)) + 1
