"""The likelihood as the search keeps it: running sums of blocks' terms, with those remembered."""

import math
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import inlined, lean_subroutine
from priorscope.relations.likelihood import CELL_BITS, Relation

_MEMO_BITS = 13
_SPREADING = 0x2545F4914F6CDD1D  # Multiplying by a large odd number mixes a key's bits.


class Grid(NamedTuple):
    """Means and strengths to average over, and the terms of the blocks that were last met."""

    means: Floats
    strengths: Floats
    counts: bool
    num_cells: int
    num_events: int
    keys: Integers
    terms: Floats


def new_grid(relation: Relation, means: Floats, strengths: Floats) -> Grid:
    """For counts, the means must be symmetric about one half."""
    sums = int(relation.seen.sum()), int(np.nansum(relation.values))
    keys = np.zeros(1 << _MEMO_BITS, np.int64)
    terms = np.zeros((len(keys), len(means) * len(strengths)))
    return Grid(means, strengths, relation.counts, *sums, keys, terms)


@inlined
def add_block(grid: Grid, sums: Floats, block: int, sign: float) -> None:
    """Add a block's terms, or take them away. Its lowest bit says whether it is wired.

    The last column of `sums` counts cells.
    """
    key, side, points = block >> 1, block & 1, grid.terms.shape[1]
    if key:
        row = _row(grid, key)
        for point in range(points):
            sums[side, point] += sign * grid.terms[row, point]
        sums[side, points] += sign * (key & ((1 << CELL_BITS) - 1))


@lean_subroutine
def log_likelihood(grid: Grid, sums: Floats, least: float) -> float:
    """`Relation.log_likelihood` on this grid, from the sums of the unwired and the wired terms.

    Among links, a move that falls short of `least` even at the best point gets only that bound.
    """
    means, strengths = len(grid.means), len(grid.strengths)
    total, points = 0.0, means * strengths
    if grid.counts:
        row, top = _row(grid, -1 - int(sums[1, -1])), -math.inf
        for mean in range(means // 2, means):
            for strength in range(strengths):
                on, off = mean * strengths + strength, (means - 1 - mean) * strengths + strength
                joint = sums[1, on] + sums[0, off] + grid.terms[row, on]
                if joint > top:
                    top, total = joint, total * math.exp(top - joint) + 1
                elif joint > top - 30:
                    total += math.exp(joint - top)
        return top + math.log(total * 2 / points)
    top_off = top_on = -math.inf
    for point in range(points):
        top_off, top_on = max(top_off, sums[0, point]), max(top_on, sums[1, point])
    if top_off + top_on < least:
        return top_off + top_on
    no_higher = 0.0
    for start in range(0, points, strengths):
        for point in range(start, start + strengths):
            no_higher += math.exp(sums[0, point] - top_off)
        for point in range(start, start + strengths):
            total += no_higher * math.exp(sums[1, point] - top_on)
    return top_off + top_on + math.log(total * 2 / (means * (means + 1) * strengths**2))


@inlined
def _row(grid: Grid, key: int) -> int:
    """Where the terms of a packed block are kept. A clash just puts the earlier block out."""
    row = ((key * _SPREADING) >> (64 - _MEMO_BITS)) & ((1 << _MEMO_BITS) - 1)
    if grid.keys[row] != key:
        grid.keys[row] = key
        _fill(grid, key, row)
    return row


@lean_subroutine
def _fill(grid: Grid, key: int, row: int) -> None:
    """A negative key stands for the Dirichlet's normaliser, with −1 − key cells wired."""
    cells, total = key & ((1 << CELL_BITS) - 1), key >> CELL_BITS
    for point in range(grid.terms.shape[1]):
        mean = grid.means[point // len(grid.strengths)]
        strength = grid.strengths[point % len(grid.strengths)]
        if key < 0:
            mass = strength * (mean * (-1 - key) + (1 - mean) * (grid.num_cells + 1 + key))
            term = -_log_rising(mass, grid.num_events)
        elif grid.counts:
            term = _log_rising(cells * mean * strength, total) - total * math.log(max(cells, 1))
        else:
            term = _log_rising(mean * strength, total) - _log_rising(strength, cells)
            term += _log_rising((1 - mean) * strength, cells - total)
        grid.terms[row, point] = term


@lean_subroutine
def _log_rising(start: float, steps: int) -> float:
    return math.lgamma(start + steps) - math.lgamma(start) if steps else 0.0
