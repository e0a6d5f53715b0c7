"""One search for every form: climb from informed starts, then perturb the best and climb again.

A large table is searched by sweeps instead, if the form is sparse.
"""

from operator import attrgetter

import numpy as np

from priorscope.covariance.baselines import independent_covariance, shrunk
from priorscope.covariance.scatter import Scatter
from priorscope.forms.form import Form
from priorscope.forms.scoring import Scored, Scorer
from priorscope.forms.search.effort import Effort
from priorscope.forms.search.local_search import LEAST_GAIN, LocalSearch
from priorscope.forms.search.sparse_scoring import SparseScorer
from priorscope.forms.search.starts import rearrangements, starts
from priorscope.forms.search.sweeps import anneal
from priorscope.graphs.graph import GraphModel
from priorscope.numerics.local_search import iterated_local_search

FINE_TOLERANCE = 1e-10


def search(
    form: Form, data: Scatter, model: GraphModel, effort: Effort, rng: np.random.Generator
) -> Scored:
    """The best structure found. The result depends on `rng` alone, never on the machine's speed."""
    form.require_room(data.num_objects)
    budget = effort.budget(form, data.num_objects)
    scorer = Scorer(form, data, model)
    if form.sparse and data.num_objects >= effort.large:
        best = _sweep(scorer, effort, rng)
    elif data.complete:
        best = _explore(scorer, effort, budget, rng)
    else:
        best = _explore_by_structural_em(scorer, effort, budget, rng)
    return scorer.score(best.skeleton, best.fit.point, tolerance=FINE_TOLERANCE)


def ranked(found: list[Scored]) -> list[Scored]:
    """One structure for each form, best first. A form takes over another's if that suits it better.

    A chain is also a hierarchy and a grid, and the luck of a search should not rank them.
    """
    pooled = []
    for own in found:
        best, scorer = own, own.scorer
        for other in found:
            size = other.fit.num_nodes
            promise = other.fit.log_evidence + scorer.log_priors(size)[size]
            if not promise > best.log_score + LEAST_GAIN:
                continue
            same = scorer.form.recast(other.skeleton)
            if same:
                best = _best([best, scorer.score(same, tolerance=FINE_TOLERANCE)])
        pooled.append(best)
    return sorted(pooled, key=lambda state: -state.log_score)


def _explore(scorer: Scorer, effort: Effort, budget: float, rng: np.random.Generator) -> Scored:
    if scorer.data.num_objects >= effort.large:
        # No affordable search would finish even one climb, so most depends on the start.
        start = starts(scorer, rng, varied=False, thorough=False)[0]
        return LocalSearch(rng, most_work=scorer.work + budget / 6).climb(start)
    local = LocalSearch(rng)
    optima = _restart(scorer, local, effort, budget / 2)
    best = _iterate(optima, local, effort, budget)
    # Climbs after a perturbation look only near it.
    return best if best in optima else LocalSearch(rng).climb(best)


def _explore_by_structural_em(
    scorer: Scorer, effort: Effort, budget: float, rng: np.random.Generator
) -> Scored:
    """Structural EM (Friedman, 1997), because an exact fit pays for each pattern of gaps.

    Filled-in cells favour whichever structure filled them, so the last climbs use exact scores.
    """
    form, data, model = scorer.form, scorer.data, scorer.model
    best = _explore(Scorer(form, _roughly_filled(data), model), effort, budget / 2, rng)
    exact = scorer.score(best.skeleton, best.fit.point)
    for _ in range(3):
        filled = Scorer(form, exact.completed_data(), model)
        guess = LocalSearch(rng).climb(filled.score(exact.skeleton, exact.fit.point))
        trial = scorer.score(guess.skeleton, guess.fit.point)
        if not trial.log_score > exact.log_score + LEAST_GAIN:
            break
        exact = trial
    local = LocalSearch(rng, most_work=4 * budget)
    optima = [local.climb(exact)]
    if exact.fit.work < budget / 100:
        optima += _restart(scorer, local, effort, budget / 2)
    return _iterate(optima, local, effort, budget)


def _roughly_filled(data: Scatter) -> Scatter:
    covariance = shrunk(data, min(0.5, data.num_objects / data.count), independent_covariance(data))
    return Scatter.of_moments(covariance, data.count)


def _sweep(scorer: Scorer, effort: Effort, rng: np.random.Generator) -> Scored:
    """With missing cells, a second search follows on data that the first structure filled in."""
    form, data, model = scorer.form, scorer.data, scorer.model
    sparse = SparseScorer(form, data if data.complete else _roughly_filled(data), model)
    best = anneal(starts(sparse, rng, varied=True, thorough=False)[0], effort.temperatures, rng)
    for turn in range(1, int(effort.swept / data.num_objects)):
        start = rearrangements(best, rng)[0] if turn % 2 else best
        best = max(best, anneal(start, effort.temperatures, rng), key=lambda s: s.log_score)
    if not data.complete:
        exact = scorer.score(best.skeleton, best.fit.point)
        sparse = SparseScorer(form, exact.completed_data(), model)
        best = anneal(sparse.score(exact.skeleton, exact.fit.point), effort.temperatures[-2:], rng)
    # Each step of the exact fit that follows is dear, so it starts as near the mode as can be.
    return sparse.score(best.skeleton, best.fit.point, tolerance=FINE_TOLERANCE)


def _restart(scorer: Scorer, local: LocalSearch, effort: Effort, budget: float) -> list[Scored]:
    """Climb from fresh starts, and from the best clusters so far arranged anew, by turns."""
    rng = local.rng
    fresh = starts(scorer, rng, varied=False)
    optima = [local.climb(fresh.pop(0))]
    most = max(effort.restarts, scorer.form.difficulty)
    while scorer.work < budget and len(optima) < most:
        if len(optima) % 2:
            options = rearrangements(_best(optima), rng)
            start = options[min(rng.geometric(0.7), len(options)) - 1]
        else:
            if len(optima) % 6 == 0 or not fresh:
                fresh = starts(scorer, rng, varied=True)
            start = fresh.pop(0)
        optima.append(local.climb(start))
    return optima


def _iterate(optima: list[Scored], local: LocalSearch, effort: Effort, budget: float) -> Scored:
    scorer = optima[0].scorer
    count = scorer.data.num_objects
    distinct = {state.fingerprint: state for state in optima}
    return iterated_local_search(
        distinct.values(),
        local.perturb_and_climb,
        attrgetter("log_score"),
        local.rng,
        has_budget=lambda: scorer.work < budget,
        least_gain=LEAST_GAIN,
        patience=effort.patience * count,
        persistence=effort.persistence,
        restart_after=count,
    )


def _best(states: list[Scored]) -> Scored:
    return max(states, key=lambda state: state.log_score)
