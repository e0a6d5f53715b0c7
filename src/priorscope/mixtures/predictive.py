"""What a fitted mixture says about new rows."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import logsumexp

from priorscope.arrays import Flags, Floats, Integers
from priorscope.mixtures.chain import WORK_PER_CALL, State
from priorscope.mixtures.compiling import lean_kernel
from priorscope.mixtures.components import Component
from priorscope.mixtures.seating import arrange

_MOST_DRAWS = 40


def by_observed_columns(points: Floats, function: Callable[[Flags, Floats], Floats]) -> Floats:
    """`function(columns, their cells)` for each group of rows with the same gaps, in row order."""
    observed = ~np.isnan(points)
    if observed.all():
        return function(observed[0], points)
    patterns, group = np.unique(observed, axis=0, return_inverse=True)
    parts = [function(seen, points[group == g][:, seen]) for g, seen in enumerate(patterns)]
    return np.concatenate(parts)[np.argsort(np.argsort(group, kind="stable"))]


def log_joint(family: type[Component], rows: Floats, state: State, points: Floats) -> Floats:
    """(points, K + 1): log p(a point, and that it joins each cluster or, lastly, a new one)."""

    def given(columns: Flags, cells: Floats) -> Floats:
        # These priors are closed under dropping columns, so doing that marginalises exactly.
        prior = state.prior[np.concatenate([[True] * len(family.hyperpriors), columns])]
        clusters, _ = arrange(family, rows[:, columns], prior, state.labels)
        densities = np.empty((len(cells), len(clusters.sizes)))
        step = 1 + WORK_PER_CALL // clusters.cache.size
        for first in range(0, len(cells), step):
            batch = np.array(cells[first : first + step], order="C")
            _log_densities(clusters._replace(rows=batch), densities[first : first + step])
        pulls = np.append(clusters.sizes[:-1], state.concentration)
        return densities + np.log(pulls / pulls.sum())

    return by_observed_columns(points, given)


def log_predictive(
    family: type[Component], rows: Floats, draws: Sequence[State], points: Floats
) -> Floats:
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
