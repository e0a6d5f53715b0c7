"""Fitting a graph's lengths, and integrating over them by Laplace's method."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.graph import leaky_covariance
from priorscope.graphs.newton import advance, newton_step
from priorscope.graphs.posterior import Problem, log_posterior, unpack
from priorscope.numerics.jit import kernel

_MOST_STEPS = 200
# Compiled calls can't be interrupted, so each is kept to about this much work.
_WORK_PER_CALL = 5e8


@dataclass(frozen=True, eq=False)
class Fit:
    """A graph at the mode of its lengths.

    `log_evidence` is the Laplace integral. It is minus infinity if no mode with a definite Hessian
    was found. `work` is a rough count of operations, so that budgets need no clock.
    """

    problem: Problem
    edges: Integers
    num_nodes: int
    point: Floats
    log_posterior: float
    log_evidence: float
    work: float

    @property
    def lengths(self) -> Floats:
        return np.exp(-self.point[: len(self.edges)])

    @property
    def sigma(self) -> float:
        return self.problem.sigma or float(np.exp(self.point[-1]))

    def covariance(self) -> Floats:
        """The objects' covariance."""
        objects = self.problem.observed.shape[1]
        weights, leak = unpack(self.problem, self.edges, self.num_nodes, self.point)
        whole = leaky_covariance(self.edges, weights, leak)[:objects, :objects]
        return (whole + whole.T) / 2


def fit_lengths(
    problem: Problem,
    edges: Integers,
    start: Floats | None = None,
    *,
    tolerance: float = 1e-6,
    size: int = 0,
    least: float = -math.inf,
) -> Fit:
    """Climb from `start` (log weights, then log σ if it is inferred) to the posterior's mode.

    `size` is the number of nodes, if known. A fit that will not reach `least` stops early.
    """
    size = size or max(int(edges.max()) + 1, problem.observed.shape[1])
    point = cold_start(problem, edges) if start is None else start
    step_work = (len(problem.counts) + 1) * (5 * size * len(edges) + 2000) + len(edges) ** 3 / 20
    batch = int(min(max(_WORK_PER_CALL / step_work, 2), _MOST_STEPS))
    steps = 0
    while True:
        point, value, log_volume, taken, _ = _climb(
            problem, edges, size, point, tolerance, batch, least
        )
        steps += taken + 1
        if taken < batch or steps >= _MOST_STEPS:
            break
    log_evidence = value + log_volume if math.isfinite(value + log_volume) else -np.inf
    return Fit(problem, edges, size, point, value, log_evidence, steps * step_work)


def curvature_at(problem: Problem, edges: Integers, size: int, point: Floats) -> Floats:
    """The negative Hessian's lower triangle."""
    return _climb(problem, edges, size, point, 0.0, 0, 0.0)[-1]


def cold_start(problem: Problem, edges: Integers) -> Floats:
    """Equal, shortish lengths, with σ = 2."""
    point = np.full(len(edges) + (problem.sigma == 0), np.log(2 / problem.mean_length))
    point[len(edges) :] = np.log(2)
    return point


@kernel
def _climb(
    problem: Problem,
    edges: Integers,
    size: int,
    point: Floats,
    tolerance: float,
    most_steps: int,
    least: float,
) -> tuple[Floats, float, float, int, Floats]:
    value, slope, curvature = log_posterior(problem, edges, size, point)
    for taken in range(most_steps):
        step, gain, log_volume = newton_step(point, slope, curvature)
        if np.isnan(gain) or (gain < tolerance and not np.isnan(log_volume)):
            return point, value, log_volume, taken, curvature
        if gain < 1 and value + log_volume + 2 * gain + np.sqrt(gain) < least:
            return point, value + gain, log_volume, taken, curvature
        # Rounding grows with the weights, and must not block the last small steps.
        floor = value - 1e-10 * abs(value)
        if gain < tolerance:
            # A saddle, as when two edges are interchangeable: break the symmetry.
            floor = -np.inf
            for i in range(len(step)):
                step[i] = 0.3 * np.sin(1.0 + i * (i + taken))
        fraction, trial = 1.0, np.empty(len(point))
        while True:
            advance(point, step, fraction, trial)
            value, slope, curvature = log_posterior(problem, edges, size, trial)
            if value >= floor or fraction < 1e-4:
                break
            fraction /= 3
        point = trial
    return point, value, np.nan, most_steps, curvature
