"""The moves worth trying around one node of a fitted structure."""

from collections.abc import Iterator

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.landscape import Scored
from priorscope.forms.skeleton import Group, Move

_NEAREST = 6
_NEAREST_OCCUPIED = 3


def moves_at(state: Scored, node: int) -> list[Move]:
    """For an object, its other places. For a cluster node, its merges, splits and rewirings."""
    form, skeleton = state.landscape.form, state.skeleton
    moves: list[Move] = []
    for group in _groups(state, node):
        moves += form.relocations(skeleton, group, _near(state, group, skeleton.seats[group[0]]))
    if node in skeleton.nodes:
        moves += form.rewirings(skeleton, node, _near(state, [node], node))
    return [move for move in moves if move.cut or move.joined]


def _groups(state: Scored, node: int) -> Iterator[Group]:
    skeleton = state.skeleton
    if node in skeleton.nodes:
        members = skeleton.members[node]
        if 1 < len(members) <= state.largest_group:
            yield members
        if 4 < len(members) <= state.largest_group:
            yield from _halves(members, state.scatter_among(members))
        return
    yield [node]
    members = skeleton.members[skeleton.seats[node]]
    if 2 < len(members) <= state.largest_group:
        scatter, own = state.scatter_among(members), members.index(node)
        distances = scatter.diagonal() - 2 * scatter[own]
        distances[own] = np.inf
        yield [node, members[distances.argmin()]]


def _halves(members: list[int], within: Floats) -> Iterator[Group]:
    """Divide a cluster across its first principal component."""
    within = within - within.mean(axis=0)
    direction = np.linalg.eigh(within - within.mean(axis=1, keepdims=True))[1][:, -1]
    for side in (direction > 0, direction <= 0):
        if 1 < side.sum() < len(members):
            yield [member for member, inside in zip(members, side, strict=True) if inside]


def _near(state: Scored, group: Group, home: int) -> list[int]:
    """`home`, then the nodes whose features are most like the group's, then `home`'s neighbours."""
    skeleton, ranked = state.skeleton, state.nearest(group, 6 * _NEAREST)
    occupied = [node for node in ranked if skeleton.members[node]]
    near = [home, *ranked[:_NEAREST], *occupied[:_NEAREST_OCCUPIED], *skeleton.neighbours[home]]
    return list(dict.fromkeys(near))
