"""Forms whose names sit in cells: a grid, a cylinder, and the groups of a partition."""

import math

import numpy as np

from priorscope.report.layouts.sketch import DROP, ROW, Block, Sketch, Subject, Tag

_MARGIN = 8.0
_CELL = (36.0, 60.0)  # The least side, and the most that a cell is widened to.
_BULGE = 10.0  # How far the back of a cylinder rises above its front.


def lattice(subject: Subject) -> Sketch:
    """Nodes in even rows and columns, each with its names below it and to its right.

    The edge that closes each of a cylinder's cycles passes behind the others, as a dashed arc.
    """
    assert subject.structure.shape is not None
    rows, columns = subject.structure.shape
    nodes = subject.count + np.arange(rows * columns).reshape(rows, columns)
    wraps = columns > 2 and subject.graph.has_edge(nodes[0, 0], nodes[0, -1])
    blocks = {node: Block(subject, subject.members(node)) for node in nodes.ravel().tolist()}
    boxed = any(len(block.offsets) > 1 for block in blocks.values())
    width = max(block.width for block in blocks.values()) + (DROP + _MARGIN if boxed else ROW / 2)
    height = max(block.height for block in blocks.values()) + DROP + _MARGIN + wraps * _BULGE
    if not wraps and columns > rows and columns * width > subject.room:
        nodes = nodes.T
    width = max(width, float(np.clip((subject.room - 1) / nodes.shape[1], *_CELL)))
    height = max(height, min(width, _CELL[1]))
    across = width * (nodes.shape[1] - 1)
    spot = {
        int(node): (width * column, -height * row) for (row, column), node in np.ndenumerate(nodes)
    }

    sketch = Sketch(key="Nodes are evenly spaced, and thicker edges are shorter.")
    closing = {frozenset((row[0], row[-1])) for row in nodes.tolist() if wraps}
    for one, other in subject.skeleton.edges:
        thickness = subject.thickness(one, other)
        if frozenset((one, other)) in closing:
            turn = np.linspace(0, np.pi, 60)
            back = [across * (1 - np.cos(turn)) / 2, spot[one][1] + _BULGE * np.sin(turn)]
            sketch.line(np.transpose(back), thickness, faint=True, dashed=True)
        else:
            sketch.line([spot[one], spot[other]], thickness)
    for node, (x, y) in spot.items():
        if len(blocks[node].offsets) == 1:
            sketch.tags |= dict.fromkeys(blocks[node].offsets, Tag(x, y, drop=0.75 * ROW))
        else:
            sketch.nodes.append((x, y))
            blocks[node].hang(sketch, x, y)
    if wraps:
        sketch.key += " Dashed edges close each row into a ring."
    return sketch


def groups(subject: Subject) -> Sketch:
    """A box for each cluster, largest first, in rows."""
    members = sorted(map(subject.members, subject.skeleton), key=len, reverse=True)
    blocks = [Block(subject, objects) for objects in members]
    area = sum((block.width + 3 * _MARGIN) * (block.height + 2 * _MARGIN) for block in blocks)
    page_width = max(subject.room, math.sqrt(1.5 * area))
    sketch = Sketch()
    left = top = bottom = 0.0
    for block in blocks:
        width, height = block.width + 1.5 * _MARGIN, block.height + _MARGIN
        if left > 0 and left + width > page_width:
            left, top = 0.0, bottom - _MARGIN
        first = (left + _MARGIN, top - (_MARGIN + ROW) / 2)
        block.frame(sketch, *first, _MARGIN)
        block.place(sketch, *first)
        left, bottom = left + width + _MARGIN, min(bottom, top - height)
    return sketch
