"""A tree or a hierarchy, to scale and without crossings."""

from dataclasses import dataclass

import numpy as np

from priorscope.forms.export import rooted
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

_DEPTHS = (120.0, 300.0)  # The least and the most, from the root to the farthest object.
_LONG_TIPS = 2.0  # The whole depth, over that of the branching.


@dataclass(frozen=True)
class _Branching:
    """Each node's children, its distance from the root, and its row. Every leaf has its own row."""

    children: dict[int, list[int]]
    depth: dict[int, float]
    row: dict[int, float]
    tip_shrink: int


def tree(subject: Subject) -> Sketch:
    """Branches from left to right, or from the centre outwards if there are many objects."""
    branching = _branch(subject)
    return (_round if subject.count > CROWDED else _square)(subject, branching)


def _branch(subject: Subject) -> _Branching:
    directed = rooted(subject.graph)
    top_down = list(directed)

    children: dict[int, list[int]] = {}
    leaves: dict[int, list[int]] = {}
    for node in reversed(top_down):
        objects = subject.in_order([child for child in directed[node] if child < subject.count])
        clusters = [child for child in directed[node] if child >= subject.count]
        children[node] = objects + sorted(clusters, key=lambda child: len(leaves[child]))
        leaves[node] = [leaf for child in children[node] for leaf in leaves[child]] or [node]

    row = {leaf: float(rank) for rank, leaf in enumerate(leaves[top_down[0]])}
    for node, below in children.items():
        if below:
            row[node] = (row[below[0]] + row[below[-1]]) / 2

    def depths(tip_scale: float) -> dict[int, float]:
        depth = {top_down[0]: 0.0}
        for parent in top_down:
            for node in directed[parent]:
                scale = tip_scale if len(leaves[node]) == 1 else 1.0
                depth[node] = depth[parent] + scale * subject.length(parent, node)
        return depth

    # Long tips would squeeze all the branching into a corner.
    inner = max(depths(0.0).values())
    reach = max(depths(1.0).values()) / inner if inner else 1.0
    if reach < _LONG_TIPS:
        return _Branching(children, depths(1.0), row, 1)
    shrink = round(2 * (reach - 1))
    return _Branching(children, depths(1 / shrink), row, shrink)


def _sketch(scale: float, shrink: int) -> Sketch:
    if shrink == 1:
        return Sketch(scale=scale)
    key = f"Branches that lead to one object are drawn at 1/{shrink} of the scale."
    return Sketch(scale=scale, tip_scale=scale / shrink, key=key)


def _square(subject: Subject, branching: _Branching) -> Sketch:
    depth = float(np.clip(subject.room - subject.widths.max() - 1, *_DEPTHS))
    scale = depth / max(branching.depth.values())
    spot = {
        node: (scale * branching.depth[node], -ROW * row) for node, row in branching.row.items()
    }
    sketch = _sketch(scale, branching.tip_shrink)
    sketch.nodes = [spot[node] for node in subject.skeleton if subject.graph.degree[node] != 2]
    sketch.tags = {index: Tag(*spot[index]) for index in range(subject.count)}
    for parent, children in branching.children.items():
        for child in children:
            corner = (spot[parent][0], spot[child][1])
            sketch.line([spot[parent], corner, spot[child]])
            sketch.midway((parent, child), np.mean([corner, spot[child]], axis=0), (0, 1))
    return sketch


def _round(subject: Subject, branching: _Branching) -> Sketch:
    rows = max(branching.row.values()) + 2
    rim = 0.9 * ROW * rows / (2 * np.pi)
    scale = 0.95 * rim / max(branching.depth.values())
    angle = {node: 2 * np.pi * (row + 1) / rows for node, row in branching.row.items()}
    radius = {node: scale * depth for node, depth in branching.depth.items()}
    spot = {node: polar(radius[node], angle[node]) for node in angle}
    sketch = _sketch(scale, branching.tip_shrink)
    for parent, children in branching.children.items():
        for child in children:
            sketch.line([*arc(radius[parent], angle[parent], angle[child]), spot[child]], 0.6)
            middle = polar((radius[parent] + radius[child]) / 2, angle[child])
            sketch.midway((parent, child), middle, polar(1, angle[child] - np.pi / 2))
    for index in range(subject.count):
        sketch.tags[index] = outward_tag(rim, angle[index])
        sketch.line([spot[index], polar(rim, angle[index])], 0.4, faint=True, dashed=True)
    return sketch
