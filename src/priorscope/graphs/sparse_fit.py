"""Fitting the lengths of a large forest or ring, with no matrix over all its nodes.

The posterior is that of `posterior`. Laplace's volume is taken from the Hessian's diagonal alone,
so the evidence here only guides a search, and is never reported.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from priorscope.arrays import Floats, Integers
from priorscope.graphs.contraction import (
    Contraction,
    SparseFactor,
    conditional_means,
    contract,
    covariance_among,
    factorise,
)
from priorscope.graphs.fit import Fit
from priorscope.graphs.fit_matrices import FitMatrices
from priorscope.graphs.local import WIDEST_NODE
from priorscope.graphs.newton import CEILING
from priorscope.graphs.posterior import Problem, add_derivatives, to_log_scale, unpack
from priorscope.numerics.jit import kernel

_MOST_STEPS = 300
_SKETCH_COLUMNS = 32


@dataclass(frozen=True, eq=False)
class SparseFit(Fit):
    """A `Fit` that can describe any few of its nodes quickly. `root` is from `scatter_root`."""

    root: Floats
    plan: Contraction

    @cached_property
    def _solved(self) -> tuple[SparseFactor, SparseFactor, Floats, Floats]:
        return _solve(self.problem, self.root, self.edges, self.plan, self.point)[:4]

    @property
    def means(self) -> Floats:
        """Rows whose products are the scatter of the nodes' conditional means."""
        return self._solved[2]

    def matrices(
        self, changes: Integers, spans: Integers, wide: bool
    ) -> tuple[FitMatrices, Integers, Integers]:
        """What `screen` needs for these changes, the edges in it, and the changes renumbered."""
        prior, given, means, leak = self._solved
        nodes, edges, ends, degree, local = _extract(
            self.edges, *self._incidence, changes, spans, wide
        )
        rows, objects = means[nodes], int(nodes.searchsorted(len(self.root)))
        point, count, length = self.point[edges], self.problem.counts[0], self.problem.mean_length
        blocks = (
            covariance_among(self.plan, prior, nodes),
            covariance_among(self.plan, given, nodes),
            rows @ rows.T,
        )
        curvature, between = _curvature(*blocks, point, ends, count, length)
        matrices = FitMatrices(
            *blocks, curvature, point, ends, between, degree, objects, count, length, leak[-1]
        )
        return matrices, edges, local

    @cached_property
    def _incidence(self) -> tuple[Integers, Integers]:
        """Node i's edges are `incident[starts[i]:starts[i + 1]]`."""
        ends = self.edges.ravel()
        return np.append(0, np.bincount(ends).cumsum()), ends.argsort(kind="stable") // 2


def scatter_root(scatter: Floats) -> Floats:
    """R with RRᵀ = `scatter` in few columns, strongest first.

    A multiple of the identity would make R square. If it is all that does, random signs stand in.
    """
    spread, axes = np.linalg.eigh(scatter)
    floor = max(spread[0], 0.0)
    kept = np.flatnonzero(spread - floor > 1e-10 * spread[-1])[::-1]
    if len(kept) + _SKETCH_COLUMNS >= len(scatter):
        return np.ascontiguousarray((axes * np.sqrt(spread.clip(0)))[:, ::-1])
    columns = _SKETCH_COLUMNS if floor > 1e-10 * spread[-1] else 0
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(scatter), columns))
    parts = [
        axes[:, kept] * np.sqrt(spread[kept] - floor),
        signs * np.sqrt(floor / _SKETCH_COLUMNS),
    ]
    return np.ascontiguousarray(np.hstack(parts))


def fit_sparse(
    problem: Problem, root: Floats, edges: Integers, start: Floats, tolerance: float
) -> SparseFit:
    """Climb by L-BFGS, until no parameter alone could gain `tolerance`."""
    size = int(edges.max()) + 1
    plan = contract(edges, size, len(root))
    assert len(plan.order) == size, "Only a forest or a ring can be contracted."
    start = np.minimum(start, CEILING)
    # Parameters are scaled to unit curvature, so that one step size suits them all.
    widths = log_posterior(problem, root, edges, plan, start)[2] ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        point = np.clip(start + widths * scaled, -CEILING, CEILING)
        value, slope, _ = log_posterior(problem, root, edges, plan, point)
        return -value, -slope * widths * (np.abs(point) < CEILING)

    options = {"maxiter": _MOST_STEPS, "gtol": np.sqrt(2 * tolerance), "ftol": 0}
    found = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    point = np.clip(start + widths * found.x, -CEILING, CEILING)
    value, _, curvature = log_posterior(problem, root, edges, plan, point)
    evidence = value + np.log(2 * np.pi / curvature).sum() / 2
    return SparseFit(problem, edges, size, point, value, evidence, 0.0, root, plan)


def log_posterior(
    problem: Problem, root: Floats, edges: Integers, plan: Contraction, point: Floats
) -> tuple[float, Floats, Floats]:
    """Its value, its gradient, and the diagonal of its Fisher information."""
    prior, given, means, leak, weights = _solve(problem, root, edges, plan, point)
    count = problem.counts[0]
    before, after, observed = _across(edges, plan, prior.loadings, given.loadings, means)
    slope = weights * (count * (before - after) - observed) / 2
    information = count * (weights * (before - after)) ** 2 / 2
    leaky = np.flatnonzero(leak)
    moments = leak[leaky] @ np.einsum("ij,ij->i", means[leaky], means[leaky])
    if not problem.sigma:
        unknown = leak[leaky] @ (prior.loadings[leaky] ** 2 - given.loadings[leaky] ** 2).sum(
            axis=1
        )
        slope = np.append(slope, moments - count * unknown)
        information = np.append(information, 2 * count * unknown)
    value = count * (prior.log_det - given.log_det - len(root) * np.log(2 * np.pi))
    value = (value - weights @ observed - moments) / 2
    pull = np.exp(-point) / problem.mean_length
    value -= (point + pull + np.log(problem.mean_length)).sum()
    return float(value), slope + pull - 1, information + pull + 1


def _solve(
    problem: Problem, root: Floats, edges: Integers, plan: Contraction, point: Floats
) -> tuple[SparseFactor, SparseFactor, Floats, Floats, Floats]:
    weights, leak = unpack(problem, edges, len(plan.order), point)
    prior, given = factorise(plan, weights, leak, 0), factorise(plan, weights, leak, len(root))
    return prior, given, conditional_means(plan, given, weights, root), leak, weights


@kernel
def _across(
    edges: Integers, plan: Contraction, prior: Floats, given: Floats, means: Floats
) -> tuple[Floats, Floats, Floats]:
    """G, C and B of `posterior` across each edge. Of its two ends, one is the other's ancestor."""
    before, after, observed = np.zeros(len(edges)), np.zeros(len(edges)), np.zeros(len(edges))
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        for level in range(max(plan.depth[a], plan.depth[b]) + 1):
            before[edge] += (prior[a, level] - prior[b, level]) ** 2
            after[edge] += (given[a, level] - given[b, level]) ** 2
        total = 0.0
        for column in range(means.shape[1]):
            total += (means[a, column] - means[b, column]) ** 2
        observed[edge] = total
    return before, after, observed


@kernel
def _extract(
    edges: Integers,
    starts: Integers,
    incident: Integers,
    changes: Integers,
    spans: Integers,
    wide: bool,
) -> tuple[Integers, Integers, Integers, Integers, Integers]:
    """The nodes and edges that changes may refit; and in those, the ends, degrees and changes."""
    size = len(starts) - 1
    has_node, has_edge = np.zeros(size, np.bool_), np.zeros(len(edges), np.bool_)
    for index in range(len(spans)):
        start = spans[index, 0] + 1
        for place in range(start, spans[index, 1]):
            node = changes[place]
            if node >= size:
                continue
            has_node[node] = True
            # A cut edge is listed under its lower end, so an object's is found at once.
            cut = place - start < 2 * changes[start - 1] and (place - start) % 2 == 0
            few = starts[node + 1] - starts[node] <= (WIDEST_NODE if wide else 1)
            for edge in incident[starts[node] : starts[node + 1] if few or cut else 0]:
                if few or edges[edge, 0] + edges[edge, 1] == node + changes[place + 1]:
                    has_edge[edge] = has_node[edges[edge, 0]] = has_node[edges[edge, 1]] = True
    nodes, kept = has_node.nonzero()[0], has_edge.nonzero()[0]
    number, degree = np.empty(size, np.int64), np.zeros(len(nodes), np.int64)
    for i, node in enumerate(nodes):
        number[node], degree[i] = i, starts[node + 1] - starts[node]
    local = np.empty(len(changes), np.int64)
    for index in range(len(spans)):
        local[spans[index, 0]] = changes[spans[index, 0]]
        for place in range(spans[index, 0] + 1, spans[index, 1]):
            node = changes[place]
            local[place] = number[node] if node < size else len(nodes) + node - size
    ends = np.zeros((len(kept), 2), np.int64)
    for i, edge in enumerate(kept):
        ends[i, 0], ends[i, 1] = number[edges[edge, 0]], number[edges[edge, 1]]
    return nodes, kept, ends, degree, local


@kernel
def _curvature(
    prior: Floats,
    given: Floats,
    means: Floats,
    point: Floats,
    edges: Integers,
    count: float,
    mean_length: float,
) -> tuple[Floats, Integers]:
    """These edges' block of the negative Hessian, and the edge between each pair of nodes."""
    size, no_leak = len(prior), np.zeros(len(prior))
    slope, curvature = np.zeros(len(edges)), np.zeros((len(edges), len(edges)))
    add_derivatives(edges, no_leak, given, means, count, slope, curvature)
    add_derivatives(edges, no_leak, prior, np.zeros((size, size)), -count, slope, curvature)
    to_log_scale(point, np.exp(point), mean_length, slope, curvature)
    between = np.full((size, size), -1)
    for edge in range(len(edges)):
        between[edges[edge, 0], edges[edge, 1]] = between[edges[edge, 1], edges[edge, 0]] = edge
    return curvature, between
