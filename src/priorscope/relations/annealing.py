"""Simulated annealing over the structures of one form."""

import math
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import inlined, lean_kernel, lean_subroutine
from priorscope.relations.moves import (
    COUNT,
    LABEL,
    ORDER,
    PARENT,
    ROOT,
    SIZE,
    close_cluster,
    is_wired,
    open_cluster,
    reassign,
    rewire_line,
    rewire_tree,
    split,
)
from priorscope.relations.running import Grid, add_block, log_likelihood
from priorscope.relations.table import Rule

# Where each kind of move ends, among draws from 0 to 1. Rewiring takes the rest.
_REASSIGN, _SWAP, _FOUND, _SPLIT, _MERGE = 0.45, 0.52, 0.62, 0.66, 0.7


class Objects(NamedTuple):
    """The packed relation and its transpose, and what guides the choice of a move."""

    cells: Integers
    profiles: Floats
    neighbours: Integers


def anneal(
    objects: Objects,
    grid: Grid,
    rule: Rule,
    log_prior: Floats,
    start: Integers,
    temperatures: Floats,
    rng: np.random.Generator,
    *,
    wiring_only: bool = False,
) -> tuple[float, Integers]:
    """Try one move at each temperature. Returns the best score met on `grid`, and its state.

    At an infinite temperature a cluster is split, merged or rewired come what may, and the states
    before that are forgotten.
    """
    draws = rng.random((len(temperatures), 6))
    kinds = _MERGE if wiring_only else 0.0, 1.0 if rule.has_choices else _MERGE
    size = len(objects.profiles)
    blocks, counted = np.zeros((2, size, size), np.int64)
    sums, trial_sums = np.zeros((2, 2, grid.terms.shape[1] + 1))
    state, trial, best = np.array([start] * 3)
    changed = np.empty((size * size, 3), np.int64)
    arrays = state, trial, best, blocks, counted, sums, trial_sums, changed
    return _anneal(objects, grid, rule, log_prior, temperatures, kinds, draws, *arrays), best


@lean_kernel
def _anneal(
    objects: Objects,
    grid: Grid,
    rule: Rule,
    log_prior: Floats,
    temperatures: Floats,
    kinds: tuple[float, float],
    draws: Floats,
    state: Integers,
    trial: Integers,
    best: Integers,
    blocks: Integers,
    counted: Integers,
    sums: Floats,
    trial_sums: Floats,
    changed: Integers,
) -> float:
    """`blocks` follows the trial, and `counted` holds each block as it stands in `sums`."""
    for i in range(state.shape[1]):
        for j in range(state.shape[1]):
            blocks[state[LABEL, i], state[LABEL, j]] += objects.cells[0, i, j]
    score = best_score = -math.inf
    for step in range(-1, len(draws)):
        # The first step changes nothing, and so scores the start.
        a, b, rewired, forced = 0, 0, True, step < 0 or temperatures[step] == math.inf
        if step >= 0:
            first = _SWAP if forced else kinds[0]
            draws[step, 0] = first + (kinds[1] - first) * draws[step, 0]
            a, b, rewired = propose(objects, rule, trial, blocks, draws[step])
        if a < 0:
            continue
        count, changes = max(state[COUNT, 0], trial[COUNT, 0]), 0
        for rank in range(count):
            row = trial[ORDER, rank]
            whole = rewired or row in (a, b)
            for place in range(count if whole else 2):
                column = trial[ORDER, place] if whole else b if place else a
                block = 2 * blocks[row, column] + is_wired(trial, rule, row, column)
                if block != counted[row, column]:
                    add_block(grid, trial_sums, counted[row, column], -1.0)
                    add_block(grid, trial_sums, block, 1.0)
                    changed[changes, 0], changed[changes, 1] = row, column
                    changed[changes, 2] = block
                    changes += 1
        least = -math.inf if forced else score + temperatures[step] * math.log1p(-draws[step, 5])
        prior = log_prior[trial[COUNT, 0]]
        trial_score = log_likelihood(grid, trial_sums, least - prior) + prior
        if trial_score >= least:
            score = trial_score
            for change in range(changes):
                counted[changed[change, 0], changed[change, 1]] = changed[change, 2]
            copy_into(trial, state)
            copy_into(trial_sums, sums)
            if score > best_score or forced:
                best_score = score
                copy_into(trial, best)
        else:
            for change in range(changes):
                row, column = changed[change, 0], changed[change, 1]
                blocks[row, column] = counted[row, column] >> 1
            copy_into(state, trial)
            copy_into(sums, trial_sums)
    return best_score


@lean_subroutine
def propose(
    objects: Objects, rule: Rule, state: Integers, blocks: Integers, draws: Floats
) -> tuple[int, int, bool]:
    """Make a move. Returns the two clusters whose members changed, and whether wiring may have.

    The first cluster is −1 if the draws named no move.
    """
    kind, size, cells = draws[0], state.shape[1], objects.cells
    i, j = int(draws[1] * size), int((2 * draws[2] - 1) * size)
    if draws[2] < 0.5:
        j = objects.neighbours[i, int(2 * draws[2] * objects.neighbours.shape[1])]
    a, b = state[LABEL, i], state[LABEL, j]
    if _SWAP <= kind < _SPLIT and state[SIZE, a] > 1:
        new = open_cluster(state, a if draws[3] < 0.6 else b, draws[4])
        if kind < _FOUND:
            reassign(state, blocks, cells, i, new)
        else:
            while state[LABEL, j] != a or j == i:
                j = (j + 1) % size
            split(state, blocks, cells, objects.profiles, i, j, new)
        return a, new, rule.reach > 0
    if a == b or _SWAP <= kind < _SPLIT:
        return -1, -1, False
    if kind >= _MERGE:
        if rule.branching:
            rewire_tree(state, a, b, draws[3], draws[4])
        else:
            rewire_line(state, a, b, draws[3], draws[4])
        return a, b, True
    reassign(state, blocks, cells, i, b)
    if kind >= _SPLIT:
        for k in range(size):
            if state[LABEL, k] == a:
                reassign(state, blocks, cells, k, b)
    elif kind >= _REASSIGN:
        reassign(state, blocks, cells, j, a)
    if state[SIZE, a]:
        return a, b, False
    close_cluster(state, a, b if draws[3] < 0.5 or state[PARENT, a] == ROOT else state[PARENT, a])
    return a, b, rule.reach > 0


@inlined
def copy_into(source: np.ndarray, target: np.ndarray) -> None:
    for place in range(source.size):
        target.flat[place] = source.flat[place]
