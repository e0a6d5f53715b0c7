"""The infinite mixture: a Chinese restaurant process over conjugate components."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import require_count
from priorscope.mixtures.chain import MOST_CLUSTERS, Model
from priorscope.mixtures.components import Family, Mixed
from priorscope.mixtures.consensus import consensus, vote_shares
from priorscope.mixtures.data import Data
from priorscope.mixtures.estimator import Mixture
from priorscope.mixtures.fitted import for_every_row
from priorscope.mixtures.hyperparameters import Hyperprior, hyperprior_for, require_hyperparameter
from priorscope.mixtures.posterior import Posterior, default_sweeps, sample_posterior
from priorscope.mixtures.predictive import log_joint_by_label
from priorscope.mixtures.result import Clustering
from priorscope.mixtures.schedule import Plan, start_and_run
from priorscope.mixtures.sensitivity import Variant, vary_prior
from priorscope.mixtures.tied import find_tied_groups
from priorscope.mixtures.verdict import judge_groups
from priorscope.numerics.diagnostics import LARGEST_R_HAT
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

_MOST_CHAINS, _MOST_SWEEPS = 64, 1_000_000
# A fold's chain has a quarter of the default sweeps but within these numbers.
_FEWEST_FOLD_SWEEPS, _MOST_FOLD_SWEEPS, _FOLD_DRAWS = 4, 40, 8
_MANY, _SCOUTING = 16, Plan(warm_up=20, sweeps=5, draws=1)
# More rows repay each split on the way, and many columns make a random start slow and poor.
_MOST_SCOUTED_ROWS, _MOST_SCOUTED_COLUMNS = 2000, 8


class InfiniteMixture(Mixture):
    """Clusters rows without being told how many clusters there are.

    Collapsed Gibbs sampling with split–merge moves (Neal, 2000; Dahl, 2003), with hyperparameters
    inferred as in Rasmussen (2000). Components that no valley in the density parts are merged into
    one cluster, and all are one cluster unless held-out rows bear the valleys out. A
    `PriorscopeWarning` says when the chains disagree.

    Parameters
    ----------
    component : {"auto", "mixed", "gaussian", "diagonal", "binary", "count"}
        "mixed" gives numbers, counts and categories each their own likelihood. "auto" goes by the
        table, and also sets unrelated columns aside and straightens strongly skewed ones. The
        others apply to every column.
    concentration : float, optional
        The Chinese restaurant's α. None infers it.
    prior : mapping, optional
        Hyperparameters to hold fixed, by name: "scale", "dof" and "shrinkage" for numbers, and
        "strength" for other columns. The rest are inferred.
    n_chains : int
        Independent chains.
    n_sweeps : int, optional
        Recorded sweeps per chain. None picks a number for the size of the table, and runs longer
        while the chains disagree.
    initial_clusters : int, optional
        Start from this many components. None seats the rows one by one, or uses k-means if the
        table is wide, and starts again from 16 if that does clearly better.
    sensitivity : bool
        Also rerun under other priors, for `result_.sensitivity()`.
    random_state : int, Generator or None
        The same seed gives the same result, whatever `n_jobs` is.
    n_jobs : int, optional
        Worker processes, counted as in scikit-learn.

    Attributes
    ----------
    labels_ : ndarray of int, shape (rows,)
        Clusters from 0, largest first. Stray rows have the label `n_clusters_`.
    n_clusters_ : int
        The number of clusters, without stray rows.
    result_ : Clustering
        The `answer` and its `comparison`, the posterior, co-clustering and diagnostics.
    """

    result_type = Clustering
    result_: Clustering

    def __init__(
        self,
        *,
        component: str = "auto",
        concentration: float | None = None,
        prior: Mapping[str, float] | None = None,
        n_chains: int = 4,
        n_sweeps: int | None = None,
        initial_clusters: int | None = None,
        sensitivity: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.component = component
        self.concentration = concentration
        self.prior = prior
        self.n_chains = n_chains
        self.n_sweeps = n_sweeps
        self.initial_clusters = initial_clusters
        self.sensitivity = sensitivity
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _analyse(self, data: Data, seed: int, runner: Runner) -> Clustering:
        family, rows = data.family, data.rows
        model, posterior = sample_rows(self, family, rows, seed, runner)
        summary = posterior.summary()
        partition = partial(_fold_components, self, model, int(summary.labels.max()) + 1, seed)
        comparison, clusters, drawn_counts = judge_groups(
            data, summary.labels, posterior.partitions, partition, seed
        )
        variants: tuple[Variant, ...] = ()
        if self.sensitivity:
            variants = vary_prior(model, summary, data.coordinates(), clusters, seed, runner)
        membership = for_every_row(
            data,
            vote_shares(posterior.partitions, clusters.labels)[0],
            lambda points: log_joint_by_label(family, rows, summary, clusters.labels, points),
        )
        labels = membership.argmax(axis=1)
        labels[data.fitted] = clusters.labels
        labels = labels[data.originals]
        return Clustering(
            data=data,
            labels=labels,
            membership=membership,
            posterior=posterior,
            prior=summary.prior,
            concentration=summary.concentration,
            variants=variants,
            comparison=comparison,
            separated=comparison.structured,
            touching=clusters.touching,
            num_strays=int((labels == clusters.size).sum()),
            components=summary.labels,
            drawn_counts=drawn_counts,
            seed=seed,
            notes=() if posterior.converged else (_disagreement(posterior),),
        )


def sample_rows(
    options: InfiniteMixture, family: Family, rows: Floats, seed: int, runner: Runner
) -> tuple[Model, Posterior]:
    """Check an estimator's options, and sample with them on prepared rows."""
    chains = require_count("The number of chains", options.n_chains, 1, _MOST_CHAINS)
    sweeps, start, concentration = options.n_sweeps, options.initial_clusters, options.concentration
    if sweeps is not None:
        sweeps = require_count("The number of sweeps", sweeps, 1, _MOST_SWEEPS)
    if start is not None:
        start = require_count("The number of initial clusters", start, 1, MOST_CLUSTERS)
    if concentration is not None:
        concentration = require_hyperparameter("concentration", concentration)
    model = Model(family, rows, hyperprior_for(family, rows, options.prior), concentration)
    model = _with_shared_shape(model, seed)
    posterior = sample_posterior(model, chains, sweeps, start, seed, runner)
    if start is None and _beaten_from_many(model, posterior, seed):
        posterior = sample_posterior(model, chains, sweeps, _MANY, seed, runner)
    return model, posterior


def _beaten_from_many(model: Model, posterior: Posterior, seed: int) -> bool:
    """Whether a short chain from many components does better than some chain ever did.

    Thin curves, such as two rings, need many components before any pays for itself.
    """
    rows, columns = model.rows.shape
    if not model.family.correlated or rows > _MOST_SCOUTED_ROWS or columns > _MOST_SCOUTED_COLUMNS:
        return False
    scout = start_and_run(model, _MANY, _SCOUTING, task_rng(seed, "scout"))
    return scout.log_probability.mean() > posterior.log_probability.max(axis=1).min()


def _fold_components(
    options: InfiniteMixture,
    whole: Model,
    found: int,
    seed: int,
    rows: Floats,
    rng: np.random.Generator,
) -> Integers:
    """The summary of a short chain on a training fold, which starts afresh.

    If the `whole` table was `found` to take many components, a second chain starts from many,
    and the one that ends nearer to that number is used.
    """
    family = whole.family
    model = Model(family, rows, hyperprior_for(family, rows, options.prior), whole.concentration)
    usual = options.n_sweeps or default_sweeps(whole) // 4
    sweeps = int(np.clip(usual, _FEWEST_FOLD_SWEEPS, _MOST_FOLD_SWEEPS))
    plan = Plan(sweeps // 2, sweeps // 2, _FOLD_DRAWS)
    shaped = _with_shared_shape(model, seed, len(set(whole.tied.labels))) if whole.tied else model
    runs = [start_and_run(shaped, None, plan, rng)]
    if family.correlated and found >= _MANY // 2:
        runs.append(start_and_run(model, max(found, _MANY), plan, rng))
    run = min(runs, key=lambda each: abs(each.cluster_counts[-1] - found))
    draws = np.array([draw.labels for draw in run.draws])
    return consensus(draws, draws[-1])[0]


def _with_shared_shape(model: Model, seed: int, size: int | None = None) -> Model:
    """`model`, with a shape for its Gaussian components to share if the rows call for one."""
    family, (medians, spreads) = model.family, model.hyperprior
    # A free shape would undo a fixed scale.
    if not family.correlated or not spreads[list(family.hyperpriors).index("scale")]:
        return model
    numbers = family.numbers if isinstance(family, Mixed) else model.rows.shape[1]
    tied = find_tied_groups(model.rows[:, :numbers], task_rng(seed, "tied"), size)
    if not tied:
        return model
    # The shape's diagonal does the work of the columns' own factors.
    spreads, first = spreads.copy(), len(family.hyperpriors)
    spreads[first : first + numbers] = 0.0
    return replace(model, hyperprior=Hyperprior(medians, spreads), tied=tied)


def _disagreement(posterior: Posterior) -> str:
    chains, sweeps = posterior.cluster_counts.shape
    cure = f"Run more than {sweeps:,} sweeps."
    if math.isnan(posterior.r_hat):
        return f"The chains are too short to tell whether they agree. {cure}"
    r_hat = f"R-hat is {posterior.r_hat:.3g}, and should be under {LARGEST_R_HAT}"
    if chains == 1:
        return f"The chain has not settled: {r_hat}. {cure}"
    return (
        f"The chains disagree: {r_hat}. They found {', '.join(map(str, posterior.chain_clusters))} "
        "components, and two of them match only to a Rand index of "
        f"{posterior.chain_likeness:.2f}. {cure}"
    )
