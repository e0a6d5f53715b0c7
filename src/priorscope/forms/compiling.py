"""Compiling the kernels of a first run side by side. One after another, they take twice as long."""

from typing import Any

import numpy as np

from priorscope.forms import chain, folding, hierarchy, partition, ring, tours, tree
from priorscope.forms.adjacency import Adjacency, adjacency
from priorscope.forms.lattice_moves import propose_on_lattice
from priorscope.forms.moves import Draft, Sites, apply_move
from priorscope.forms.search import local_search, neighbourhood
from priorscope.forms.verdict import descent, stress
from priorscope.graphs import fit
from priorscope.graphs.fit_matrices import FitMatrices, fit_matrices
from priorscope.graphs.posterior import Problem
from priorscope.numerics.jit import compile_for, is_compiled
from priorscope.tasks.runner import Key, Runner

STAGE = "Compiling for this machine (first run only)"

_INTS, _INT_ROWS = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)
_FLOATS, _ROWS = np.zeros(0), np.zeros((0, 0))
_PROBLEM = Problem(np.zeros((0, 0, 0)), np.zeros((0, 0), np.bool_), _FLOATS, 0.0, 0.0, False)
_MATRICES = FitMatrices(
    _ROWS, _ROWS, _ROWS, _ROWS, _FLOATS, _INT_ROWS, _INT_ROWS, _INTS, 0, 0.0, 0.0, 0.0
)
_GRAPH = Adjacency(_INTS, _INTS, _INT_ROWS, _INTS, _INT_ROWS, 0)
_AT_SITES = _GRAPH, Sites(_INTS, _INT_ROWS), Draft(_INTS, _INT_ROWS, _INT_ROWS, _INTS)
_PAIRS = stress.Problem(0, _INTS, _INTS, _FLOATS, _INTS, _INTS, _INT_ROWS, False, False, 0.0, 0.0)

# Kernels with examples of their arguments. A group shares subroutines, and the slowest are first.
GROUPS: list[list[tuple[Any, ...]]] = [
    [
        (propose_on_lattice, *_AT_SITES, False),
        *((form._propose, *_AT_SITES) for form in (partition, chain, ring, hierarchy, tree)),
    ],
    [
        (fit._climb, _PROBLEM, _INT_ROWS, 0, _FLOATS, 0.0, 0, 0.0),
        (fit_matrices, _PROBLEM, _INT_ROWS, 0, _FLOATS, _ROWS),
    ],
    [(local_search._promising, _MATRICES, _INTS, _INT_ROWS, _FLOATS, 0.0, 0.0)],
    [(descent.minimise, _PAIRS, _FLOATS, _FLOATS), (stress.find_forks, _INTS, _INTS, _INTS)],
    [(neighbourhood._sites, _GRAPH, _ROWS, _INTS, 0)],
    [(apply_move, _INT_ROWS, 0, 0, _INTS, _INTS, _FLOATS)],
    [(adjacency, _INT_ROWS, 0, 0, 0)],
    [(tree.join_neighbours, _ROWS)],
    [(local_search._following, _GRAPH, _INTS, _INTS, _INTS, _INTS)],
    [(tours._tour, _ROWS, _INTS)],
    [(folding._anneal, _ROWS, _ROWS, _INTS, _FLOATS, _FLOATS, _INTS)],
]


def compile_kernels(runner: Runner) -> None:
    """Those that this machine lacks. Workers leave them in the cache, for every process to load."""
    tasks: dict[Key, tuple] = {
        (index,): (index,)
        for index, group in enumerate(GROUPS)
        if not all(is_compiled(function) for function, *_ in group)
    }
    if tasks:
        runner.map(STAGE, _compile_group, tasks)


def _compile_group(index: int) -> None:
    for function, *examples in GROUPS[index]:
        compile_for(function, *examples)
