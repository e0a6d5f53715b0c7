"""Iterated local search, for any kind of state."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

State = TypeVar("State")


def iterated_local_search(
    starts: Iterable[State],
    perturb_and_climb: Callable[[State], State],
    score: Callable[[State], float],
    rng: np.random.Generator,
    *,
    has_budget: Callable[[], bool],
    temperature: float = 1.0,
    least_gain: float = 0.0,
    patience: float = math.inf,
    persistence: float = 0.0,
    restart_after: float = math.inf,
) -> State:
    """Walk between local optima, at times a little downhill, and return the best that was met.

    Parameters
    ----------
    starts
        The walk begins at the best. After more than `restart_after` steps in a row that gain
        nothing, it goes on from the next best.
    perturb_and_climb, score, has_budget
        One step; what to maximise; and whether another step may be taken.
    temperature
        The mean of the largest loss that a step may make and still be accepted.
    least_gain
        A smaller rise in the score counts as none.
    patience, persistence
        The search stops once the best has stood for `patience` steps, and `persistence` more for
        each step that it took to find.
    """
    waiting = sorted(starts, key=score)
    best = current = waiting.pop()
    steps = steps_to_best = stuck = 0
    while steps < patience + (1 + persistence) * steps_to_best and has_budget():
        trial = perturb_and_climb(current)
        steps += 1
        stuck = 0 if score(trial) > score(current) + least_gain else stuck + 1
        if score(trial) > score(current) - rng.exponential(temperature):
            current = trial
        if score(current) > score(best) + least_gain:
            best, steps_to_best = current, steps
        if stuck > restart_after and waiting:
            current, stuck = waiting.pop(), 0
    return best
