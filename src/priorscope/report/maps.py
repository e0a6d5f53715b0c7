"""The map of objects that have coordinates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from priorscope.arrays import Floats
from priorscope.numerics.spacing import evenly_spaced
from priorscope.report.colouring import add_legend, marks
from priorscope.report.labels import name_points
from priorscope.report.style import (
    DOUBLE,
    SINGLE,
    below,
    house_style,
    one_line,
    panels,
    text_width,
)

_MOST_NAMES = 200
_MOST_TEXT_IN_A_COLUMN = 850.0  # The names' total width, in points.


def coordinates_frame(objects: Sequence[str], coordinates: Floats) -> pd.DataFrame:
    columns = [f"axis {number}" for number in range(1, coordinates.shape[1] + 1)]
    return pd.DataFrame(coordinates, pd.Index(objects, name="object"), columns)


@house_style()
def draw_map(
    objects: Sequence[str],
    coordinates: Floats,
    labels: Any = None,
    regions: Floats | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The widest axis against the second, and against the third if there is one, to scale."""
    count, side = min(coordinates.shape[1] - 1, 2), map_width(objects)
    legend = marks(objects, labels)[1]
    if side == SINGLE:
        drawn = panels(ax, (SINGLE, DOUBLE)[count - 1], 3.2 + 0.3 * bool(legend), columns=count)
    else:
        drawn = panels(ax, DOUBLE, (5.6, 8.6)[count - 1], rows=count)
    shares = coordinates.var(axis=0) / coordinates.var(axis=0).sum()
    titles = [f"Axis {number} ({own:.0%} of the spread)" for number, own in enumerate(shares, 1)]
    for other, axes in enumerate(drawn, 1):
        pair = [0, other]
        ellipses = None if regions is None else regions[:, pair][:, :, pair]
        draw_points(axes, objects, coordinates[:, pair], labels, ellipses)
        axes.set(xlabel=titles[0], ylabel=titles[other])
    if legend:
        add_legend(drawn[-1], legend, 72 * (side - 0.6), **below(drawn[-1]))
    return drawn[0]


def map_width(objects: Sequence[str]) -> float:
    """The narrower column in which a map has room for these names."""
    widths = (text_width(one_line(name)) for name in objects[:_MOST_NAMES])
    return SINGLE if sum(widths) <= _MOST_TEXT_IN_A_COLUMN else DOUBLE


@house_style()
def draw_points(
    axes: Axes,
    objects: Sequence[str],
    points: Floats,
    labels: Any = None,
    regions: Floats | None = None,
) -> None:
    """Named `points` (N, 2), to scale, and coloured by `labels`. The limits may be changed later.

    `regions` (N, 2, 2) has a matrix S for each object: its ellipse is where xᵀS⁻¹x = 1.
    """
    object_marks = marks(objects, labels)[0]
    if regions is not None:
        colours = [mark.colour for mark in object_marks]
        shapes = PolyCollection(
            list(points[:, None] + _outlines(regions)),
            facecolors=[(colour, 0.1) for colour in colours],
            edgecolors=[(colour, 0.45) for colour in colours],
            linewidths=0.4,
        )
        axes.add_collection(shapes)
    for mark in dict.fromkeys(object_marks):
        x, y = points[[mark == own for own in object_marks]].T
        axes.scatter(x, y, s=14, c=mark.colour, marker=mark.shape, lw=0, zorder=2)
    axes.margins(0.12)
    axes.locator_params(nbins=5)
    axes.set_aspect("equal", adjustable="datalim")
    named = evenly_spaced(len(objects), _MOST_NAMES)
    name_points(axes, [one_line(objects[index]) for index in named], points[named])


def _outlines(regions: Floats) -> Floats:
    """Points around each ellipse, (N, points, 2), from its centre."""
    squares, directions = np.linalg.eigh(regions)
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return circle * np.sqrt(squares.clip(0))[:, None] @ directions.transpose(0, 2, 1)
