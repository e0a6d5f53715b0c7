"""Laying items out on a lattice so that similar ones are close: a first guess at a product."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from priorscope.arrays import Floats, Integers

_TRIES = 4
_ROUNDS = 8


def fold(
    gaps: Floats, rows: int, columns: int, wraps: bool, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """A row and a column for each item, at most one item to a cell.

    Items are matched to cells by their leading principal components. Each round then matches them
    afresh to the smoothed contents of the cells, as a self-organising map does, smoothing less and
    less. The try whose neighbours are closest wins.
    """
    centred = gaps - gaps.mean(axis=0)
    similarity = (centred.mean(axis=1, keepdims=True) - centred) / 2
    row, column = np.divmod(np.arange(rows * columns), columns)
    across = np.abs(column - column[:, None])
    if wraps:
        across = np.minimum(across, columns - across)
    apart = across**2 + (row - row[:, None]) ** 2
    modes = np.linalg.eigh(np.diag((apart == 1).sum(axis=0)) - (apart == 1))[1][:, 1:4]
    components = np.linalg.eigh(similarity)[1][:, :-4:-1]
    widths = np.geomspace(max(rows, columns) / 3, 0.6, _ROUNDS)
    smoothers = [np.exp(-apart / (2 * width**2)) for width in widths]

    tries = []
    for _ in range(_TRIES):
        mixture = np.linalg.qr(np.eye(3) + rng.normal(size=(3, 3)))[0] * rng.choice([-1, 1], 3)
        cells = linear_sum_assignment(components @ mixture @ modes.T, maximize=True)[1]
        for smoother in smoothers:
            shares = smoother[cells] / (smoother[cells].sum(axis=0) + 1e-12)
            cells = linear_sum_assignment(similarity @ shares, maximize=True)[1]
        adjacent = apart[np.ix_(cells, cells)] == 1
        tries.append((gaps[adjacent].mean(), cells))
    cells = min(tries, key=lambda attempt: attempt[0])[1]
    return row[cells], column[cells]
