"""The picture of a relation whose answer is a space."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from priorscope.arrays import Floats
from priorscope.report.labels import name_points
from priorscope.report.layouts.sketch import CROWDED
from priorscope.report.maps import map_width
from priorscope.report.style import (
    MUTED,
    PALETTE,
    house_style,
    one_line,
    panel,
)

_LINKS_PER_OBJECT = 5


@house_style()
def draw_map(
    coordinates: Floats, objects: tuple[str, ...], values: Floats, ax: Axes | None
) -> Axes:
    """The first two axes and the strongest links. A line is spread out by rank, to be read."""
    count, is_line = len(objects), coordinates.shape[1] == 1
    spots = coordinates[:, :2]
    if is_line:
        spots = np.column_stack([coordinates[:, 0], coordinates[:, 0].argsort().argsort() + 1])
    width = map_width(objects)
    axes = panel(ax, width, 0.9 * width)
    strengths = np.triu(np.nan_to_num(values) + np.nan_to_num(values.T))
    pairs = np.argwhere(strengths)
    strongest = np.argsort(-strengths[*pairs.T], kind="stable")[: _LINKS_PER_OBJECT * count]
    weakest = strengths[*pairs[strongest].T].min()
    pairs = np.argwhere(strengths >= weakest)
    faint = min(0.5, 2 * count / len(pairs))
    lines = LineCollection(list(spots[pairs]), colors=MUTED, linewidths=0.5, alpha=faint)
    lines.set_rasterized(len(pairs) > 2000)
    axes.add_collection(lines)
    axes.scatter(spots[:, 0], spots[:, 1], s=14, color=PALETTE[0], zorder=2)
    axes.set(xlabel="Axis 1", ylabel="Place along the line" if is_line else "Axis 2")
    axes.set_aspect("auto" if is_line else "equal", adjustable="datalim")
    axes.margins(0.15, 0.08)
    axes.grid(visible=False)
    if count <= CROWDED:
        name_points(axes, list(map(one_line, objects)), spots)
    return axes
