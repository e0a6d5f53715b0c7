"""The settings of hierarchical LDA, and the inference of those that are left open."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count, require_positive
from priorscope.topics import hyperparameters as hyper
from priorscope.topics.density import log_joint
from priorscope.topics.moves import level_pass
from priorscope.topics.tree import Tree

MAX_DEPTH = 8
_SMALLEST, _LARGEST = 1e-6, 1e6


@dataclass(frozen=True)
class Model:
    """A depth, with (L,) `eta`, (L,) `alpha` and `gamma` each fixed, or inferred if None."""

    depth: int
    eta: Floats | None = None
    alpha: Floats | None = None
    gamma: float | None = None

    @classmethod
    def checked(cls, depth: Any, eta: Any, alpha: Any, gamma: Any) -> Self:
        depth = require_count("depth", depth, 2, MAX_DEPTH)
        return cls(
            depth,
            None if eta is None else per_level("eta", eta, depth),
            None if alpha is None else per_level("alpha", alpha, depth),
            None if gamma is None else _in_range("gamma", gamma),
        )

    def cut_to(self, depth: int) -> Self:
        eta, alpha = (None if own is None else own[:depth] for own in (self.eta, self.alpha))
        return replace(self, depth=depth, eta=eta, alpha=alpha)

    def first_values(self) -> dict[str, Any]:
        """The hyperparameters that a chain starts from."""
        return {
            "eta": np.full(self.depth, hyper.TYPICAL_ETA) if self.eta is None else self.eta,
            "alpha": np.full(self.depth, hyper.TYPICAL_ALPHA) if self.alpha is None else self.alpha,
            "gamma": self.gamma or hyper.TYPICAL_GAMMA,
        }

    def redraw(self, tree: Tree, rng: np.random.Generator) -> None:
        if self.eta is None:
            hyper.redraw_eta(tree, rng)
        if self.alpha is None:
            hyper.redraw_alpha(tree, rng)
        if self.gamma is None:
            hyper.redraw_gamma(tree, rng)


def sweep_and_score(tree: Tree, rng: np.random.Generator) -> float:
    """Redraw the levels, and estimate a lower bound on log p(words, paths | η, α, γ).

    The joint probability alone would favour trees that leave no doubt about levels. Adding
    Σ_i H(z_i | the other levels), which is at most the levels' entropy, makes trees comparable.
    """
    return level_pass(tree, rng) + log_joint(tree)


def per_level(what: str, value: Any, depth: int) -> Floats:
    """(depth,) positive numbers, from one number or one for each level."""
    values = [_in_range(what, item) for item in np.ravel(np.array(value, dtype=object))]
    if len(values) not in (1, depth):
        raise InputError(
            f"{what} needs one value, or one for each of the {depth} levels, not {len(values)}."
        )
    return np.resize(values, depth)


def _in_range(what: str, value: Any) -> float:
    if not _SMALLEST <= require_positive(what, value) <= _LARGEST:
        raise InputError(f"{what} must be from {_SMALLEST:g} to {_LARGEST:g}, not {value!r}.")
    return float(value)
