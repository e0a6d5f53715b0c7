"""A chain as a line, and a ring as a circle."""

import numpy as np
from scipy.optimize import isotonic_regression

from priorscope.arrays import Floats
from priorscope.report.layouts.sketch import (
    CROWDED,
    ROW,
    Sketch,
    Subject,
    Tag,
    arc,
    outward_tag,
    polar,
)

_MOST_ON_ONE_SIDE = 40
_REACH = 22.0  # From a cluster node to its objects.


def chain(subject: Subject) -> Sketch:
    """An upright line, to scale, with names beside it; on both sides if there are many."""
    order = subject.walk()
    along = np.cumsum([0, *map(subject.length, order, order[1:])])
    sides: dict[int, list[tuple[int, int]]] = {1: [], -1: []}
    for place, node in enumerate(order):
        crowded = subject.count > _MOST_ON_ONE_SIDE and len(sides[-1]) < len(sides[1])
        sides[-1 if crowded else 1] += [(index, place) for index in subject.members(node)]

    height = max(160.0, 1.15 * ROW * max(map(len, sides.values())))
    scale = height / along[-1]
    sketch = Sketch(scale=scale, nodes=[(0.0, -scale * distance) for distance in along])
    sketch.line([sketch.nodes[0], sketch.nodes[-1]], 1.6)
    for side, entries in sides.items():
        wanted = np.array([sketch.nodes[place][1] for _, place in entries])
        heights = _spread(wanted)
        x = side * max(_REACH, 0.6 * np.abs(heights - wanted).max(initial=0))
        for (index, place), y in zip(entries, heights, strict=True):
            sketch.tags[index] = Tag(x, y, 0 if side > 0 else 180)
            sketch.line([sketch.nodes[place], (x, y)], 0.6, faint=True)
    return sketch


def ring(subject: Subject) -> Sketch:
    """A circle with names around it. Arcs follow the lengths as far as the names leave room."""
    order = subject.walk()
    following = order[1:] + order[:1]
    members = [subject.members(node) for node in order]
    crowded = subject.count > CROWDED
    sizes = np.array([len(group) for group in members])
    lengths = np.array(list(map(subject.length, order, following)))
    room = (sizes + np.roll(sizes, -1)) / (2 * subject.count)
    share = 0.9 if crowded else 0.5
    arcs = 2 * np.pi * (share * room + (1 - share) * lengths / lengths.sum())
    angles = arcs[-1] / 2 + np.concatenate([[0], np.cumsum(arcs)])

    if crowded:
        outer = ROW * subject.count / (2 * np.pi)
        radius = outer - max(_REACH, 2.0 * sizes.max())
        radius = max(radius, outer / 3)
        tags = _pointing_outwards(members, angles, outer, share * 2 * np.pi / subject.count)
    else:
        radius = max(75.0, 0.23 * ROW * subject.count)
        tags = _level_beside(members, angles, radius + _REACH)

    sketch = Sketch(tags=tags, key="Thicker edges are shorter.")
    for place, node in enumerate(order):
        x, y = polar(radius, angles[place])
        sketch.nodes.append((x, y))
        sketch.line(
            arc(radius, *angles[place : place + 2]), subject.thickness(node, following[place])
        )
        for index in members[place]:
            sketch.line([(x, y), (tags[index].x, tags[index].y)], 0.6, faint=True)
    return sketch


def _pointing_outwards(
    members: list[list[int]], angles: Floats, radius: float, step: float
) -> dict[int, Tag]:
    return {
        index: outward_tag(radius, angle + step * (rank - (len(group) - 1) / 2))
        for group, angle in zip(members, angles, strict=False)
        for rank, index in enumerate(group)
    }


def _level_beside(members: list[list[int]], angles: Floats, radius: float) -> dict[int, Tag]:
    """Horizontal names down each side of a circle, one to a row."""
    spots = polar(radius, angles[:-1])
    tags = {}
    for side in (1, -1):
        places = [place for place, (x, _) in enumerate(spots) if (x >= 0) == (side > 0)][::side]
        entries = [(index, place) for place in places for index in members[place]]
        heights = _spread(np.array([spots[place, 1] for _, place in entries]))
        for (index, place), y in zip(entries, heights, strict=True):
            clear = np.sqrt(max(radius**2 - y**2, 0))
            x = max(abs(spots[place, 0]), clear, ROW / 2)
            tags[index] = Tag(side * x, y, 0 if side > 0 else 180)
    return tags


def _spread(heights: Floats) -> Floats:
    """Falling heights, moved as little as they can be to leave a row between neighbours."""
    if not len(heights):
        return heights
    rows = ROW * np.arange(len(heights))
    return isotonic_regression(heights + rows, increasing=False).x - rows
