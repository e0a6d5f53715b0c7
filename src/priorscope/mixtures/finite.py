"""Finite mixtures, fitted by EM at each size and chosen by evidence, BIC or cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, choose, require_count
from priorscope.mixtures.components import Family
from priorscope.mixtures.data import Data
from priorscope.mixtures.em import RESTARTS_PER_FOLD, SizeFit, best_fit, fit_size
from priorscope.mixtures.estimator import Mixture
from priorscope.mixtures.finite_result import CRITERIA, FiniteClustering, finite_log_joint
from priorscope.mixtures.fitted import for_every_row
from priorscope.mixtures.hyperparameters import hyperprior_for
from priorscope.mixtures.linkage import MOST_DRAWS
from priorscope.mixtures.merging import Clusters
from priorscope.mixtures.verdict import Verdict, judge_groups
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

MOST_SIZES = 200
_MOST_RESPONSIBILITIES = 200_000_000
_WORTH_WORKERS = 5_000  # Cells.


class FiniteMixture(Mixture):
    """Clusters rows by EM, with a fixed number of clusters or the best of several.

    The best size's components are merged into clusters and judged as for `InfiniteMixture`. With a
    fixed number, each component stays a cluster whatever the verdict.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. None tries each size from 1 to `max_clusters`.
    component : str
        As for `InfiniteMixture`.
    criterion : {"evidence", "bic", "cv"}
        What chooses the size. "cv" is cross-validation.
    max_clusters : int
        The largest size to try. A warning says if it wins.
    n_restarts : int
        Runs of EM at each size, from different starts.
    n_folds : int
        Folds of cross-validation, which runs only if it is the criterion.
    random_state : int, Generator or None
        The same seed gives the same result, whatever `n_jobs` is.
    n_jobs : int, optional
        Worker processes, counted as in scikit-learn.

    Attributes
    ----------
    labels_ : ndarray of int, shape (rows,)
        Each row's likeliest cluster, numbered from 0 with the heaviest first.
    n_clusters_ : int
        The number of clusters, which can be less than the chosen size.
    result_ : FiniteClustering
        The fit and its verdict, with every size's scores.
    """

    result_type = FiniteClustering
    result_: FiniteClustering

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        component: str = "auto",
        criterion: str = "evidence",
        max_clusters: int = 12,
        n_restarts: int = 5,
        n_folds: int = 5,
        random_state: Any = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.n_clusters = n_clusters
        self.component = component
        self.criterion = criterion
        self.max_clusters = max_clusters
        self.n_restarts = n_restarts
        self.n_folds = n_folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _analyse(self, data: Data, seed: int, runner: Runner) -> FiniteClustering:
        criterion = choose("criterion", self.criterion, {name: name for name in CRITERIA})
        restarts = require_count("The number of restarts", self.n_restarts, 1, 1000)
        folds = require_count("The number of folds", self.n_folds, 2) if criterion == "cv" else None
        sizes = self._sizes(data.rows)
        fits = fit_sizes(data.family, data.rows, sizes, restarts, folds, seed, runner)
        best = best_by(criterion, fits)

        shares = best.responsibilities
        verdict = _judge(data, shares, seed)
        fixed = self.n_clusters is not None
        merged = np.arange(shares.shape[1]) if fixed else _homes(shares, verdict.clusters)
        ranks = np.argsort(np.argsort(-np.bincount(merged, shares.sum(axis=0)), kind="stable"))
        cluster_of = ranks[merged]
        membership = for_every_row(
            data,
            shares @ np.eye(len(ranks))[cluster_of],
            partial(finite_log_joint, data, shares, cluster_of),
        )
        # A mixture that may have only one component could not have shown groups.
        comparison = None if (self.n_clusters or self.max_clusters) == 1 else verdict.comparison
        pairs = () if fixed else verdict.clusters.touching
        cautions = []
        if self.n_clusters is None and best.scores.size == self.max_clusters > 1:
            cautions.append(
                f"By {CRITERIA[criterion]} the largest size tried is the best, so there may be "
                f"more than {self.max_clusters} clusters."
            )
        return FiniteClustering(
            data=data,
            labels=membership.argmax(axis=1),
            membership=membership,
            responsibilities=shares,
            cluster_of=cluster_of,
            comparison=comparison,
            separated=comparison.structured if comparison else None,
            touching=tuple(tuple(sorted(ranks[list(pair)].tolist())) for pair in pairs),
            criterion=criterion,
            candidates=tuple(fit.scores for fit in fits),
            seed=seed,
            notes=tuple(cautions),
        )

    def _sizes(self, rows: Floats) -> Sequence[int]:
        distinct = len(np.unique(rows, axis=0))
        if self.n_clusters is None:
            most = require_count("The largest number of clusters", self.max_clusters, 1, MOST_SIZES)
            return range(1, min(most, distinct) + 1)
        if require_count("n_clusters", self.n_clusters, 1, MOST_SIZES) > distinct:
            raise InputError(
                f"n_clusters={self.n_clusters} is more than the number of different rows "
                f"(n_samples={distinct})."
            )
        return [int(self.n_clusters)]


def _judge(data: Data, responsibilities: Floats, seed: int) -> Verdict:
    """Each fold is fitted by EM at the same size. Partitions are drawn by the responsibilities."""
    count, size = responsibilities.shape

    def partition(rows: Floats, rng: np.random.Generator) -> Integers:
        fit, _ = best_fit(data.family, rows, size, RESTARTS_PER_FOLD, rng)
        return fit.responsibilities.argmax(axis=1)

    cumulative, rng = responsibilities.cumsum(axis=1)[:, :-1], task_rng(seed, "partitions")
    draws = [(rng.random((count, 1)) > cumulative).sum(axis=1) for _ in range(MOST_DRAWS)]
    return judge_groups(data, responsibilities.argmax(axis=1), np.array(draws), partition, seed)


def _homes(responsibilities: Floats, clusters: Clusters) -> Integers:
    """For each component, the cluster that holds most of its weight. EM has no stray rows."""
    inside = clusters.labels[:, None] == np.arange(clusters.size)
    return (responsibilities.T @ inside).argmax(axis=1)


def fit_sizes(
    family: Family,
    rows: Floats,
    sizes: Sequence[int],
    restarts: int,
    folds: int | None,
    seed: int,
    runner: Runner,
) -> list[SizeFit]:
    """Fit and score each size."""
    if folds and len(rows) < folds:
        raise InputError(f"Cross-validation in {folds} folds needs {folds} rows, not {len(rows)}.")
    if len(rows) * sum(sizes) > _MOST_RESPONSIBILITIES:
        raise InputError(
            f"EM with up to {max(sizes)} clusters on {len(rows):,} rows would not fit in memory. "
            "Try fewer sizes, or a sample of the rows."
        )
    hyperprior = hyperprior_for(family, rows)
    tasks: dict = {(k,): (family, rows, hyperprior, k, restarts, folds, seed) for k in sizes}
    runner = runner if rows.size > _WORTH_WORKERS else replace(runner, jobs=1)
    return list(runner.map("Fitting finite mixtures", fit_size, tasks).values())


def best_by(criterion: str, fits: Sequence[SizeFit]) -> SizeFit:
    return max(fits, key=lambda fit: getattr(fit.scores, criterion))
