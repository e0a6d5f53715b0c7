"""Collapsed Gibbs sampling, one row at a time (Neal, 2000, algorithm 3)."""

import math

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.components import Component
from priorscope.mixtures.seating import UNSEATED, Seating, close, has_room, open_next, shift
from priorscope.numerics.jit import lean_kernel

# A weight this many nats below the largest is lost when the two are added.
_NEGLIGIBLE = -50.0


@lean_kernel
def reseat(
    clusters: Component,
    seating: Seating,
    concentration: float,
    rows: Integers,
    move_chances: Floats,
    weights: Floats,
    rng: np.random.Generator,
) -> int:
    """Draw each of these rows' clusters given all the others; unseated rows take a seat.

    Clusters change only when a row moves. `move_chances` receives each row's chance of a different
    seat next time, and `weights` is workspace. Returns how many rows were done before room ran out.
    """
    labels, order, used = seating
    sizes = clusters.sizes
    for done in range(len(rows)):
        if not has_room(seating):
            return done
        i, count = rows[done], used[0]
        own = labels[i]
        alone = own != UNSEATED and sizes[own] == 1
        clusters.focus_on(i)

        best = -np.inf
        for place in range(count + 1):
            k = order[place]
            if k != own:
                weights[place] = clusters.log_joining(k)
            else:
                weights[place] = -np.inf if alone else clusters.log_staying(k)
            best = max(best, weights[place])
        total = 0.0
        for place in range(count + 1):
            if weights[place] - best > _NEGLIGIBLE:
                k = order[place]
                size = concentration if place == count else sizes[k] - (k == own)
                total += size * math.exp(weights[place] - best)
            weights[place] = total
        place, drawn = 0, rng.random() * total
        while place < count and weights[place] <= drawn:
            place += 1
        move_chances[i] = 1 - (weights[place] - (weights[place - 1] if place else 0.0)) / total
        if place == count:
            move_chances[i] = 1.0

        if order[place] == own or (alone and place == count):
            continue
        labels[i] = order[place]
        shift(clusters, labels[i], 1.0)
        if place == count:
            open_next(clusters, seating)
        if alone:
            close(clusters, seating, own)
        elif own != UNSEATED:
            shift(clusters, own, -1.0)
    return len(rows)
