"""A structure's graph as compiled code reads it."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Integers
from priorscope.numerics.jit import kernel, lean_subroutine, subroutine


class Adjacency(NamedTuple):
    """Objects are nodes 0 to N − 1. Cluster nodes follow, a product form's row by row."""

    assignments: Integers  # Each object's cluster node.
    adjacent: Integers  # Node by node: its members, and then its neighbours.
    bounds: Integers  # (nodes, 3): where its members begin, its neighbours begin, and they end.
    walk: Integers  # The cluster nodes, depth first from a leaf: a chain's or ring's in order.
    descent: Integers  # (nodes, 3): its place in `walk`, the place past its subtree, its parent.
    columns: int  # 0 unless the form is a product.


@kernel
def adjacency(edges: Integers, num_objects: int, size: int, columns: int) -> Adjacency:
    """Object i's edge must be edge i."""
    assignments, adjacent = np.zeros(num_objects, np.int64), np.zeros(2 * len(edges), np.int64)
    bounds = np.zeros((size, 3), np.int64)
    for edge in range(len(edges)):
        bounds[edges[edge, 1], 1 if edge < num_objects else 2] += 1
        bounds[edges[edge, 0], 2] += edge >= num_objects
    start = 0
    for node in range(size):
        middle = start + bounds[node, 1]
        stop = middle + bounds[node, 2]
        bounds[node, 0], bounds[node, 1], bounds[node, 2] = start, middle, start
        start = stop
    for edge in range(len(edges)):
        for side in range(int(edge < num_objects), 2):
            node = edges[edge, side]
            adjacent[bounds[node, 2]] = edges[edge, 1 - side]
            bounds[node, 2] += 1
    for member in range(num_objects):
        assignments[member] = edges[member, 1]
    walk, descent = _depth_first(adjacent, bounds, num_objects)
    return Adjacency(assignments, adjacent, bounds, walk, descent, columns)


@subroutine
def _depth_first(adjacent: Integers, bounds: Integers, first: int) -> tuple[Integers, Integers]:
    walk, descent = np.zeros(len(bounds) - first, np.int64), np.zeros(bounds.shape, np.int64)
    root = first
    for node in range(first, len(bounds)):
        if bounds[node, 2] - bounds[node, 1] < bounds[root, 2] - bounds[root, 1]:
            root = node
    # Node 0 is an object, so a parent of 0 marks a node not yet reached.
    node, count = root, 1
    walk[0] = descent[root, 2] = root
    while not descent[root, 1]:
        child = 0
        for other in adjacent[bounds[node, 1] : bounds[node, 2]]:
            child = child if descent[other, 2] else other
        if child:
            walk[count], descent[child, 0], descent[child, 2] = child, count, node
            node, count = child, count + 1
        else:
            descent[node, 1] = count
            node = descent[node, 2]
    return walk, descent


@subroutine
def members(graph: Adjacency, node: int) -> Integers:
    return graph.adjacent[graph.bounds[node, 0] : graph.bounds[node, 1]]


@subroutine
def neighbours(graph: Adjacency, node: int) -> Integers:
    """The cluster nodes linked to a cluster node."""
    return graph.adjacent[graph.bounds[node, 1] : graph.bounds[node, 2]]


@lean_subroutine
def occupied(graph: Adjacency, node: int) -> bool:
    return bool(graph.bounds[node, 1] > graph.bounds[node, 0])


@lean_subroutine
def toward(graph: Adjacency, node: int, goal: int) -> int:
    """In a tree, the neighbour of `node` on the way to another node."""
    descent, parent = graph.descent, graph.descent[node, 2]
    for other in graph.adjacent[graph.bounds[node, 1] : graph.bounds[node, 2]]:
        if other != parent and descent[other, 0] <= descent[goal, 0] < descent[other, 1]:
            return int(other)
    return int(parent)


@kernel
def fingerprint(edges: Integers, num_objects: int, size: int) -> int:
    """A hash of a structure that ignores how its cluster nodes are numbered.

    Each node's colour takes in its neighbours', as in Weisfeiler and Leman's test. Eight rounds
    reach every node from an object, in any structure small enough for `LocalSearch`.
    """
    colours, sums = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for member in range(num_objects):
        sums[edges[member, 1]] += scrambled(member)
    total = 0
    for _ in range(min(size, 8)):  # A constant would be unrolled, at great length.
        for node in range(num_objects, size):
            colours[node] = scrambled(sums[node])
            total += colours[node]
        for edge in range(num_objects, len(edges)):
            sums[edges[edge, 0]] += colours[edges[edge, 1]]
            sums[edges[edge, 1]] += colours[edges[edge, 0]]
    return total


@lean_subroutine
def scrambled(number: int) -> int:
    """A 40-bit hash, small enough that sums of many don't overflow."""
    for multiplier in (6700417, 8191787, 5170381):
        number = ((number + 1) & (2**40 - 1)) * multiplier
        number ^= number >> 23
    return number & (2**40 - 1)
