"""Orders of nodes: finding a short one, and rearranging one. Chains and rings share these.

A tour is cyclic. A chain is a tour with one `GAP` in it, whose two links don't exist.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency
from priorscope.forms.moves import Draft, link, propose, unlink
from priorscope.graphs.skeleton import Pair, pair
from priorscope.numerics.jit import kernel, subroutine

GAP = -1


def path_links(order: Sequence[int]) -> list[Pair]:
    return [pair(a, b) for a, b in pairwise(order)]


def cycle_links(order: Sequence[int]) -> list[Pair]:
    return path_links([*order, order[0]] if len(order) > 2 else order)


def short_cycle(squares: Floats, rng: np.random.Generator) -> list[int]:
    """Insert the items in random order where each costs least, then undo crossings."""
    return list(_tour(np.ascontiguousarray(squares), rng.permutation(len(squares))).tolist())


@kernel
def _tour(squares: Floats, tour: Integers) -> Integers:
    size = len(tour)
    for count in range(1, size):
        item, least, place = tour[count], np.inf, 0
        for i in range(count):
            a, b = tour[(i or count) - 1], tour[i]
            cost = squares[item, a] + squares[item, b] - squares[a, b]
            if cost < least:
                least, place = cost, i
        for i in range(count, place, -1):
            tour[i] = tour[i - 1]
        tour[place] = item
    improved = True
    while improved:
        improved = False
        for i in range(size - 2):
            for j in range(i + 2, size):
                a, b, c, d = tour[i], tour[i + 1], tour[j], tour[(j + 1) % size]
                if squares[a, c] + squares[b, d] < (1 - 1e-9) * (squares[a, b] + squares[c, d]):
                    improved = True
                    for k in range((j - i) // 2):
                        tour[i + 1 + k], tour[j - k] = tour[j - k], tour[i + 1 + k]
    return tour


def short_path(squares: Floats, rng: np.random.Generator) -> list[int]:
    """A short cycle through the items and a stop that is next to them all, opened there."""
    padded = np.zeros((len(squares) + 1, len(squares) + 1))
    padded[:-1, :-1] = squares
    tour = short_cycle(padded, rng)
    stop = tour.index(len(squares))
    return tour[stop + 1 :] + tour[:stop]


@subroutine
def reroute(graph: Adjacency, draft: Draft, node: int, near: Integers, closed: bool) -> None:
    """Reverse a stretch, or carry a short one elsewhere, so that `node` meets a near node."""
    walk, start = graph.walk, graph.descent[node, 0]
    length = len(walk) + (not closed)

    def stop(steps: int) -> int:
        place = (start + steps) % length
        return int(walk[place]) if place < len(walk) else GAP

    for way in (1, -1):
        for index in range(len(near) + (not closed)):
            place = graph.descent[near[index], 0] if index < len(near) else len(walk)
            steps = way * (place - start) % length
            if not 1 < steps < length - 1:
                continue
            other, beyond = stop(way * steps), stop(way * (steps + 1))
            for last in range(min(3, steps - 1)):
                end, ahead = stop(way * last), stop(way * (last + 1))
                unlink(draft, end, ahead)
                unlink(draft, other, beyond)
                link(draft, node, other)
                if last == 0:
                    link(draft, ahead, beyond)
                else:
                    unlink(draft, stop(-way), node)
                    link(draft, stop(-way), ahead)
                    link(draft, end, beyond)
                propose(draft, 0)
