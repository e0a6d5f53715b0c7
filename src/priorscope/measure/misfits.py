"""How far a learner's covariance is from each form, by the fits that `forms` uses."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import num_obs_y, squareform

from priorscope.arrays import Floats
from priorscope.covariance.matrices import squared_distances
from priorscope.forms.verdict.candidates import CANDIDATES, PLANE, SPACE
from priorscope.forms.verdict.fitting import Axes, Dissimilarities, Tree
from priorscope.forms.verdict.spaces import fit_space, on_principal_axes
from priorscope.forms.verdict.stress import Problem

_SPACE_DIMENSIONS = 4
# Less than this, beside a mean variance of one, is rounding.
_NOTHING_LEFT = 1e-4

# Finds a structure, and gives its terms for every pair of objects, (pairs, terms).
Fitter = Callable[[Dissimilarities], Floats]


class _Unshrunk(Dissimilarities):
    """Nothing is held out here, so a space is fitted as closely as it can be."""

    def problem(self, geometry: Tree | Axes, *, whole: bool = False) -> Problem:
        return super().problem(geometry, whole=whole)._replace(shrinkage=0.0)


def _candidate(name: str) -> Fitter:
    return lambda data: CANDIDATES[name].fit(data).fitted()[:, None]


def _forks(data: Dissimilarities) -> Floats:
    """The fitted tree, and a term for the pairs that part at each of its forks."""
    fit = CANDIDATES["uneven tree"].fit(data)
    forks = data.problem(fit.geometry).forks
    return np.column_stack([fit.fitted(), forks[:, None] == np.unique(forks)])


def _flattened_space(data: Dissimilarities) -> Floats:
    """A plane from the space's widest axes, which is less often folded than classical scaling's."""
    start = on_principal_axes(fit_space(_SPACE_DIMENSIONS, data).positions)[:, :2]
    axes = Axes(np.arange(start.size).reshape(start.shape))
    return data.fit(axes, start.ravel()).freed().fitted()[:, None]


def _blocks(data: Dissimilarities) -> Floats:
    """A term for each pair of clusters, as when a learner replaces objects by their cluster's mean.

    Objects of one cluster relate alike to all others. There are about as many terms as a chain has.
    """
    size = data.size
    others = (1 - np.eye(size))[:, None] * (1 - np.eye(size))
    contrasts = (data.guide[:, None] - data.guide) * others
    contrasts -= others * contrasts.sum(axis=2, keepdims=True) / (size - 2)
    unlike = squareform(np.linalg.norm(contrasts, axis=2), checks=False)
    labels = fcluster(linkage(unlike, "ward"), round(np.sqrt(2 * size)), "maxclust")
    low, high = np.sort([labels[data.first], labels[data.second]], axis=0)
    blocks = low * size + high
    return 1.0 * (blocks[:, None] == np.unique(blocks))


class Form(NamedTuple):
    """A lower `complexity` is simpler. The closest of the `fitters` counts."""

    complexity: int
    fitters: tuple[Fitter, ...]


# With a term for each object, a tree can imitate a chain exactly.
FORMS = {
    "partition": Form(1, (_candidate("uneven partition"), _blocks)),
    "chain": Form(2, (_candidate("uneven chain"),)),
    "ring": Form(2, (_candidate("uneven ring"),)),
    "tree": Form(3, (_forks,)),
    "grid": Form(3, (_candidate("grid"),)),
    PLANE: Form(4, (_candidate(PLANE), _flattened_space)),
    SPACE: Form(5, (_candidate(f"{_SPACE_DIMENSIONS} dimensions"),)),
}
_QUICK_FITTERS = tuple(map(_candidate, ("tree", "chain", PLANE)))


def form_misfits(covariance: Floats, scatter: Floats, seed: int) -> Floats:
    """For each of `FORMS`, the root of the share of variance in dissimilarities that it leaves.

    Every form gets for free a term for each object, and a multiple of the data's own `scatter`. So
    a learner that only mixes a tree into the data still shows that tree. If the free terms leave
    nothing to explain, the misfits are NaN.
    """
    covariance, scatter = _unit(covariance), _unit(scatter)
    # Objects' own terms drop out of correlations if they multiply, and of distances if they add.
    scales = [
        _Pairs(_correlated(covariance, covariance), _correlated(scatter, covariance)),
        _Pairs(
            *(squareform(squared_distances(own), checks=False) for own in (covariance, scatter))
        ),
    ]
    if min(pairs.unexplained for pairs in scales) < _NOTHING_LEFT:
        return np.full(len(FORMS), np.nan)
    # A few quick fits show which scale suits, and how much of the data is mixed in.
    wholes = {pairs: pairs.without(0.0, seed) for pairs in scales}
    trials = {pairs: pairs.closest(_QUICK_FITTERS, whole) for pairs, whole in wholes.items()}
    pairs, other = sorted(trials, key=trials.__getitem__)
    rest = pairs.without(trials[pairs][1], seed)
    misfits = {name: pairs.closest(form.fitters, rest)[0] for name, form in FORMS.items()}
    # They can misjudge both. So the closest form also gets the other scale, and the space, whose
    # later dimensions may pass for the data, gets the whole.
    nearest = min((name for name in FORMS if name != SPACE), key=misfits.__getitem__)
    again = [(nearest, other, other.without(trials[other][1], seed)), (SPACE, pairs, wholes[pairs])]
    for name, scale, target in again:
        misfits[name] = min(misfits[name], scale.closest(FORMS[name].fitters, target)[0])
    return np.array([*misfits.values()])


def variation(covariance: Floats) -> float:
    """The deviation of the correlations, beyond how like all others each object is."""
    values = _correlated(_unit(covariance), _unit(covariance))
    return _Pairs(values, np.zeros_like(values)).unexplained


class _Pairs:
    """A learner's dissimilarity for each pair of objects, and the `data`'s on the same scale."""

    def __init__(self, values: Floats, data: Floats) -> None:
        objects = np.eye(num_obs_y(values))
        first, second = np.triu_indices(len(objects), 1)
        self.values, self.data = values, data
        self._free = np.column_stack([objects[first] + objects[second], data])
        self.unexplained, _ = self._regress(np.empty((len(values), 0)))

    def without(self, multiple: float, seed: int) -> Dissimilarities:
        """With this multiple of the data taken out, so that a structure is easier to find."""
        return _Unshrunk(
            squareform(self.values - multiple * self.data), np.random.default_rng(seed)
        )

    def closest(self, fitters: Iterable[Fitter], target: Dissimilarities) -> tuple[float, float]:
        """The least misfit of structures found in `target`, and the data's multiple beside it."""
        error, multiple = min(self._regress(fit(target)) for fit in fitters)
        return error / self.unexplained, multiple

    def _regress(self, terms: Floats) -> tuple[float, float]:
        """The root mean square that these and the free terms leave, and the data's coefficient."""
        design = np.hstack([terms, self._free])
        coefficients = np.linalg.lstsq(design, self.values, 1e-9)[0]
        left = self.values - design @ coefficients
        return float(np.sqrt(np.mean(left**2))), float(coefficients[-1])


def _unit(covariance: Floats) -> Floats:
    return covariance / (covariance.diagonal().mean() or 1)


def _correlated(matrix: Floats, covariance: Floats) -> Floats:
    """Minus each pair's entry in `matrix`, over the two objects' deviations in `covariance`."""
    sd = np.sqrt(np.maximum(covariance.diagonal(), _NOTHING_LEFT**2))
    return -squareform(matrix / sd / sd[:, None], checks=False)
