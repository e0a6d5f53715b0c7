"""Laying items out on a lattice so that neighbours stay neighbours: a first guess at a product."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel


def affinities(gaps: Floats, rng: np.random.Generator) -> Floats:
    """Positive partial correlations, which are large only between a graph's direct neighbours."""
    centred = gaps - gaps.mean(axis=0)
    spreads, directions = np.linalg.eigh((centred.mean(axis=1, keepdims=True) - centred) / 2)
    ridge = np.abs(spreads).mean() * rng.uniform(0.1, 0.8) + 1e-12
    precision = (directions / (np.maximum(spreads, 0) + ridge)) @ directions.T
    precision -= 1 / (ridge * len(gaps))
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

    swaps = num_swaps(size)
    cells = rng.permutation(size)
    allowances = np.geomspace(0.2, 0.03, swaps) * rng.exponential(size=swaps)
    proposals = rng.integers(size, size=(swaps, 2))
    _anneal(padded, apart[np.ix_(cells, cells)], cells, proposals, allowances)
    return row[cells[: len(affinity)]], column[cells[: len(affinity)]]


def num_swaps(size: int) -> int:
    return min(8 * size**3, 1_000_000)


@kernel
def _anneal(
    affinity: Floats, apart: Floats, cells: Integers, proposals: Integers, allowances: Floats
) -> None:
    """Swap two items' cells whenever that adds less than the allowance to Σ affinity·apart."""
    for step in range(len(proposals)):
        a, b = proposals[step, 0], proposals[step, 1]
        rise = 2 * affinity[a, b] * apart[a, b]
        for other in range(len(cells)):
            rise += (affinity[a, other] - affinity[b, other]) * (apart[b, other] - apart[a, other])
        if rise < allowances[step]:
            cells[a], cells[b] = cells[b], cells[a]
            for other in range(len(cells)):
                apart[a, other], apart[b, other] = apart[b, other], apart[a, other]
            for other in range(len(cells)):
                apart[other, a], apart[other, b] = apart[other, b], apart[other, a]
