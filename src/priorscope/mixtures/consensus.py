"""One partition that stands for many draws."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.seating import renumbered
from priorscope.numerics.jit import kernel

_MOST_ROUNDS = 10
# Starts are tried until they have cost about this many visits to a drawn label.
_SEARCH_EFFORT = 2_000_000


def summary_partition(draws: Integers) -> Integers:
    """Of the partitions that win their own vote, the one most like the (M, N) draws.

    Likeness is the mean adjusted Rand index, as in Fritsch and Ickstadt (2009).
    """
    starts = np.linspace(len(draws) - 1, 0, np.clip(_SEARCH_EFFORT // draws.size, 4, 20))
    distinct = {renumbered(draws[m]).tobytes(): draws[m] for m in starts.astype(int)}
    candidates = [consensus(draws, start) for start in distinct.values()]
    return max(candidates, key=lambda candidate: candidate[1])[0]


def consensus(draws: Integers, start: Integers) -> tuple[Integers, float]:
    """Move rows to where most draws put them until none moves. Also gives the mean Rand index."""
    labels = renumbered(start)
    for _ in range(_MOST_ROUNDS):
        shares, likeness = vote_shares(draws, labels)
        previous, labels = labels, renumbered(shares.argmax(axis=1))
        if np.array_equal(labels, previous):
            break
    return labels, likeness


def vote_shares(draws: Integers, labels: Integers) -> tuple[Floats, float]:
    """The (N, K) shares of draws that put each row in each cluster, and the mean Rand index.

    A drawn cluster votes for the cluster of `labels` with which it shares most rows.
    """
    votes = np.zeros((len(labels), int(labels.max()) + 1))
    reference = labels.astype(np.int64)
    votes[np.arange(len(labels)), reference] = len(draws)
    likeness = [_vote(np.array(draw, dtype=np.int16), reference, votes) for draw in draws]
    votes /= len(draws)
    return votes, float(np.mean(likeness))


def rand_index(one: Integers, other: Integers) -> float:
    """The adjusted Rand index: 1 for the same partition, and 0 for chance agreement."""
    return vote_shares(one[None], other)[1]


def coclustering(draws: Integers) -> Floats:
    """The (N, N) shares of draws in which each two rows are together."""
    together = np.zeros((draws.shape[1], draws.shape[1]), dtype=np.uint16)
    for draw in draws:
        together += draw[:, None] == draw
    return together / len(draws)


@kernel
def _vote(draw: Integers, labels: Integers, votes: Floats) -> float:
    """Move a draw's dissenting votes, and return its adjusted Rand index with `labels`."""
    drawn, clusters = 0, votes.shape[1]
    for label in draw:
        drawn = max(drawn, label + 1)
    overlap = np.zeros((drawn, clusters))
    for i in range(len(draw)):
        overlap[np.uint64(draw[i]), np.uint64(labels[i])] += 1

    # Ordered pairs of rows that are together in both partitions, in the draw, and in `labels`.
    both = in_draw = in_labels = 0.0
    winner, sizes = np.zeros(drawn, np.int64), np.zeros(clusters)
    for a in range(drawn):
        size = 0.0
        for b in range(clusters):
            shared = overlap[a, b]
            both += shared * (shared - 1)
            in_draw += shared * (2 * size + shared - 1)
            in_labels += shared * (2 * sizes[b] + shared - 1)
            size += shared
            sizes[b] += shared
            if shared > overlap[a, winner[a]]:
                winner[a] = b
    for i in range(len(draw)):
        choice = winner[np.uint64(draw[i])]
        if choice != labels[i]:
            votes[i, choice] += 1
            votes[i, labels[i]] -= 1
    if both == in_draw == in_labels:
        return 1.0
    chance = in_draw * in_labels / (len(draw) * (len(draw) - 1))
    return (both - chance) / ((in_draw + in_labels) / 2 - chance)
