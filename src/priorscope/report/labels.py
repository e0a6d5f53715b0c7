"""Putting labels beside points, clear of each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from priorscope.arrays import Floats
from priorscope.report.style import FONT_SIZE, INK, MUTED, before_drawing, text_width

MARK = 2.4  # The radius that a dot needs, in points.
_LEADERS = np.array([8, 13, 19, 26, 34, 44, 56, 70])
_TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_ALONG_A_LEADER = np.linspace(0.2, 1, 6)[:, None]
_NEARBY = np.array([[-4.0], [4.0]])  # Widens a box to take in points that it could seem to name.
# Costs, in points of distance.
_CROSSING, _BY_ANOTHER_POINT = 12.0, 7.0


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Labels never cover `boxes` (count, 2, 2), and keep off the points `lines` where they can."""

    boxes: Floats = field(default_factory=lambda: np.zeros((0, 2, 2)))
    lines: Floats = field(default_factory=lambda: np.zeros((0, 2)))


@dataclass(frozen=True, eq=False)
class Place:
    """A label's lower left and upper right corners, and its leader's two ends if it has one."""

    box: Floats
    leader: Floats | None


def name_points(axes: Axes, names: Sequence[str], points: Floats) -> None:
    """Name points of the data. The names find their places whenever the axes change size."""
    sizes = np.array([(text_width(name), 1.15 * FONT_SIZE) for name in names])
    style: dict[str, Any] = {
        "size": FONT_SIZE,
        "color": INK,
        "ha": "center",
        "va": "center",
        "in_layout": False,
    }
    texts = [axes.text(x, y, name, **style) for name, (x, y) in zip(names, points, strict=True)]
    leaders = LineCollection([], colors=MUTED, linewidths=0.4, zorder=1.5)
    axes.add_collection(leaders, autolim=False)

    def arrange() -> None:
        pixel = 72 / axes.figure.dpi
        spots = axes.transData.transform(points) * pixel
        frame = axes.bbox.get_points() * pixel + [[1], [-1]]
        dots = Obstacles(np.stack([spots - MARK, spots + MARK], axis=1))
        places = find_places(spots, sizes, dots, frame)
        to_data = axes.transData.inverted().transform
        for text, place in zip(texts, places, strict=True):
            text.set_visible(place is not None)
            if place:
                text.set_position(tuple(to_data(place.box.mean(axis=0) / pixel)))
        ends = [place.leader for place in places if place and place.leader is not None]
        leaders.set_segments([to_data(own / pixel) for own in ends])

    before_drawing(axes, arrange)


def find_places(
    spots: Floats,
    sizes: Floats,
    obstacles: Obstacles,
    frame: Floats | None = None,
    towards: Floats | None = None,
    nearest: float = MARK + 0.8,
) -> list[Place | None]:
    """The best free place in `frame` for each label, or None. Everything is in points.

    A label prefers the direction of its vector `towards`, the more so the longer that is.
    Unless it can lie at the `nearest` gap, it gets a leader.
    """
    count = len(spots)
    preferred = np.broadcast_to((1.0, 0.0) if towards is None else towards, (count, 2))
    gaps, directions = (
        np.r_[nearest, _LEADERS].repeat(len(_TURNS)),
        np.tile(_DIRECTIONS, (1 + len(_LEADERS), 1)),
    )
    outwards = directions / np.abs(directions).max(axis=1, keepdims=True)
    distances = np.linalg.norm(spots[:, None] - spots, axis=2)
    crowded_first = np.argsort(-np.exp(-distances / 20).sum(axis=1), kind="stable")
    places: list[Place | None] = [None] * count

    # The second round lets early labels make way for the leaders of later ones.
    for index in np.tile(crowded_first, 2):
        spot, size = spots[index], sizes[index]
        others = [place for other, place in enumerate(places) if place and other != index]
        taken = np.array([*obstacles.boxes, *(place.box for place in others)]).reshape(-1, 2, 2)
        leaders = [_along(*place.leader) for place in others if place.leader is not None]
        lines = np.vstack([obstacles.lines, *leaders])
        lines = lines[(np.abs(lines - spot) < gaps[-1] + size).all(axis=1)]

        tips = spot + gaps[:, None] * directions
        centres = tips + outwards * size / 2
        boxes = np.stack([centres - size / 2, centres + size / 2], axis=1)
        free = ~_overlap(boxes, taken).any(axis=1)
        if frame is not None:
            free &= ((boxes[:, 0] >= frame[0]) & (boxes[:, 1] <= frame[1])).all(axis=1)
        options = np.flatnonzero(free)[: 3 * len(_TURNS)]
        if not len(options):
            continue

        boxes, tips, led = boxes[options], tips[options], gaps[options] > nearest
        paths = _along(spot, tips[:, None]).reshape(-1, 2)
        crosses = _inside(taken[len(obstacles.boxes) :], paths).any(axis=0)
        rivals = np.delete(spots, index, axis=0)
        costs = gaps[options] - 2 * directions[options] @ preferred[index]
        costs += _CROSSING * _inside(boxes, lines).any(axis=1)
        costs += _CROSSING * led * crosses.reshape(len(options), -1).any(axis=1)
        costs += _BY_ANOTHER_POINT * ~led * _inside(boxes + _NEARBY, rivals).any(axis=1)
        best = costs.argmin()
        places[index] = Place(boxes[best], np.array([spot, tips[best]]) if led[best] else None)
    return places


def _along(start: Floats, end: Floats) -> Floats:
    return start + _ALONG_A_LEADER * (end - start)


def _overlap(boxes: Floats, others: Floats) -> np.ndarray:
    (left, bottom), (right, top) = boxes.transpose(1, 2, 0)[..., None]
    (start, low), (end, high) = others.transpose(1, 2, 0)
    return (left < end) & (start < right) & (bottom < high) & (low < top)


def _inside(boxes: Floats, points: Floats) -> np.ndarray:
    return _overlap(boxes, np.stack([points, points], axis=1))
