"""Local search over structures: going uphill, and being kicked off a summit."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.landscape import Scored
from priorscope.forms.neighbourhood import moves_at
from priorscope.forms.skeleton import Move

LEAST_GAIN = 2e-3
_SHORTLIST = 3
# Past this much work for one fit, only moves that are expected to gain are worth refitting.
_COSTLY_FIT = 1e7


class Climber:
    """Remembers where climbs ended, so that a later one can stop as soon as it gets there."""

    def __init__(self, rng: np.random.Generator, most_work: float = np.inf) -> None:
        self.rng, self.most_work = rng, most_work
        self.summits: set[tuple[int, float]] = set()

    def climb(self, state: Scored, nodes: Iterable[int] | None = None) -> Scored:
        """Improve at each node in turn, going back to those that a move disturbs."""
        waiting = deque(
            self.rng.permutation(state.fit.num_nodes).tolist() if nodes is None else nodes
        )
        while waiting and signature(state) not in self.summits:
            if state.landscape.work > self.most_work:
                break
            if step := _improvement(state, waiting.popleft()):
                state, waiting = step.state, deque(step.following(waiting))
        self.summits.add(signature(state))
        return state

    def kick_and_climb(self, state: Scored) -> Scored:
        """Make a few moves in one region, the better ones more often, and climb from there."""
        disturbed: list[int] = []
        for _ in range(self.rng.integers(1, 4)):
            choices = disturbed or range(state.fit.num_nodes)
            if moves := moves_at(state, choices[self.rng.integers(len(choices))]):
                gains, log_weights = state.estimate(moves, wide=False)
                index = np.argsort(-gains, kind="stable")[int(len(moves) * self.rng.random() ** 2)]
                step = _take(state, moves[index], log_weights[index])
                if np.isfinite(step.state.log_score):
                    state, disturbed = step.state, step.following(disturbed)
        return self.climb(state, disturbed)


def signature(state: Scored) -> tuple[int, float]:
    """Tells structures apart however their nodes are numbered."""
    return state.fit.num_nodes, round(state.fit.log_posterior, 4)


class _Step(NamedTuple):
    move: Move
    state: Scored
    numbers: dict[int, int]

    def following(self, waiting: Iterable[int]) -> list[int]:
        """The waiting nodes, renumbered, and then those at and beside the move.

        Its neighbours come before its own nodes, so that they adapt before it can be undone.
        """
        skeleton, numbers = self.state.skeleton, self.numbers
        ends = (node for edge in self.move.cut | self.move.joined for node in edge)
        touched = dict.fromkeys(numbers[node] for node in ends if node in numbers)
        clusters = [node for node in touched if node in skeleton.nodes]
        beside = [other for node in clusters for other in skeleton.neighbours[node]]
        members = [member for node in beside + clusters for member in skeleton.members[node]]
        still = [numbers[node] for node in waiting if node in numbers]
        around = [node for node in members + beside if node not in touched]
        return list(dict.fromkeys([*still, *around, *touched]))


def _take(state: Scored, move: Move, log_weights: Floats) -> _Step:
    return _Step(move, *state.after(move, log_weights))


def shortlist(state: Scored, moves: list[Move]) -> list[Move]:
    """The few moves that a rough screening leaves in the running."""
    if not moves:
        return []
    rough, _ = state.estimate(moves, wide=False)
    ranked = np.argsort(-rough, kind="stable")[:_SHORTLIST]
    return [moves[index] for index in ranked if rough[index] > -8 * _doubt(state)]


def _doubt(state: Scored) -> float:
    """An estimate's error grows with the data, as everything in the likelihood does."""
    return 1 + state.landscape.data.count / 250


def _improvement(state: Scored, node: int) -> _Step | None:
    """Screen the moves at a node roughly, the best of them closely, and refit the survivors."""
    moves = shortlist(state, moves_at(state, node))
    if not moves:
        return None
    gains, log_weights = state.estimate(moves, wide=True)
    least = -_doubt(state) if state.fit.work < _COSTLY_FIT else 0.0
    for index in np.argsort(-gains, kind="stable"):
        if gains[index] > least:
            step = _take(state, moves[index], log_weights[index])
            if step.state.log_score > state.log_score + LEAST_GAIN:
                return step
    return None
