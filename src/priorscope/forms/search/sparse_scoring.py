"""The scores of `scoring` for large forests and rings, estimated without any large matrix."""

from functools import cached_property

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.forms.form import Form
from priorscope.forms.moves import Moves
from priorscope.forms.scoring import NEARNESS_COLUMNS, Scored, Scorer
from priorscope.graphs.fit import cold_start
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.local import screen
from priorscope.graphs.sparse_fit import SparseFit, fit_sparse, scatter_root


class SparseScorer(Scorer):
    """`data` must have no missing cells."""

    tolerance = 5e-3

    def __init__(self, form: Form, data: Scatter, model: GraphModel) -> None:
        super().__init__(form, data, model)
        self.root = scatter_root(data.blocks[0].scatter)

    def score_edges(
        self,
        edges: Integers,
        size: int,
        columns: int,
        start: Floats | None,
        tolerance: float | None = None,
        least: float = -np.inf,
    ) -> "SparseScored":
        start = cold_start(self.problem, edges) if start is None else start
        fit = fit_sparse(self.problem, self.root, edges, start, tolerance or self.tolerance)
        return SparseScored(self, fit, columns)


class SparseScored(Scored):
    """A structure with fitted lengths, and an estimate of its log score."""

    fit: SparseFit

    # Fitting a move takes the cube of the number of objects that it carries.
    largest_group = 100

    @cached_property
    def positions(self) -> Floats:
        return self.fit.means[:, :NEARNESS_COLUMNS].copy()

    def estimate(self, moves: Moves, *, wide: bool) -> tuple[Floats, Floats]:
        """Each move's estimated gain, and the log weights of the edges near the moves."""
        return self.estimate_nearby(moves, wide)[:2]

    def estimate_nearby(self, moves: Moves, wide: bool) -> tuple[Floats, Floats, Integers]:
        """Screen the moves in a small graph of only what they need. Also gives its edges."""
        matrices, edges, changes = self.fit.matrices(*moves, wide)
        log_priors = self.log_priors[self.fit.num_nodes - len(matrices.degree) :]
        gains, log_weights, _ = screen(
            matrices, changes, moves.spans, log_priors, wide, self.cutoff
        )
        return gains, log_weights, edges
