"""One search for every form: climb from informed starts, then perturb the best and climb again.

A large table is searched by sweeps instead, if the form is sparse.
"""

import numpy as np

from priorscope.covariance.baselines import independent_covariance, shrunk
from priorscope.covariance.scatter import Scatter
from priorscope.forms.form import Form
from priorscope.forms.landscape import Landscape, Scored
from priorscope.forms.search.effort import Effort
from priorscope.forms.search.local_search import LEAST_GAIN, LocalSearch
from priorscope.forms.search.sparse_landscape import SparseLandscape
from priorscope.forms.search.starts import rearrangements, starts
from priorscope.forms.search.sweeps import anneal
from priorscope.graphs.graph import GraphModel

FINE_TOLERANCE = 1e-10
# From this many objects on, sweeps find structures as good as climbs do, and far sooner.
LEAST_FOR_SWEEPS = 150


def search(
    form: Form, data: Scatter, model: GraphModel, effort: Effort, rng: np.random.Generator
) -> Scored:
    """The best structure found. The result depends on `rng` alone, never on the machine's speed."""
    form.require_room(data.num_objects)
    budget = effort.budget(form, data.num_objects)
    landscape = Landscape(form, data, model)
    if uses_sweeps(form, data.num_objects):
        best = _sweep(landscape, effort, rng)
    elif data.complete:
        best = _explore(landscape, effort, budget, rng)
    else:
        best = _explore_by_structural_em(landscape, effort, budget, rng)
    return landscape.score(best.skeleton, best.fit.point, tolerance=FINE_TOLERANCE)


def uses_sweeps(form: Form, num_objects: int) -> bool:
    return form.sparse and num_objects >= LEAST_FOR_SWEEPS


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
    local = LocalSearch(rng)
    optima = _restart(landscape, local, effort, budget / 2)
    best = _iterate(optima, local, effort, budget)
    # Climbs after a perturbation look only near it.
    return best if best in optima else LocalSearch(rng).climb(best)


def _explore_by_structural_em(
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
        guess = LocalSearch(rng).climb(filled.score(exact.skeleton, exact.fit.point))
        trial = landscape.score(guess.skeleton, guess.fit.point)
        if not trial.log_score > exact.log_score + LEAST_GAIN:
            break
        exact = trial
    local = LocalSearch(rng, most_work=4 * budget)
    optima = [local.climb(exact)]
    if exact.fit.work < budget / 100:
        optima += _restart(landscape, local, effort, budget / 2)
    return _iterate(optima, local, effort, budget)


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


def _restart(
    landscape: Landscape, local: LocalSearch, effort: Effort, budget: float
) -> list[Scored]:
    """Climb from fresh starts, and from the best clusters so far arranged anew, by turns."""
    rng = local.rng
    fresh = starts(landscape, rng, varied=False)
    optima = [local.climb(fresh.pop(0))]
    most = max(effort.restarts, landscape.form.difficulty)
    while landscape.work < budget and len(optima) < most:
        if len(optima) % 2:
            options = rearrangements(_best(optima), rng)
            start = options[min(rng.geometric(0.7), len(options)) - 1]
        else:
            if len(optima) % 6 == 0 or not fresh:
                fresh = starts(landscape, rng, varied=True)
            start = fresh.pop(0)
        optima.append(local.climb(start))
    return optima


def _iterate(optima: list[Scored], local: LocalSearch, effort: Effort, budget: float) -> Scored:
    """Iterated local search, at times a little downhill. When stuck, take the next best start."""
    waiting = sorted({s.fingerprint: s for s in optima}.values(), key=lambda s: s.log_score)
    best = current = waiting.pop()
    landscape, rng = best.landscape, local.rng
    count = landscape.data.num_objects
    tried = needed = stuck = 0
    while (
        tried < effort.patience * count + (1 + effort.persistence) * needed
        and landscape.work < budget
    ):
        trial = local.perturb_and_climb(current)
        tried += 1
        stuck = 0 if trial.log_score > current.log_score + LEAST_GAIN else stuck + 1
        if trial.log_score > current.log_score - rng.exponential():
            current = trial
        if current.log_score > best.log_score + LEAST_GAIN:
            best, needed = current, tried
        if stuck > count and waiting:
            current, stuck = waiting.pop(), 0
    return best


def _best(states: list[Scored]) -> Scored:
    return max(states, key=lambda state: state.log_score)
