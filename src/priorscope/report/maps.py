"""The map of objects that have coordinates."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from priorscope.arrays import Floats
from priorscope.report.colouring import marks
from priorscope.report.layouts.sketch import FONT_SIZE, one_line, text_width
from priorscope.report.style import INK, house_style, new_figure

_GAP = 4.0  # Points between a mark and its name.
_MOST_NAMES = 300


def coordinates_frame(objects: Sequence[str], coordinates: Floats) -> pd.DataFrame:
    columns = [f"axis {number}" for number in range(1, coordinates.shape[1] + 1)]
    return pd.DataFrame(coordinates, pd.Index(objects, name="object"), columns)


@house_style()
def draw_map(objects: Sequence[str], coordinates: Floats, labels: Any = None) -> Figure:
    """The widest axis against the second, and against the third if there is one, to scale."""
    object_marks, legend = marks(objects, labels)
    panels = min(coordinates.shape[1] - 1, 2)
    side = float(np.clip(1.15 * np.sqrt(len(objects)), 5, 11))
    figure = new_figure(panels * side, 0.85 * side)
    shares = coordinates.var(axis=0) / coordinates.var(axis=0).sum()
    titles = [
        f"Axis {number} ({share:.0%} of the spread)" for number, share in enumerate(shares, 1)
    ]
    for other, axes in enumerate(figure.subplots(1, panels, squeeze=False)[0], 1):
        for mark in dict.fromkeys(object_marks):
            own = coordinates[[mark == one for one in object_marks]]
            axes.scatter(own[:, 0], own[:, other], s=26, c=mark.colour, marker=mark.shape, lw=0)
        axes.set(xlabel=titles[0], ylabel=titles[other])
        axes.margins(0.12)
        axes.set_aspect("equal", adjustable="datalim")
    if legend:
        handles = [Line2D([], [], ls="", color=m.colour, marker=m.shape) for m in legend.values()]
        box = figure.legend(handles, ["."] * len(legend), loc="outside lower center", ncols=4)
        # Set afterwards, because Matplotlib may hide a label that starts with an underscore.
        for text, name in zip(box.get_texts(), legend, strict=True):
            text.set_text(one_line(name))
    figure.draw_without_rendering()
    for other, axes in enumerate(figure.axes, 1):
        name_points(axes, objects, coordinates[:, [0, other]])
    return figure


def name_points(axes: Axes, objects: Sequence[str], points: Floats) -> None:
    """Each name takes the nearest free place by its point, and is left out if there is none."""
    to_points = 72 / axes.figure.dpi
    places = axes.transData.transform(points) * to_points
    frame = Bbox(axes.bbox.get_points() * to_points)
    taken = [Bbox([place - 2.5, place + 2.5]) for place in places[:_MOST_NAMES]]
    for index in np.linspace(0, len(objects) - 1, min(len(objects), _MOST_NAMES)).astype(int):
        name = one_line(objects[index])
        width = 0.9 * text_width(name)
        for rise, shift in product((0, 1, -1, 2, -2, 3, -3), (_GAP, -_GAP - width, -width / 2)):
            offset = (shift, (1.1 * rise - 0.5) * FONT_SIZE)
            corner = places[index] + offset
            box = Bbox([corner, corner + np.array([width, FONT_SIZE])])
            if (
                frame.containsx(box.x0)
                and frame.containsx(box.x1)
                and not box.count_overlaps(taken)
            ):
                taken.append(box)
                leader = {"arrowstyle": "-", "lw": 0.4, "shrinkA": 0} if abs(rise) > 1 else None
                axes.annotate(
                    name,
                    tuple(points[index]),
                    offset,
                    textcoords="offset points",
                    size=FONT_SIZE,
                    color=INK,
                    va="bottom",
                    arrowprops=leader,
                    in_layout=False,
                )
                break
