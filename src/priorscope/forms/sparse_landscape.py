"""The scores of `landscape` for large forests and rings, estimated without any large matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.forms.form import Form
from priorscope.forms.landscape import Landscape, Scored, encoded
from priorscope.forms.skeleton import Move, Pair, Skeleton
from priorscope.graphs.fit import cold_start
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.local import screen
from priorscope.graphs.sparse_fit import SparseFit, fit_sparse, scatter_root

ROUGH_TOLERANCE = 5e-3
# The strongest components are enough to tell which nodes are near.
_NEARNESS_COLUMNS = 100


class SparseLandscape(Landscape):
    """`data` must have no missing cells."""

    def __init__(self, form: Form, data: Scatter, model: GraphModel) -> None:
        super().__init__(form, data, model)
        self.root = scatter_root(data.blocks[0].scatter)

    def score(
        self, skeleton: Skeleton, start: Floats | None = None, tolerance: float = ROUGH_TOLERANCE
    ) -> "SparseScored":
        start = cold_start(self.problem, skeleton.edges) if start is None else start
        fit = fit_sparse(self.problem, self.root, skeleton.edges, start, tolerance)
        log_prior = self.log_priors(fit.num_nodes)[fit.num_nodes]
        return SparseScored(self, skeleton, fit, float(fit.log_evidence + log_prior))


@dataclass(frozen=True, eq=False)
class SparseScored(Scored):
    """A structure with fitted lengths, and an estimate of its log score."""

    landscape: SparseLandscape
    fit: SparseFit

    # Fitting a move takes the cube of the number of objects that it carries.
    largest_group = 100

    def scatter_among(self, nodes: Sequence[int]) -> Floats:
        rows = self.fit.means[list(nodes)]
        return rows @ rows.T

    def nearest(self, group: Sequence[int], count: int) -> list[int]:
        leading, squares = self._leading
        first = self.skeleton.nodes.start
        centre = leading[group[0]] if len(group) == 1 else leading[list(group)].mean(axis=0)
        distances = squares[first:] - leading[first:] @ (2 * centre)
        some = distances.argpartition(min(count, len(distances)) - 1)[:count]
        return list((some[distances[some].argsort(kind="stable")] + first).tolist())

    def estimate(self, moves: list[Move], *, wide: bool) -> tuple[Floats, Floats]:
        """As for `Scored`, but the log weights are those of the edges near the moves alone."""
        return self._screen(moves, wide)[:2]

    def estimate_with_weights(
        self, moves: list[Move]
    ) -> tuple[Floats, Callable[[int], dict[Pair, float]]]:
        """Each move's gain, and a way to get the log weights of the edges that it changes."""
        gains, points, edges = self._screen(moves, True)

        def log_weights(index: int) -> dict[Pair, float]:
            old, new = np.split(points[index], [len(edges)])
            changed = np.flatnonzero(old != self.fit.point[edges])
            refitted = {self.skeleton.pairs[edges[i]]: old[i] for i in changed}
            return refitted | dict(zip(moves[index].joined, new, strict=False))

        return gains, log_weights

    def after_all(
        self, move: Move, log_weights: dict[Pair, float]
    ) -> tuple["SparseScored", dict[int, int]]:
        """As `after`, given the log weights of the edges that are new or changed."""
        old = zip(self.skeleton.pairs, self.fit.point, strict=False)
        start = [*(log_weights.get(edge, x) for edge, x in old), *map(log_weights.get, move.joined)]
        state, numbers = self.after(move, np.array(start))
        assert isinstance(state, SparseScored)
        return state, numbers

    def _screen(self, moves: list[Move], wide: bool) -> tuple[Floats, Floats, Integers]:
        """Screen the moves in a small graph of only the nodes and edges that they need."""
        changes, stops = encoded(moves)
        around, edges = self.fit.surroundings(changes, stops, wide)
        size = self.fit.num_nodes
        log_priors = self.landscape.log_priors(2 * size + 2)[size - len(around.degree) :]
        return *screen(around, changes, stops, log_priors, wide), edges

    @cached_property
    def _leading(self) -> tuple[np.ndarray, np.ndarray]:
        leading = self.fit.means[:, :_NEARNESS_COLUMNS].astype(np.float32)
        return leading, (leading**2).sum(axis=1)
