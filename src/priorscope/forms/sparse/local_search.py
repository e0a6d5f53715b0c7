"""Local search over sparse graphs."""

from collections.abc import Hashable

import numpy as np

from priorscope.covariance.likelihood import Likelihood
from priorscope.forms.sparse.moves import promising_moves
from priorscope.graphs.cluster_graph import Graph
from priorscope.graphs.fisher_scoring import Fit, fit_lengths

LEAST_GAIN = 0.02
_TOLERANCE = 0.005
_MOST_STEPS = 25
# Listing the moves takes about as long as this many steps of a fit.
_STEPS_PER_LISTING = 4


class LocalSearch:
    """Takes the first move that gains, until none does or the `budget` of operations is spent.

    A move that failed is not tried again until its clusters or their neighbours change.
    """

    def __init__(self, data: Likelihood, edge_cost: float, budget: float) -> None:
        self.data, self.edge_cost, self.budget = data, edge_cost, budget
        self.failed: set[Hashable] = set()

    def score(self, fit: Fit) -> float:
        return fit.score(self.edge_cost)

    def climb(self, graph: Graph) -> Fit:
        fit = self.settle(graph)
        while self.budget > 0:
            better = self._improve(fit)
            if better is None:
                break
            fit = better
        return fit

    def settle(self, graph: Graph, least: float = -np.inf) -> Fit:
        """Fit a graph, and cut the links that don't pay. Give up if `least` is out of reach."""
        fit = self._fit(graph, least)
        while len(fit.graph.links):
            present = fit.graph.weights > 0
            losses = np.where(present, fit.loss_at(fit.bounds[0][fit.links]), np.inf)
            savings = np.maximum(self.edge_cost - losses, 0)
            if not savings.any() or self.score(fit) + savings.sum() < least:
                break
            present[losses.argmin()] = False
            pruned = self._fit(fit.graph.keeping(present), max(least, self.score(fit)))
            if self.score(pruned) <= self.score(fit):
                break
            fit = pruned
        if self.score(fit) < least or fit.graph.weights.all():
            return fit
        return Fit(fit.graph.keeping(fit.graph.weights > 0), self.data)

    def _fit(self, graph: Graph, least: float) -> Fit:
        fit, work = fit_lengths(
            graph,
            self.data,
            tolerance=_TOLERANCE,
            most_steps=_MOST_STEPS,
            edge_cost=self.edge_cost,
            least=least,
        )
        self.budget -= work
        return fit

    def _improve(self, fit: Fit) -> Fit | None:
        least, contexts = self.score(fit) + LEAST_GAIN, _contexts(fit.graph)
        self.budget -= _STEPS_PER_LISTING * (fit.work - self.data.work)
        for move in promising_moves(fit, self.edge_cost):
            key = (move.edit, move.objects, *(contexts[cluster] for cluster in move.clusters))
            if key in self.failed:
                continue
            trial = self.settle(move.edit(fit.graph, *move.arguments), least)
            if self.score(trial) >= least:
                return trial
            self.failed.add(key)
            if self.budget <= 0:
                break
        return None


def _contexts(graph: Graph) -> list[Hashable]:
    """Each cluster's members and its neighbours', which outlast the clusters' numbers."""
    members = [0] * graph.size
    for member, cluster in enumerate(graph.assignments.tolist()):
        members[cluster] |= 1 << member
    adjacent = [0] * graph.size
    for a, b in graph.links.tolist():
        adjacent[a] |= members[b]
        adjacent[b] |= members[a]
    return list(zip(members, adjacent, strict=True))
