"""Searches as tasks: repeated at one cost of an edge, and carried on to other costs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from priorscope.covariance.scatter import Scatter
from priorscope.forms.sparse.graph import GRAPH
from priorscope.forms.sparse.search import EFFORTS, Effort, search
from priorscope.graphs.cluster_graph import Graph
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

PATH_COSTS = (1.5, 3.0, 6.0, 12.0, 24.0, 96.0)


class Found(NamedTuple):
    """A graph with fitted lengths, which are the same at any cost."""

    graph: Graph
    log_likelihood: float

    def score(self, edge_cost: float) -> float:
        return self.log_likelihood - edge_cost * self.graph.num_edges


def best_at(edge_cost: float, found: Iterable[Found]) -> Found:
    return max(found, key=lambda one: one.score(edge_cost))


def search_repeatedly(
    data: Scatter, edge_cost: float, effort: Effort, seed: int, runner: Runner
) -> list[Found]:
    """What each independent search finds."""
    tasks: dict[Key, tuple] = {
        (index,): (data, edge_cost, effort, task_rng(seed, GRAPH, index))
        for index in range(effort.searches)
    }
    return list(runner.map("Searching for the graph", _search, tasks).values())


def search_path(
    data: Scatter, edge_cost: float, best: Found, seed: int, runner: Runner
) -> dict[float, Found]:
    """The best graph at each cost, by quick searches from the `best` at `edge_cost`.

    Every cost chooses among all the graphs found, so the edges never grow with their cost.
    """
    costs = sorted({*PATH_COSTS, edge_cost})
    tasks: dict[Key, tuple] = {
        (str(cost),): (
            data,
            cost,
            EFFORTS["quick"],
            task_rng(seed, "cost", str(cost)),
            [best.graph],
        )
        for cost in costs
        if cost != edge_cost
    }
    found = [best, *runner.map("Trying other costs", _search, tasks).values()]
    return {cost: best_at(cost, found) for cost in costs}


def _search(
    data: Scatter,
    edge_cost: float,
    effort: Effort,
    rng: np.random.Generator,
    starts: Sequence[Graph] = (),
) -> Found:
    fit = search(data, edge_cost, effort, rng, starts)
    return Found(fit.graph, fit.log_likelihood)
