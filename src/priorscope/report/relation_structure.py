"""The pictures of a relation's structure: its clusters and arrows, and the matrix sorted by it."""

import math
import textwrap

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.ticker import MaxNLocator

from priorscope.arrays import Flags, Floats, Integers
from priorscope.relations.structure import RelationalStructure
from priorscope.relations.table import FORMS, Rule
from priorscope.relations.wiring import links_of
from priorscope.report.framing import blank_axes, frame_sketch
from priorscope.report.layouts.sketch import CROWDED, ROW, polar
from priorscope.report.page import Picture
from priorscope.report.style import (
    DOUBLE,
    FONT_SIZE,
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    SMALL_PRINT,
    house_style,
    one_line,
    panel,
    shortened,
    text_width,
)

_GAP = 18.0
_MOST_NAMES = 16
_MOST_ROWS_NAMED = 55
_MOST_IN_COLUMN = 18
_MOST_WITH_EVERY_LINK = 7


@house_style()
def structure_picture(
    structure: RelationalStructure,
    name: str = "structure",
    caption: str = "",
    ax: Axes | None = None,
) -> Picture:
    """A box for each cluster. What the boxes and arrows mean is added to the `caption`."""
    rule, count = FORMS[structure.form].rule, structure.size
    texts = list(map(_lines, structure.clusters))
    sizes = np.array([(max(map(text_width, own)) + 8, ROW * len(own) + 5) for own in texts])
    spots, pairs = _spots(rule, structure, sizes), structure.links
    key = ["Links are expected within each box." if rule.within else "None are expected in a box."]
    if rule.reach > 1 and (rule.has_choices or count > _MOST_WITH_EVERY_LINK):
        pairs = links_of(rule._replace(reach=1), structure.parent)[: count * rule.has_choices]
        key.insert(0, f"Each box links to every {'later one' if rule.has_choices else 'other'}.")
    elif len(pairs):
        key.insert(0, "Links run along the arrows.")

    axes = blank_axes(ax)
    face, boxes = (PALETTE[0], 0.14) if rule.within else "white", []
    for spot, size, lines in zip(spots, sizes, texts, strict=True):
        box = FancyBboxPatch(spot - size / 2, size[0], size[1], "round,pad=0,rounding_size=4")
        box.set(facecolor=face, edgecolor=PALETTE[0], linewidth=0.8)
        boxes.append(axes.add_patch(box))
        axes.text(spot[0], spot[1], "\n".join(lines), ha="center", va="center")
    mutual = structure.wired & structure.wired.T
    for a, b in pairs:
        if rule.branching:  # From side to side, so that no arrow crosses a sibling.
            ends = spots[a] + (sizes[a, 0] / 2, 0), spots[b] - (sizes[b, 0] / 2, 0)
            crowd = min(int((structure.parent == a).sum()) - 1, 8) * rule.both_ways
            arrow = FancyArrowPatch(*ends, shrinkA=1 + 2 * crowd, shrinkB=1)
        else:
            arrow = FancyArrowPatch(spots[a], spots[b], patchA=boxes[a], patchB=boxes[b])
        arrow.set(color=INK, linewidth=0.8, mutation_scale=7)
        arrow.set_arrowstyle("<|-|>" if mutual[a, b] else "-|>")
        axes.add_patch(arrow)
    corners = [(spots - sizes / 2).min(axis=0), (spots + sizes / 2).max(axis=0)]
    frame_sketch(axes, np.array(corners), own_figure=ax is None)
    return Picture(name, axes, " ".join([caption, *key]))


def _lines(members: tuple[str, ...]) -> list[str]:
    """Names between commas, with no name broken across lines."""
    shown = list(map(one_line, members if len(members) <= _MOST_NAMES else members[:10]))
    shown += [f"and {len(members) - len(shown):,} more"] * (len(shown) < len(members))
    text = ", ".join(name.replace(" ", "\xa0") for name in shown)
    width = max(18, int(2.5 * math.sqrt(len(text))))
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\xa0", " ") for line in lines]


def _spots(rule: Rule, structure: RelationalStructure, sizes: Floats) -> Floats:
    """The centre of each box: in a tree, around a circle, or in columns."""
    count = len(sizes)
    if rule.branching:
        return _tree(structure.parent.tolist(), sizes)
    if count > 2 and (rule.closed or (rule.reach and not rule.has_choices)):
        circle = polar(1, 2 * np.pi * np.arange(count) / count)
        first, second = np.triu_indices(count, 1)
        needed = (sizes[first] + sizes[second]) / 2 + _GAP
        apart = np.abs(circle[first] - circle[second]) + 1e-9
        return circle * (needed / apart).min(axis=1).max()
    columns = math.ceil(max(count / _MOST_IN_COLUMN, 0) if rule.reach else math.sqrt(count))
    columns = min(columns, math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    column, row = np.divmod(np.arange(count), rows)
    row = np.where(column % 2, rows - 1 - row, row)  # Down one column and up the next.
    return np.column_stack([_centres(column, sizes[:, 0]), -_centres(row, sizes[:, 1])])


def _centres(places: np.ndarray, extents: Floats) -> Floats:
    """Where each box lies, if each column or row is as large as its largest."""
    room = np.zeros(places.max() + 1)
    np.maximum.at(room, places, extents + _GAP)
    return (room.cumsum() - room / 2)[places]


def _tree(parent: list[int], sizes: Floats) -> Floats:
    """The root is on the left. Each subtree has its own band, and its head at the middle of it."""
    count = len(parent)
    below, depth, top = np.zeros(count), np.zeros(count, np.int64), np.zeros(count)
    band = sizes[:, 1] + _GAP / 3
    for node in reversed(range(count)):
        band[node] = max(band[node], below[node])
        if node:
            below[parent[node]] += band[node]
    free = (band - below) / 2
    for node in range(1, count):
        depth[node], top[node] = depth[parent[node]] + 1, top[parent[node]] + free[parent[node]]
        free[parent[node]] += band[node]
    room = np.zeros(depth.max() + 1)
    np.maximum.at(room, depth, sizes[:, 0] + 1.5 * _GAP + band / 4)  # A wide fan needs more.
    left = (room.cumsum() - room)[depth]
    return np.column_stack([left + sizes[:, 0] / 2, -top - band / 2])


def draw_matrix(structure: RelationalStructure, values: Floats, ax: Axes | None = None) -> Axes:
    return draw_sorted(values, structure.objects, structure.labels, structure.wired, ax)


@house_style()
def draw_sorted(
    values: Floats,
    objects: tuple[str, ...],
    labels: Integers,
    wired: Flags | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The cells in the order of the clusters, with any wired blocks outlined."""
    order, count = np.argsort(labels, kind="stable"), len(values)
    names = [shortened(one_line(objects[i]), 24) for i in order] * (count <= _MOST_ROWS_NAMED)
    most = np.nanmax(values)
    colour_bar = 0.6 * (most > 1)
    needed = (ROW * len(names) + max(map(text_width, names), default=0)) / 72 + 0.3 + colour_bar
    width = SINGLE if needed <= SINGLE else DOUBLE
    axes = panel(ax, width, min(width, 1.3 * max(needed, SINGLE)) - colour_bar)
    image = axes.imshow(
        values[np.ix_(order, order)],
        cmap=colormaps["Blues"].with_extremes(bad="#d3d5d9"),
        norm=PowerNorm(0.5, 0, most),
        interpolation="nearest" if count < 300 else "antialiased",
    )
    if most > 1:
        axes.figure.colorbar(
            image, ax=axes, shrink=0.6, label="Count", ticks=MaxNLocator(5, integer=True)
        )
    edges = np.r_[0, np.bincount(labels).cumsum()] - 0.5
    if labels.max() < CROWDED:
        axes.hlines(edges, edges[0], edges[-1], MUTED, linewidth=0.4)
        axes.vlines(edges, edges[0], edges[-1], MUTED, linewidth=0.4)
    wired = np.pad(np.zeros((0, 0), bool) if wired is None else wired, 1)
    across = np.argwhere(wired[1:, 1:-1] != wired[:-1, 1:-1])
    down = np.argwhere(wired[1:-1, 1:] != wired[1:-1, :-1])
    outline = [[(edges[b], edges[a]), (edges[b + 1], edges[a])] for a, b in across]
    outline += [[(edges[b], edges[a]), (edges[b], edges[a + 1])] for a, b in down]
    lines = LineCollection(outline, colors=PALETTE[1], linewidths=1.1, clip_on=False, zorder=3)
    axes.add_collection(lines, autolim=False)
    size = FONT_SIZE if count <= 40 else SMALL_PRINT
    axes.set_xticks(range(len(names)), names, rotation=90, size=size)
    axes.set_yticks(range(len(names)), names, size=size)
    axes.set(xlabel="To", ylabel="From")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes
