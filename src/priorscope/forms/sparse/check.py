"""Whether a sparse graph shows anything: even noise has a best graph."""

from dataclasses import dataclass, field

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.baselines import independent_covariance, shrinkage_covariance
from priorscope.covariance.folds import feature_folds, feature_log_likelihoods, padded_scatter
from priorscope.forms.data import Prepared
from priorscope.forms.sparse.graph import GRAPH
from priorscope.forms.sparse.search import EFFORTS, search
from priorscope.forms.verdict.candidate import Candidate
from priorscope.forms.verdict.evidence import Evidence, Features, Matrix, Raters
from priorscope.forms.verdict.holdout import (
    SHRINKAGE,
    densities_with_baseline,
    likelihood_of,
    standard_error,
)
from priorscope.graphs.baseline_fit import fit_graph, free_lengths
from priorscope.graphs.skeleton import Skeleton
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, kw_only=True)
class Check:
    """The evidence that the objects are related, by the tests that `discover` uses.

    Attributes
    ----------
    structured : bool
    source : str
        What was held out or shuffled: "features", "raters" or "cells".
    explained : float
        The graph's share of the variance between pairs, beyond a baseline that all objects share.
    p_value : float or None
        For the presence of structure in a matrix.
    gain : float or None
        Nats per held-out feature over one cluster, both with that baseline.
    held_out, standard_error : dict
        Nats per held-out feature with no baseline, and the error of each difference from shrinkage.
    """

    structured: bool
    source: str
    explained: float
    p_value: float | None = None
    gain: float | None = None
    held_out: dict[str, float] = field(default_factory=dict)
    standard_error: dict[str, float] = field(default_factory=dict)


def check_graph(
    data: Prepared, skeleton: Skeleton, edge_cost: float, seed: int, runner: Runner
) -> Check:
    """Features are held out, raters are set against each other, and one matrix is shuffled."""
    evidence: Evidence
    scored: dict[str, Floats] = {}
    gain, count, rng = None, data.distinct.count, task_rng(seed, "chance")
    if data.values is not None:
        scored, shared = _hold_out(data.values, edge_cost, seed, runner)
        evidence = Features(data.values, shared)
        gain = evidence.captured([])[GRAPH]
    elif data.has_raters:
        evidence = Raters(data.ratings, count, rng, count_given=False)
    else:
        evidence = Matrix(data.ratings[0], count, rng)
    explained = 0.0
    if evidence.structured:
        fit = fit_graph(evidence.objective, skeleton)
        explained = evidence.explained(Candidate(GRAPH, fit, free_lengths(skeleton)))
    return Check(
        structured=bool(evidence.structured),
        source=evidence.source,
        explained=explained,
        p_value=evidence.p_value,
        gain=gain,
        held_out={name: float(own.mean()) for name, own in scored.items()},
        standard_error={
            name: standard_error(own - scored[SHRINKAGE]) for name, own in scored.items()
        },
    )


def _hold_out(
    values: Floats, edge_cost: float, seed: int, runner: Runner
) -> list[dict[str, Floats]]:
    """Each feature's log density under each model: as scored, and then with a shared baseline."""
    tasks: dict[Key, tuple] = {
        (index,): (values, fold, edge_cost, task_rng(seed, "fold", GRAPH, index))
        for index, fold in enumerate(feature_folds(values.shape[1], seed))
    }
    done = runner.map("Predicting held-out features", _fold, tasks).values()
    return [
        {name: np.concatenate([fold[name] for fold in folds]) for name in folds[0]}
        for folds in zip(*done, strict=True)
    ]


def _fold(
    values: Floats, held_out: Integers, edge_cost: float, rng: np.random.Generator
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    training, test = np.delete(values, held_out, axis=1), values[:, held_out]
    data, objective = padded_scatter(training), likelihood_of(training)
    found = search(data, edge_cost, EFFORTS["quick"], rng)
    scored = {
        GRAPH: found.covariance,
        "independent": independent_covariance(data),
        SHRINKAGE: shrinkage_covariance(training),
    }
    refitted = {GRAPH: fit_graph(objective, found.graph.skeleton).covariance}
    return (
        {name: feature_log_likelihoods(covariance, test) for name, covariance in scored.items()},
        densities_with_baseline(refitted, objective, values, held_out),
    )
