"""The search for large tables: judge moves everywhere, then make many distant ones at once.

A move is judged from its own neighbourhood, at a cost that does not grow with the table. Lengths
are refitted once a sweep, and the exact score is left for the structure that is kept.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Integers
from priorscope.forms.climbing import shortlist
from priorscope.forms.landscape import Scored
from priorscope.forms.neighbourhood import moves_at
from priorscope.forms.skeleton import Move, Pair, Skeleton
from priorscope.forms.sparse_landscape import SparseScored
from priorscope.numerics.jit import kernel

_LEAST_GAIN = 0.02
_MOST_SWEEPS = 25
_SWEEPS_WHEN_WARM = 2


class _Proposal(NamedTuple):
    gain: float
    node: int
    move: Move
    log_weights: dict[Pair, float]


def anneal(state: Scored, temperatures: Iterable[float], rng: np.random.Generator) -> SparseScored:
    """At each temperature, sweep over every node, and then over those that were disturbed.

    The first of those sweeps also takes moves that lose about the temperature, in nats.
    """
    assert isinstance(state, SparseScored)
    for temperature in temperatures:
        waiting: Sequence[int] = range(state.fit.num_nodes)
        scores: list[float] = []
        for sweep in range(_SWEEPS_WHEN_WARM if temperature else _MOST_SWEEPS):
            hurdles = _LEAST_GAIN - temperature * (sweep == 0) * rng.exponential(size=len(waiting))
            proposals = [*filter(None, map(partial(_best_at, state), waiting, hurdles))]
            if not proposals:
                break
            batch = _Batch(state.skeleton)
            proposals.sort(key=lambda proposal: -proposal.gain)
            put_off = [p.node for p in proposals if not batch.add(p) and p.gain > 0]
            state, numbers = state.after_all(batch.move, batch.log_weights)
            # Estimates can favour both a move and its undoing, and so go round for ever.
            scores.append(state.log_score)
            if len(scores) > 3 and scores[-1] < max(scores[:-2]) + _LEAST_GAIN:
                break
            waiting = _disturbed(state.skeleton, batch.touched, put_off, numbers)
    return state


def _best_at(state: SparseScored, node: int, hurdle: float) -> _Proposal | None:
    moves = shortlist(state, moves_at(state, node))
    if not moves:
        return None
    gains, log_weights = state.estimate_with_weights(moves)
    best = int(gains.argmax())
    if not gains[best] > hurdle:
        return None
    return _Proposal(float(gains[best]), node, moves[best], log_weights(best))


def _disturbed(
    skeleton: Skeleton, touched: Iterable[int], put_off: list[int], numbers: dict[int, int]
) -> list[int]:
    nodes = {numbers[node] for node in touched if node in numbers}
    clusters = {node for node in nodes if node in skeleton.nodes}
    clusters.update(other for node in list(clusters) for other in skeleton.neighbours[node])
    members = (member for node in clusters for member in skeleton.members[node])
    return sorted(nodes.union(clusters, members, (numbers[n] for n in put_off if n in numbers)))


class _Batch:
    """Moves that can be made together, as one `move`.

    No two touch the same node, except that many objects may come to or leave one cluster.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, self.move = skeleton, Move(skeleton)
        self.log_weights: dict[Pair, float] = {}
        self.touched: set[int] = set()
        self._locked: set[int] = set()
        self._departures: Counter[int] = Counter()
        self._places = {pair: place for place, pair in enumerate(skeleton.links)}
        self._links = np.array(skeleton.links, np.int64).reshape(-1, 2)
        self._cycles = _count_cycles(self._links)

    def add(self, proposal: _Proposal) -> bool:
        """False if it clashes with those added so far."""
        move, first = proposal.move, self.skeleton.nodes.start
        old = self.skeleton.nodes.stop
        nodes = {node for edge in move.cut | move.joined for node in edge if node < old}
        shift = self.move.next_node - old

        def renumbered(edge: Pair) -> Pair:
            return edge[0] + shift * (edge[0] >= old), edge[1] + shift * (edge[1] >= old)

        joined = set(map(renumbered, move.joined))
        if len(move.cut) == len(joined) == 1 and min(nodes) < first and len(nodes) == 3:
            ((member, home),) = move.cut
            # Estimates hold only while most of a cluster stays.
            crowded = 3 * (self._departures[home] + 1) > len(self.skeleton.members[home])
            if nodes & self._locked or (home in self.touched and crowded):
                return False
            self._departures[home] += 1
            self._locked |= {member, home} if crowded else {member}
        elif nodes & self.touched or not self._keeps_the_form(move.cut, joined):
            return False
        else:
            self._locked |= nodes
        self.touched |= nodes | {node for edge in joined for node in edge}
        self.move.cut |= move.cut
        self.move.joined |= joined
        self.move.next_node = move.next_node + shift
        self.log_weights |= {renumbered(edge): x for edge, x in proposal.log_weights.items()}
        return True

    def _keeps_the_form(self, cut: set[Pair], joined: set[Pair]) -> bool:
        """Two regrafts, each sound alone, can together close a cycle and cut it loose."""
        new = [edge for edge in joined if edge[0] >= self.skeleton.nodes.start]
        links = np.concatenate([self._links, np.array(new, np.int64).reshape(-1, 2)])
        links[[self._places[edge] for edge in cut if edge in self._places]] = -1
        cycles = _count_cycles(links)
        # The first move is sound, even if it closes a ring that had only two nodes.
        if self.touched and cycles > self._cycles:
            return False
        self._links, self._cycles = links, cycles
        return True


@kernel
def _count_cycles(links: Integers) -> int:
    """By union–find. Rows of −1 are skipped."""
    size = 0
    for node in links.ravel():
        size = max(size, node + 1)
    leader, cycles = np.arange(size), 0
    for index in range(len(links)):
        a, b = links[index, 0], links[index, 1]
        if a < 0:
            continue
        while leader[a] != a:
            leader[a] = leader[leader[a]]
            a = leader[a]
        while leader[b] != b:
            leader[b] = leader[leader[b]]
            b = leader[b]
        cycles += a == b
        leader[a] = b
    return cycles
