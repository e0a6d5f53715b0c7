"""The search for the best sparse graph: several starts, and then iterated local search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from priorscope.covariance.baselines import independent_covariance, shrunk
from priorscope.covariance.likelihood import Likelihood
from priorscope.covariance.scatter import Scatter
from priorscope.forms.sparse.local_search import LEAST_GAIN, LocalSearch
from priorscope.forms.sparse.starts import first_graph, perturbed, ward_clusters
from priorscope.graphs.cluster_graph import Graph
from priorscope.graphs.fisher_scoring import Fit, fit_lengths
from priorscope.numerics.local_search import iterated_local_search

MOST_OBJECTS = 100


@dataclass(frozen=True)
class Effort:
    """How hard to search.

    Attributes
    ----------
    work
        The most operations that one search may spend on 30 objects. No clock is read.
    starts
        The number of clusters in each first graph, as a share of the objects.
    patience
        How many perturbations in a row may gain nothing, for each object.
    searches
        How many independent searches `discover_graph` makes.
    """

    work: float
    starts: tuple[float, ...]
    patience: float
    searches: int

    def budget(self, num_objects: int) -> float:
        return self.work * max(num_objects / 30, 1) ** 2


EFFORTS = {
    "quick": Effort(2.5e9, (0.6,), 0, 1),
    "default": Effort(2e10, (1.0, 0.5, 0.25), 1.5, 2),
    "thorough": Effort(1e11, (1.0, 0.75, 0.5, 0.35, 0.25, 0.1), 10, 4),
}


def search(
    data: Scatter,
    edge_cost: float,
    effort: Effort,
    rng: np.random.Generator,
    starts: Sequence[Graph] = (),
) -> Fit:
    """The best graph found, with its lengths fitted. `starts` replace the usual first graphs."""
    size, budget = data.num_objects, effort.budget(data.num_objects)
    filled = _filled_in(data)
    moments = filled.pairwise_moments()
    if not starts:
        counts = dict.fromkeys(max(round(share * size), 1) for share in effort.starts)
        starts = [first_graph(moments, ward_clusters(moments, count)) for count in counts]
        if not data.complete:
            # A step with missing cells costs as much as many without.
            starts = [search(filled, edge_cost, replace(effort, work=effort.work / 2), rng).graph]
            budget /= 2
    local = LocalSearch(Likelihood(data), edge_cost, budget)
    first = max((local.climb(start) for start in starts), key=local.score)
    best = iterated_local_search(
        [first],
        lambda fit: local.climb(perturbed(fit.graph, moments, rng)),
        local.score,
        rng,
        has_budget=lambda: local.budget > 0,
        least_gain=LEAST_GAIN,
        patience=round(effort.patience * size),
    )
    if effort.patience:
        best = LocalSearch(local.data, edge_cost, budget / 10).climb(best.graph)
    return converged(best.graph, local.data)


def converged(graph: Graph, data: Likelihood) -> Fit:
    """With lengths fitted closely, and without the links whose weight falls to 0."""
    graph = fit_lengths(graph, data, tolerance=1e-5, most_steps=100)[0].graph
    return Fit(graph.keeping(graph.weights > 0), data)


def _filled_in(data: Scatter) -> Scatter:
    """A complete table with about the same information, by EM with no graph."""
    if data.complete:
        return data
    covariance = independent_covariance(data) + 1e-6 * np.eye(data.num_objects)
    share = min(data.num_objects / data.count, 1) / 4
    for _ in range(2):
        covariance = shrunk(data, share, covariance)
    pairs = sum(block.count * len(block.rows) ** 2 for block in data.blocks)
    return Scatter.of_moments(data.completed(covariance) / data.count, pairs / data.num_objects**2)
