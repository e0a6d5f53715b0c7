"""What a fitted mixture says about new rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from priorscope.arrays import Flags, Floats, Integers
from priorscope.mixtures.chain import WORK_PER_CALL, State
from priorscope.mixtures.components import Component, Family
from priorscope.mixtures.missing import by_observed_columns
from priorscope.mixtures.seating import arrange
from priorscope.mixtures.shape import log_jacobian, whitened
from priorscope.numerics.jit import lean_kernel

_MOST_DRAWS = 40


def log_joint(family: Family, rows: Floats, state: State, points: Floats) -> Floats:
    """(points, K + 1): log p(a point, and that it joins each cluster or, lastly, a new one)."""

    def given(columns: Flags, cells: Floats) -> Floats:
        prior = family.restricted_prior(state.prior, columns)
        shape = state.shape
        if shape is not None:
            shape = shape[np.ix_(columns[: len(shape)], columns[: len(shape)])]
        fitted, cells = whitened(rows[:, columns], shape), whitened(cells, shape)
        clusters, _ = arrange(family.restricted(columns), fitted, prior, state.labels)
        densities = np.empty((len(cells), len(clusters.sizes)))
        step = 1 + WORK_PER_CALL // max(clusters.totals.size, 1)
        for first in range(0, len(cells), step):
            batch = slice(first, first + step)
            _log_densities(clusters.with_rows(cells[batch]), densities[batch])
        weights = np.append(clusters.sizes[:-1], state.concentration)
        return densities + log_jacobian(shape) + np.log(weights / weights.sum())

    return by_observed_columns(points, given)


def log_joint_by_label(
    family: Family, rows: Floats, state: State, labels: Integers, points: Floats
) -> Floats:
    """(points, labels): `log_joint`, summed over the components of the rows with each label."""
    pairs, parts = np.unique(np.c_[labels, state.labels], axis=0, return_inverse=True)
    joint = log_joint(family, rows, replace(state, labels=parts.ravel()), points)[:, :-1]
    return np.logaddexp.reduceat(joint, np.unique(pairs[:, 0], return_index=True)[1], axis=1)


def log_predictive(family: Family, rows: Floats, draws: Sequence[State], points: Floats) -> Floats:
    """log p(each point | rows), averaged over evenly spaced draws."""
    picks: Integers = np.linspace(0, len(draws) - 1, min(len(draws), _MOST_DRAWS)).astype(int)
    total = np.full(len(points), -np.inf)
    for m in picks:
        total = np.logaddexp(total, logsumexp(log_joint(family, rows, draws[m], points), axis=1))
    return total - np.log(len(picks))


@lean_kernel
def _log_densities(clusters: Component, out: Floats) -> None:
    for i in range(out.shape[0]):
        clusters.focus_on(i)
        for k in range(out.shape[1]):
            out[i, k] = clusters.log_joining(k)
