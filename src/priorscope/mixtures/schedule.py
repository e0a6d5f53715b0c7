"""Where a chain starts, and how it spends its effort."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.chain import Chain, Model, State
from priorscope.mixtures.coordinates import WIDE
from priorscope.mixtures.kmeans import kmeans_labels
from priorscope.mixtures.seating import UNSEATED

_PILOT_ROWS = 500
_PILOT_SWEEPS = 9
_KMEANS_SIZES = (8, 16)
_ROWS_PER_KMEANS_CLUSTER = 8
_TUNING_ROUNDS = 10
_SWEEPS_PER_RECOUNT, _SWEEPS_PER_SHAPE = 50, 3
# In a table of more rows than this, those that never move are visited less often.
_ALWAYS_VISITED = 1000
_RAREST_VISITS = 0.1
_VISITS_PER_MOVE = 30
# Past this many rows, splits, merges and unlikely moves are rare after warm-up, so fewer are tried.
_LONG_TABLE = 5000
_FEWEST_PROPOSALS, _MOST_PROPOSALS = 3, 500
# With full covariances a proposal costs D², so past this many columns the most is lower.
_CHEAP_COLUMNS = 10


@dataclass(frozen=True)
class Plan:
    """Sweeps to discard, sweeps to record, and how many of their states to keep."""

    warm_up: int
    sweeps: int
    draws: int


@dataclass(frozen=True)
class Run:
    """The first two have a value for every recorded sweep. `draws` end with the last state."""

    log_probability: Floats
    cluster_counts: Integers
    draws: list[State]


def start_and_run(model: Model, clusters: int | None, plan: Plan, rng: np.random.Generator) -> Run:
    """Run a chain from rows grouped around `clusters` random ones, or else from its own start."""
    rows, (medians, spreads) = model.rows, model.hyperprior
    # Chains that start apart can show that they have not met.
    prior = medians * np.exp(rng.normal(size=len(medians)) * spreads / 4)
    start = State(np.full(len(rows), UNSEATED), prior, model.concentration or 1.0)
    if model.tied:
        shape = model.tied.covariance / model.tied.covariance.diagonal().mean()
        start = replace(start, labels=model.tied.labels, shape=shape)
    if clusters is not None:
        centres = rng.choice(len(rows), min(clusters, len(rows)), replace=False)
        points = model.family.coordinates(rows).points
        start = replace(start, labels=pairwise_distances_argmin(points, points[centres]))
    elif not model.tied:
        start = _own_start(model, start, rng)
    if model.tied or rows.shape[1] > WIDE:
        start = _with_fitting_prior(model, start, rng)
    return run(model, start, plan, rng)


def _own_start(model: Model, unseated: State, rng: np.random.Generator) -> State:
    """A long table starts from a sample, and a wide one from k-means. Others stay `unseated`."""
    rows = model.rows
    if len(rows) > 2 * _PILOT_ROWS:
        # A sample finds the large clusters and their scale cheaply, and guides the other rows.
        sample = rng.choice(len(rows), max(_PILOT_ROWS, len(rows) // 20), replace=False)
        pilot = replace(model, rows=rows[sample])
        found = start_and_run(pilot, None, Plan(_PILOT_SWEEPS, 1, 1), rng).draws[-1]
        unseated.labels[sample] = found.labels
        return replace(found, labels=unseated.labels)
    if rows.shape[1] > WIDE:
        size = min(int(rng.integers(*_KMEANS_SIZES)), 1 + len(rows) // _ROWS_PER_KMEANS_CLUSTER)
        points = model.family.coordinates(rows).reduced().points
        return replace(unseated, labels=kmeans_labels(points, size, rng))
    return unseated


def _with_fitting_prior(model: Model, start: State, rng: np.random.Generator) -> State:
    """Over many columns, a prior that is a little too narrow leaves every row alone for good."""
    chain = Chain(model, start, rng)
    for _ in range(_TUNING_ROUNDS):
        chain.resample_hyperparameters()
    return chain.state()


def run(model: Model, start: State, plan: Plan, rng: np.random.Generator) -> Run:
    """Each sweep makes split–merge proposals, reseats rows, and resamples the hyperparameters."""
    chain = Chain(model, start, rng)
    kept = set(np.linspace(plan.sweeps - 1, 0, min(plan.draws, plan.sweeps)).round().astype(int))
    log_probability, counts, draws = [], [], []
    for sweep in range(-plan.warm_up, plan.sweeps):
        # Effort may follow the state only until recording starts, or it would bias the draws.
        if sweep <= 0:
            effort = 0.5 if sweep == 0 and len(model.rows) > _LONG_TABLE else 1.0
            proposals = _affordable_proposals(model, chain.sizes, effort)
            visits = _visit_chances(chain.move_chances, effort)
        if (plan.warm_up + sweep + 1) % _SWEEPS_PER_RECOUNT == 0:
            chain.recount()
        if model.tied and sweep % _SWEEPS_PER_SHAPE == 0:
            chain.resample_shape()
        chain.split_merge(proposals)
        chain.gibbs(np.flatnonzero(rng.random(len(visits)) < visits))
        score = chain.resample_hyperparameters()
        if sweep >= 0:
            log_probability.append(score)
            counts.append(len(chain.sizes))
        if sweep in kept:
            draws.append(chain.state())
    return Run(np.array(log_probability), np.array(counts), draws)


def _affordable_proposals(model: Model, sizes: Floats, effort: float) -> int:
    """Enough for a chance at each cluster, as a split costs in proportion to its size."""
    shares = sizes / sizes.sum()
    price = max(1, model.rows.shape[1] / _CHEAP_COLUMNS) ** 2 if model.family.correlated else 1
    enough = min(0.5 / (shares**3).sum(), _MOST_PROPOSALS / price)
    return max(int(effort * enough), _FEWEST_PROPOSALS)


def _visit_chances(move_chances: Floats, effort: float) -> Floats:
    least = effort * max(_ALWAYS_VISITED / len(move_chances), _RAREST_VISITS)
    return np.maximum(_VISITS_PER_MOVE * move_chances, least)
