"""Orders of nodes: finding a short one, and rearranging one. Chains and rings share these.

A tour is cyclic. A chain is a tour with one `GAP` in it, whose two links don't exist.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.skeleton import Move, Pair, Skeleton, pair

GAP = -1


def path_links(order: Sequence[int]) -> list[Pair]:
    return [pair(a, b) for a, b in pairwise(order)]


def cycle_links(order: Sequence[int]) -> list[Pair]:
    return path_links([*order, order[0]] if len(order) > 2 else order)


def short_cycle(gaps: Floats, rng: np.random.Generator) -> list[int]:
    """Insert the items in random order where each costs least, then undo crossings."""
    first, *rest = rng.permutation(len(gaps)).tolist()
    rows, tour = gaps.tolist(), [first]
    for item in rest:
        row = rows[item]
        costs = [row[a] + row[b] - rows[a][b] for a, b in pairwise([tour[-1], *tour])]
        tour.insert(costs.index(min(costs)), item)
    while len(tour) > 3:
        here, after = np.array(tour), np.array(tour[1:] + tour[:1])
        spans = gaps[here, after]
        saving = spans[:, None] + spans - gaps[here][:, here] - gaps[after][:, after]
        np.fill_diagonal(saving, 0)
        i, j = sorted(divmod(int(saving.argmax()), len(tour)))
        if not saving[i, j] > 1e-9 * spans.max():
            break
        tour[i + 1 : j + 1] = tour[j:i:-1]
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
