"""The prior on the weights: precisions that are products of shared factors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from priorscope.arrays import Floats, Integers
from priorscope.evidence.network import Network

# Standard deviations of the Gaussian hyperpriors on log factors.
_LAYER_SPREAD = 3.0
_BIAS_SPREAD = 1.0
_INPUT_SPREAD = 3.0
_UNIT_SPREAD = 1.0
_FEW_GROUPS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Precisions:
    """log precisions = `base` + `design` @ `factors`, where `factors` ~ N(0, `spreads`²).

    `design` is (P, K), of zeros and ones. With K = 0 the precisions are fixed.
    """

    base: Floats
    design: sparse.csr_array
    factors: Floats
    spreads: Floats

    @property
    def logs(self) -> Floats:
        return self.base + self.design @ self.factors

    @property
    def log_hyperprior(self) -> float:
        """Relative to its peak."""
        return -0.5 * float(np.sum((self.factors / self.spreads) ** 2))

    def stepped(self, slopes: Floats, stiffness: Floats, reach: float) -> Self:
        """A Newton step in which no factor moves by more than `reach`.

        `slopes` and `stiffness` are the first derivative of the log evidence by each log
        precision, and a positive estimate of minus its second.
        """
        gradient = self.design.T @ slopes - self.factors / self.spreads**2
        step = np.clip(np.linalg.solve(self._hessian(stiffness), gradient), -1, 1)
        return replace(self, factors=self.factors + reach * step)

    def log_occam(self, stiffness: Floats) -> float:
        """The log of the share of the hyperprior's volume that the data leave to the factors."""
        relative = self._hessian(stiffness) * np.outer(self.spreads, self.spreads)
        return -float(np.linalg.slogdet(relative)[1]) / 2

    def _hessian(self, stiffness: Floats) -> Floats:
        return self.design.T @ (self.design * stiffness[:, None]) + np.diag(self.spreads**-2.0)


def fixed_precisions(network: Network, alpha: float | Floats) -> Precisions:
    """Precisions that are given: one for all weights and biases, or one each."""
    base = np.full(network.num_weights, np.log(alpha))
    design = sparse.csr_array((len(base), 0))
    return Precisions(base=base, design=design, factors=np.empty(0), spreads=np.empty(0))


def weight_precisions(
    network: Network, groups: Integers | None, per_unit: bool, pooled: bool = False
) -> Precisions:
    """A weight's precision is its layer's factor, times its input group's, times its units'.

    `groups` (D,) numbers each input's group. A unit's factor covers its weights in and out, since
    otherwise it could shrink one side and grow the other. The factors are in order: each
    layer's weights and its biases, then the groups, then the units.

    `pooled` holds the groups' factors closer together the more there are, so that they can't be
    fitted to chance.
    """
    layers = network.layers(np.arange(network.num_weights))
    base = np.zeros(network.num_weights)
    covers: list[tuple[Integers, float]] = []
    for layer in layers:
        base[layer[:-1]] = np.log(len(layer) - 1)
        covers += [(layer[:-1].ravel(), _LAYER_SPREAD), (layer[-1], _BIAS_SPREAD)]
    if groups is not None:
        inputs, distinct = layers[0][:-1], np.unique(groups)
        spread = _INPUT_SPREAD * (min(_FEW_GROUPS / len(distinct), 1) ** 0.5 if pooled else 1)
        covers += [(inputs[groups == group].ravel(), spread) for group in distinct]
    if per_unit:
        covers += [(np.concatenate(sides), _UNIT_SPREAD) for sides in unit_weights(network)]

    members, spreads = zip(*covers, strict=True)
    rows = np.concatenate(members)
    columns = np.repeat(np.arange(len(members)), list(map(len, members)))
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    return Precisions(
        base=base, design=design, factors=np.zeros(len(members)), spreads=np.array(spreads)
    )


def loosened(prior: Precisions, which: ArrayLike, times: float | Floats) -> Precisions:
    """With `times` the variance for the weights that the factors at positions `which` cover."""
    factors = prior.factors.copy()
    factors[np.asarray(which)] -= np.log(times)
    return replace(prior, factors=factors)


def unit_weights(network: Network) -> list[tuple[Integers, Integers]]:
    """The positions of the weights into, and out of, each hidden unit."""
    layers = network.layers(np.arange(network.num_weights))
    return [
        (layers[depth][:, unit], layers[depth + 1][unit])
        for depth, units in enumerate(network.hidden)
        for unit in range(units)
    ]
