"""Orders of nodes: finding a short one, and rearranging one. Chains and rings share these.

A tour is cyclic. A chain is a tour with one `GAP` in it, whose two links don't exist.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.skeleton import Move, Pair, Skeleton, pair
from priorscope.numerics.jit import kernel

GAP = -1


def path_links(order: Sequence[int]) -> list[Pair]:
    return [pair(a, b) for a, b in pairwise(order)]


def cycle_links(order: Sequence[int]) -> list[Pair]:
    return path_links([*order, order[0]] if len(order) > 2 else order)


def short_cycle(gaps: Floats, rng: np.random.Generator) -> list[int]:
    """Insert the items in random order where each costs least, then undo crossings."""
    return list(_tour(np.ascontiguousarray(gaps), rng.permutation(len(gaps))).tolist())


@kernel
def _tour(gaps: Floats, tour: Integers) -> Integers:
    size = len(tour)
    for count in range(1, size):
        item, least, place = tour[count], np.inf, 0
        for i in range(count):
            a, b = tour[(i or count) - 1], tour[i]
            cost = gaps[item, a] + gaps[item, b] - gaps[a, b]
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
                if gaps[a, c] + gaps[b, d] < (1 - 1e-9) * (gaps[a, b] + gaps[c, d]):
                    improved = True
                    for k in range((j - i) // 2):
                        tour[i + 1 + k], tour[j - k] = tour[j - k], tour[i + 1 + k]
    return tour


def short_path(gaps: Floats, rng: np.random.Generator) -> list[int]:
    """A short cycle through the items and a stop that is next to them all, opened there."""
    padded = np.zeros((len(gaps) + 1, len(gaps) + 1))
    padded[:-1, :-1] = gaps
    tour = short_cycle(padded, rng)
    stop = tour.index(len(gaps))
    return tour[stop + 1 :] + tour[:stop]


def rerouted(skeleton: Skeleton, tour: list[int], node: int, near: Sequence[int]) -> Iterator[Move]:
    """Reverse a stretch, or carry a short one elsewhere, so that `node` meets a near node."""
    start = tour.index(node)
    forward = tour[start:] + tour[:start]
    for order in (forward, forward[:1] + forward[:0:-1]):
        for other in near:
            at = order.index(other)
            if not 1 < at < len(order) - 1:
                continue
            beyond = order[at + 1]
            yield relinked(
                skeleton, [(node, order[1]), (other, beyond)], [(node, other), (order[1], beyond)]
            )
            for last in range(1, min(3, at - 1)):
                end, behind, ahead = order[last], order[-1], order[last + 1]
                yield relinked(
                    skeleton,
                    [(behind, node), (end, ahead), (other, beyond)],
                    [(behind, ahead), (other, node), (end, beyond)],
                )


def relinked(skeleton: Skeleton, cut: Sequence[Pair], joined: Sequence[Pair]) -> Move:
    move = Move(skeleton)
    for edit, links in ((move.unlink, cut), (move.link, joined)):
        for link in links:
            if GAP not in link:
                edit(*link)
    return move
