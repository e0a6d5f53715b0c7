"""Least-squares fits of each form to the similarities of pairs of objects.

A learner may turn a tree or an order into a covariance in many ways, and the graph model of
`forms` is only one of them. These fits ask less: that similarity falls with distance in the form.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.linalg import orth
from scipy.optimize import nnls
from scipy.spatial.distance import squareform

from priorscope.arrays import Floats
from priorscope.forms.tours import short_cycle, short_path

# Where similarity may change its slope, as shares of the greatest distance.
_KNOTS = np.array([0, 0.06, 0.13, 0.22, 0.35, 0.5, 0.7, 1])
_MOST_STEPS = 20


class Pairs:
    """What a form has to explain in `similarity`, (N, N), as one dissimilarity for each pair.

    Every form gets for free a term for each object, and a multiple of the `data`'s own
    similarities. So a learner that only mixes a tree into the data still shows that tree.
    """

    def __init__(self, similarity: Floats, data: Floats) -> None:
        self.size = len(similarity)
        self.first, self.second = np.triu_indices(self.size, 1)
        self.differences = np.eye(self.size)[self.first] - np.eye(self.size)[self.second]
        self.values = -similarity[self.first, self.second]
        self._free = np.column_stack([np.abs(self.differences), -data[self.first, self.second]])
        self._basis = orth(self._free)
        self.unexplained = self.beyond_free_terms(self.values)

    def beyond_free_terms(self, columns: Floats) -> Floats:
        return columns - self._basis @ (self._basis.T @ columns)

    def regress(self, design: Floats) -> Floats:
        """The form's part of the best fit, given a column of `design` for each of its terms."""
        return design @ np.linalg.lstsq(self.beyond_free_terms(design), self.unexplained, 1e-9)[0]

    def misfit(self, fitted: Floats) -> float:
        """The root of the share of the variance that `fitted` leaves: from 0 to 1."""
        left = self.unexplained - self.beyond_free_terms(fitted)
        return float(np.linalg.norm(left) / np.linalg.norm(self.unexplained))

    def without_data(self, fitted: Floats) -> Floats:
        """The dissimilarities, less the multiple of the data's that goes with `fitted`."""
        share = np.linalg.lstsq(self._free, self.values - fitted)[0][-1]
        return self.values - share * self._free[:, -1]


def fit_partition(pairs: Pairs, guide: Floats, rng: np.random.Generator) -> Floats:
    """One value for each pair of clusters. Objects of a cluster relate alike to all others."""
    size = pairs.size
    others = (1 - np.eye(size))[:, None] * (1 - np.eye(size))
    contrasts = (guide[:, None] - guide) * others
    contrasts -= others * contrasts.sum(axis=2, keepdims=True) / (size - 2)
    unlike = squareform(np.linalg.norm(contrasts, axis=2), checks=False)
    # As many clusters as give it no more terms than a chain has. Fewer are a special case.
    clusters = max(k for k in range(size) if k * (k + 1) // 2 < size + len(_KNOTS) - 1)
    labels = cut_tree(linkage(unlike, "ward"), clusters)[:, 0]
    low, high = np.sort([labels[pairs.first], labels[pairs.second]], axis=0)
    blocks = low * size + high
    return pairs.regress((blocks[:, None] == np.unique(blocks)).astype(float))


def fit_tree(pairs: Pairs, guide: Floats, rng: np.random.Generator) -> Floats:
    """One length for each branch of the neighbour-joining tree (Saitou and Nei, 1987)."""
    distances, members, clades = guide.copy(), np.eye(pairs.size, dtype=bool), []
    while len(distances) > 3:
        totals = distances.sum(axis=1)
        cost = (len(distances) - 2) * distances - totals - totals[:, None]
        np.fill_diagonal(cost, np.inf)
        a, b = divmod(int(cost.argmin()), len(distances))
        distances[a] = distances[:, a] = (distances[a] + distances[b] - distances[a, b]) / 2
        members[a] |= members[b]
        clades.append(members[a].copy())
        kept = np.arange(len(distances)) != b
        distances, members = distances[kept][:, kept], members[kept]
    sides = np.transpose(clades)
    return pairs.regress((sides[pairs.first] != sides[pairs.second]).astype(float))


def fit_chain(pairs: Pairs, guide: Floats, rng: np.random.Generator) -> Floats:
    """A place on a line for each object."""
    starts = (np.argsort(short_path(guide, rng)) / pairs.size, _principal_axes(guide)[0])
    return min((_scale(pairs, places, closed=False) for places in starts), key=pairs.misfit)


def fit_ring(pairs: Pairs, guide: Floats, rng: np.random.Generator) -> Floats:
    """A place on a circle for each object."""
    angles = np.arctan2(*_principal_axes(guide))
    starts = (np.argsort(short_cycle(guide, rng)) / pairs.size, angles / (2 * np.pi))
    return min((_scale(pairs, places, closed=True) for places in starts), key=pairs.misfit)


@dataclass(frozen=True)
class FormFit:
    """`fit` finds a structure from distances, (N, N). The form can imitate its `special_cases`."""

    fit: Callable[[Pairs, Floats, np.random.Generator], Floats]
    special_cases: tuple[str, ...] = ()

    def misfit(self, pairs: Pairs, rng: np.random.Generator) -> float:
        first = self.fit(pairs, _as_distances(pairs.values), rng)
        # The structure shows more clearly once the data's share is known and taken out.
        second = self.fit(pairs, _as_distances(pairs.without_data(first)), rng)
        return min(pairs.misfit(first), pairs.misfit(second))


FORM_FITS = {
    "partition": FormFit(fit_partition),
    "chain": FormFit(fit_chain, ("partition",)),
    "ring": FormFit(fit_ring, ("partition", "chain")),
    "tree": FormFit(fit_tree, ("partition",)),
}


def _as_distances(values: Floats) -> Floats:
    return squareform(values - values.min() + 0.05 * np.ptp(values))


def _principal_axes(distances: Floats) -> Floats:
    """The two leading axes of classical scaling, (2, N)."""
    centred = distances - distances.mean(axis=0)
    return np.linalg.eigh(centred - centred.mean(axis=1, keepdims=True))[1][:, :2].T


class _Curve(NamedTuple):
    """The best rising function of distance. `jacobian` is by each place, then by each slope."""

    error: float
    fitted: Floats
    jacobian: Floats


def rising_curve(pairs: Pairs, places: Floats, *, closed: bool) -> _Curve:
    offsets = pairs.differences @ places
    if closed:
        offsets = (offsets + 0.5) % 1 - 0.5
    distances = np.abs(offsets)
    knots = _KNOTS * distances.max()
    ramps = np.clip(distances[:, None] - knots[:-1], 0, np.diff(knots))
    slopes, error = nnls(pairs.beyond_free_terms(ramps), pairs.unexplained, maxiter=1000)
    by_offset = slopes[np.searchsorted(knots[1:-1], distances)] * np.sign(offsets)
    jacobian = np.hstack([by_offset[:, None] * pairs.differences, ramps[:, slopes > 0]])
    return _Curve(float(error), ramps @ slopes, jacobian)


def _scale(pairs: Pairs, places: Floats, *, closed: bool) -> Floats:
    """Nonmetric scaling in one dimension, by Levenberg–Marquardt steps from `places`."""
    curve, damping = rising_curve(pairs, places, closed=closed), 0.01
    for _ in range(_MOST_STEPS):
        jacobian = pairs.beyond_free_terms(curve.jacobian)
        normal = jacobian.T @ jacobian
        if not normal.any():
            break
        normal += np.diag(damping * normal.diagonal() + 1e-9 * normal.max())
        step = np.linalg.solve(normal, jacobian.T @ (pairs.values - curve.fitted))[: pairs.size]
        trial = rising_curve(pairs, places + step, closed=closed)
        if not trial.error < curve.error:
            damping *= 10
            continue
        settled = trial.error > 0.99 * curve.error
        places, curve, damping = places + step, trial, damping / 3
        if settled:
            break
    return curve.fitted
