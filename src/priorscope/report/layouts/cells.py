"""Forms whose names sit in cells: a grid, a cylinder, and the groups of a partition."""

import math

import numpy as np

from priorscope.report.layouts.sketch import ROW, Block, Sketch, Subject

_MARGIN = 11.0
_SMALLEST_CELL = 44.0
_BULGE = 13.0  # How far the back of a cylinder rises above its front.
_PAGE_WIDTH = 460.0


def lattice(subject: Subject) -> Sketch:
    """Nodes in rows and columns, each with its names below it and to its right.

    The edge that closes each of a cylinder's cycles passes behind the others, as a dashed arc.
    """
    assert subject.structure.shape is not None
    rows, columns = subject.structure.shape
    nodes = subject.count + np.arange(rows * columns).reshape(rows, columns)
    wraps = columns > 2 and subject.graph.has_edge(nodes[0, 0], nodes[0, -1])
    blocks = {node: Block(subject, subject.members(node)) for node in nodes.ravel().tolist()}
    widest = max(block.width for block in blocks.values())
    if not wraps and columns * (widest + 2 * _MARGIN) > 1.3 * _PAGE_WIDTH:
        nodes = nodes.T

    widths = [max(blocks[node].width for node in column) + 2 * _MARGIN for column in nodes.T]
    heights = [max(blocks[n].height for n in row) + 1.6 * _MARGIN + wraps * _BULGE for row in nodes]
    xs = np.cumsum([0, *np.maximum(widths, max(_SMALLEST_CELL, np.median(widths)))])
    ys = -np.cumsum([0, *np.maximum(heights, max(_SMALLEST_CELL, np.median(heights)))])
    spot = {int(node): (xs[column], ys[row]) for (row, column), node in np.ndenumerate(nodes)}

    sketch = Sketch(nodes=list(spot.values()), key="Thicker edges are shorter.")
    closing = {frozenset((row[0], row[-1])) for row in nodes.tolist() if wraps}
    for one, other in subject.skeleton.edges:
        width = subject.thickness(one, other)
        if frozenset((one, other)) in closing:
            turn = np.linspace(0, np.pi, 60)
            back = [xs[-2] * (1 - np.cos(turn)) / 2, spot[one][1] + _BULGE * np.sin(turn)]
            sketch.line(np.transpose(back), width, faint=True, dashed=True)
        else:
            sketch.line([spot[one], spot[other]], width)
    for node, (x, y) in spot.items():
        blocks[node].hang(sketch, x, y)
    if wraps:
        sketch.key += " Dashed edges close each row into a ring."
    return sketch


def groups(subject: Subject) -> Sketch:
    """A box for each cluster, largest first, in rows."""
    members = sorted(map(subject.members, subject.skeleton), key=len, reverse=True)
    blocks = [Block(subject, objects) for objects in members]
    area = sum((block.width + 3 * _MARGIN) * (block.height + 2 * _MARGIN) for block in blocks)
    page_width = max(_PAGE_WIDTH, math.sqrt(1.5 * area))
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
