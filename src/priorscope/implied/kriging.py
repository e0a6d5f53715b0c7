"""What a Gaussian prior Σ answers: Σᵤₒ Σₒₒ⁻¹ yₒ for an object u, given values yₒ of others."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.newton import cholesky
from priorscope.numerics.jit import kernel, lean_subroutine


class Design(NamedTuple):
    """The questions, as `Answers` has them."""

    shown: Integers
    values: Floats
    counts: Integers
    starts: Integers
    targets: Integers


@kernel
def posterior_means(covariance: Floats, design: Design) -> Floats:
    """One for each cell."""
    most = design.shown.shape[1]
    root, weights = np.zeros((most, most)), np.zeros(most)
    means = np.zeros(len(design.targets))
    for question in range(len(design.counts)):
        shown, count = design.shown[question], design.counts[question]
        _weigh(covariance, shown, design.values[question], count, root, weights)
        for cell in range(design.starts[question], design.starts[question + 1]):
            for k in range(count):
                means[cell] += covariance[design.targets[cell], shown[k]] * weights[k]
    return means


@kernel
def covariance_gradient(covariance: Floats, design: Design, slopes: Floats) -> Floats:
    """Of a loss whose `slopes` by the posterior means are given. It is not yet symmetric."""
    most = design.shown.shape[1]
    root, weights, pulls = np.zeros((most, most)), np.zeros(most), np.zeros(most)
    gradient = np.zeros(covariance.shape)
    for question in range(len(design.counts)):
        shown, count = design.shown[question], design.counts[question]
        _weigh(covariance, shown, design.values[question], count, root, weights)
        for k in range(count):
            pulls[k] = 0.0
        for cell in range(design.starts[question], design.starts[question + 1]):
            target = design.targets[cell]
            for k in range(count):
                gradient[target, shown[k]] += slopes[cell] * weights[k]
                pulls[k] += slopes[cell] * covariance[target, shown[k]]
        _solve(root, count, pulls)
        for j in range(count):
            for k in range(count):
                gradient[shown[j], shown[k]] -= pulls[j] * weights[k]
    return gradient


@lean_subroutine
def _weigh(
    covariance: Floats, shown: Integers, values: Floats, count: int, root: Floats, weights: Floats
) -> None:
    """Fill `root` with the Cholesky factor of Σₒₒ, and `weights` with Σₒₒ⁻¹ yₒ."""
    for j in range(count):
        weights[j] = values[j]
        for k in range(j + 1):
            root[j, k] = covariance[shown[j], shown[k]]
    cholesky(root, count)
    _solve(root, count, weights)


@lean_subroutine
def _solve(root: Floats, count: int, vector: Floats) -> None:
    for j in range(count):
        for k in range(j):
            vector[j] -= root[j, k] * vector[k]
        vector[j] /= root[j, j]
    for j in range(count - 1, -1, -1):
        vector[j] /= root[j, j]
        for k in range(j):
            vector[k] -= root[j, k] * vector[j]
