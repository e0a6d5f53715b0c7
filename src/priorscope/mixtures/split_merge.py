"""Splitting a cluster or merging two, by sequential allocation (Dahl, 2003).

Two rows are picked. If they share a cluster, its other rows choose between them one by one, in
random order. If not, their clusters are merged, and the reverse split is scored in the same way.

Most splits are hopeless, and that shows early. One that looks bad at its `checkpoint`-th row goes
on only with a small chance, which counts towards the proposal's probability both ways.
"""

import math

import numpy as np

from priorscope.arrays import Integers
from priorscope.mixtures.components import Component
from priorscope.mixtures.seating import Seating, clear, close, has_room, shift
from priorscope.numerics.jit import lean_kernel, lean_subroutine

CHECKPOINT = 64
_SECOND_CHANCE = 0.1


@lean_kernel
def split_or_merge(
    clusters: Component,
    seating: Seating,
    concentration: float,
    proposals: int,
    checkpoint: int,
    workspace: Integers,
    rng: np.random.Generator,
) -> int:
    """Make Metropolis–Hastings proposals. Returns how many were made before room ran out.

    `workspace` has shape (2, N + 1).
    """
    labels, order, used = seating
    for done in range(proposals):
        if not has_room(seating):
            return done
        first = int(rng.random() * len(labels))
        second = (first + 1 + int(rng.random() * (len(labels) - 1))) % len(labels)
        one, other = labels[first], labels[second]
        left, right, spare = order[used[0]], order[used[0] + 1], order[used[0] + 2]
        bar = math.log(rng.random())  # The log acceptance ratio has to beat this.
        floor = -np.inf
        if one != other:
            floor = bar + math.log(concentration) + _log_split_gain(clusters, one, other, spare)
            if floor > 0:  # Most merges fail here, whatever the chance of the reverse split.
                continue

        members, sides = (
            workspace[0, : _list_members(labels, first, second, workspace[0])],
            workspace[1],
        )
        log_chance = _allocate(clusters, seating, members, sides, checkpoint, floor, rng)
        if log_chance > floor and one != other:
            for i in members:
                labels[i] = one
            _pool(clusters, one, other, one)
            clusters.recache(one)
            close(clusters, seating, other)
        elif log_chance > floor:
            gain = math.log(concentration) + _log_split_gain(clusters, left, right, spare)
            if gain - log_chance > bar:
                for m, i in enumerate(members):
                    labels[i] = sides[m]
                used[0] += 2
                close(clusters, seating, one)
        clear(clusters, order[used[0]])
    return proposals


@lean_subroutine
def _list_members(labels: Integers, first: int, second: int, members: Integers) -> int:
    """List the two rows, then the rest of their clusters. Returns how many there are."""
    one, other = labels[first], labels[second]
    members[0], members[1], count = first, second, 2
    for i in range(len(labels)):
        members[count] = i  # Written always and kept sometimes: a branch would be mispredicted.
        count += ((labels[i] == one) | (labels[i] == other)) & (i != first) & (i != second)
    return count


@lean_subroutine
def _allocate(
    clusters: Component,
    seating: Seating,
    members: Integers,
    sides: Integers,
    checkpoint: int,
    floor: float,
    rng: np.random.Generator,
) -> float:
    """Allocate the members into two free slots, and return the log chance of that split.

    Members of two clusters are allocated as they stand. The result is -∞ if it is given up.
    """
    labels, order, used = seating
    left, right, spare = order[used[0]], order[used[0] + 1], order[used[0] + 2]
    home = labels[members[0]]
    splitting = labels[members[1]] == home
    clear(clusters, right)
    for m in range(2):
        sides[m] = right if m else left
        clusters.focus_on(members[m])
        shift(clusters, sides[m], 1.0)

    log_chance = 0.0
    for m in range(2, len(members)):
        if m == checkpoint and _log_split_gain(clusters, left, right, spare) < log_chance:
            log_chance += math.log(_SECOND_CHANCE)
            if splitting and rng.random() > _SECOND_CHANCE:
                return -np.inf
        pick = m + int(rng.random() * (len(members) - m))
        members[m], members[pick] = members[pick], members[m]
        clusters.focus_on(members[m])
        log_odds = math.log(clusters.sizes[left] / clusters.sizes[right])
        log_odds += clusters.log_joining(left) - clusters.log_joining(right)
        log_left = min(log_odds, 0.0) - math.log1p(math.exp(-abs(log_odds)))
        goes_left = rng.random() < math.exp(log_left) if splitting else labels[members[m]] == home
        log_chance += log_left if goes_left else log_left - log_odds
        if log_chance < floor:
            return -np.inf
        sides[m] = left if goes_left else right
        shift(clusters, sides[m], 1.0)
    return log_chance


@lean_subroutine
def _log_split_gain(clusters: Component, left: int, right: int, spare: int) -> float:
    """The log posterior of two clusters less that of their union, at concentration 1."""
    _pool(clusters, left, right, spare)
    gain = 0.0
    for k in (left, right, spare):
        score = math.lgamma(clusters.sizes[k]) + clusters.log_marginal(k)
        gain += -score if k == spare else score
    return gain


@lean_subroutine
def _pool(clusters: Component, one: int, other: int, into: int) -> None:
    clusters.sizes[into] = clusters.sizes[one] + clusters.sizes[other]
    for j in range(clusters.totals.shape[1]):
        clusters.totals[into, j] = clusters.totals[one, j] + clusters.totals[other, j]
