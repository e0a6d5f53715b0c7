"""Finite mixtures of one size: fitting by EM, and three ways to score the fit."""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr, gammaln
from sklearn.model_selection import KFold

from priorscope.arrays import Floats
from priorscope.mixtures.chain import WORK_PER_CALL
from priorscope.mixtures.components import Component, Family
from priorscope.mixtures.hyperparameters import Hyperprior, log_likelihood
from priorscope.mixtures.kmeans import kmeans_labels
from priorscope.mixtures.seating import Seating
from priorscope.numerics.jit import lean_kernel
from priorscope.tasks.seeds import task_rng

_MOST_STEPS = 200
_TOLERANCE = 1e-4  # Nats per row.
RESTARTS_PER_FOLD = 2


class Fit(NamedTuple):
    """Parameters are never stored: one M step gets them from the (N, K) responsibilities."""

    responsibilities: Floats
    log_likelihood: float


@dataclass(frozen=True, kw_only=True)
class SizeScores:
    """Each score is on the scale of a log probability of all the rows, so larger is better.

    `restarts` has the log likelihood that each run of EM reached. `bic` is Schwarz's
    log L - (parameters / 2) log N, and `cv` is NaN if it was not asked for.
    """

    size: int
    log_likelihood: float
    evidence: float
    bic: float
    cv: float
    restarts: tuple[float, ...]


class SizeFit(NamedTuple):
    scores: SizeScores
    responsibilities: Floats
    seconds: dict[str, float]  # The processor time that each score needed, EM included.


def fit_size(
    family: Family,
    rows: Floats,
    hyperprior: Hyperprior,
    size: int,
    restarts: int,
    folds: int | None,
    seed: int,
) -> SizeFit:
    """The best of several runs of EM with `size` clusters, and its scores."""
    clock = [time.process_time()]
    best, reached = best_fit(family, rows, size, restarts, task_rng(seed, "em", size))
    clock.append(time.process_time())
    evidence = log_evidence(family, rows, hyperprior, best.responsibilities)
    clock.append(time.process_time())
    cv = cross_validate(family, rows, size, folds, seed) if folds else math.nan
    em, extra_evidence, extra_cv = np.diff([*clock, time.process_time()]).tolist()

    parameters = size * (family.parameter_count(rows.shape[1]) + 1) - 1
    scores = SizeScores(
        size=size,
        log_likelihood=best.log_likelihood,
        evidence=evidence,
        bic=best.log_likelihood - parameters / 2 * math.log(len(rows)),
        cv=cv,
        restarts=reached,
    )
    seconds = {"evidence": em + extra_evidence, "bic": em, "cv": em + extra_cv}
    return SizeFit(scores, best.responsibilities, seconds)


def best_fit(
    family: Family, rows: Floats, size: int, restarts: int, rng: np.random.Generator
) -> tuple[Fit, tuple[float, ...]]:
    """The likeliest of the restarts that are sound, if any is, and all their log likelihoods."""
    # A cluster with too few rows for its variances has a likelihood that means nothing.
    fewest = rows.shape[1] + 1 if family.correlated else 1 + family.continuous

    def merit(fit: Fit) -> tuple[bool, float]:
        return fit.responsibilities.sum(axis=0).min() > fewest - 0.5, fit.log_likelihood

    best, reached, points = None, [], family.coordinates(rows).points
    for _ in range(restarts if size > 1 else 1):
        fit = run_em(family, rows, np.eye(size)[kmeans_labels(points, size, rng)])
        best = fit if best is None else max(best, fit, key=merit)
        reached.append(fit.log_likelihood)
    assert best is not None
    return best, tuple(reached)


def run_em(family: Family, rows: Floats, responsibilities: Floats) -> Fit:
    """Alternate the M and E steps until the likelihood stops rising."""
    reached = -math.inf
    for _ in range(_MOST_STEPS):
        joint = log_joint(family, rows, responsibilities, rows)
        peak = joint.max(axis=1, keepdims=True)
        shares = np.exp(joint - peak)
        totals = shares.sum(axis=1, keepdims=True)
        previous, reached = reached, float((peak + np.log(totals)).sum())
        if reached - previous < _TOLERANCE * len(rows):
            break
        responsibilities = shares / totals
    return Fit(responsibilities, reached)


def log_joint(family: Family, rows: Floats, responsibilities: Floats, points: Floats) -> Floats:
    """(points, K): log weight plus log density, for the clusters that one M step gives."""
    # The floor keeps a cluster that has lost its rows defined.
    weights = np.maximum(responsibilities.T, 1e-100)
    densities = np.array([family.fitted_log_density(rows, each, points) for each in weights])
    return densities.T + np.log(weights.mean(axis=1))


def cross_validate(family: Family, rows: Floats, size: int, folds: int, seed: int) -> float:
    """The total log density of the rows, each under a fit to the other folds."""
    # Every size gets the same folds, so that their scores differ only by the model.
    shuffle = int(task_rng(seed, "folds").integers(2**31))
    rng, total = task_rng(seed, "cv", size), 0.0
    for train, test in KFold(folds, shuffle=True, random_state=shuffle).split(rows):
        fit, _ = best_fit(family, rows[train], size, RESTARTS_PER_FOLD, rng)
        joint = log_joint(family, rows[train], fit.responsibilities, rows[test])
        total += float(np.logaddexp.reduce(joint, axis=1).sum())
    return total


def log_evidence(
    family: Family, rows: Floats, hyperprior: Hyperprior, responsibilities: Floats
) -> float:
    """Cheeseman and Stutz's (1996) approximation to log p(rows | K), with flat priors on weights.

    It is the exact marginal likelihood of the rows shared out by their responsibilities, plus the
    entropy of that sharing, plus the log number of ways to relabel the clusters. The component's
    named hyperparameters are set to their most probable values.
    """
    count, size = responsibilities.shape
    clusters = family.empty(rows, hyperprior.medians, size)
    step = 1 + WORK_PER_CALL // clusters.totals.size
    for first in range(0, count, step):
        _tally_shares(clusters, first, np.array(responsibilities[first : first + step], order="C"))
    every_slot = Seating(np.arange(0), np.arange(size), np.array([size]))
    free = np.flatnonzero(hyperprior.spreads[: len(family.hyperpriors)])

    def cost(offsets: Floats) -> float:
        clusters.prior[free] = hyperprior.medians[free] * np.exp(offsets * hyperprior.spreads[free])
        return float(offsets @ offsets) / 2 - log_likelihood(clusters, every_slot)

    offsets = np.zeros(len(free))
    if len(free):
        offsets = minimize(cost, offsets, bounds=[(-7, 7)] * len(free)).x
    sharing = gammaln(size) - gammaln(size + count) + gammaln(1 + clusters.sizes).sum()
    relabellings = gammaln(size + 1) - gammaln((clusters.sizes < 0.5).sum() + 1)
    return float(sharing + entr(responsibilities).sum() + relabellings - cost(offsets))


@lean_kernel
def _tally_shares(clusters: Component, first: int, responsibilities: Floats) -> None:
    for i in range(responsibilities.shape[0]):
        clusters.focus_on(first + i)
        for k in range(responsibilities.shape[1]):
            clusters.tally_focus(k, responsibilities[i, k])
