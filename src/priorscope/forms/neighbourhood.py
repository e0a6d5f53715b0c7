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
    skeleton, scatter = state.skeleton, state.surroundings.means
    if node in skeleton.nodes:
        members = skeleton.members[node]
        if len(members) > 1:
            yield members
        if len(members) > 4:
            yield from _halves(members, scatter)
        return
    yield [node]
    mates = [other for other in skeleton.members[skeleton.seats[node]] if other != node]
    if len(mates) > 1:
        yield [node, min(mates, key=lambda other: scatter[other, other] - 2 * scatter[node, other])]


def _halves(members: list[int], scatter: Floats) -> Iterator[Group]:
    """Divide a cluster across its first principal component."""
    within = scatter[members][:, members]
    within = within - within.mean(axis=0)
    direction = np.linalg.eigh(within - within.mean(axis=1, keepdims=True))[1][:, -1]
    for side in (direction > 0, direction <= 0):
        if 1 < side.sum() < len(members):
            yield [member for member, inside in zip(members, side, strict=True) if inside]


def _near(state: Scored, group: Group, home: int) -> list[int]:
    """`home`, then the nodes whose features are most like the group's, then `home`'s neighbours."""
    skeleton, scatter = state.skeleton, state.surroundings.means
    first = skeleton.nodes.start
    shared = scatter[group[0]] if len(group) == 1 else scatter[group].mean(axis=0)
    ranked = (np.argsort((scatter.diagonal() - 2 * shared)[first:], kind="stable") + first).tolist()
    occupied = [node for node in ranked[: 6 * _NEAREST] if skeleton.members[node]]
    near = [home, *ranked[:_NEAREST], *occupied[:_NEAREST_OCCUPIED], *skeleton.neighbours[home]]
    return list(dict.fromkeys(near))
