"""The picture of a structure."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from priorscope.arrays import Floats
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.report.clades import collapsed
from priorscope.report.colouring import UNLABELLED, Mark, marks
from priorscope.report.layouts.cells import groups, lattice
from priorscope.report.layouts.network import network
from priorscope.report.layouts.paths import chain, ring
from priorscope.report.layouts.sketch import (
    FONT_SIZE,
    INDENT,
    ROW,
    Sketch,
    Subject,
    Tag,
    one_line,
    text_width,
)
from priorscope.report.layouts.trees import tree
from priorscope.report.style import INK, MUTED, PALETTE, house_style, new_figure

_POINTS_PER_INCH = 72
_MOST_NAMES = 300
_BORDER = 14.0
_EDGE_COLOUR = "#4a4f57"
_SMALL_PRINT: dict[str, Any] = {"size": FONT_SIZE - 1, "color": _EDGE_COLOUR, "va": "center"}


@house_style()
def draw_structure(structure: Structure, *, labels: Any = None) -> Figure:
    """A figure just large enough to keep every name clear of the others.

    `labels` colour the objects: one for each, or a mapping from their names. A large forest or
    ring is drawn with its clades collapsed.
    """
    object_marks, legend = marks(structure.objects, labels)
    overview = collapsed(structure) if len(structure.objects) > _MOST_NAMES else None
    if overview:
        structure, parts = overview
        unlinked = len(structure.edges) == len(parts)
        object_marks = _clade_marks(parts, object_marks if legend or unlinked else None)
    subject = Subject(structure)
    sketch = _layout(subject)(subject)

    figure = new_figure()
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    _draw_graph(axes, sketch)
    _draw_objects(axes, subject, sketch, object_marks)

    (left, bottom), (right, top) = _extent(subject, sketch)
    bottom -= ROW / 2
    copies = "= marks an object identical to the one before." if structure.identical else ""
    if sketch.scale is not None:
        bottom -= 1.5 * ROW
        right = max(right, _draw_scale_bar(axes, sketch.scale, left, bottom))
    summed = "Each line names some of a group, and counts the rest." if overview else ""
    summed += " It has the colour of its commonest label." if overview and legend else ""
    for line in filter(None, (sketch.key, copies, summed)):
        bottom -= 1.5 * ROW
        axes.text(left, bottom, line, **_SMALL_PRINT)
        right = max(right, left + 0.9 * text_width(line))
    if legend:
        width, height = _draw_legend(axes, legend, left, bottom - ROW, right - left)
        right, bottom = max(right, left + width), bottom - ROW - height

    # One unit of the axes is one point of the figure.
    axes.set(xlim=(left - _BORDER, right + _BORDER), ylim=(bottom - _BORDER, top + _BORDER))
    size = np.array([right - left, top - bottom]) + 2 * _BORDER
    figure.set_size_inches(*size / _POINTS_PER_INCH)
    return figure


def _clade_marks(parts: list[list[int]], labelled: list[Mark] | None) -> list[Mark]:
    """Each clade's commonest label; or with no labels, one colour for each run of neighbours."""
    if labelled is None:
        return [Mark(PALETTE[len(PALETTE) * i // len(parts)]) for i in range(len(parts))]
    counts = (Counter(labelled[i] for i in part if labelled[i] != UNLABELLED) for part in parts)
    return [max(count, key=count.__getitem__, default=UNLABELLED) for count in counts]


def _layout(subject: Subject) -> Callable[[Subject], Sketch]:
    """Chosen by the graph itself, so that a user's own tree or ring is drawn as one."""
    structure, skeleton = subject.structure, subject.skeleton
    if not all(map(subject.hangs, range(subject.count))):
        return network
    if not skeleton.edges:
        return groups
    if structure.shape is not None and min(structure.shape) > 1:
        return lattice
    if not nx.is_connected(skeleton):
        return network
    unbranched = max(degree for _, degree in skeleton.degree) <= 2
    if nx.is_tree(skeleton):
        occupied = all(map(subject.members, skeleton))
        branching = structure.form in FORMS and FORMS[structure.form].branching
        return chain if unbranched and occupied and not branching else tree
    return ring if unbranched else network


def _draw_graph(axes: Axes, sketch: Sketch) -> None:
    strokes = sorted(sketch.strokes, key=lambda stroke: not stroke.faint)
    if strokes:
        lines = LineCollection(
            [stroke.points for stroke in strokes],
            linewidths=[stroke.width for stroke in strokes],
            colors=[MUTED if stroke.faint else _EDGE_COLOUR for stroke in strokes],
            linestyles=["dashed" if stroke.dashed else "solid" for stroke in strokes],
            zorder=1,
        )
        axes.add_collection(lines)
    x, y = np.reshape(sketch.nodes, (-1, 2)).T
    axes.scatter(x, y, s=13, facecolors="white", edgecolors=_EDGE_COLOUR, linewidths=0.9, zorder=3)


def _draw_objects(axes: Axes, subject: Subject, sketch: Sketch, object_marks: list[Mark]) -> None:
    for mark in dict.fromkeys(object_marks):
        x, y = np.transpose([(t.x, t.y) for i, t in sketch.tags.items() if object_marks[i] == mark])
        axes.scatter(x, y, s=26, c=mark.colour, marker=mark.shape, lw=0, zorder=4)
    for index, tag in sorted(sketch.tags.items()):
        leftwards = math.cos(math.radians(tag.angle)) < 0
        axes.text(
            *_along(tag, INDENT),
            subject.names[index],
            size=FONT_SIZE,
            color=INK,
            ha="right" if leftwards else "left",
            va="center_baseline",
            rotation=tag.angle - 180 * leftwards,
            rotation_mode="anchor",
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0},
            zorder=2,
        )


def _along(tag: Tag, distance: float) -> tuple[float, float]:
    angle = math.radians(tag.angle)
    return tag.x + distance * math.cos(angle), tag.y + distance * math.sin(angle)


def _extent(subject: Subject, sketch: Sketch) -> tuple[Floats, Floats]:
    """The lower left and upper right corners of everything drawn."""
    names = [_along(tag, end) for i, tag in sketch.tags.items() for end in (0, subject.widths[i])]
    points = np.vstack([names, *sketch.nodes, *(stroke.points for stroke in sketch.strokes)])
    return points.min(axis=0), points.max(axis=0)


def _draw_scale_bar(axes: Axes, scale: float, x: float, y: float) -> float:
    """Draw a round length, and return where its caption ends."""
    most = 60 / scale
    power = 10 ** math.floor(math.log10(most))
    length = max(step * power for step in (0.5, 1, 2, 5) if step * power <= most)
    end, caption = x + scale * length, f"length {length:g}"
    axes.plot([x, end], [y, y], color=_EDGE_COLOUR, lw=1, marker="|", markersize=4)
    axes.text(end + INDENT, y, caption, **_SMALL_PRINT)
    return end + INDENT + text_width(caption)


def _draw_legend(
    axes: Axes, legend: dict[str, Mark], x: float, y: float, room: float
) -> tuple[float, float]:
    """Hang the legend from (x, y), and return its width and height."""
    names = list(map(one_line, legend))
    column_width = max(map(text_width, names)) + 3 * FONT_SIZE
    # Entries run down the columns, so a last row that is nearly empty would read out of order.
    rows = math.ceil(len(names) / max(1, int(room / column_width)))
    box = axes.legend(
        [Line2D([], [], ls="", color=m.colour, marker=m.shape, ms=5) for m in legend.values()],
        ["."] * len(names),
        loc="upper left",
        bbox_to_anchor=(x, y),
        bbox_transform=axes.transData,
        ncols=math.ceil(len(names) / rows),
        fontsize=FONT_SIZE,
        borderpad=0,
        borderaxespad=0,
        handlelength=0.8,
        handletextpad=0.4,
        columnspacing=1.4,
    )
    # Set afterwards, because Matplotlib may hide a label that starts with an underscore.
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)
    extent, pixel = box.get_window_extent(), _POINTS_PER_INCH / axes.figure.dpi
    return extent.width * pixel, extent.height * pixel
