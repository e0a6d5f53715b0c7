"""The report of `discover` for several groups of raters."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from priorscope.arrays import Floats
from priorscope.forms.groups.result import GroupComparison
from priorscope.forms.structure import Structure
from priorscope.report.colouring import add_legend, marks
from priorscope.report.forms import findings_page
from priorscope.report.maps import coordinates_frame, draw_points, map_width
from priorscope.report.methods import with_methods
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    DOUBLE,
    INK,
    MUTED,
    SINGLE,
    below,
    house_style,
    panels,
    shortened,
)

_MAPS = (
    "Each group's objects in a plane, turned and scaled to match. Solid lines are the links of a "
    "group's own form. A group with no form has another's, dotted. Objects that moved most are "
    "circled."
)
_SHIFTS = "How far the groups' standardised similarities to each object lie from their mean."


@house_style()
def plot(result: GroupComparison, ax: Axes | None = None) -> Axes:
    """The groups' maps on one scale, two to a row if their names allow."""
    count, columns = len(result.groups), 2 if map_width(result.objects) == SINGLE else 1
    rows = -(-count // columns)
    reach = 1.2 * np.abs(result.maps).max(axis=(0, 1))
    shape = np.clip(reach[1] / reach[0], 0.6, 1.0)
    drawn = panels(ax, DOUBLE, rows * (0.35 + shape * DOUBLE / columns), rows=rows, columns=columns)
    moved = np.isin(result.objects, result.difference.moved)
    borrowed = next(filter(None, (own.supported_structure for own in result.groups.values())), None)
    for axes, (name, found), points in zip(drawn, result.groups.items(), result.maps, strict=False):
        if structure := found.supported_structure or borrowed:
            dashes = "-" if found.supported_structure else ":"
            lines = _links(structure, points)
            axes.add_collection(LineCollection(lines, colors=MUTED, lw=0.7, ls=dashes, zorder=1))
        x, y = points[moved].T
        axes.scatter(x, y, s=55, facecolors="none", edgecolors=INK, lw=0.7, zorder=2)
        draw_points(axes, result.objects, points, found.labels)
        for text in axes.texts:  # Over the links, and under the points.
            text.set(zorder=1.2, bbox={"facecolor": "white", "lw": 0, "pad": 0.3, "alpha": 0.8})
        axes.update_datalim([-reach, reach])
        axes.margins(0)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        axes.set_title(f"{shortened(name)} (n = {result.sizes[name]:,})")
    for spare in drawn[count:]:
        spare.set_axis_off()
    legend = marks(result.objects, found.labels)[1]
    if legend:
        add_legend(drawn[count - 1], legend, 72 * (SINGLE - 0.3), **below(drawn[count - 1]))
    return drawn[0]


def page(result: GroupComparison) -> Page:
    shifts = pd.Series(result.difference.shifts, name="shift").rename_axis("object")
    maps = {
        name: coordinates_frame(result.objects, points)
        for name, points in zip(result.groups, result.maps, strict=True)
    }
    blocks: list[str | Picture | Table] = [
        Picture("groups", plot(result), _MAPS),
        Table("groups", result.to_frame()),
        Table("shifts", shifts.sort_values(ascending=False).round(3).to_frame(), _SHIFTS, 12),
        Table("maps", pd.concat(maps, names=["group"]), "The points in the figure.", 6),
    ]
    sections, files = [Section("The groups", blocks)], dict[str, str]()
    # File names come from our own words, never from the user's.
    for number, (name, found) in enumerate(result.groups.items(), 1):
        own, prefix = findings_page(found, by_score=False), f"group-{number}-"
        sections.append(Section(f"Group {number}: {name}", [found.summary()]))
        sections += [_prefixed(section, f"{name}: ", prefix) for section in own.sections]
        files |= {prefix + file: text for file, text in own.files.items()}
    return with_methods(Page("Do these groups differ?", sections, files), result)


def _prefixed(section: Section, title: str, file: str) -> Section:
    blocks = [
        replace(block, name=file + block.name) if isinstance(block, Picture | Table) else block
        for block in section.blocks
    ]
    return Section(title + section.title, blocks)


def _links(structure: Structure, points: Floats) -> list[Floats]:
    """Between the centres of clusters. A node with no objects lies amid its neighbours."""
    count = len(points)
    graph = nx.Graph(structure.edges.tolist())
    homes = structure.edges[:count, 1]
    places = {node: points[homes == node].mean(axis=0) for node in homes.tolist()}
    empty = [node for node in graph if node >= count and node not in places]
    if empty:
        known = list(places)
        laplacian = nx.laplacian_matrix(graph, [*empty, *known, *range(count)]).toarray()
        own, others = np.hsplit(laplacian[: len(empty), :-count], [len(empty)])
        places |= zip(
            empty, np.linalg.lstsq(own, -others @ [*places.values()], None)[0], strict=True
        )
    places |= enumerate(points)
    return [np.array([places[a], places[b]]) for a, b in graph.edges]
