"""Running several chains until they agree, and pooling them."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.chain import Model, State
from priorscope.mixtures.consensus import consensus, rand_index, summary_partition
from priorscope.mixtures.schedule import Plan, Run, run, start_and_run
from priorscope.numerics.diagnostics import LARGEST_R_HAT, Agreement, chain_agreement
from priorscope.results import freeze_arrays
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

_SAME_PARTITION = 0.98
# Chains that disagree record up to this many times their first sweeps, and at most so many at once.
_MORE_SWEEPS, _LONGEST = 8, 4000
# They record fewer in proportion, once their components make a sweep more than this much dearer.
_DEAREST = 3
# In fewer sweeps than this slow mixing alone keeps R-hat high, so short tables skip the doublings.
_ENOUGH_SWEEPS, _SKIPPING_ROW_SWEEPS = 500, 5_000_000
_MOST_DRAWS, _MOST_DRAWN_LABELS = 400, 20_000_000
# The default length gives every table about the same work, within these numbers of sweeps.
_ROW_SWEEPS, _FEWEST_SWEEPS, _MOST_SWEEPS = 200_000, 20, 1000
# Starting workers takes seconds, so chains of fewer row-sweeps than this run in this process.
_WORTH_WORKERS = 1_500_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Posterior:
    """M pooled draws of N rows' partition, and (chains, sweeps) traces.

    `agreement` has R-hat and effective size for each trace. `chain_likeness` is the lowest adjusted
    Rand index between two chains' own summary partitions, which have `chain_clusters` components.
    `shapes` is (M, D, D) if the components share one.
    """

    partitions: Integers
    priors: Floats
    concentrations: Floats
    log_probability: Floats
    cluster_counts: Integers
    agreement: dict[str, Agreement]
    chain_likeness: float
    chain_clusters: tuple[int, ...]
    shapes: Floats | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def draws(self) -> list[State]:
        shapes: Any = [None] * len(self.priors) if self.shapes is None else self.shapes
        parts = zip(self.partitions, self.priors, self.concentrations.tolist(), shapes, strict=True)
        return [State(*part) for part in parts]

    @property
    def r_hat(self) -> float:
        """The worst of the traces' values; NaN if the chains are too short to judge."""
        return float(np.max([each.r_hat for each in self.agreement.values()]))

    @property
    def converged(self) -> bool:
        """Whether the traces agree, or else the chains at least found the same clusters."""
        if np.isnan(self.r_hat):
            return False
        alike = self.chain_likeness >= _SAME_PARTITION and len(set(self.chain_clusters)) == 1
        return self.r_hat <= LARGEST_R_HAT or (alike and len(self.chain_clusters) > 1)

    @property
    def mean_shape(self) -> Floats | None:
        return None if self.shapes is None else self.shapes.mean(axis=0)

    def summary(self) -> State:
        """The summary partition, with the hyperparameters' geometric means."""
        prior, concentration = (
            np.exp(np.log(each).mean(axis=0)) for each in (self.priors, self.concentrations)
        )
        return State(
            summary_partition(self.partitions), prior, float(concentration), self.mean_shape
        )


def sample_posterior(
    model: Model, chains: int, sweeps: int | None, start: int | None, seed: int, runner: Runner
) -> Posterior:
    """Record `sweeps` sweeps of each chain, which starts from `start` clusters or by seating.

    If `sweeps` is None, chains that disagree go on for longer, and only that part counts.
    """
    length = sweeps or default_sweeps(model)
    draws = max(2, min(_MOST_DRAWS, _MOST_DRAWN_LABELS // len(model.rows)) // chains)
    # An arbitrary start has much further to go than a seated one.
    plan = Plan(length // 4 + (0 if start is None else 40), length, draws)
    tasks: dict = {(c,): (model, start, plan, task_rng(seed, "chain", c)) for c in range(chains)}
    runs = runner_for(model, plan, runner).map("Sampling", start_and_run, tasks)
    posterior = _pooled(list(runs.values()))
    left = 0.0 if sweeps else _MORE_SWEEPS * length
    while not posterior.converged:
        components = posterior.cluster_counts.mean()
        cost = _sweep_cost(model, components)
        price = max(1, cost / (_DEAREST * _sweep_cost(model)))
        wanted = max(2 * plan.sweeps, min(_ENOUGH_SWEEPS, _SKIPPING_ROW_SWEEPS / cost))
        length = int(min(wanted, left / price, _LONGEST))
        if length < 2 * plan.sweeps:
            break
        plan, left = Plan(length // 4, length, draws), left - price * length
        tasks = {
            key: (model, last.draws[-1], plan, task_rng(seed, "chain", *key, length))
            for key, last in runs.items()
        }
        stage = f"Sampling {plan.sweeps:,} more sweeps, as the chains disagree"
        runs = runner_for(model, plan, runner, components).map(stage, run, tasks)
        posterior = _pooled(list(runs.values()))
    return posterior


def default_sweeps(model: Model) -> int:
    return int(np.clip(_ROW_SWEEPS // _sweep_cost(model), _FEWEST_SWEEPS, _MOST_SWEEPS))


def runner_for(model: Model, plan: Plan, runner: Runner, components: float = 0) -> Runner:
    """`runner`, without its workers if they would take longer to start than they'd save."""
    small = _sweep_cost(model, components) * (plan.warm_up + plan.sweeps) < _WORTH_WORKERS
    return replace(runner, jobs=1) if small else replace(runner, joins=True)


def _sweep_cost(model: Model, components: float = 0) -> float:
    """A row costs 1 for each 128 statistics, and as much again for eight components."""
    statistics = model.family.widths(model.rows.shape[1])[0]
    return len(model.rows) * (max(1, statistics / 128) + components / 8)


def _pooled(runs: list[Run]) -> Posterior:
    by_chain = np.array([[draw.labels for draw in each.draws] for each in runs])
    summaries = [consensus(partitions, partitions[-1])[0] for partitions in by_chain]
    draws = [draw for each in runs for draw in each.draws]
    log_probability = np.array([each.log_probability for each in runs])
    cluster_counts = np.array([each.cluster_counts for each in runs])
    return Posterior(
        partitions=np.concatenate(by_chain),
        priors=np.array([draw.prior for draw in draws]),
        concentrations=np.array([draw.concentration for draw in draws]),
        log_probability=log_probability,
        cluster_counts=cluster_counts,
        agreement={
            "log_probability": chain_agreement(log_probability),
            "num_clusters": chain_agreement(cluster_counts),
        },
        chain_likeness=min((rand_index(*pair) for pair in combinations(summaries, 2)), default=1.0),
        chain_clusters=tuple(int(summary.max()) + 1 for summary in summaries),
        shapes=None if draws[0].shape is None else np.array([draw.shape for draw in draws]),
    )
