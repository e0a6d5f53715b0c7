"""Laying items out on a lattice so that neighbours stay neighbours: a first guess at a product."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel


def affinities(squares: Floats, rng: np.random.Generator) -> Floats:
    """Positive partial correlations, which are large only between a graph's direct neighbours."""
    centred = squares - squares.mean(axis=0)
    spreads, directions = np.linalg.eigh((centred.mean(axis=1, keepdims=True) - centred) / 2)
    ridge = np.abs(spreads).mean() * rng.uniform(0.1, 0.8) + 1e-12
    precision = (directions / (np.maximum(spreads, 0) + ridge)) @ directions.T
    precision -= 1 / (ridge * len(squares))
    scale = np.sqrt(np.abs(precision.diagonal())) + 1e-12
    direct = np.maximum(-precision / scale / scale[:, None], 0)
    return direct / (direct.sum(axis=0).mean() + 1e-12)


def fold(
    affinity: Floats, rows: int, columns: int, wraps: bool, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """A row and a column for each item, at most one to a cell, that keep affinities short."""
    size = rows * columns
    row, column = np.divmod(np.arange(size), columns)
    across = np.abs(column - column[:, None])
    if wraps:
        across = np.minimum(across, columns - across)
    apart = np.hypot(across, row - row[:, None])
    padded = np.zeros((size, size))
    padded[: len(affinity), : len(affinity)] = affinity

    pairs = size * (size - 1) // 2
    sweeps = -(-num_swaps(size) // max(pairs, 1))
    cells = rng.permutation(size)
    temperatures = 0.2 * 0.15 ** (np.arange(sweeps) / sweeps)
    # Drawing a number for every swap would cost more than the swaps, so sweeps share their draws.
    draws, offsets = rng.exponential(size=4 * pairs), rng.integers(3 * pairs + 1, size=sweeps)
    _anneal(padded, apart[np.ix_(cells, cells)], cells, temperatures, draws, offsets)
    return row[cells[: len(affinity)]], column[cells[: len(affinity)]]


def num_swaps(size: int) -> int:
    return min(5 * size**3, 1_000_000)


@kernel
def _anneal(
    affinity: Floats,
    apart: Floats,
    cells: Integers,
    temperatures: Floats,
    draws: Floats,
    offsets: Integers,
) -> None:
    """At each temperature, offer every two items a swap of cells, to lower Σ affinity·apart."""
    size = len(cells)
    for sweep in range(len(temperatures)):
        draw = offsets[sweep]
        for a in range(size):
            for b in range(a):
                rise = 2 * affinity[a, b] * apart[a, b]
                for k in range(size):
                    rise += (affinity[a, k] - affinity[b, k]) * (apart[b, k] - apart[a, k])
                if rise < temperatures[sweep] * draws[draw]:
                    cells[a], cells[b] = cells[b], cells[a]
                    for k in range(size):
                        apart[a, k], apart[b, k] = apart[b, k], apart[a, k]
                    for k in range(size):
                        apart[k, a], apart[k, b] = apart[k, b], apart[k, a]
                draw += 1
