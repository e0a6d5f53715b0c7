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
from priorscope.forms.moves import START, STOP, Moves
from priorscope.forms.scoring import Scored
from priorscope.forms.search.local_search import shortlist
from priorscope.forms.search.neighbourhood import moves_at
from priorscope.forms.search.sparse_scoring import SparseScored
from priorscope.graphs.skeleton import Pair, Skeleton
from priorscope.numerics.jit import kernel

_LEAST_GAIN = 0.02
_MOST_SWEEPS = 25
_SWEEPS_WHEN_WARM = 2


class _Proposal(NamedTuple):
    gain: float
    node: int
    cut: set[Pair]
    joined: dict[Pair, float]  # With their log weights.
    refitted: dict[int, float]  # The log weights of old edges.


def anneal(state: Scored, temperatures: Iterable[float], rng: np.random.Generator) -> SparseScored:
    """At each temperature, sweep over every node, and then over those that were disturbed.

    The first of those sweeps also takes moves that lose about the temperature, in nats.
    """
    assert isinstance(state, SparseScored)
    for temperature in temperatures:
        waiting: Sequence[int] = range(state.fit.num_nodes)
        scores: list[float] = []
        for sweep in range(_SWEEPS_WHEN_WARM if temperature else _MOST_SWEEPS):
            allowed_loss = temperature if sweep == 0 else 0
            thresholds = _LEAST_GAIN - allowed_loss * rng.exponential(size=len(waiting))
            proposals = [*filter(None, map(partial(_best_at, state), waiting, thresholds))]
            if not proposals:
                break
            batch = _Batch(state)
            proposals.sort(key=lambda proposal: -proposal.gain)
            put_off = []
            for proposal in proposals:
                added = batch.add(proposal)
                if not added and proposal.gain > 0:
                    put_off.append(proposal.node)
            state, numbers = batch.make()
            # Estimates can favour both a move and its undoing, and so go round for ever.
            scores.append(state.log_score)
            if len(scores) > 3 and scores[-1] < max(scores[:-2]) + _LEAST_GAIN:
                break
            waiting = _disturbed(state.skeleton, batch.touched, put_off, numbers)
    return state


def _best_at(state: SparseScored, node: int, threshold: float) -> _Proposal | None:
    changes, spans = moves = moves_at(state, np.array([node]))
    if len(spans):
        gains, log_weights = state.estimate(moves, wide=False)
        spans, _ = shortlist(spans, log_weights, gains, state.cutoff)
    if not len(spans):
        return None
    gains, log_weights, edges = state.estimate_nearby(Moves(changes, spans), True)
    best = int(gains.argmax())
    if not gains[best] > threshold:
        return None
    cuts, *ends = changes[spans[best, START] : spans[best, STOP]].tolist()
    pairs = list(zip(ends[::2], ends[1::2], strict=True))
    old, new = np.split(log_weights[best], [len(edges)])
    refitted = {edges[i]: old[i] for i in np.flatnonzero(old != state.fit.point[edges])}
    joined = dict(zip(pairs[cuts:], new, strict=False))
    return _Proposal(float(gains[best]), node, set(pairs[:cuts]), joined, refitted)


def _disturbed(
    skeleton: Skeleton, touched: Iterable[int], put_off: list[int], numbers: list[int]
) -> list[int]:
    nodes = {numbers[node] for node in touched}
    clusters = {node for node in nodes if node in skeleton.nodes}
    clusters.update(other for node in list(clusters) for other in skeleton.neighbours[node])
    members = (member for node in clusters for member in skeleton.members[node])
    return sorted(nodes.union(clusters, members, (numbers[node] for node in put_off)) - {-1})


class _Batch:
    """Moves that can be made together.

    No two touch the same node, except that many objects may come to or leave one cluster.
    """

    def __init__(self, state: SparseScored) -> None:
        skeleton = state.skeleton
        self.state, self.skeleton = state, skeleton
        self._cut: list[Pair] = []
        self._joined: dict[Pair, float] = {}
        self._log_weights = state.fit.point[: len(state.fit.edges)].copy()
        self._next_node = skeleton.nodes.stop
        self.touched: set[int] = set()
        self._locked: set[int] = set()
        self._departures: Counter[int] = Counter()
        self._places = {pair: place for place, pair in enumerate(skeleton.links)}
        self._links = np.array(skeleton.links, np.int64).reshape(-1, 2)
        self._cycles = _count_cycles(self._links)

    def add(self, proposal: _Proposal) -> bool:
        """False if it clashes with those added so far."""
        cut, first, old = proposal.cut, self.skeleton.nodes.start, self.skeleton.nodes.stop
        nodes = {node for edge in (*cut, *proposal.joined) for node in edge if node < old}
        shift = self._next_node - old

        def renumbered(edge: Pair) -> Pair:
            return edge[0] + shift * (edge[0] >= old), edge[1] + shift * (edge[1] >= old)

        joined = {renumbered(edge): value for edge, value in proposal.joined.items()}
        if len(cut) == len(joined) == 1 and min(nodes) < first and len(nodes) == 3:
            ((member, home),) = cut
            # Estimates hold only while most of a cluster stays.
            crowded = 3 * (self._departures[home] + 1) > len(self.skeleton.members[home])
            if nodes & self._locked or (home in self.touched and crowded):
                return False
            self._departures[home] += 1
            self._locked |= {member, home} if crowded else {member}
        elif nodes & self.touched or not self._keeps_the_form(cut, joined):
            return False
        else:
            self._locked |= nodes
        self.touched |= nodes | {node for edge in joined for node in edge}
        self._cut += cut
        self._joined |= joined
        self._next_node = max(self._next_node, *(b + 1 for _, b in joined), 0)
        self._log_weights[list(proposal.refitted)] = list(proposal.refitted.values())
        return True

    def make(self) -> tuple[SparseScored, list[int]]:
        """The structure after all the moves, refitted, and each node's new number or −1."""
        changes = np.append(len(self._cut), [*self._cut, *self._joined])
        span = np.array([0, len(changes), len(changes)])
        log_weights = np.append(self._log_weights, list(self._joined.values()))
        candidate = self.state.moved(changes, span, log_weights)
        state = self.state.refitted(candidate)
        assert isinstance(state, SparseScored)
        return state, candidate.numbers.tolist()

    def _keeps_the_form(self, cut: set[Pair], joined: Iterable[Pair]) -> bool:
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
