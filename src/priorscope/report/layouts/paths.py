"""A chain as a line, and a ring as a circle, each with its fitted spacing."""

from dataclasses import dataclass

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

_MOST_ON_ONE_SIDE = 50
_REACH = 13.0  # From the line to the objects' dots.
_LINE_WIDTH = 1.1


@dataclass(frozen=True)
class _Stops:
    """Places along a path, in order: how far along each is, its objects, and its cluster node."""

    along: Floats
    members: list[list[int]]
    nodes: list[int]


def chain(subject: Subject) -> Sketch:
    """An upright line, to scale, with names beside it; on both sides if there are many."""
    stops = _chain_stops(subject)
    sides: dict[int, list[tuple[int, int]]] = {1: [], -1: []}
    for place, members in enumerate(stops.members):
        crowded = subject.count > _MOST_ON_ONE_SIDE and len(sides[-1]) < len(sides[1])
        sides[-1 if crowded else 1] += [(index, place) for index in members]

    height = max(160.0, 1.3 * ROW * max(map(len, sides.values())))
    scale = height / stops.along[-1]
    sketch = Sketch(scale=scale, nodes=[(0.0, -scale * distance) for distance in stops.along])
    sketch.key = "Distances along the line are to scale."
    sketch.line([sketch.nodes[0], sketch.nodes[-1]], _LINE_WIDTH)
    for side, entries in sides.items():
        wanted = np.array([sketch.nodes[place][1] for _, place in entries])
        heights = _spread(wanted)
        x = side * max(1.5 * _REACH, 0.6 * np.abs(heights - wanted).max(initial=0))
        for (index, place), y in zip(entries, heights, strict=True):
            sketch.tags[index] = Tag(x, y, 0 if side > 0 else 180)
            sketch.line([sketch.nodes[place], (x, y)], 0.4, faint=True)
    for place, link in enumerate(zip(stops.nodes, stops.nodes[1:], strict=False)):
        sketch.midway(link, (0.0, -scale * stops.along[place : place + 2].mean()), (-1, 0))
    return sketch


def ring(subject: Subject) -> Sketch:
    """A circle whose arcs are to scale, with names around it."""
    stops = _ring_stops(subject)
    angles = stops.along
    if subject.count > CROWDED:
        outer = 1.1 * ROW * subject.count / (2 * np.pi)
        radius = 0.72 * outer
        tags = _pointing_outwards(stops, outer)
    else:
        spare = subject.room / 2 - _REACH - subject.widths.max() - 1
        least = max(55.0, 0.3 * ROW * subject.count)
        radius = float(np.clip(spare, least, 1.5 * least))
        tags = _level_beside(stops, radius + _REACH)

    sketch = Sketch(tags=tags, key="Distances around the circle are to scale.")
    sketch.line(arc(radius, 0, 2 * np.pi), _LINE_WIDTH)
    middles = (angles + np.r_[angles[1:], angles[0] + 2 * np.pi]) / 2
    links = zip(stops.nodes, stops.nodes[1:] + stops.nodes[:1], strict=True)
    for angle, members, middle, link in zip(angles, stops.members, middles, links, strict=True):
        x, y = polar(radius, angle)
        sketch.nodes.append((x, y))
        sketch.midway(link, polar(radius, middle), polar(-1, middle))
        for index in members:
            sketch.line(_around(radius, angle, tags[index]), 0.4, faint=True)
    return sketch


def _chain_stops(subject: Subject) -> _Stops:
    if subject.coordinates is not None:
        return _object_stops(subject, subject.coordinates[:, 0] - subject.coordinates[:, 0].min())
    order = subject.walk()
    along = np.cumsum([0, *map(subject.length, order, order[1:])])
    return _Stops(along, list(map(subject.members, order)), order)


def _ring_stops(subject: Subject) -> _Stops:
    """At angles clockwise from the top, which is in the middle of the widest gap."""
    if subject.coordinates is None:
        order = subject.walk()
        lengths = np.array(list(map(subject.length, order, order[1:] + order[:1])))
        angles = 2 * np.pi * (lengths.cumsum() - lengths) / lengths.sum()
        turned = _opened(angles)
        ranks = turned.argsort()
        nodes = [order[rank] for rank in ranks]
        return _Stops(turned[ranks], list(map(subject.members, nodes)), nodes)
    # The coordinates are centred on the objects' mean, which is not the circle's centre.
    points = subject.coordinates
    design = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(design, (points**2).sum(axis=1), rcond=None)[0][:2]
    return _object_stops(subject, _opened(np.arctan2(*(points - centre).T)))


def _opened(angles: Floats) -> Floats:
    ordered = np.sort(angles)
    gaps = np.diff(ordered, append=ordered[0] + 2 * np.pi)
    return (angles - ordered[gaps.argmax()] - gaps.max() / 2) % (2 * np.pi)


def _object_stops(subject: Subject, along: Floats) -> _Stops:
    """One for each object, which any identical ones share."""
    members: dict[int, list[int]] = {}
    for index in subject.in_order(range(subject.count)):
        members.setdefault(subject.original_of.get(index, index), []).append(index)
    order = sorted(members, key=along.__getitem__)
    nodes = subject.structure.edges[order, 1].tolist()
    return _Stops(along[order], [members[first] for first in order], nodes)


def _pointing_outwards(stops: _Stops, radius: float) -> dict[int, Tag]:
    wanted = stops.along.repeat(list(map(len, stops.members)))
    step = ROW / radius
    steps = step * np.arange(len(wanted))
    firsts = isotonic_regression(wanted - steps).x.clip(step / 2, 2 * np.pi - steps[-1] - step / 2)
    objects = [index for members in stops.members for index in members]
    return {i: outward_tag(radius, a) for i, a in zip(objects, firsts + steps, strict=True)}


def _level_beside(stops: _Stops, radius: float) -> dict[int, Tag]:
    """Horizontal names down each side of a circle, one to a row."""
    spots = polar(radius, stops.along)
    tags = {}
    for side in (1, -1):
        places = [place for place, (x, _) in enumerate(spots) if (x >= 0) == (side > 0)][::side]
        entries = [(index, place) for place in places for index in stops.members[place]]
        heights = _spread(np.array([spots[place, 1] for _, place in entries]))
        for (index, place), y in zip(entries, heights, strict=True):
            clear = np.sqrt(max(radius**2 - y**2, 0))
            x = max(abs(spots[place, 0]), clear, ROW / 2)
            tags[index] = Tag(side * x, y, 0 if side > 0 else 180)
    return tags


def _around(radius: float, angle: float, tag: Tag) -> Floats:
    """A leader from the circle to a name, which bends so as to stay outside."""
    turn = (np.arctan2(tag.x, tag.y) - angle + np.pi) % (2 * np.pi) - np.pi
    shares = np.linspace(0, 1, 12)
    return polar(radius + shares * (np.hypot(tag.x, tag.y) - radius), angle + shares * turn)


def _spread(heights: Floats) -> Floats:
    """Falling heights, moved as little as they can be to leave a row between neighbours."""
    if not len(heights):
        return heights
    rows = ROW * np.arange(len(heights))
    return isotonic_regression(heights + rows, increasing=False).x - rows
