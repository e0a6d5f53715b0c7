"""Whether a sparse graph shows anything: even noise has a best graph."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.folds import NUM_FOLDS, padded_scatter
from priorscope.covariance.matrices import correlation_of
from priorscope.covariance.pairs import Pairs
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.similarity import as_moments
from priorscope.forms.data import Prepared
from priorscope.forms.sparse.graph import GRAPH
from priorscope.forms.sparse.search import EFFORTS, search
from priorscope.forms.verdict.fitting import Dissimilarities
from priorscope.forms.verdict.folds import over_folds
from priorscope.forms.verdict.judge import compared
from priorscope.forms.verdict.trees import fit_nothing
from priorscope.forms.verdict.units import Features, Units
from priorscope.selection.comparison import NOTHING, HeldOutComparison
from priorscope.selection.folds import held_out_splits
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, kw_only=True)
class Check:
    """Whether a graph predicts held-out data better than no structure does.

    Attributes
    ----------
    structured : bool
    explained : float
        The graph's share of the variance between pairs, beyond the baseline.
    comparison : HeldOutComparison or None
        A result that an earlier release saved has none, and keeps its own keys in `retired`.
    """

    structured: bool
    explained: float
    comparison: HeldOutComparison | None
    retired: dict[str, Any] = field(default_factory=dict)


def check_graph(
    data: Prepared, units: Units, covariance: Floats, edge_cost: float, seed: int, runner: Runner
) -> Check:
    """Each fold is searched afresh. `covariance` is that of the graph of all the data."""
    splits = held_out_splits(units.origins, NUM_FOLDS, task_rng(seed, "folds"))
    losses = over_folds(partial(_fold_losses, data, units, edge_cost), splits, seed, runner)
    comparison = compared(units, {NOTHING: 0, GRAPH: 1}, losses, seed)
    similarities = -units.dissimilarities(units.every)
    explained = Pairs(~np.isnan(similarities)).explained(
        similarities, _correlation(data, covariance)
    )
    return Check(
        structured=comparison.structured,
        explained=explained if comparison.structured else 0.0,
        comparison=comparison,
    )


def _fold_losses(
    data: Prepared,
    units: Units,
    edge_cost: float,
    training: Integers,
    held_out: Integers,
    rng: np.random.Generator,
) -> Floats:
    """The graph adds a multiple of its correlations to what no structure predicts."""
    observed = units.dissimilarities(training)
    scatter = _scatter(data, units, training)
    correlation = _correlation(data, search(scatter, edge_cost, EFFORTS["quick"], rng).covariance)
    plain = fit_nothing(Dissimilarities(observed, rng, units.unrelated)).predicted(levelled=True)
    pattern = Pairs.every(units.size).beyond_baseline(correlation)
    given = Pairs(~np.isnan(observed)).given
    slope = np.vdot(pattern[given], (observed - plain)[given]) / (
        np.sum(pattern[given] ** 2) + 1e-12
    )
    graph = plain + slope * pattern
    return units.all_losses([(plain, plain), (graph, graph)], held_out)


def _scatter(data: Prepared, units: Units, training: Integers) -> Scatter:
    """The training units of the distinct objects, as the search takes them."""
    if isinstance(units, Features):
        return padded_scatter(units.values[np.ix_(data.firsts, training)])
    similarities = units.similarities(training)[np.ix_(data.firsts, data.firsts)]
    np.fill_diagonal(similarities, data.distinct.pairwise_moments().diagonal())
    table = replace(data.table, values=similarities, kind="similarity", raters=None)
    return Scatter.of_moments(as_moments(table)[0], data.distinct.count)


def _correlation(data: Prepared, covariance: Floats) -> Floats:
    """Over every object, from the distinct objects' covariance."""
    return correlation_of(covariance)[np.ix_(data.rows, data.rows)]
