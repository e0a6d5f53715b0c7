"""The picture of a relation whose answer is a space."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from priorscope.arrays import Floats
from priorscope.report.layouts.sketch import CROWDED, FONT_SIZE, one_line, text_width
from priorscope.report.style import MUTED, PALETTE, house_style, new_figure, shortened

_LINKS_PER_OBJECT = 5


@house_style()
def draw_map(coordinates: Floats, objects: tuple[str, ...], values: Floats) -> Figure:
    """The first two axes and the strongest links. A line is spread out by rank, to be read."""
    count, is_line = len(objects), coordinates.shape[1] == 1
    spots = coordinates[:, :2]
    if is_line:
        spots = np.column_stack([coordinates[:, 0], coordinates[:, 0].argsort().argsort() + 1])
    figure = new_figure(7, 7 if count > 30 else 5.5)
    axes = figure.subplots()
    strengths = np.triu(np.nan_to_num(values) + np.nan_to_num(values.T))
    pairs = np.argwhere(strengths)
    strongest = np.argsort(-strengths[*pairs.T], kind="stable")[: _LINKS_PER_OBJECT * count]
    weakest = strengths[*pairs[strongest].T].min()
    pairs = np.argwhere(strengths >= weakest)
    faint = min(0.5, 2 * count / len(pairs))
    lines = LineCollection(list(spots[pairs]), colors=MUTED, linewidths=0.5, alpha=faint)
    lines.set_rasterized(len(pairs) > 2000)
    axes.add_collection(lines)
    axes.scatter(spots[:, 0], spots[:, 1], s=18, color=PALETTE[0], zorder=2)
    axes.set(xlabel="Axis 1", ylabel="Place along the line" if is_line else "Axis 2")
    axes.set_aspect("auto" if is_line else "equal")
    axes.margins(0.15, 0.08)
    axes.grid(visible=False)
    if count <= CROWDED:
        figure.draw_without_rendering()
        _name_spots(axes, objects, spots)
    return figure


def _name_spots(axes: Axes, objects: tuple[str, ...], spots: Floats) -> None:
    """A name that would cover another moves down until it is clear, with a line to its spot."""
    places = axes.transData.transform(spots) * 72 / axes.figure.dpi
    taken: list[Bbox] = []
    for i in np.argsort(-places[:, 1]):
        name = shortened(one_line(objects[i]), 24)
        box = Bbox.from_bounds(places[i, 0] + 4, places[i, 1], text_width(name), FONT_SIZE)
        while box.count_overlaps(taken):
            box = box.translated(0, -2)
        taken.append(box)
        across, up = box.p0 - places[i]
        line = {"arrowstyle": "-", "lw": 0.4, "relpos": (0, 0.5)} if up < -FONT_SIZE else None
        style: dict[str, Any] = {"size": FONT_SIZE, "arrowprops": line, "in_layout": False}
        axes.annotate(name, spots[i], (across, up), textcoords="offset points", **style)
