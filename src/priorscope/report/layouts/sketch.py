"""What a layout is given, and what it gives back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
import numpy as np
from matplotlib.patches import BoxStyle
from numpy.typing import ArrayLike

from priorscope.arrays import Floats
from priorscope.forms.export import numbered_graph
from priorscope.forms.structure import Structure
from priorscope.report.style import DOUBLE, one_line, text_width

ROW = 9.0  # The height that one name needs.
INDENT = 4.0  # From an object's dot to its name.
DROP = 10.0  # From a node to the first dot that hangs from it, both down and across.
CROWDED = 70  # Past this many objects, names around a circle turn to point outwards.


class Subject:
    """A structure as layouts see it. Identical objects are always listed side by side.

    A layout aims to be no wider than `room`. A chain or ring is spaced by its objects'
    `coordinates` if it has them, and otherwise by its lengths.
    """

    def __init__(
        self, structure: Structure, room: float = 72 * DOUBLE, coordinates: Floats | None = None
    ) -> None:
        self.structure, self.room, self.coordinates = structure, room, coordinates
        self.count = len(structure.objects)
        self.graph = numbered_graph(structure)
        self.skeleton = self.graph.subgraph(node for node in self.graph if node >= self.count)
        self.original_of = {
            copy: first for first, *copies in structure.identical for copy in copies
        }
        self.names = [
            f"= {one_line(name)}" if index in self.original_of else one_line(name)
            for index, name in enumerate(structure.objects)
        ]
        self.widths = np.array([INDENT + text_width(name) for name in self.names])

    def hangs(self, node: int) -> bool:
        """Whether `node` is an object whose only edge goes to a cluster node."""
        neighbours = list(self.graph[node])
        return node < self.count and len(neighbours) == 1 and neighbours[0] >= self.count

    def members(self, node: int) -> list[int]:
        """The objects that hang from a cluster node."""
        return self.in_order([other for other in self.graph[node] if self.hangs(other)])

    def in_order(self, objects: Sequence[int]) -> list[int]:
        return sorted(objects, key=lambda o: (self.original_of.get(o, o), o in self.original_of, o))

    def length(self, one: int, other: int) -> float:
        return self.graph[one][other]["length"]

    def thickness(self, one: int, other: int) -> float:
        """A line width for an edge: the shorter, the thicker."""
        return float(np.clip(math.sqrt(self._usual_length / self.length(one, other)), 0.4, 2.2))

    def walk(self) -> list[int]:
        """The cluster nodes of a path or a cycle, in order along it."""
        start = min(self.skeleton, key=lambda node: (self.skeleton.degree[node], node))
        return list(nx.dfs_preorder_nodes(self.skeleton, start))

    @cached_property
    def _usual_length(self) -> float:
        edges = self.skeleton.edges or self.graph.edges
        return float(np.median([self.length(*edge) for edge in edges]))


@dataclass(frozen=True)
class Tag:
    """An object's dot, and the direction in degrees in which its name runs from it.

    The name is lowered by `drop`, where it would otherwise lie on an edge.
    """

    x: float
    y: float
    angle: float = 0.0
    drop: float = 0.0


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through points, (count, 2). Faint ones only lead the eye, and are not to scale."""

    points: Floats
    width: float
    faint: bool
    dashed: bool


@dataclass
class Sketch:
    """A picture in points. If lengths are drawn to scale, a length of 1 is `scale` points.

    `tip_scale` is for branches that lead to one object, if theirs differs. `links` has, for two
    linked cluster nodes, the middle of their link and the direction in which to label it.
    """

    tags: dict[int, Tag] = field(default_factory=dict)
    nodes: list[tuple[float, float]] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    scale: float | None = None
    tip_scale: float | None = None
    links: dict[frozenset[int], Floats] = field(default_factory=dict)
    crossed: bool = False  # Whether edges may pass under names.
    key: str = ""

    def midway(self, link: tuple[int, int], middle: ArrayLike, towards: ArrayLike) -> None:
        self.links[frozenset(link)] = np.array([middle, towards], dtype=float)

    def line(
        self, points: ArrayLike, width: float = 0.8, *, faint: bool = False, dashed: bool = False
    ) -> None:
        self.strokes.append(Stroke(np.asarray(points, dtype=float), width, faint, dashed))


class Block:
    """Objects' names in columns, taking up `width` by `height`."""

    def __init__(self, subject: Subject, objects: Sequence[int]) -> None:
        rows = max(12, math.ceil(math.sqrt(5 * len(objects))))
        self.offsets: dict[int, tuple[float, float]] = {}
        self.width = self.height = left = 0.0
        row = 0
        for index in objects:
            if row >= rows and index not in subject.original_of:
                left, row = self.width + ROW, 0
            self.offsets[index] = (left, -row * ROW)
            row += 1
            self.width = max(self.width, left + subject.widths[index])
            self.height = max(self.height, row * ROW)

    def place(self, sketch: Sketch, x: float, y: float) -> None:
        """Add the names to `sketch`, with the first object's dot at (x, y)."""
        for index, (right, up) in self.offsets.items():
            sketch.tags[index] = Tag(x + right, y + up)

    def frame(self, sketch: Sketch, x: float, y: float, margin: float) -> None:
        """Add a rounded box around names whose first dot is at (x, y)."""
        width, height = self.width + 1.5 * margin, self.height + margin
        corner = (x - margin, y + (margin + ROW) / 2 - height)
        box = BoxStyle.Round(pad=0, rounding_size=min(6, margin))(*corner, width, height, 1)
        sketch.line(box.to_polygons()[0], 0.6, faint=True)

    def hang(self, sketch: Sketch, x: float, y: float) -> None:
        """Add the names below and right of a node at (x, y). Several share a box, as equals."""
        first, margin = (x + DROP, y - DROP), ROW / 3
        self.place(sketch, *first)
        if len(self.offsets) > 1:
            self.frame(sketch, *first, margin)
            first = (first[0] - margin, first[1] + margin)
        if self.offsets:
            sketch.line([(x, y), first], 0.5, faint=True)


def polar(radius: ArrayLike, angle: ArrayLike) -> Floats:
    """Points (..., 2) at angles in radians, clockwise from the top."""
    return np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=-1)


def arc(radius: float, start: float, end: float) -> Floats:
    return polar(radius, np.linspace(start, end, 2 + int(abs(end - start) * 30)))


def outward_tag(radius: float, angle: float) -> Tag:
    x, y = polar(radius, angle)
    return Tag(x, y, 90 - math.degrees(angle))
