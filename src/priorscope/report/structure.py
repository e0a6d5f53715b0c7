"""The picture of a structure."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from priorscope.arrays import Floats
from priorscope.forms.export import percent
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.report.clades import collapsed
from priorscope.report.colouring import UNLABELLED, Mark, add_legend, marks
from priorscope.report.framing import blank_axes, frame_sketch, rooms
from priorscope.report.labels import Obstacles, find_places
from priorscope.report.layouts.cells import groups, lattice
from priorscope.report.layouts.network import network
from priorscope.report.layouts.paths import chain, ring
from priorscope.report.layouts.sketch import INDENT, ROW, Sketch, Subject, Tag
from priorscope.report.layouts.trees import tree
from priorscope.report.page import Picture
from priorscope.report.style import (
    FONT_SIZE,
    GREY,
    INK,
    MUTED,
    PALETTE,
    SMALL_PRINT,
    house_style,
    text_width,
)

_MOST_NAMES = 300
_LONGEST_BAR = 40.0
_BESIDE_A_LINE = 1.0
_FIRMLY = 2.5  # A number takes a leader sooner than the wrong side of its line.
_SUPPORT = "#a84a00"
_BACKING = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0}


@house_style()
def structure_picture(
    structure: Structure,
    name: str = "structure",
    caption: str = "",
    *,
    labels: Any = None,
    coordinates: Floats | None = None,
    ax: Axes | None = None,
) -> Picture:
    """With every name clear of the others. How to read it is added to the `caption`.

    `labels` colour the objects: one for each, or a mapping from their names. `coordinates` space
    the objects of a chain or ring. A large forest or ring is drawn with its clades collapsed.
    """
    axes = blank_axes(ax)
    object_marks, legend = marks(structure.objects, labels)
    overview = collapsed(structure) if len(structure.objects) > _MOST_NAMES else None
    if overview:
        (structure, parts), coordinates = overview, None
        unlinked = len(structure.edges) == len(parts)
        object_marks = _clade_marks(parts, object_marks if legend or unlinked else None)
    for room in rooms(ax):
        subject = Subject(structure, room, coordinates)
        sketch = _layout(subject)(subject)
        corners = _extent(subject, sketch)
        if np.ptp(corners[:, 0]) <= room:
            break

    _draw_graph(axes, sketch)
    _draw_objects(axes, subject, sketch, object_marks)
    numbers = _draw_support(axes, subject, sketch)
    everything = np.vstack([corners, *numbers])
    (left, bottom), (right, top) = everything.min(axis=0), everything.max(axis=0)
    for scale, words in ((sketch.scale, "length {:g}"), (sketch.tip_scale, "length {:g} at tips")):
        if scale is not None:
            bottom -= 1.2 * ROW
            right = max(right, _draw_scale_bar(axes, scale, words, left, bottom))
    if legend:
        bottom -= ROW
        placing = {"loc": "upper left", "bbox_transform": axes.transData}
        box = add_legend(axes, legend, room, bbox_to_anchor=(left, bottom), **placing)
        width, height = np.array(box.get_window_extent().size) * 72 / axes.figure.dpi
        right, bottom = max(right, left + width), bottom - height
    frame_sketch(axes, np.array([(left, bottom), (right, top)]), own_figure=ax is None)

    key = [caption, sketch.key]
    key += ["Numbers are bootstrap support, in per cent."] * bool(numbers)
    key += ["= marks an object identical to the one before."] * bool(structure.identical)
    key += ["Each line names some of a group, and counts the rest."] * bool(overview)
    key += ["It has the colour of its commonest label."] * bool(overview and legend)
    return Picture(name, axes, " ".join(filter(None, key)))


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
            colors=[MUTED if stroke.faint else GREY for stroke in strokes],
            linestyles=["dashed" if stroke.dashed else "solid" for stroke in strokes],
            zorder=1,
        )
        axes.add_collection(lines)
    x, y = np.reshape(sketch.nodes, (-1, 2)).T
    axes.scatter(x, y, s=7, facecolors="white", edgecolors=GREY, linewidths=0.6, zorder=3)


def _draw_objects(axes: Axes, subject: Subject, sketch: Sketch, object_marks: list[Mark]) -> None:
    for mark in dict.fromkeys(object_marks):
        x, y = np.transpose([(t.x, t.y) for i, t in sketch.tags.items() if object_marks[i] == mark])
        axes.scatter(x, y, s=14, c=mark.colour, marker=mark.shape, lw=0, zorder=4)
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
            bbox=_BACKING if sketch.crossed else None,
            zorder=2,
        )


def _draw_support(axes: Axes, subject: Subject, sketch: Sketch) -> list[Floats]:
    """Write each link's support beside it, and return the boxes that the numbers take."""
    support = subject.structure.support
    links = [link for link in sketch.links if link in support]
    if not links:
        return []
    numbers = [percent(support[link]) for link in links]
    sizes = SMALL_PRINT * np.array([(text_width(own) / FONT_SIZE, 1.1) for own in numbers])
    middles, directions = np.transpose([sketch.links[link] for link in links], (1, 0, 2))
    obstacles = _obstacles(subject, sketch)
    places = find_places(
        middles, sizes, obstacles, towards=_FIRMLY * directions, nearest=_BESIDE_A_LINE
    )
    for number, place in zip(numbers, places, strict=True):
        if place:
            x, y = place.box.mean(axis=0)
            axes.text(x, y, number, size=SMALL_PRINT, c=_SUPPORT, ha="center", va="center_baseline")
    leaders = [place.leader for place in places if place and place.leader is not None]
    axes.add_collection(LineCollection(leaders, colors=_SUPPORT, linewidths=0.3))
    return [place.box for place in places if place]


def _obstacles(subject: Subject, sketch: Sketch) -> Obstacles:
    ends = np.array([(_along(t, 0), _along(t, subject.widths[i])) for i, t in sketch.tags.items()])
    names = np.sort(ends, axis=1) + np.array([[-2], [2]]) * (1, ROW / 4)
    nodes = np.reshape(sketch.nodes, (-1, 1, 2)) + np.array([[-0.8], [0.8]])
    lines = [
        np.linspace(start, end, 2 + int(np.linalg.norm(end - start) / 3))
        for stroke in sketch.strokes
        for start, end in pairwise(stroke.points)
    ]
    return Obstacles(np.vstack([names, nodes]), np.vstack(lines))


def _along(tag: Tag, distance: float) -> tuple[float, float]:
    angle = math.radians(tag.angle)
    return tag.x + distance * math.cos(angle), tag.y - tag.drop + distance * math.sin(angle)


def _extent(subject: Subject, sketch: Sketch) -> Floats:
    """The lower left and upper right corners of everything drawn."""
    names = [_along(tag, end) for i, tag in sketch.tags.items() for end in (0, subject.widths[i])]
    points = np.vstack([names, *sketch.nodes, *(stroke.points for stroke in sketch.strokes)])
    return np.array(
        [points.min(axis=0) - (0, ROW / 3), points.max(axis=0) + np.array([0, ROW / 3])]
    )


def _draw_scale_bar(axes: Axes, scale: float, words: str, x: float, y: float) -> float:
    """Draw a round length, and return where its caption ends."""
    most = _LONGEST_BAR / scale
    power = 10 ** math.floor(math.log10(most))
    length = max(step * power for step in (0.5, 1, 2, 5) if step * power <= most)
    end, caption = x + scale * length, words.format(length)
    axes.plot([x, end], [y, y], color=GREY, lw=0.8, marker="|", markersize=3)
    axes.text(end + INDENT, y, caption, size=SMALL_PRINT, color=GREY, va="center")
    return end + INDENT + text_width(caption)
