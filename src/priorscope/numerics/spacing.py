"""Picking a few items that stand for a long sequence."""

import numpy as np

from priorscope.arrays import Integers


def evenly_spaced(count: int, most: int) -> Integers:
    """Up to `most` positions among `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
