"""Whether Markov chains have settled on the same answer."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

LARGEST_R_HAT = 1.1
_FEWEST_DRAWS = 4


@dataclass(frozen=True)
class Agreement:
    """`r_hat` is near 1 when chains agree; `effective_size` counts independent draws.

    Both are NaN when the chains are too short to judge.
    """

    r_hat: float
    effective_size: float


def chain_agreement(traces: ArrayLike) -> Agreement:
    """ArviZ's rank-normalised split R-hat and bulk effective size of (chains, draws) values.

    Chains that all hold one value agree (R-hat 1), and chains stuck on different values don't
    (infinity). A single chain is compared with itself, first half against second.
    Reference: Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).
    """
    draws = np.atleast_2d(np.asarray(traces, dtype=float))
    if len(draws) == 1:
        half = draws.shape[1] // 2
        draws = np.stack([draws[0, :half], draws[0, draws.shape[1] - half :]])
    if draws.shape[1] < _FEWEST_DRAWS or not np.isfinite(draws).all():
        return Agreement(math.nan, math.nan)
    # Sums taken in another order differ in their last digits, which ranks would magnify.
    draws = np.round(draws / (np.abs(draws).max() or 1.0), 11)
    if np.ptp(draws) == 0:
        return Agreement(1.0, float(draws.size))

    from arviz_stats.base import array_stats  # Slow to import.

    with np.errstate(divide="ignore", invalid="ignore"):
        return Agreement(float(array_stats.rhat(draws)), float(array_stats.ess(draws)))
