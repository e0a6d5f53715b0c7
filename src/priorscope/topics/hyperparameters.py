"""Drawing η, α and γ from their conditionals, under broad log-normal priors."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.slice_sampling import slice_sampler
from priorscope.topics.density import levels_given_alpha, paths_given_gamma, words_given_eta
from priorscope.topics.tree import Tree, set_eta

# Each prior's median. One standard deviation is a factor of about 4.5 either way.
TYPICAL_ETA = 0.1
TYPICAL_ALPHA = 5.0
TYPICAL_GAMMA = 1.0
LOG_SPREAD = 1.5
_WINDOW = 8.0


def redraw_eta(tree: Tree, rng: np.random.Generator) -> None:
    eta = [
        _slice_step(words_given_eta(tree, level), value, TYPICAL_ETA, rng)
        for level, value in enumerate(tree.eta)
    ]
    set_eta(tree, np.array(eta))


def redraw_alpha(tree: Tree, rng: np.random.Generator) -> None:
    log_likelihood = levels_given_alpha(tree)

    def with_one_changed(level: int, value: float) -> float:
        alpha = tree.alpha.copy()
        alpha[level] = value
        return log_likelihood(alpha)

    for level, value in enumerate(tree.alpha):
        tree.alpha[level] = _slice_step(partial(with_one_changed, level), value, TYPICAL_ALPHA, rng)


def redraw_gamma(tree: Tree, rng: np.random.Generator) -> None:
    tree.gamma[0] = _slice_step(paths_given_gamma(tree), tree.gamma[0], TYPICAL_GAMMA, rng)


def log_prior(values: Floats | float, typical: float) -> float:
    """The log density of log `values`, up to a constant."""
    return -0.5 * float(np.sum((np.log(values / typical) / LOG_SPREAD) ** 2))


def _slice_step(
    log_likelihood: Callable[[float], float], value: float, typical: float, rng: np.random.Generator
) -> float:
    """Slice sampling of log `value`."""

    def log_density(step: float) -> float:
        proposal = value * math.exp(step)
        return log_likelihood(proposal) + log_prior(proposal, typical)

    height = log_density(0.0) - rng.exponential()
    step, _ = slice_sampler(log_density)(0.0, height, _WINDOW, (-math.inf, math.inf), rng, ())
    return value * math.exp(step)
