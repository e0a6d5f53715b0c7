"""One search for every form: climb from informed starts, then kick the best and climb again.

A large table is searched by sweeps instead, if the form is sparse.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from priorscope.covariance.baselines import independent_covariance, shrunk
from priorscope.covariance.scatter import Scatter
from priorscope.forms.climbing import LEAST_GAIN, Climber, signature
from priorscope.forms.form import Form
from priorscope.forms.landscape import Landscape, Scored
from priorscope.forms.sparse_landscape import SparseLandscape
from priorscope.forms.starts import rearrangements, starts
from priorscope.forms.sweeps import anneal
from priorscope.graphs.graph import GraphModel


@dataclass(frozen=True)
class Effort:
    """How hard to search.

    `work` is the budget at ten objects, in units of about a nanosecond. Easy problems stop sooner:
    after `restarts` climbs, and then `patience` kicks for each object with no gain. Once
    `agreement` climbs have ended at the best structure, restarts stop and patience is short.
    A large table is annealed through `temperatures`, and again until `swept` objects have been.
    """

    work: float
    restarts: int
    agreement: int
    patience: int
    temperatures: tuple[float, ...]
    swept: int

    def shared_by(self, searches: int) -> "Effort":
        """The part of a small table's budget that each of several independent searches gets."""
        counts = ("restarts", "agreement", "patience")
        shares: dict[str, Any] = {name: -(-getattr(self, name) // searches) for name in counts}
        return replace(self, work=self.work / searches, **shares)


FINE_TOLERANCE = 1e-10
# From this many objects on, sweeps find structures as good as climbs do, and far sooner.
LEAST_FOR_SWEEPS = 150

EFFORTS = {
    "quick": Effort(work=4e7, restarts=5, agreement=6, patience=4, temperatures=(0,), swept=0),
    "default": Effort(
        work=3e8, restarts=20, agreement=6, patience=20, temperatures=(3, 2, 1, 0, 0), swept=1000
    ),
    "thorough": Effort(
        work=3e9,
        restarts=200,
        agreement=200,
        patience=200,
        temperatures=(4, 3, 2, 1, 0, 0),
        swept=10_000,
    ),
}


def search(
    form: Form, data: Scatter, model: GraphModel, effort: Effort, rng: np.random.Generator
) -> Scored:
    """The best structure found. The result depends on `rng` alone, never on the machine's speed."""
    form.require_room(data.num_objects)
    budget = effort.work * form.difficulty * min((data.num_objects / 10) ** 2, 60)
    landscape = Landscape(form, data, model)
    if form.sparse and data.num_objects >= LEAST_FOR_SWEEPS:
        best = _sweep(landscape, effort, rng)
    elif data.complete:
        best = _explore(landscape, effort, budget, rng)
    else:
        best = _explore_with_gaps(landscape, effort, budget, rng)
    return landscape.score(best.skeleton, best.fit.point, tolerance=FINE_TOLERANCE)


def ranked(found: list[Scored]) -> list[Scored]:
    """One structure for each form, best first. A form takes over another's if that suits it better.

    A chain is also a hierarchy and a grid, and the luck of a search should not rank them.
    """
    pooled = []
    for own in found:
        best, landscape = own, own.landscape
        for other in found:
            promise = (
                other.fit.log_evidence + landscape.log_priors(size := other.fit.num_nodes)[size]
            )
            if promise > best.log_score + LEAST_GAIN and (
                same := landscape.form.recast(other.skeleton)
            ):
                best = _best([best, landscape.score(same, tolerance=FINE_TOLERANCE)])
        pooled.append(best)
    return sorted(pooled, key=lambda state: -state.log_score)


def _explore(
    landscape: Landscape, effort: Effort, budget: float, rng: np.random.Generator
) -> Scored:
    climber = Climber(rng)
    summits = _restart(landscape, climber, effort, budget / 2)
    best = _wander(summits, climber, effort, budget)
    # Climbs after a kick look only near it.
    return Climber(rng).climb(best)


def _explore_with_gaps(
    landscape: Landscape, effort: Effort, budget: float, rng: np.random.Generator
) -> Scored:
    """Structural EM (Friedman, 1997), because an exact fit pays for each pattern of gaps.

    Filled-in cells favour whichever structure filled them, so the last climbs use exact scores.
    """
    form, data, model = landscape.form, landscape.data, landscape.model
    best = _explore(Landscape(form, _roughly_filled(data), model), effort, budget / 2, rng)
    exact = landscape.score(best.skeleton, best.fit.point)
    for _ in range(3):
        filled = Landscape(form, exact.completed_data(), model)
        guess = Climber(rng).climb(filled.score(exact.skeleton, exact.fit.point))
        trial = landscape.score(guess.skeleton, guess.fit.point)
        if not trial.log_score > exact.log_score + LEAST_GAIN:
            break
        exact = trial
    climber = Climber(rng, most_work=4 * budget)
    summits = [climber.climb(exact)]
    if exact.fit.work < budget / 100:
        summits += _restart(landscape, climber, effort, budget / 2)
    return _wander(summits, climber, effort, budget)


def _roughly_filled(data: Scatter) -> Scatter:
    covariance = shrunk(data, min(0.5, data.num_objects / data.count), independent_covariance(data))
    return Scatter.of_moments(covariance, data.count)


def _sweep(landscape: Landscape, effort: Effort, rng: np.random.Generator) -> Scored:
    """With missing cells, a second search follows on data that the first structure filled in."""
    form, data, model = landscape.form, landscape.data, landscape.model
    sparse = SparseLandscape(form, data if data.complete else _roughly_filled(data), model)
    best = anneal(starts(sparse, rng, varied=True)[0], effort.temperatures, rng)
    for turn in range(1, int(effort.swept / data.num_objects)):
        start = rearrangements(best, rng)[0] if turn % 2 else best
        best = max(best, anneal(start, effort.temperatures, rng), key=lambda s: s.log_score)
    if not data.complete:
        exact = landscape.score(best.skeleton, best.fit.point)
        sparse = SparseLandscape(form, exact.completed_data(), model)
        best = anneal(sparse.score(exact.skeleton, exact.fit.point), effort.temperatures[-2:], rng)
    # Each step of the exact fit that follows is dear, so it starts as near the mode as can be.
    return sparse.score(best.skeleton, best.fit.point, tolerance=FINE_TOLERANCE)


def _restart(landscape: Landscape, climber: Climber, effort: Effort, budget: float) -> list[Scored]:
    """Climb from fresh starts, and from the best clusters so far arranged anew, by turns."""
    rng = climber.rng
    fresh = starts(landscape, rng, varied=False)
    summits = [climber.climb(fresh.pop(0))]
    most = effort.restarts * landscape.form.difficulty
    while landscape.work < budget and len(summits) < most and not _agree(summits, effort):
        if len(summits) % 2:
            options = rearrangements(_best(summits), rng)
            start = options[min(rng.geometric(0.7), len(options)) - 1]
        else:
            if len(summits) % 6 == 0 or not fresh:
                fresh = starts(landscape, rng, varied=True)
            start = fresh.pop(0)
        summits.append(climber.climb(start))
    return summits


def _wander(summits: list[Scored], climber: Climber, effort: Effort, budget: float) -> Scored:
    """Hop between summits, now and then a little downhill. When stuck, take the next best start."""
    waiting = sorted({signature(s): s for s in summits}.values(), key=lambda s: s.log_score)
    best = current = waiting.pop()
    landscape, rng = best.landscape, climber.rng
    count = landscape.data.num_objects
    patience = effort.patience * count / (5 if _agree(summits, effort) else 1)
    idle = stuck = 0
    while landscape.work < budget and idle < patience:
        trial = climber.kick_and_climb(current)
        idle, stuck = idle + 1, 0 if trial.log_score > current.log_score + LEAST_GAIN else stuck + 1
        if trial.log_score > current.log_score - rng.exponential():
            current = trial
        if current.log_score > best.log_score + LEAST_GAIN:
            best, idle = current, 0
        if stuck > count and waiting:
            current, stuck = waiting.pop(), 0
    return best


def _agree(summits: list[Scored], effort: Effort) -> bool:
    best = _best(summits)
    hits = sum(signature(summit) == signature(best) for summit in summits)
    return hits >= effort.agreement * best.landscape.form.difficulty**2


def _best(states: list[Scored]) -> Scored:
    return max(states, key=lambda state: state.log_score)
