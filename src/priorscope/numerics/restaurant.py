"""The Chinese restaurant process: a prior over partitions with no bound on their size."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from priorscope.arrays import Integers

# α's prior has mean 1. A sparser one slows mixing, as new clusters start from single rows.
CONCENTRATION_RATE = 1.0


def draw_seating(customers: int, concentration: float, rng: np.random.Generator) -> Integers:
    """Each customer's table, numbered in order of opening.

    Customer i opens a table with probability α / (α + i), or else joins an earlier customer.
    """
    arrival = np.arange(customers)
    place = rng.random(customers) * (arrival + concentration)
    host = np.minimum(place, arrival).astype(np.int64)
    while not np.array_equal(host, host[host]):
        host = host[host]
    return np.unique(host, return_inverse=True)[1]


def log_seating_probability(sizes: ArrayLike, concentration: float) -> float:
    """log [α^K Γ(α) / Γ(α + N) ∏ Γ(n_k)] for one partition with K tables of these sizes."""
    counts = np.asarray(sizes)
    normaliser = math.lgamma(concentration + counts.sum()) - math.lgamma(concentration)
    return float(len(counts) * math.log(concentration) + gammaln(counts).sum() - normaliser)


def resample_concentration(
    concentration: float, tables: int, customers: int, rng: np.random.Generator
) -> float:
    """One Gibbs step for α under its exponential prior (Escobar and West, 1995)."""
    rate = CONCENTRATION_RATE - math.log(rng.beta(concentration + 1, customers))
    shape = tables + (rng.random() * (tables + customers * rate) < tables)
    return rng.gamma(shape) / rate
