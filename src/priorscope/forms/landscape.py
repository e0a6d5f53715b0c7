"""Scores of one form's structures on one data set: exact, and estimated for nearby structures."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import ClassVar

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.forms.form import Form
from priorscope.forms.skeleton import Move, Skeleton
from priorscope.graphs.fit import Fit, fit_lengths
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.local import screen
from priorscope.graphs.posterior import expected_scatter, make_problem
from priorscope.graphs.surroundings import Surroundings, survey

# Making and screening one move, in the units of `Fit.work`.
_WORK_PER_MOVE = 1.5e4


class Landscape:
    """`work` adds up what has been spent, so that a search can stop without reading a clock."""

    def __init__(self, form: Form, data: Scatter, model: GraphModel) -> None:
        self.form, self.data, self.model = form, data, model
        self.problem = make_problem(data, model)
        self.work = 0.0
        self._log_priors = np.empty(0)

    def of_form(self, form: Form) -> "Landscape":
        """The same data under another form, without a second copy of them."""
        other = copy(self)
        other.form, other._log_priors = form, np.empty(0)
        return other

    def log_priors(self, most_nodes: int) -> Floats:
        """The log prior by the number of nodes, objects included, up to at least `most_nodes`."""
        if len(self._log_priors) <= most_nodes:
            objects, cost = self.data.num_objects, self.model.size_cost
            counts = range(-objects, 2 * most_nodes - objects)
            self._log_priors = np.array([self.form.log_prior(objects, k, cost) for k in counts])
        return self._log_priors

    def score(
        self, skeleton: Skeleton, start: Floats | None = None, tolerance: float = 1e-6
    ) -> "Scored":
        fit = fit_lengths(self.problem, skeleton.edges, start, tolerance=tolerance)
        self.work += fit.work + 3 * _WORK_PER_MOVE
        log_prior = self.log_priors(fit.num_nodes)[fit.num_nodes]
        return Scored(self, skeleton, fit, float(fit.log_evidence + log_prior))


@dataclass(frozen=True, eq=False)
class Scored:
    """A structure with fitted lengths and its exact log score."""

    landscape: Landscape
    skeleton: Skeleton
    fit: Fit
    log_score: float

    largest_group: ClassVar[float] = np.inf

    @cached_property
    def surroundings(self) -> Surroundings:
        """Missing cells take their expected values here, which keeps the gradient exact."""
        landscape, fit = self.landscape, self.fit
        landscape.work += fit.work / 5
        complete = landscape.data.complete
        problem = fit.problem if complete else make_problem(self.completed_data(), landscape.model)
        return survey(problem, fit.edges, fit.num_nodes, fit.point)

    def completed_data(self) -> Scatter:
        """The data with missing cells filled in by this structure, uncertainty included."""
        fit, count = self.fit, self.landscape.data.count
        scatter = expected_scatter(fit.problem, fit.edges, fit.num_nodes, fit.point)
        return Scatter.of_moments(scatter / count, count)

    def scatter_among(self, nodes: Sequence[int]) -> Floats:
        """The scatter of these nodes' conditional means."""
        return self.surroundings.means.take(nodes, 0).take(nodes, 1)

    def nearest(self, group: Sequence[int], count: int) -> list[int]:
        """The cluster nodes whose features are most like the group's, nearest first."""
        distances = self._distances
        own = distances[group[0]] if len(group) == 1 else distances.take(group, 0).sum(axis=0)
        return list((own.argsort(kind="stable")[:count] + self.skeleton.nodes.start).tolist())

    @cached_property
    def _distances(self) -> Floats:
        """From each node to each cluster node, squared, less a term that is the same in a row."""
        scatter, first = self.surroundings.means, self.skeleton.nodes.start
        return scatter.diagonal()[first:] - 2 * scatter[:, first:]

    def estimate(self, moves: list[Move], *, wide: bool) -> tuple[Floats, Floats]:
        """Each move's estimated gain, and the log weights that `after` starts from."""
        changes, stops = encoded(moves)
        extent = sum((stop - start + 12 * wide) ** 2 for start, stop in pairwise(stops.tolist()))
        per_move = _WORK_PER_MOVE * self.landscape.form.difficulty
        self.landscape.work += per_move * (2 + len(moves)) + 50 * extent
        log_priors = self.landscape.log_priors(2 * self.fit.num_nodes + 2)
        return screen(self.surroundings, changes, stops, log_priors, wide)

    def after(self, move: Move, log_weights: Floats) -> tuple["Scored", dict[int, int]]:
        """Make a move and refit every length. Also gives each surviving node's new number."""
        skeleton, sources, numbers = move.apply()
        start = np.concatenate([log_weights[sources], self.fit.point[len(self.fit.edges) :]])
        return self.landscape.score(skeleton, start), numbers


def encoded(moves: list[Move]) -> tuple[Integers, Integers]:
    """The moves as `screen` takes them."""
    changes, stops = [], [0]
    for move in moves:
        changes.append(len(move.cut))
        changes.extend(chain(*move.cut, *move.joined))
        stops.append(len(changes))
    return np.array(changes, np.int64), np.array(stops, np.int64)
