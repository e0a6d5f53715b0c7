"""Counting structures, in logs because the counts overflow."""

import math
from functools import lru_cache

import numpy as np

from priorscope.arrays import Floats


@lru_cache(maxsize=8)
def log_stirling(most: int) -> Floats:
    """Entry (n, k) is the log of the number of ways to divide n objects into k groups."""
    table = np.full((most + 1, most + 1), -np.inf)
    table[0, 0] = 0.0
    log_groups = np.log(np.arange(1, most + 1))
    for n in range(1, most + 1):
        table[n, 1:] = np.logaddexp(table[n - 1, :-1], log_groups + table[n - 1, 1:])
    return table


def log_ordered_groups(num_objects: int) -> list[float]:
    """Entry k is the log of the number of ways to divide the objects into k groups in a row."""
    return [ways + math.lgamma(k + 1) for k, ways in enumerate(log_stirling(num_objects)[-1])]


def fill_every_group(num_objects: int, num_groups: int, rng: np.random.Generator) -> list[int]:
    """A uniform draw from the assignments that leave no group empty."""
    table = log_stirling(num_objects)
    names = rng.permutation(num_groups).tolist()
    groups, left = [], num_groups
    for n in range(num_objects, 0, -1):
        # Going backwards, each object either founded the newest group or joined one that existed.
        if rng.random() < math.exp(table[n - 1, left - 1] - table[n, left]):
            left -= 1
            groups.append(names[left])
        else:
            groups.append(names[int(rng.random() * left)])
    return groups
