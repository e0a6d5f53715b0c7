"""Annealing a wiring under the verdict's model, in which each wired cell adds a known gain."""

import math

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import lean_kernel, lean_subroutine
from priorscope.relations.annealing import Objects, copy_into, propose
from priorscope.relations.moves import (
    COUNT,
    LABEL,
    ORDER,
    PARENT,
    ROOT,
    is_wired,
    reassign,
)
from priorscope.relations.table import Rule

# Which blocks may be wired besides those that the rule joins.
NOT_WITHIN, WITHIN, WITHIN_IF_BETTER, ANY_BLOCK = range(4)

# The moves keep blocks as integers, so gains are counted in these parts of a nat.
_PARTS = 4096
_LOG_2 = math.log(2)


def with_gains(objects: Objects, gains: Floats) -> Objects:
    cells = (gains * _PARTS).astype(np.int64)
    return objects._replace(cells=np.array([cells, cells.T]))


def rewire(
    objects: Objects,
    rule: Rule,
    freedom: int,
    cluster_cost: float,
    start: Integers,
    temperatures: Floats,
    rng: np.random.Generator,
) -> tuple[float, Integers, Floats]:
    """Try one move at each temperature. Returns the last score and state, and its blocks' gains."""
    draws = rng.random((len(temperatures), 6))
    draws[:, 5] = temperatures * np.log1p(-draws[:, 5])
    state, trial = start.copy(), start.copy()
    blocks = np.zeros((start.shape[1],) * 2, np.int64)
    score = _rewire(objects, rule, freedom, cluster_cost, draws, state, trial, blocks)
    return score, state, blocks / _PARTS


@lean_kernel
def _rewire(
    objects: Objects,
    rule: Rule,
    freedom: int,
    cluster_cost: float,
    draws: Floats,
    state: Integers,
    trial: Integers,
    blocks: Integers,
) -> float:
    size = state.shape[1]
    for i in range(size):
        for j in range(size):
            blocks[state[LABEL, i], state[LABEL, j]] += objects.cells[0, i, j]
    score = _gain(state, rule, freedom, blocks) - cluster_cost * state[COUNT, 0]
    for step in range(len(draws)):
        if propose(objects, rule, trial, blocks, draws[step])[0] < 0:
            continue
        trial_score = _gain(trial, rule, freedom, blocks) - cluster_cost * trial[COUNT, 0]
        if trial_score >= score + draws[step, 5]:
            score = trial_score
            copy_into(trial, state)
            continue
        for i in range(size):
            if trial[LABEL, i] != state[LABEL, i]:
                reassign(trial, blocks, objects.cells, i, state[LABEL, i])
        copy_into(state, trial)
    return score


@lean_subroutine
def _gain(state: Integers, rule: Rule, freedom: int, blocks: Integers) -> float:
    count, between, within = state[COUNT, 0], 0.0, 0.0
    for rank in range(count):
        a = state[ORDER, rank]
        if freedom == ANY_BLOCK:
            for place in range(count):
                # Close to log((1 + e^gain) / 2): the block is wired or not, at even odds.
                gain = blocks[a, state[ORDER, place]]
                between += max(gain / 2, max(gain, 0) - _LOG_2 * _PARTS)
            continue
        within += blocks[a, a]
        if rule.reach > 1:
            for place in range(rank + 1, count):
                b = state[ORDER, place]
                between += blocks[a, b] + rule.both_ways * blocks[b, a]
            continue
        before = state[PARENT, a] if rule.branching else state[ORDER, (rank + count - 1) % count]
        repeated = rule.both_ways and not rule.branching and rank == 0 and count == 2
        if before != ROOT and before != a and not repeated and is_wired(state, rule, before, a):
            between += blocks[before, a] + rule.both_ways * blocks[a, before]
    if freedom == WITHIN or (freedom == WITHIN_IF_BETTER and within > 0):
        between += within
    return between / _PARTS
