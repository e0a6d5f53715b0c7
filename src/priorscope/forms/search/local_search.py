"""Local search over structures, and perturbing a local optimum."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.adjacency import Adjacency, members, neighbours
from priorscope.forms.moves import NODE, START, STOP
from priorscope.forms.scoring import WORK_PER_CALL, Scored
from priorscope.forms.search.neighbourhood import moves_at
from priorscope.graphs.fit_matrices import FitMatrices
from priorscope.graphs.local import estimate_gains, position
from priorscope.numerics.jit import kernel, subroutine

LEAST_GAIN = 2e-3
SHORTLIST = 3
# Past this much work for one fit, only moves that are expected to gain are worth refitting.
_COSTLY_FIT = 1e7
_NODES_AT_ONCE = 12
_NO_NODES = np.empty(0, np.int64)


class LocalSearch:
    """Remembers each structure's score, and where a climb from it ended, to repeat neither."""

    def __init__(self, rng: np.random.Generator, most_work: float = np.inf) -> None:
        self.rng, self.most_work = rng, most_work
        self._scores: dict[int, float] = {}
        self._optima: dict[int, Scored] = {}

    def climb(self, state: Scored, waiting: Integers | None = None) -> Scored:
        """Improve at each node in turn, going back to those that a move disturbs."""
        waiting = self.rng.permutation(state.fit.num_nodes) if waiting is None else waiting
        path = [state.fingerprint]
        while len(waiting) and state.scorer.work <= self.most_work:
            known = self._optima.get(state.fingerprint)
            if known:
                state = known
                break
            state, waiting = self._improved(state, waiting)
            path.append(state.fingerprint)
        self._optima.update(dict.fromkeys(path, state))
        return state

    def perturb_and_climb(self, state: Scored) -> Scored:
        """Make a few moves in one region, the better ones more often, and climb from there."""
        disturbed: Integers = _NO_NODES
        chances = self.rng.random(7).tolist()
        for _ in range(1 + int(3 * chances.pop())):
            nodes = disturbed if len(disturbed) else np.arange(state.fit.num_nodes)
            place = int(len(nodes) * chances.pop())
            changes, spans = moves_at(state, nodes[place : place + 1])
            if len(spans):
                _, _, log_weights, gains = _screened(state, changes, spans, 0.0, sift=False)
                index = (-gains).argsort(kind="stable")[int(len(spans) * chances.pop() ** 2)]
                candidate = state.moved(changes, spans[index], log_weights[index])
                after = state.refitted(candidate)
                if after.log_score > -np.inf:
                    state = after
                    disturbed = _following(
                        after.graph, changes, spans[index], candidate.numbers, disturbed
                    )
        return self.climb(state, disturbed)

    def _improved(self, state: Scored, waiting: Integers) -> tuple[Scored, Integers]:
        """Take the first move that gains at the next few nodes. Also gives those left to try."""
        changes, spans = moves_at(state, waiting[:_NODES_AT_ONCE])
        least = state.log_score + LEAST_GAIN
        threshold = -state.screening_error if state.fit.work < _COSTLY_FIT else 0.0
        while len(spans):
            spans, chosen, log_weights, _ = _screened(state, changes, spans, threshold, sift=True)
            for span, start in zip(chosen, log_weights, strict=True):
                candidate = state.moved(changes, span, start)
                if self._scores.get(candidate.fingerprint, np.inf) <= least:
                    continue
                known = self._optima.get(candidate.fingerprint)
                if known and known.log_score > least:
                    return known, _NO_NODES
                after = state.refitted(candidate, least)
                self._scores[candidate.fingerprint] = after.log_score
                if after.log_score > least:
                    rest = waiting[position(waiting, span[NODE]) + 1 :]
                    return after, _following(after.graph, changes, span, candidate.numbers, rest)
        return state, waiting[_NODES_AT_ONCE:]


def _screened(
    state: Scored, changes: Integers, spans: Integers, threshold: float, *, sift: bool
) -> tuple[Integers, Integers, Floats, Floats]:
    left, chosen, log_weights, gains, work = _promising(
        state.matrices, changes, spans, state.log_priors, state.cutoff, threshold, sift
    )
    state.scorer.work += work + WORK_PER_CALL
    return left, chosen, log_weights, gains


@kernel
def _promising(
    matrices: FitMatrices,
    changes: Integers,
    spans: Integers,
    log_priors: Floats,
    cutoff: float,
    threshold: float,
    sift: bool,
) -> tuple[Integers, Integers, Floats, Floats, float]:
    """Screen node after node's moves roughly, and the best of them closely, until some survive.

    Returns the moves not yet screened, the survivors, their log weights, the last gains, and the
    work done. Without `sift` all of the first node's moves survive, with their rough gains.
    """
    work, chosen, log_weights, gains = 0.0, spans[:0], np.empty((0, 0)), np.empty(0)
    while len(spans) and not len(chosen):
        count = 1
        while count < len(spans) and spans[count, NODE] == spans[0, NODE]:
            count += 1
        chosen, spans = spans[:count], spans[count:]
        for wide, least in ((False, cutoff), (True, threshold)):
            gains, log_weights, spent = estimate_gains(
                matrices, changes, chosen, log_priors, wide, least
            )
            work += spent
            if sift:
                chosen, log_weights = _shortlist(chosen, log_weights, gains, least)
            if not (sift and len(chosen)):
                break
    return spans, chosen, log_weights, gains, work


@subroutine
def _shortlist(
    spans: Integers, log_weights: Floats, gains: Floats, least: float
) -> tuple[Integers, Floats]:
    """The few best moves that gain more than `least`, best first. It overwrites `gains`."""
    kept = np.zeros((SHORTLIST, spans.shape[1]), np.int64)
    weights, count = np.empty((SHORTLIST, log_weights.shape[1])), 0
    for _ in range(SHORTLIST):
        best = 0
        for index in range(len(gains)):
            best = index if gains[index] > gains[best] else best
        if gains[best] > least:
            for column in range(spans.shape[1]):
                kept[count, column] = spans[best, column]
            for column in range(weights.shape[1]):
                weights[count, column] = log_weights[best, column]
            gains[best], count = -np.inf, count + 1
    return kept[:count], weights[:count]


shortlist = kernel(_shortlist)


@kernel
def _following(
    graph: Adjacency, changes: Integers, span: Integers, numbers: Integers, waiting: Integers
) -> Integers:
    """The waiting nodes, renumbered, and then those at and beside a move that led to `graph`.

    Its neighbours come before its own nodes, so that they adapt before it can be undone.
    """
    size = len(graph.bounds)
    turns = np.full(size, 4)
    for node in changes[span[START] + 1 : span[STOP]]:
        if numbers[node] >= 0:
            turns[numbers[node]] = 3
    for node in range(len(graph.assignments), size):
        if turns[node] == 3:
            for other in neighbours(graph, node):
                turns[other] = 3 if turns[other] == 3 else 2
    for node in range(len(graph.assignments), size):
        if turns[node] < 4:
            for member in members(graph, node):
                turns[member] = 3 if turns[member] == 3 else 1
    order, count = np.zeros(size, np.int64), 0
    for node in waiting:
        if numbers[node] >= 0:
            order[count], turns[numbers[node]], count = numbers[node], 0, count + 1
    for turn in range(1, 4):
        for node in range(size):
            if turns[node] == turn:
                order[count], count = node, count + 1
    return order[:count]
