"""The infinite mixture: a Chinese restaurant process over conjugate components."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from priorscope.arrays import Floats
from priorscope.errors import require_count
from priorscope.mixtures.chain import MOST_CLUSTERS, Model
from priorscope.mixtures.components import Family, Mixed
from priorscope.mixtures.consensus import vote_shares
from priorscope.mixtures.data import Data
from priorscope.mixtures.estimator import Mixture
from priorscope.mixtures.fitted import for_every_row
from priorscope.mixtures.hyperparameters import Hyperprior, hyperprior_for, require_hyperparameter
from priorscope.mixtures.merging import count_in_draws, merge_components
from priorscope.mixtures.posterior import Posterior, sample_posterior
from priorscope.mixtures.predictive import log_joint_by_label
from priorscope.mixtures.result import Clustering
from priorscope.mixtures.sensitivity import vary_prior
from priorscope.mixtures.tied import find_tied_groups
from priorscope.numerics.diagnostics import LARGEST_R_HAT
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

_MOST_CHAINS, _MOST_SWEEPS = 64, 1_000_000


class InfiniteMixture(Mixture):
    """Clusters rows without being told how many clusters there are.

    Collapsed Gibbs sampling with split–merge moves (Neal, 2000; Dahl, 2003), with hyperparameters
    inferred as in Rasmussen (2000). Components that no valley in the density parts are merged into
    one cluster. A `PriorscopeWarning` says when the chains disagree.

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
        table is wide.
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
        The verdict `separated`, the posterior, co-clustering and diagnostics.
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
        coordinates = data.coordinates(summary.shape)
        clusters = merge_components(coordinates, summary.labels)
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
            variants=vary_prior(model, summary, coordinates, seed, runner)
            if self.sensitivity
            else (),
            separated=clusters.separated,
            num_strays=int((labels == clusters.size).sum()),
            components=summary.labels,
            drawn_counts=count_in_draws(coordinates, posterior.partitions, clusters),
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
    return model, sample_posterior(model, chains, sweeps, start, seed, runner)


def _with_shared_shape(model: Model, seed: int) -> Model:
    """`model`, with a shape for its Gaussian components to share if the rows call for one."""
    family, (medians, spreads) = model.family, model.hyperprior
    # A free shape would undo a fixed scale.
    if not family.correlated or not spreads[list(family.hyperpriors).index("scale")]:
        return model
    numbers = family.numbers if isinstance(family, Mixed) else model.rows.shape[1]
    if not (tied := find_tied_groups(model.rows[:, :numbers], task_rng(seed, "tied"))):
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
