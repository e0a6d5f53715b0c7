"""Which row sits in which cluster, and the bookkeeping that every move shares."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.components import Component, Family
from priorscope.numerics.jit import lean_kernel, lean_subroutine

UNSEATED = -1
# Proposals are tried out in the three slots after those in use.
_SPARE_SLOTS = 3


class Seating(NamedTuple):
    """`order` lists the slots: first the `used[0]` occupied ones, then one that is kept empty."""

    labels: Integers
    order: Integers
    used: Integers


def arrange(
    family: Family, rows: Floats, prior: Floats, labels: Integers, room: int = 1
) -> tuple[Component, Seating]:
    """The clusters that `labels` describe, which must be numbered from 0 without gaps."""
    used = int(labels.max()) + 1
    clusters = family.empty(rows, prior, used + room)
    seating = Seating(labels.astype(np.int64), np.arange(used + room), np.array([used]))
    _tally(clusters, seating)
    return clusters, seating


def renumbered(labels: Integers) -> Integers:
    """The same partition with its clusters numbered from 0, largest first."""
    sizes = np.bincount(labels + 1, minlength=1)[1:]
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.append(rank, UNSEATED)[labels]


@lean_kernel
def _tally(clusters: Component, seating: Seating) -> None:
    for i, k in enumerate(seating.labels):
        if k != UNSEATED:
            clusters.focus_on(i)
            clusters.tally_focus(k, 1.0)
    recache_all(clusters, seating)


@lean_subroutine
def recache_all(clusters: Component, seating: Seating) -> None:
    for place in range(seating.used[0] + 1):
        clusters.recache(seating.order[place])


@lean_subroutine
def shift(clusters: Component, k: int, sign: float) -> None:
    """The row in hand joins (+1) or leaves (-1) cluster k."""
    clusters.tally_focus(k, sign)
    clusters.shift_cache(k, sign)


@lean_subroutine
def clear(clusters: Component, k: int) -> None:
    clusters.sizes[k] = 0.0
    for j in range(clusters.totals.shape[1]):
        clusters.totals[k, j] = 0.0
    clusters.recache(k)


@lean_subroutine
def open_next(clusters: Component, seating: Seating) -> None:
    """Count the slot after those in use as occupied."""
    seating.used[0] += 1
    clear(clusters, seating.order[seating.used[0]])


@lean_subroutine
def close(clusters: Component, seating: Seating, k: int) -> None:
    """Give up slot k, which no row is labelled with any more."""
    seating.used[0] -= 1
    last = seating.used[0]
    for place in range(last):
        if seating.order[place] == k:
            seating.order[place], seating.order[last] = seating.order[last], k
    clear(clusters, k)


@lean_subroutine
def has_room(seating: Seating) -> bool:
    return seating.used[0] + _SPARE_SLOTS <= len(seating.order)
