"""Looking for groups that have one covariance in common, by EM and BIC.

A sampler can't get there from one cluster: a split pays only once the shape has changed, and the
shape changes only after the split.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import WIDE, principal_axes, winsorised
from priorscope.mixtures.kmeans import kmeans_labels

_MOST_SIZES, _PATIENCE = 16, 4
_MOST_STEPS, _TOLERANCE = 30, 1e-3  # Nats per row.
_FEWEST_ROWS, _FEWEST_PER_COLUMN = 40, 2
_PLENTY_OF_ROWS, _PLENTY_PER_COLUMN = 1000, 100
_RIDGE = 1e-6


class Tied(NamedTuple):
    """(N,) labels, the (D, D) covariance within them, and the fit's score on the scale of log L."""

    labels: Integers
    covariance: Floats
    bic: float


def find_tied_groups(
    rows: Floats, rng: np.random.Generator, only: int | None = None
) -> Tied | None:
    """The best such groups of standardised rows, if there are several and their shape is oblique.

    With very many rows each component can learn its own covariance, so none are looked for.
    `only` is the one number of groups to try.
    """
    count, columns = rows.shape
    fewest = max(_FEWEST_ROWS, _FEWEST_PER_COLUMN * columns)
    plenty = max(_PLENTY_OF_ROWS, _PLENTY_PER_COLUMN * columns)
    if not (1 < columns <= WIDE and fewest <= count <= plenty):
        return None
    rows = winsorised(rows)
    axes, variances = principal_axes(rows, columns)
    # Principal component scores are sphered already, and in the order of their width.
    sphered = rows if np.ptp(variances) < 0.5 else rows @ axes / np.sqrt(variances + _RIDGE)
    best, best_size = _fit(rows, np.zeros(count, dtype=int)), 1
    for size in [only] if only else range(2, _MOST_SIZES + 1):
        if not only and size > best_size + _PATIENCE:
            break
        # Groups may lie along the widest axes, or be hidden by them.
        ranks = sorted({min(size + 1, columns), min(2 * size + 4, columns)})
        for points in (rows, *(sphered[:, :rank] for rank in ranks)):
            if (fit := _fit(rows, kmeans_labels(points, size, rng))).bic > best.bic:
                best, best_size = fit, size
    dependence = np.log(best.covariance.diagonal()).sum() - np.linalg.slogdet(best.covariance)[1]
    oblique = count * dependence > columns * (columns - 1) / 2 * math.log(count)
    return best if best_size > 1 and oblique else None


def _fit(rows: Floats, labels: Integers) -> Tied:
    count, columns = rows.shape
    shares = (labels[:, None] == np.unique(labels)).astype(float)
    total, reached = rows.T @ rows + _RIDGE * count * np.eye(columns), -math.inf
    for _ in range(_MOST_STEPS):
        sizes = shares.sum(axis=0) + 1e-12
        means = shares.T @ rows / sizes[:, None]
        covariance = (total - (means.T * sizes) @ means) / count
        precision = np.linalg.inv(covariance)
        slopes = means @ precision
        joint = rows @ slopes.T - (slopes * means).sum(axis=1) / 2 + np.log(sizes / count)
        density = np.logaddexp.reduce(joint, axis=1)
        shares = np.exp(joint - density[:, None])
        common = (precision * total).sum() + count * np.linalg.slogdet(covariance)[1]
        previous, reached = reached, float(density.sum() - common / 2)
        if reached - previous < _TOLERANCE * count:
            break
    penalty = len(sizes) * (columns + 1) / 2 * math.log(count)
    return Tied(shares.argmax(axis=1), covariance, reached - penalty)
