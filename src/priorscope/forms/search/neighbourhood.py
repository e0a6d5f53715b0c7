"""The moves worth trying around a node of a fitted structure."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency, members, neighbours, occupied
from priorscope.forms.moves import Draft, Moves, Sites
from priorscope.forms.scoring import WORK_PER_CALL, Scored
from priorscope.graphs.local import position
from priorscope.numerics.jit import kernel, lean_subroutine, subroutine

_NEAREST = 6
_NEAREST_OCCUPIED = 3
_POWER_STEPS = 8
_ROOM_PER_NODE = 2000


def moves_at(state: Scored, nodes: Integers) -> Moves:
    """For an object, its other places. For a cluster node, its merges, splits and rewirings."""
    graph, room = state.graph, _ROOM_PER_NODE * len(nodes)
    sites = _sites(graph, state.positions, nodes, state.largest_group)
    while True:
        draft = Draft.with_room(room, len(graph.assignments), len(graph.bounds))
        state.scorer.form.propose(graph, sites, draft)
        moves = draft.finish()
        if moves:
            state.scorer.work += WORK_PER_CALL + 300 * len(moves.spans)
            return moves
        room *= 4


@kernel
def _sites(graph: Adjacency, positions: Floats, nodes: Integers, largest_group: int) -> Sites:
    """An object moves alone or with its closest fellow, and a cluster whole or by halves."""
    most = 0
    for node in nodes:
        home = graph.assignments[node] if node < len(graph.assignments) else node
        most += graph.bounds[home, 2] - graph.bounds[home, 0] + _NEAREST + _NEAREST_OCCUPIED + 2
    items, bounds = np.zeros(4 * most, np.int64), np.zeros((4 * len(nodes), 4), np.int64)
    count = used = 0
    for node in nodes:
        is_object = node < len(graph.assignments)
        home = graph.assignments[node] if is_object else node
        fellows = members(graph, home)
        chosen = _groups(
            positions, node, fellows[: len(fellows) * (len(fellows) <= largest_group)], is_object
        )
        for group in range(len(chosen) + 1):
            bounds[count, 0], bounds[count, 1] = node, used
            # The last site is the node itself: an object alone, or a cluster node's links.
            for index in range(chosen.shape[1] if group < len(chosen) else 0):
                items[used], used = fellows[index], used + chosen[group, index]
            items[used] = node
            like = items[bounds[count, 1] : used + (group == len(chosen))]
            if not len(like):
                continue
            centre = _centre(positions, like)
            bounds[count, 2] = used = used + (group == len(chosen) and is_object)
            bounds[count, 3] = used = used + _list_near(
                graph, positions, centre, home, items[used:]
            )
            count += 1
    return Sites(items, bounds[:count])


@subroutine
def _groups(positions: Floats, node: int, fellows: Integers, is_object: bool) -> Integers:
    """Rows of 1 for each of a cluster's members that moves with others, and 0 for the rest."""
    size = len(fellows)
    chosen = np.zeros((1 if is_object else 3, size), np.int64)
    if is_object and size > 2:
        closest, least = 0, np.inf
        for index in range(size):
            distance = _squared_distance(positions[node], positions[fellows[index]])
            if fellows[index] != node and distance < least:
                closest, least = index, distance
        chosen[0, closest] = chosen[0, position(fellows, node)] = 1
    elif not is_object and size > 1:
        scores, above = _first_component(positions, fellows), 0
        for index in range(size):
            above += scores[index] > 0
        for index in range(size):
            chosen[0, index] = 1
            chosen[1, index] = size > 4 and 1 < above < size and scores[index] > 0
            chosen[2, index] = size > 4 and 0 < above < size - 1 and not scores[index] > 0
    return chosen


@subroutine
def _first_component(positions: Floats, nodes: Integers) -> Floats:
    """The nodes' scores on their first principal component, by power iteration."""
    centre, scores = _centre(positions, nodes), np.empty(len(nodes))
    direction = np.empty(len(centre))
    for index in range(len(nodes)):
        scores[index] = _squared_distance(centre, positions[nodes[index]])
    for _ in range(_POWER_STEPS if len(nodes) > 4 else 0):
        length = 0.0
        for axis in range(len(centre)):
            direction[axis] = 0.0
            for index, node in enumerate(nodes):
                direction[axis] += scores[index] * (positions[node, axis] - centre[axis])
            length += abs(direction[axis])
        for index, node in enumerate(nodes):
            scores[index] = 0.0
            for axis in range(len(centre)):
                scores[index] += direction[axis] * (positions[node, axis] - centre[axis]) / length
    return scores


@subroutine
def _list_near(
    graph: Adjacency, positions: Floats, centre: Floats, home: int, out: Integers
) -> int:
    """Write `home`, the cluster nodes nearest `centre` and `home`'s neighbours, and count them."""
    most = _NEAREST + _NEAREST_OCCUPIED
    nearest, distances = np.full(most, home), np.full(most, np.inf)
    for node in range(len(graph.assignments), len(positions)):
        distance = _squared_distance(centre, positions[node])
        _rank(nearest[:_NEAREST], distances[:_NEAREST], node, distance)
        if occupied(graph, node):
            _rank(nearest[_NEAREST:], distances[_NEAREST:], node, distance)
    out[0], count = home, 1
    for nodes in (nearest, neighbours(graph, home)):
        for node in nodes:
            if position(out[:count], node) < 0:
                out[count], count = node, count + 1
    return count


@lean_subroutine
def _rank(nodes: Integers, distances: Floats, node: int, distance: float) -> None:
    """Put a node in its place in a short list, nearest first."""
    place = len(nodes)
    while place and distance < distances[place - 1]:
        if place < len(nodes):
            nodes[place], distances[place] = nodes[place - 1], distances[place - 1]
        place -= 1
        nodes[place], distances[place] = node, distance


@subroutine
def _centre(positions: Floats, nodes: Integers) -> Floats:
    centre = np.zeros(positions.shape[1])
    for node in nodes:
        for axis in range(len(centre)):
            centre[axis] += positions[node, axis] / len(nodes)
    return centre


@lean_subroutine
def _squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for axis in range(len(a)):
        total += (a[axis] - b[axis]) ** 2
    return total
