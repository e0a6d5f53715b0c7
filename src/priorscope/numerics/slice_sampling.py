"""Slice sampling of one number, by shrinking a window around it (Neal, 2003)."""

from collections.abc import Callable
from typing import Any

import numpy as np


def slice_sampler(log_density: Callable[..., float]) -> Callable[..., tuple[float, float]]:
    """A step for `log_density(value, *context)`, which Python can call and Numba can compile.

    The step takes the present value, the slice's log height, the window's width and the limits of
    the value. It gives the next value and its log density.
    """

    def step(
        start: float,
        height: float,
        width: float,
        limits: tuple[float, float],
        rng: np.random.Generator,
        context: tuple[Any, ...],
    ) -> tuple[float, float]:
        low = start - width * rng.random()
        low, high = max(low, limits[0]), min(low + width, limits[1])
        while True:
            value = low + (high - low) * rng.random()
            density = log_density(value, *context)
            # Rounding can leave even the start just under the slice.
            if density > height or high - low < 1e-9:
                return value, density
            low, high = (value, high) if value < start else (low, value)

    return step
