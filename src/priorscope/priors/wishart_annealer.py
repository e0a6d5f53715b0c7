"""Annealing toward the Wishart posterior's mode (Griffiths, Austerweil and Berthiaume, 2012).

A state is the Cholesky factor L of a covariance. A proposal is Wishart with the current covariance
as its mean, so its factor is L·A for a Bartlett factor A.
"""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.jit import kernel, subroutine

_STAGE_STEPS = 100
_LAST_TEMPERATURE = 1e-4
_TARGET_ACCEPTANCE = 0.25


class Posterior(NamedTuple):
    """|Σ|^(excess/2) · exp(−tr Σ/(2·scale) − tr(Σ⁻¹RRᵀ)/2), with R = `data_root`, (N, N)."""

    data_root: Floats
    excess: float
    scale: float


def bartlett_factors(dof: float, size: int, count: int, rng: np.random.Generator) -> Floats:
    """Lower triangular A, (count, N, N), such that AAᵀ is Wishart with mean I."""
    factors = np.zeros((count, size, size))
    rows, columns = np.tril_indices(size, -1)
    factors[:, rows, columns] = rng.standard_normal((count, len(rows)))
    diagonal = np.arange(size)
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(dof - diagonal, (count, size)))
    return factors / np.sqrt(dof)


def anneal(
    scatter: Floats, count: float, dof: float, mean: float, steps: int, rng: np.random.Generator
) -> Floats:
    """The best covariance met in `steps` steps, from a draw of the conjugate posterior.

    The proposal starts with the paper's b + N degrees of freedom. Left there, it is as wide as the
    posterior in every direction and almost never accepted, so it narrows as the chain cools.
    """
    size = len(scatter)
    spread, axes = np.linalg.eigh(scatter)
    data_root = np.ascontiguousarray(axes * np.sqrt(spread.clip(0)))
    posterior = Posterior(data_root, float(dof - size - 1 - count), mean / dof)
    centre = (dof * mean * np.eye(size) + scatter) / (dof + count)
    noise = bartlett_factors(dof + count, size, 1, rng)[0]
    root = np.linalg.cholesky(centre) @ np.linalg.cholesky(np.linalg.inv(noise @ noise.T))
    best, proposal_dof = root.copy(), float(dof + size)
    stages = np.diff([*range(0, steps, _STAGE_STEPS), steps])
    temperatures = np.geomspace(1, _LAST_TEMPERATURE, len(stages))
    for length, temperature in zip(stages, temperatures, strict=True):
        factors = bartlett_factors(proposal_dof, size, length, rng)
        allowances = rng.standard_exponential(length)
        accepted = walk(root, best, posterior, factors, proposal_dof, temperature, allowances)
        proposal_dof *= np.exp(2 * (_TARGET_ACCEPTANCE - accepted / length))
        proposal_dof = float(np.clip(proposal_dof, size + 2, 1e12))
    return best @ best.T


@kernel
def walk(
    root: Floats,
    best: Floats,
    posterior: Posterior,
    factors: Floats,
    proposal_dof: float,
    temperature: float,
    allowances: Floats,
) -> int:
    """One Metropolis–Hastings step per factor, updating `root` and `best`. Counts acceptances.

    `allowances` are standard exponential draws: how far the log ratio may fall short of zero.
    """
    size = len(root)
    proposal, work = np.zeros((size, size)), np.empty((size, size))
    identity = np.zeros((size, size))
    for i in range(size):
        identity[i, i] = 1.0
    current, record = _log_density(root, posterior, work), _log_density(best, posterior, work)
    accepted = 0
    for step in range(len(factors)):
        factor = factors[step]
        for i in range(size):
            for j in range(i + 1):
                total = 0.0
                for k in range(j, i + 1):
                    total += root[i, k] * factor[k, j]
                proposal[i, j] = total
        proposed = _log_density(proposal, posterior, work)
        log_det, trace = _log_det_and_trace(factor)
        hastings = proposal_dof * (trace - _solved_norm(factor, identity, work)) / 2
        hastings -= (proposal_dof - (size + 1) / 2) * log_det
        if (proposed - current) / temperature + hastings > -allowances[step]:
            accepted += 1
            current, record = proposed, max(record, proposed)
            for i in range(size):
                for j in range(i + 1):
                    root[i, j] = proposal[i, j]
                    if current == record:
                        best[i, j] = proposal[i, j]
    return accepted


@subroutine
def _log_density(root: Floats, posterior: Posterior, work: Floats) -> float:
    log_det, trace = _log_det_and_trace(root)
    misfit = _solved_norm(root, posterior.data_root, work)
    return (posterior.excess * log_det - trace / posterior.scale - misfit) / 2


@subroutine
def _log_det_and_trace(root: Floats) -> tuple[float, float]:
    """Of LLᵀ."""
    log_det = trace = 0.0
    for i in range(len(root)):
        log_det += 2 * np.log(root[i, i])
        for j in range(i + 1):
            trace += root[i, j] * root[i, j]
    return log_det, trace


@subroutine
def _solved_norm(root: Floats, right: Floats, work: Floats) -> float:
    """The sum of squares of L⁻¹·right."""
    total = 0.0
    for i in range(len(root)):
        reciprocal = 1 / root[i, i]
        for j in range(len(root)):
            rest = right[i, j]
            for k in range(i):
                rest -= root[i, k] * work[j, k]
            work[j, i] = rest * reciprocal
            total += work[j, i] * work[j, i]
    return total
