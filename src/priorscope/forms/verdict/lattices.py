"""The candidates whose objects share rows and columns: a grid and a cylinder.

Each starts from a fitted space in two ways. Cutting its axes into rows and columns suits cells
that hold several objects. Matching it to an even lattice suits one object to a cell.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.optimize import linear_sum_assignment

from priorscope.arrays import Floats, Integers
from priorscope.forms.verdict.fitting import Axes, Dissimilarities, Fit, best_of
from priorscope.forms.verdict.spaces import fit_space, on_principal_axes
from priorscope.forms.verdict.trees import cuts

_MOST_LINES = 40
_SHAPES_MATCHED = 3
_MATCHING_ROUNDS = 3
_DIRECTIONS = 300

Cells = tuple[Integers, Integers]  # Each object's column and row.


def fit_grid(data: Dissimilarities) -> Fit:
    """From the plane, turned so that neighbours lie along its axes."""
    points = on_principal_axes(fit_space(2, data).positions) @ np.array([1, 1j])
    steps = points[:, None] - points
    steps = np.take_along_axis(steps, np.argsort(np.abs(steps), axis=1)[:, 1:4], axis=1)
    turn = np.angle((np.abs(steps) * np.exp(4j * np.angle(steps))).sum()) / 4
    turned = [points * np.exp(-1j * angle) for angle in (turn, turn + np.pi / 4)]
    views = [np.column_stack([own.real, own.imag]) for own in turned]
    options = [*_cut(*views[0].T), _matched(views, wraps=False)]
    return best_of(_fit(data, cells, wraps=False) for cells in options).relaxed()


def fit_cylinder(data: Dissimilarities) -> Fit:
    """From three dimensions, turned so that objects are most evenly far from the last axis."""
    points = on_principal_axes(fit_space(3, data).positions)
    axes = data.rng.normal(size=(_DIRECTIONS, 3))
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    radii = np.sqrt(np.abs((points**2).sum(axis=1)[:, None] - (points @ axes.T) ** 2))
    axis = axes[(radii.std(axis=0) / (radii.mean(axis=0) + 1e-9)).argmin()]
    upright = points @ np.linalg.svd(axis[None])[2][::-1].T
    angles = np.arctan2(upright[:, 0], upright[:, 1])
    # The circle is opened at its widest gap, so that no column is cut in two.
    ordered = np.sort(angles)
    opening = ordered[np.diff(ordered, prepend=ordered[-1] - 2 * np.pi).argmax()]
    options = [
        *_cut((angles - opening) % (2 * np.pi), upright[:, 2]),
        _matched([upright, points, points[:, ::-1]], wraps=True),
    ]
    return best_of(_fit(data, cells, wraps=True) for cells in options).relaxed()


def _fit(data: Dissimilarities, cells: Cells, *, wraps: bool) -> Fit:
    columns, rows = (np.unique(own, return_inverse=True)[1] for own in cells)
    width, height = columns.max() + 1, rows.max() + 1
    step = 4 / (width + height)
    across = np.arange(width) * (2 * np.pi / width if wraps else step)
    axes = Axes(np.column_stack([columns, width + rows]), wraps, along=True)
    start = np.concatenate([across, step * np.arange(height)])
    return data.fit(axes, start, radius=step * width / (2 * np.pi))


def _cut(across: Floats, down: Floats) -> list[Cells]:
    """The sharpest columns and rows, if any make no more cells than there are objects."""
    shapes = [
        (blur + other_blur, (columns, rows))
        for (blur, columns), (other_blur, rows) in product(_lines(across), _lines(down))
        if (columns.max() + 1) * (rows.max() + 1) <= len(across)
    ]
    return [cells for _, cells in sorted(shapes, key=lambda shape: shape[0])[:1]]


def _lines(positions: Floats) -> Iterator[tuple[float, Integers]]:
    """Ways to group positions in order. Evenly spread positions give all ways the same blur."""
    for labels in cuts(linkage(positions[:, None], "ward"), min(len(positions) // 2, _MOST_LINES)):
        centres = np.bincount(labels, positions) / np.bincount(labels)
        left, count = positions - centres[labels], len(centres)
        variance = left @ left / (len(positions) - count) + 1e-4 * positions.var() + 1e-12
        yield float(np.log(variance * count**2)), centres.argsort().argsort()[labels]


def _matched(views: list[Floats], *, wraps: bool) -> Cells:
    """One object to a cell, by iterating between assignment and a linear map onto the lattice."""
    size = len(views[0])
    views = [view / (np.linalg.norm(view) or 1) for view in views]
    widths = np.linalg.svd(views[0], compute_uv=False)

    def unlikeness(shape: tuple[int, int]) -> float:
        own = np.linalg.svd(_even_lattice(*shape, wraps=wraps), compute_uv=False)
        return float(np.linalg.norm(own - widths) + 2 * (shape[0] * shape[1] / size - 1))

    shapes = [(-(-size // rows), rows) for rows in range(2, min(size // 3, _MOST_LINES) + 1)]
    tried = []
    for columns, rows in sorted(shapes, key=unlikeness)[:_SHAPES_MATCHED]:
        lattice = _even_lattice(columns, rows, wraps=wraps)
        for view in views:
            points, inverse = view, np.linalg.pinv(view)
            for _ in range(_MATCHING_ROUNDS):
                cells = linear_sum_assignment((lattice**2).sum(axis=1) - 2 * points @ lattice.T)[1]
                points = view @ (inverse @ lattice[cells])
            tried.append((np.linalg.norm(points - lattice[cells]), np.divmod(cells, rows)))
    return min(tried, key=lambda match: match[0])[1]


def _even_lattice(columns: int, rows: int, *, wraps: bool) -> Floats:
    """Its cells as centred points, column by column, with a sum of squares of one."""
    column, row = np.divmod(np.arange(columns * rows), rows)
    angles = 2 * np.pi * column / columns
    circle = columns / (2 * np.pi) * np.array([np.cos(angles), np.sin(angles)])
    points = np.column_stack([*(circle if wraps else [column]), row])
    points = points - points.mean(axis=0)
    return points / np.linalg.norm(points)
