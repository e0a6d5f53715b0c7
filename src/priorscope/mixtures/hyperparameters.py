"""The prior's own parameters: their hyperpriors, and slice sampling of them (Neal, 2003)."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, choose, require_positive
from priorscope.mixtures.components import Component, Family
from priorscope.mixtures.components.base import LogNormal
from priorscope.mixtures.seating import Seating, recache_all
from priorscope.numerics.jit import lean_kernel, lean_subroutine
from priorscope.numerics.slice_sampling import slice_sampler

_WINDOW = 3.0
# Hyperparameters stay within this range, where log-gamma differences keep their digits.
_SMALLEST, _LARGEST = 1e-9, 1e7


class Hyperprior(NamedTuple):
    """A log-normal for each entry of a component's `prior`. A spread of 0 holds it fixed."""

    medians: Floats
    spreads: Floats


def hyperprior_for(
    family: Family, rows: Floats, fixed: Mapping[str, float] | None = None
) -> Hyperprior:
    """The family's hyperprior for these rows, with the user's `fixed` values in place."""
    if not isinstance(fixed, Mapping | None):
        raise InputError(f"prior must map names to numbers, as in {{'scale': 0.5}}, not {fixed!r}.")
    named = dict(family.hyperpriors)
    for name, value in (fixed or {}).items():
        key = choose("hyperparameter", name, {key: key for key in named})
        named[key] = LogNormal(require_hyperparameter(key, value), 0.0)
    columns = family.column_hyperpriors(rows)
    if named[family.width_parameter].spread == 0:
        # Free column factors would undo a fixed scale.
        columns = [LogNormal(median, 0.0) for median, _ in columns]
    return Hyperprior(*np.array([*named.values(), *columns]).T.copy())


def require_hyperparameter(name: str, value: object) -> float:
    number = require_positive(name, value, below=_LARGEST)
    if number < _SMALLEST:
        raise InputError(f"{name} must be at least {_SMALLEST:g}, not {value!r}.")
    return number


@lean_kernel
def log_likelihood(clusters: Component, seating: Seating) -> float:
    """log p(rows | partition, prior)."""
    total = clusters.log_base_measure()
    for place in range(seating.used[0]):
        total += clusters.log_marginal(seating.order[place])
    return total


@lean_subroutine
def _set_and_score(
    value: float, clusters: Component, seating: Seating, entry: int, centre: float, spread: float
) -> float:
    clusters.prior[entry] = math.exp(value)
    return log_likelihood(clusters, seating) - ((value - centre) / spread) ** 2 / 2


_slice_step = lean_subroutine(slice_sampler(_set_and_score))


@lean_kernel
def resample_prior(
    clusters: Component,
    seating: Seating,
    hyperprior: Hyperprior,
    entries: Integers,
    rng: np.random.Generator,
) -> float:
    """Slice-sample the logarithms of these entries of the prior. Returns the log likelihood."""
    prior = clusters.prior
    likelihood = log_likelihood(clusters, seating)
    for j in entries:
        centre, spread = math.log(hyperprior.medians[j]), hyperprior.spreads[j]
        start = math.log(prior[j])
        height = likelihood - ((start - centre) / spread) ** 2 / 2 + math.log(rng.random())
        limits = math.log(_SMALLEST), math.log(_LARGEST)
        context = clusters, seating, j, centre, spread
        value, density = _slice_step(start, height, _WINDOW, limits, rng, context)
        likelihood = density + ((value - centre) / spread) ** 2 / 2
    recache_all(clusters, seating)
    return likelihood
