"""How much of the answer is the prior's doing."""

from dataclasses import dataclass, replace

import numpy as np

from priorscope.mixtures.chain import Model, State
from priorscope.mixtures.consensus import consensus, rand_index
from priorscope.mixtures.coordinates import Coordinates
from priorscope.mixtures.hyperparameters import Hyperprior
from priorscope.mixtures.linkage import link_components, link_draws
from priorscope.mixtures.merging import Clusters, choose_cuts, cut_into_clusters
from priorscope.mixtures.posterior import default_sweeps, runner_for
from priorscope.mixtures.schedule import Plan, run
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

_FACTORS = (0.1, 10.0)
_DRAWS, _VOTING_STEP = 50, 8


@dataclass(frozen=True)
class Variant:
    """A rerun with one hyperparameter at `factor` times its inferred value, and the rest held.

    `num_clusters` and `rand_index` compare its clusters with those reported. `mean_clusters`
    counts the components in its draws. The verdict is not rerun, so one cluster stays one.
    """

    parameter: str
    factor: float
    value: float
    mean_clusters: float
    num_clusters: int
    rand_index: float


def vary_prior(
    model: Model,
    summary: State,
    coordinates: Coordinates,
    reported: Clusters,
    seed: int,
    runner: Runner,
) -> tuple[Variant, ...]:
    """Rerun from the summary with the concentration, then the clusters' width, changed tenfold."""
    sweeps = max(default_sweeps(model), 40)
    plan = Plan(sweeps // 2, sweeps // 2, _DRAWS)
    tasks: dict = {
        (name, str(factor)): (model, summary, coordinates, reported, name, factor, plan, seed)
        for name in ("concentration", model.family.width_parameter)
        for factor in _FACTORS
    }
    return tuple(runner_for(model, plan, runner).map("Varying the prior", _rerun, tasks).values())


def _rerun(
    model: Model,
    summary: State,
    coordinates: Coordinates,
    reported: Clusters,
    name: str,
    factor: float,
    plan: Plan,
    seed: int,
) -> Variant:
    prior, concentration = summary.prior.copy(), summary.concentration
    if name == "concentration":
        value = concentration = concentration * factor
    else:
        place = list(model.family.hyperpriors).index(name)
        value = prior[place] = prior[place] * factor
    hyperprior = Hyperprior(prior, np.zeros_like(prior))
    held = replace(model, hyperprior=hyperprior, concentration=concentration, tied=None)
    rng = task_rng(seed, "sensitivity", name, str(factor))
    found = run(held, replace(summary, prior=prior, concentration=concentration), plan, rng)
    draws = np.array([draw.labels for draw in found.draws])
    tree = link_components(coordinates, consensus(draws, draws[-1])[0])
    cuts = []
    if reported.size > 1:
        cuts = choose_cuts(tree, link_draws(coordinates, draws[::_VOTING_STEP]))
    clusters = cut_into_clusters(coordinates, tree, cuts)
    return Variant(
        parameter=name,
        factor=factor,
        value=float(value),
        mean_clusters=float(found.cluster_counts.mean()),
        num_clusters=clusters.size,
        rand_index=rand_index(clusters.labels, reported.labels),
    )
