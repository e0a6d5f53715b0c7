"""The candidates that give each object a position: a line, a circle, and spaces."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.tours import short_cycle, short_path
from priorscope.forms.verdict.fitting import Axes, Dissimilarities, Fit, best_of, remembered
from priorscope.forms.verdict.stress import RADIUS

# Objects' own terms would draw some towards a circle's centre, and so imitate a plane.
CIRCLE_RIDGE = 10.0
WIDEST_GAP = 2.0  # In a circle, as a multiple of the next widest.


@remembered
def fit_space(dimensions: int, data: Dissimilarities) -> Fit:
    """Euclidean, from classical scaling."""
    return fit_points(data, data.principal[:, :dimensions]).relaxed()


@remembered
def fit_line(data: Dissimilarities) -> Fit:
    """From the widest axis, and from a short path through the objects."""
    order = np.argsort(short_path(data.guide, data.rng))
    starts = (data.principal[:, 0], 3 * order / data.size)
    return best_of(fit_points(data, start[:, None]) for start in starts)


@remembered
def fit_circle(data: Dissimilarities) -> Fit:
    """From the angles in the plane, and from a short tour of the objects."""
    order = np.argsort(short_cycle(data.guide, data.rng))
    starts = (np.arctan2(*data.principal[:, :2].T), 2 * np.pi * order / data.size)
    circle = Axes(np.arange(data.size)[:, None], wraps=True, along=True)
    fit = best_of(_closed(data.fit(circle, start)) for start in starts)
    return _closed(data.descend(circle, fit.point, CIRCLE_RIDGE * data.size))


def fit_uneven_line(data: Dissimilarities) -> Fit:
    return fit_line(data).freed()


def fit_uneven_circle(data: Dissimilarities) -> Fit:
    return _closed(fit_circle(data).freed())


def _closed(circle: Fit) -> Fit:
    angles = closed_angles(circle.own)
    if angles is None:
        return circle
    point, places = circle.point.copy(), circle.data.size + np.arange(len(angles))
    point[places] = angles
    return circle.data.descend(circle.geometry, point, circle.ridge, places)


def closed_angles(angles: Floats) -> Floats | None:
    """With the widest gap narrowed, if it needs to be. An open circle only imitates a line."""
    angles = angles % (2 * np.pi)
    order = np.argsort(angles)
    gaps = np.diff(angles[order], prepend=angles.max() - 2 * np.pi)
    if len(gaps) < 2:
        return None
    most = WIDEST_GAP * np.sort(gaps)[-2] + 1e-9
    if gaps.max() <= most:
        return None
    gaps = np.minimum(gaps, most)
    angles[order] = 2 * np.pi * gaps.cumsum() / gaps.sum()
    return angles


def coordinates_of(fit: Fit) -> Floats | None:
    """Those of a line, circle or space, (N, dimensions). Trees and lattices have none."""
    axes = fit.geometry
    if not isinstance(axes, Axes) or (axes.along and axes.places.shape[1] > 1):
        return None
    points = fit.positions
    if axes.wraps:
        points = fit.point[RADIUS] * np.hstack([np.cos(points), np.sin(points)])
    return on_principal_axes(points)


def on_principal_axes(points: Floats) -> Floats:
    """Centred and rotated, widest axis first, and with each axis's farthest point positive."""
    left, widths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    farthest = left[np.abs(left).argmax(axis=0), np.arange(len(widths))]
    return left * widths * np.sign(farthest)


def fit_points(data: Dissimilarities, start: Floats) -> Fit:
    """The Euclidean fit that is nearest to `start`, (N, dimensions)."""
    return data.fit(Axes(np.arange(start.size).reshape(start.shape)), start.ravel())
