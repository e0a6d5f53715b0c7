"""Scores of one form's structures on one data set: exact, and estimated for nearby structures."""

from copy import copy
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.forms.adjacency import Adjacency, adjacency, fingerprint
from priorscope.forms.form import Form
from priorscope.forms.layouts import numbered
from priorscope.forms.moves import apply_move
from priorscope.graphs.fit import Fit, curvature_at, fit_lengths
from priorscope.graphs.fit_matrices import FitMatrices, fit_matrices
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.posterior import expected_scatter, make_problem
from priorscope.graphs.skeleton import Layout, Skeleton
from priorscope.graphs.sparse_fit import scatter_root

# The strongest components are enough to tell which nodes are near.
NEARNESS_COLUMNS = 100
# What a step of the search costs outside its kernels, in the units of `Fit.work`.
WORK_PER_CALL = 2e4
_ROUGH_ERRORS = 8


class Candidate(NamedTuple):
    """A structure one move away, not yet fitted. `apply_move` explains the fields."""

    edges: Integers
    log_weights: Floats
    numbers: Integers
    num_nodes: int
    columns: int
    fingerprint: int


class Scorer:
    """`work` adds up what has been spent, so that a search can stop without reading a clock."""

    tolerance: ClassVar[float] = 1e-5

    def __init__(self, form: Form, data: Scatter, model: GraphModel) -> None:
        self.form, self.data, self.model = form, data, model
        self.problem = make_problem(data, model)
        self.work = 0.0
        self._log_priors = np.empty(0)

    def of_form(self, form: Form) -> "Scorer":
        """The same data under another form, without a second copy of them."""
        other = copy(self)
        other.form, other._log_priors = form, np.empty(0)
        return other

    def log_priors(self, most_nodes: int) -> Floats:
        """The log prior by the number of nodes, objects included, up to at least `most_nodes`."""
        if len(self._log_priors) <= most_nodes:
            objects = self.data.num_objects
            counts = np.arange(-objects, 2 * most_nodes - objects)
            self._log_priors = self.form.log_prior(objects, counts, self.model.size_cost)
        return self._log_priors

    @cached_property
    def positions(self) -> Floats:
        """The objects as points, about as far apart as their features are."""
        return scatter_root(self.data.pairwise_moments())[:, :NEARNESS_COLUMNS].copy()

    def score(
        self, skeleton: Skeleton, start: Floats | None = None, tolerance: float | None = None
    ) -> "Scored":
        """Fit a structure's lengths from `start`: log weights, then log σ if it is inferred."""
        columns = len(skeleton.layout[0]) if skeleton.layout else 0
        return self.score_edges(skeleton.edges, skeleton.nodes.stop, columns, start, tolerance)

    def score_edges(
        self,
        edges: Integers,
        size: int,
        columns: int,
        start: Floats | None,
        tolerance: float | None = None,
        least: float = -np.inf,
    ) -> "Scored":
        """As `score`. A score that will not reach `least` is left rough."""
        tolerance, least = tolerance or self.tolerance, least - self.log_priors(size)[size]
        fit = fit_lengths(self.problem, edges, start, tolerance=tolerance, size=size, least=least)
        self.work += fit.work + WORK_PER_CALL
        return Scored(self, fit, columns)


class Scored:
    """A structure with fitted lengths and its exact log score."""

    # The most objects that one move may carry.
    largest_group: ClassVar[int] = 10**6

    def __init__(self, scorer: Scorer, fit: Fit, columns: int) -> None:
        self.scorer, self.fit, self.columns = scorer, fit, columns
        self.log_priors = scorer.log_priors(2 * fit.num_nodes + 2)
        self.log_score = fit.log_evidence + float(self.log_priors[fit.num_nodes])

    @cached_property
    def skeleton(self) -> Skeleton:
        objects, columns, edges = self.scorer.data.num_objects, self.columns, self.fit.edges
        layout: Layout = ()
        if columns:
            layout = numbered((self.fit.num_nodes - objects) // columns, columns, objects)
        return Skeleton(edges[:objects, 1].tolist(), edges[objects:].tolist(), layout)

    @cached_property
    def graph(self) -> Adjacency:
        fit = self.fit
        return adjacency(fit.edges, self.scorer.data.num_objects, fit.num_nodes, self.columns)

    @cached_property
    def fingerprint(self) -> int:
        """The same for two structures that differ only in how their nodes are numbered."""
        return fingerprint(self.fit.edges, self.scorer.data.num_objects, self.fit.num_nodes)

    @cached_property
    def _matrices_and_positions(self) -> tuple[FitMatrices, Floats]:
        """Missing cells take their expected values here, which keeps the gradient exact."""
        scorer, fit = self.scorer, self.fit
        scorer.work += fit.work / 5
        complete = scorer.data.complete
        problem = fit.problem if complete else make_problem(self.completed_data(), scorer.model)
        at = problem, fit.edges, fit.num_nodes, fit.point
        return fit_matrices(*at, curvature_at(*at), scorer.positions)

    @property
    def matrices(self) -> FitMatrices:
        return self._matrices_and_positions[0]

    @property
    def positions(self) -> Floats:
        """Each node's conditional mean, as a point."""
        return self._matrices_and_positions[1]

    @property
    def screening_error(self) -> float:
        """A close estimate's error. It grows with the data, as all of the likelihood does."""
        return 1 + self.scorer.data.count / 250

    @property
    def cutoff(self) -> float:
        """A move whose rough estimate is below this is not worth a closer look."""
        return -_ROUGH_ERRORS * self.screening_error

    def completed_data(self) -> Scatter:
        """The data with missing cells filled in by this structure, uncertainty included."""
        fit, count = self.fit, self.scorer.data.count
        scatter = expected_scatter(fit.problem, fit.edges, fit.num_nodes, fit.point)
        return Scatter.of_moments(scatter / count, count)

    def moved(self, changes: Integers, span: Integers, log_weights: Floats) -> Candidate:
        objects = self.scorer.data.num_objects
        edges, start, numbers, size, columns = apply_move(
            self.fit.edges, objects, self.columns, changes, span, log_weights
        )
        return Candidate(edges, start, numbers, size, columns, fingerprint(edges, objects, size))

    def refitted(self, candidate: Candidate, least: float = -np.inf) -> "Scored":
        start, sigma = candidate.log_weights, self.fit.point[len(self.fit.edges) :]
        start = np.concatenate((start, sigma)) if len(sigma) else start
        state = self.scorer.score_edges(
            candidate.edges, candidate.num_nodes, candidate.columns, start, least=least
        )
        state.fingerprint = candidate.fingerprint
        return state
