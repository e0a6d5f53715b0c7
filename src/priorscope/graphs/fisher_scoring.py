"""Maximum-likelihood lengths and σ, by Fisher scoring within bounds.

Changing one edge changes the objects' covariance by t·uuᵀ. Steps are taken in t, in which a strong
link is linear in its length and a weak one in its weight, so both reach their limits in few steps.
The parameters are the objects' edges, then the links, and last the log of the leak.
"""

from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dposv

from priorscope.arrays import Flags, Floats
from priorscope.covariance.likelihood import Likelihood
from priorscope.covariance.matrices import inverse
from priorscope.graphs.cluster_graph import LEAST_SIGMA, Graph
from priorscope.graphs.newton import LENGTH_FLOOR

_LONGEST = 1e6
_LEAKS = (1e-8, LEAST_SIGMA**-2)
# Some lengths can't be told apart, such as the two on the way to an object that is alone.
_LEAST_DAMPING = 1e-6
_MOST_DAMPING = 1e4
# How far one step may go toward an infinite weight or length.
_REACH = 0.9


class Fit:
    """A graph, its log likelihood, and the quadratic model of the likelihood around it."""

    def __init__(self, graph: Graph, data: Likelihood) -> None:
        self.graph, self.data = graph, data
        self.covariance, self.mixed, self.clusters = graph.covariances()
        self.terms = data(self.covariance)
        self.log_likelihood = self.terms.value
        self.links = slice(len(graph.assignments), -1)

    def score(self, edge_cost: float) -> float:
        return self.log_likelihood - edge_cost * self.graph.num_edges

    @property
    def work(self) -> float:
        """Roughly the operations in one step, with the interpreter's overhead."""
        objects, count = (
            len(self.graph.assignments),
            len(self.graph.assignments) + len(self.graph.links),
        )
        patterns = len(self.terms.counts) * (count**2 * (objects + 30) + 1e5)
        return 2e6 + self.data.work + patterns + count**3

    @cached_property
    def moments(self) -> Floats:
        """XXᵀ/M, with any missing cells as this graph expects them."""
        covariance = self.covariance
        return covariance + 2 * covariance @ self.terms.slope @ covariance / self.data.count

    @cached_property
    def directions(self) -> Floats:
        """Each edge's u, (N, E). A longer object's edge adds uuᵀ, and a stronger link takes it."""
        own = np.eye(len(self.covariance)) - self.graph.leak * self.covariance
        return np.concatenate([own, self.across(self.graph.links)], axis=1)

    def across(self, pairs: np.ndarray) -> Floats:
        """The u of a link between each pair of clusters."""
        return self.mixed[:, pairs[:, 0]] - self.mixed[:, pairs[:, 1]]

    @cached_property
    def by_leak(self) -> Floats:
        """The derivative of the covariance by the log of the leak."""
        return -self.graph.leak * (self.covariance @ self.covariance + self.mixed @ self.mixed.T)

    @cached_property
    def slope(self) -> Floats:
        by_covariance, directions = self.terms.slope, self.directions
        slope = np.empty(directions.shape[1] + 1)
        slope[:-1] = (directions * (by_covariance @ directions)).sum(axis=0)
        slope[self.links] *= -1
        slope[-1] = np.vdot(by_covariance, self.by_leak)
        return slope

    @cached_property
    def leak_information(self) -> Floats:
        """The matrix whose product with a change of covariance is its information with the leak."""
        precisions, counts = self.terms.precisions, self.terms.counts
        return (counts[:, None, None] / 2 * (precisions @ self.by_leak @ precisions)).sum(axis=0)

    @cached_property
    def information(self) -> Floats:
        directions, with_leak = self.directions, self.leak_information
        matrix = np.empty((directions.shape[1] + 1,) * 2)
        matrix[:-1, :-1] = self.terms.information(directions, directions)
        matrix[-1, :-1] = matrix[:-1, -1] = (directions * (with_leak @ directions)).sum(axis=0)
        matrix[-1, -1] = np.vdot(with_leak, self.by_leak)
        matrix[self.links] *= -1
        matrix[:, self.links] *= -1
        return matrix

    @cached_property
    def values(self) -> Floats:
        """The objects' lengths and the links' weights."""
        return np.concatenate([self.graph.lengths, self.graph.weights])

    @cached_property
    def saturation(self) -> Floats:
        """Adding d to an edge's value makes t = d/(1 + d·saturation)."""
        leak, clusters, (a, b) = self.graph.leak, self.clusters, self.graph.links.T
        own = leak * (1 - leak * self.covariance.diagonal())
        resistances = clusters[a, a] + clusters[b, b] - 2 * clusters[a, b]
        return np.maximum(np.concatenate([own, resistances]), 1e-12)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest step for each parameter."""
        values, saturation, leak = self.values, self.saturation, self.graph.leak
        down, up = -values, _LONGEST - values
        down[: self.links.start] += LENGTH_FLOOR
        low, high = np.empty((2, len(values) + 1))
        low[:-1] = down / np.maximum(1 + down * saturation, 1e-9)
        high[:-1] = np.minimum(up / (1 + up * saturation), _REACH / saturation)
        low[-1], high[-1] = max(np.log(_LEAKS[0] / leak), -1), min(np.log(_LEAKS[1] / leak), 1)
        return low, high

    @cached_property
    def pinned(self) -> Flags:
        """The parameters that press on a limit."""
        low, high = self.bounds
        return np.where(self.slope < 0, low, -high) >= 0

    @cached_property
    def uncertainty(self) -> Floats:
        """The inverse of the information, with pinned links held.

        An object's length stays free at its floor, which a change to a link often lifts it from.
        """
        free = ~self.pinned
        free[: self.links.start] = True
        matrix = self._damped(_LEAST_DAMPING) * (free * free[:, None]) + np.diag(~free)
        return inverse(matrix)[0] * free

    def loss_at(self, steps: Floats) -> Floats:
        """About what each link alone would lose by its step, once the rest are refitted.

        It is Wald's statistic, bent as the likelihood of one variance is.
        """
        count, variances = self.data.count, self.uncertainty.diagonal()[self.links]
        change = np.abs(steps) * np.sqrt(2 / count / np.maximum(variances, 1e-100))
        return count / 2 * (np.log1p(change) - change / (1 + change))

    def step(self, damping: float) -> tuple[Floats, float]:
        """A step within the bounds, and the gain that it promises."""
        (low, high), matrix = self.bounds, self._damped(damping)
        step, free = np.zeros(len(low)), np.flatnonzero(~self.pinned)
        while len(free):
            rows = matrix[free]
            step[free] = 0
            wanted = dposv(rows[:, free], self.slope[free] - rows @ step)[1]
            step[free] = allowed = np.minimum(np.maximum(wanted, low[free]), high[free])
            inside = allowed == wanted
            if inside.all():
                break
            free = free[inside]
        return step, float(step @ (self.slope - self.information @ step / 2))

    def moved(self, step: Floats) -> Graph:
        graph, first = self.graph, self.links.start
        values = self.values + step[:-1] / (1 - step[:-1] * self.saturation)
        values = np.where(step[:-1] > self.bounds[0][:-1], np.clip(values, 0, _LONGEST), 0)
        lengths = np.maximum(values[:first], LENGTH_FLOOR)
        leak = min(max(graph.leak * float(np.exp(step[-1])), _LEAKS[0]), _LEAKS[1])
        return Graph(graph.assignments, lengths, graph.links, values[first:], leak)

    def _damped(self, damping: float) -> Floats:
        matrix = self.information.copy()
        matrix.flat[:: len(matrix) + 1] = matrix.diagonal() * (1 + damping) + 1e-30
        return matrix


def fit_lengths(
    graph: Graph,
    data: Likelihood,
    *,
    tolerance: float = 1e-7,
    most_steps: int = 500,
    edge_cost: float = 0.0,
    least: float = -np.inf,
) -> tuple[Fit, float]:
    """The fit, and the work that it took. Links may end with weight 0.

    It stops early if its score would not reach `least` even without its weak links.
    """
    fit, damping = Fit(graph, data), 1e-4
    work = fit.work
    for _ in range(most_steps):
        step, gain = fit.step(damping)
        if 0 <= gain < tolerance:
            break
        hope = fit.score(edge_cost) + 2 * gain + 0.5
        if gain > 0 and hope < least:
            weak = edge_cost - fit.loss_at((fit.bounds[0] - step)[fit.links])
            if hope + weak[(weak > 0) & (fit.graph.weights > 0)].sum() < least:
                break
        trial = fit
        if gain > 0:
            # Rounding can leave a step to the limits with no definite covariance.
            with suppress(np.linalg.LinAlgError):
                trial = Fit(fit.moved(step), data)
        work += fit.work
        achieved = trial.log_likelihood - fit.log_likelihood
        if achieved > 0:
            fit = trial
        if achieved > max(gain, 0) / 4:
            damping = max(damping / 10, _LEAST_DAMPING)
        else:
            damping = max(10 * damping, 1e-2)
        if damping > _MOST_DAMPING:
            break
    return fit, work
