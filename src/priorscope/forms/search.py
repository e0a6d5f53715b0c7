"""One search for every form: climb from informed starts, then kick the best and climb again."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from priorscope.covariance.scatter import Scatter
from priorscope.forms.form import Form
from priorscope.forms.landscape import Landscape, Scored
from priorscope.forms.neighbourhood import moves_at
from priorscope.forms.skeleton import Move
from priorscope.forms.starts import starts
from priorscope.graphs.graph import GraphModel


@dataclass(frozen=True)
class Effort:
    """How hard to search. `work` is the budget at ten objects; one unit is about a nanosecond."""

    work: float
    patience: float


EFFORTS = {
    "quick": Effort(work=3e7, patience=1),
    "default": Effort(work=3e8, patience=10),
    "thorough": Effort(work=3e9, patience=100),
}

_LEAST_GAIN = 2e-3
_SHORTLIST = 3


def search(
    form: Form, data: Scatter, model: GraphModel, effort: Effort, rng: np.random.Generator
) -> Scored:
    """The best structure found. The result depends on `rng` alone, never on the machine's speed."""
    landscape = Landscape(form, data, model)
    budget = effort.work * form.difficulty * min((data.num_objects / 10) ** 2, 50)
    best = Explorer(landscape, rng).explore(budget, effort.patience)
    return landscape.score(best.skeleton, best.fit.point, tolerance=1e-10)


class Explorer:
    def __init__(self, landscape: Landscape, rng: np.random.Generator) -> None:
        self.landscape, self.rng = landscape, rng
        self.summits: set[tuple[int, float]] = set()

    def explore(self, budget: float, patience: float) -> Scored:
        landscape = self.landscape
        first = starts(landscape, self.rng, 0.0)
        climbed = [self.climb_everywhere(first[0])]
        rounds = 0
        while landscape.work < budget / 3 and len(climbed) < 3 + patience * 2:
            if len(climbed) % 3 == 0 or len(first) < 2:
                first = [first[0], *starts(landscape, self.rng, 0.1)]
            climbed.append(self.climb_everywhere(first.pop(1)))
        climbed = list({_signature(state): state for state in climbed}.values())
        climbed.sort(key=lambda state: -state.log_score)
        best = current = climbed.pop(0)
        idle = stuck = 0
        count = landscape.data.num_objects
        while landscape.work < budget and idle < patience * count * 3:
            trial = self.climb(*self.kick(current))
            idle += 1
            stuck += 1
            rounds += 1
            if trial.log_score > current.log_score + _LEAST_GAIN:
                stuck = 0
            if trial.log_score > current.log_score + 1.0 * np.log(self.rng.random()):
                current = trial
            if current.log_score > best.log_score + _LEAST_GAIN:
                best, idle = current, 0
            if stuck > count and climbed:
                current, stuck = climbed.pop(0), 0
        self.summits.clear()
        landscape.rounds = rounds
        return self.climb_everywhere(best)

    def climb_everywhere(self, state: Scored) -> Scored:
        return self.climb(state, self.rng.permutation(state.fit.num_nodes).tolist())

    def climb(self, state: Scored, nodes: Iterable[int]) -> Scored:
        """Improve at each node in turn, going back to those that a change disturbs."""
        waiting = deque(dict.fromkeys(nodes))
        while waiting and _signature(state) not in self.summits:
            if found := self.improve(state, waiting.popleft()):
                move, state, numbers = found
                still = [numbers[node] for node in waiting if node in numbers]
                waiting = deque(dict.fromkeys(still + _disturbed(move, state, numbers)))
        self.summits.add(_signature(state))
        return state

    def improve(self, state: Scored, node: int) -> tuple[Move, Scored, dict[int, int]] | None:
        """Screen the moves at a node roughly, the best of them closely, and refit the survivors."""
        moves = moves_at(state, node)
        rough, _ = state.estimate(moves, wide=False)
        ranked = np.argsort(-rough, kind="stable")[:_SHORTLIST]
        doubt = 8 + self.landscape.data.count / 30
        moves = [moves[index] for index in ranked if rough[index] > -doubt]
        if not moves:
            return None
        gains, log_weights = state.estimate(moves, wide=True)
        for index in np.argsort(-gains, kind="stable"):
            if gains[index] > -1.0:
                trial, numbers = state.after(moves[index], log_weights[index])
                if trial.log_score > state.log_score + _LEAST_GAIN:
                    return moves[index], trial, numbers
        return None

    def kick(self, state: Scored) -> tuple[Scored, list[int]]:
        """Make a few moves in one region, good or not. Also gives the nodes that they disturb."""
        disturbed: list[int] = []
        for _ in range(self.rng.integers(1, 4)):
            choices = disturbed or range(state.fit.num_nodes)
            moves = moves_at(state, choices[self.rng.integers(len(choices))])
            if not moves:
                continue
            gains, log_weights = state.estimate(moves, wide=False)
            index = np.argsort(-gains, kind="stable")[int(len(moves) * self.rng.random() ** 2)]
            trial, numbers = state.after(moves[index], log_weights[index])
            if np.isfinite(trial.log_score):
                state = trial
                still = [numbers[node] for node in disturbed if node in numbers]
                disturbed = _disturbed(moves[index], state, numbers) + still
        return state, disturbed


def _signature(state: Scored) -> tuple[int, float]:
    """Tells structures apart however their nodes are numbered."""
    return state.fit.num_nodes, round(state.fit.log_posterior, 4)


def _disturbed(move: Move, state: Scored, numbers: dict[int, int]) -> list[int]:
    """The nodes at and beside a move, the farthest first so that they adapt before it is undone."""
    skeleton = state.skeleton
    touched = [numbers[node] for edge in move.cut | move.joined for node in edge if node in numbers]
    clusters = [node for node in touched if node in skeleton.nodes]
    beside = [other for node in clusters for other in skeleton.neighbours[node]]
    members = [member for node in beside + clusters for member in skeleton.members[node]]
    return [node for node in dict.fromkeys(members + beside) if node not in touched] + touched
