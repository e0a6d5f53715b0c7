"""Sparse graphs of no fixed form (Lake, Lawrence and Tenenbaum, 2018), as a prior."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError, Option, choose
from priorscope.forms.duplicates import merge_duplicates
from priorscope.forms.sparse.graph import EDGE_COST, GRAPH, require_edge_cost
from priorscope.forms.sparse.search import EFFORTS, MOST_OBJECTS, search
from priorscope.graphs.cluster_graph import Graph
from priorscope.graphs.graph import GraphModel

_DRAWN_SIGMA = 4.0


@dataclass(frozen=True, kw_only=True)
class SparseGraphPrior:
    """Its estimate is the covariance of the graph with the best score at `edge_cost`.

    That score has no prior on lengths, so draws follow a convention: any number of clusters is
    equally likely, each has two links on average, lengths are as in the forms, and σ is 4.
    """

    edge_cost: float = EDGE_COST
    effort: str = "default"

    def __post_init__(self) -> None:
        require_edge_cost(self.edge_cost)
        choose("effort", self.effort, EFFORTS)

    @property
    def name(self) -> str:
        return GRAPH

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        draws = np.array([_draw(num_objects, rng).covariances()[0] for _ in range(count)])
        draws = draws.reshape(count, num_objects, num_objects)
        return (draws + draws.transpose(0, 2, 1)) / 2

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        self.require_room(data.num_objects)
        distinct, rows = merge_duplicates(data)
        effort = choose("effort", self.effort, EFFORTS)
        covariance = search(distinct, self.edge_cost, effort, rng).covariance[np.ix_(rows, rows)]
        return (covariance + covariance.T) / 2

    def require_room(self, num_objects: int) -> None:
        if num_objects > MOST_OBJECTS:
            raise InputError(
                f"The sparse graph takes up to {MOST_OBJECTS} objects, and there are "
                f"{num_objects:,}. Keep fewer with ",
                Option("objects"),
                ".",
            )


def _draw(num_objects: int, rng: np.random.Generator) -> Graph:
    size = int(rng.integers(1, num_objects + 1))
    assignments = rng.permutation(
        np.r_[np.arange(size), rng.integers(size, size=num_objects - size)]
    )
    links = np.argwhere(np.triu(rng.random((size, size)) * (size - 1) < 2, 1))
    lengths = rng.exponential(GraphModel().mean_length, num_objects + len(links))
    return Graph(
        assignments, lengths[:num_objects], links, 1 / lengths[num_objects:], _DRAWN_SIGMA**-2
    )
