"""Rows that no large component holds: which cluster each joins, and which are strays."""

import math

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import Coordinates
from priorscope.mixtures.discriminant import least_variances
from priorscope.mixtures.seating import UNSEATED

# A component with under this share of another's rows may be only its fringe.
FRINGE_SHARE = 0.25
# A fringe is minor if it also has under this share of its cluster, and under this many rows.
_MINOR_SHARE, MINOR_ROWS = 0.15, 30
# A stray is this many times as far out as the radius that holds this share of a cluster.
_STRAY_RADII, _USUAL_SHARE = 2.0, 0.9
_TAIL_DOF = 4


def label_rows(coordinates: Coordinates, clusters: list[list[Integers]]) -> Integers:
    """Each row's cluster, or `UNSEATED` for a stray. A cluster lists its components' rows.

    A minor component often gathers outlying rows of several clusters. So each of its rows goes to
    the cluster that explains it best, and is a stray if it is far outside that one.
    """
    points = coordinates.points
    labels, majors = np.full(len(points), UNSEATED), []
    for k, parts in enumerate(clusters):
        sizes = [len(part) for part in parts]
        least = min(_MINOR_SHARE * sum(sizes), FRINGE_SHARE * max(sizes), MINOR_ROWS)
        majors += [part for part in parts if len(part) >= least]
        labels[np.concatenate([part for part in parts if len(part) >= least])] = k
    loose = np.flatnonzero(labels == UNSEATED)
    if not len(loose):
        return labels

    cores: list[Integers] = [np.flatnonzero(labels == k) for k in range(len(clusters))]
    as_wholes, squares = student_fits(coordinates, cores, points)
    # A curved cluster is explained only piece by piece.
    as_parts, _ = student_fits(coordinates, majors, points[loose])
    homes = np.append(np.arange(len(cores)), labels[[part[0] for part in majors]])
    best = homes[np.vstack([as_wholes[:, loose], as_parts]).argmax(axis=0)]
    for k in np.unique(best):
        joining = loose[best == k]
        own, new = squares[k, cores[k]], squares[k, joining]
        # Counting the newcomers gives a heavy-tailed cluster a wide reach, but they can't set it.
        usual = min(np.quantile(np.r_[own, new], _USUAL_SHARE), _STRAY_RADII**2 * own.max())
        labels[joining] = np.where(new > _STRAY_RADII**2 * usual, UNSEATED, k)
    return labels


def student_fits(
    coordinates: Coordinates, groups: list[Integers], points: Floats
) -> tuple[Floats, Floats]:
    """How well each group of rows explains each point as a Student t, as (groups, points) logs.

    Also gives the squared Mahalanobis distances.
    """
    columns, sizes = points.shape[1], [len(rows) for rows in groups]
    means, covariances = moments(coordinates.points, groups)
    pooled = np.average(covariances, axis=0, weights=sizes)
    floor = np.diag(pooled.diagonal() / 100 + least_variances(coordinates.sources))
    fits, squares = np.empty((2, len(groups), len(points)))
    for k, size in enumerate(sizes):
        covariance = (size * covariances[k] + columns * pooled) / (size + columns)
        whiten = np.linalg.inv(np.linalg.cholesky(covariance + floor)).T
        white = (points - means[k]) @ whiten
        squares[k] = np.einsum("ij,ij->i", white, white)
        decay = (_TAIL_DOF + columns) / 2 * np.log1p(squares[k] / (_TAIL_DOF - 2))
        fits[k] = math.log(size) + np.log(whiten.diagonal()).sum() - decay
    return fits, squares


def moments(points: Floats, groups: list[Integers]) -> tuple[Floats, Floats]:
    """The (K, P) means and (K, P, P) covariances of groups of rows."""
    means, covariances = [], []
    for rows in groups:
        own = points[rows]
        means.append(own.mean(axis=0))
        offsets = own - means[-1]
        covariances.append(offsets.T @ offsets / len(rows))
    return np.array(means), np.array(covariances)
