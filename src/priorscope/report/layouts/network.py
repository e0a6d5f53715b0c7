"""Any graph, with distances on the page close to distances along its edges."""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

from priorscope.arrays import Floats
from priorscope.report.layouts.sketch import DROP, ROW, Block, Sketch, Subject

_AIR = 7.0  # The page's area, as a multiple of the names'.


def network(subject: Subject) -> Sketch:
    """Kamada and Kawai's (1989) layout, with nodes nudged until their names are clear."""
    home = {
        node: next(iter(subject.graph[node])) if subject.hangs(node) else node
        for node in subject.graph
    }
    home |= {copy: home[first] for copy, first in subject.original_of.items()}
    nodes = sorted(set(home.values()))
    everyone = subject.in_order(range(subject.count))
    blocks = [Block(subject, [i for i in everyone if home[i] == node]) for node in nodes]
    edges = [(one, other) for one, other in subject.graph.edges if home[one] != home[other]]

    graph = nx.empty_graph(nodes)
    # Square roots keep very short edges in sight.
    graph.add_weighted_edges_from((home[a], home[b], subject.length(a, b) ** 0.5) for a, b in edges)
    sizes = np.array([(block.width + ROW, max(block.height, ROW) + 2) for block in blocks])
    sizes[np.array(nodes) >= subject.count] += DROP
    spot = _side_by_side(graph, dict(zip(nodes, sizes, strict=True)))

    sketch = Sketch(crossed=True, key="Thicker edges are shorter." if edges else "")
    for one, other in edges:
        sketch.line([spot[home[one]], spot[home[other]]], subject.thickness(one, other), faint=True)
    for node, block in zip(nodes, blocks, strict=True):
        x, y = spot[node]
        if node >= subject.count:
            sketch.nodes.append((x, y))
            block.hang(sketch, x, y)
        else:
            block.place(sketch, x, y)
    return sketch


def _side_by_side(graph: nx.Graph, size_of: dict[int, Floats]) -> dict[int, Floats]:
    """Each connected piece is laid out alone, in rows, so that no two pieces cross."""
    pieces = []
    for nodes in sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True):
        piece, sizes = nx.empty_graph(nodes), np.array([size_of[node] for node in nodes])
        piece.add_edges_from(graph.edges(nodes, data=True))
        spots = _unit_layout(piece) * np.sqrt(_AIR * sizes.prod(axis=1).sum()) / 2
        corners = _separate(spots, sizes) * (1, -1)
        corners -= corners.min(axis=0)
        pieces.append((nodes, corners, (corners + sizes).max(axis=0) + 2 * ROW))
    extents = np.array([extent for _, _, extent in pieces])
    room = max(extents[:, 0].max(), 1.4 * np.sqrt(extents.prod(axis=1).sum()))
    spot: dict[int, Floats] = {}
    left = top = bottom = 0.0
    for nodes, corners, (width, height) in pieces:
        if left + width > room:
            left, top = 0.0, bottom
        spot.update(zip(nodes, (corners + np.array([left, top])) * (1, -1), strict=True))
        left, bottom = left + width, max(bottom, top + height)
    return spot


def _unit_layout(graph: nx.Graph) -> Floats:
    """Positions of a connected graph, within the square from −1 to 1."""
    if len(graph) == 1:
        return np.zeros((1, 2))
    distances = shortest_path(nx.to_numpy_array(graph), directed=False)
    distances /= distances.max()

    # Classical scaling gives a start that is already untangled; the circle breaks its ties.
    centring = np.eye(len(graph)) - 1 / len(graph)
    variances, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    start = axes[:, :-3:-1] * np.sqrt(np.abs(variances[:-3:-1]))
    start += 0.02 * np.array(list(nx.circular_layout(graph).values()))
    wanted = {
        node: dict(zip(graph, row, strict=True)) for node, row in zip(graph, distances, strict=True)
    }
    layout = nx.kamada_kawai_layout(graph, dist=wanted, pos=dict(zip(graph, start, strict=True)))
    return np.array([layout[node] for node in graph])


def _separate(spots: Floats, sizes: Floats) -> Floats:
    """Move each box, the largest first, to the nearest free place on a spiral around its own.

    A box of size (width, height) reaches right and down from its spot.
    """
    corners = spots * (1, -1)
    placed: list[int] = []
    for box in np.argsort(-sizes.prod(axis=1), kind="stable"):
        steps = np.arange(256)
        while True:
            # Turning by the golden angle covers the plane evenly.
            offsets = 3 * np.sqrt(steps) * np.array([np.cos(2.4 * steps), np.sin(2.4 * steps)])
            tries = corners[box] + offsets.T
            gaps = tries[:, None] - corners[placed]
            free = ~((gaps < sizes[placed]) & (-gaps < sizes[box])).all(axis=2).any(axis=1)
            if free.any():
                break
            steps += len(steps)
        corners[box] = tries[free.argmax()]
        placed.append(box)
    return corners * (1, -1)
