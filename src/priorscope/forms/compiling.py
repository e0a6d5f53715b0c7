"""Compiling the kernels of a first run side by side. One after another, they take twice as long."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from priorscope.forms import chain, folding, hierarchy, partition, ring, tours, tree
from priorscope.forms.adjacency import Adjacency, adjacency, fingerprint
from priorscope.forms.lattice_moves import propose_on_lattice
from priorscope.forms.moves import Draft, Sites, apply_move
from priorscope.forms.search import local_search, neighbourhood
from priorscope.forms.verdict import descent, stress
from priorscope.graphs import fit
from priorscope.graphs.fit_matrices import FitMatrices, fit_matrices
from priorscope.graphs.graph import leaky_covariance
from priorscope.graphs.posterior import Problem
from priorscope.numerics.jit import compile_for, is_compiled
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner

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

_MOVES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("grid", "cylinder"), (propose_on_lattice, *_AT_SITES, False)),
    "partition": (partition._propose, *_AT_SITES),
    "chain": (chain._propose, *_AT_SITES),
    "ring": (ring._propose, *_AT_SITES),
    "hierarchy": (hierarchy._propose, *_AT_SITES),
    "tree": (tree._propose, *_AT_SITES),
}


def kernel_groups(forms: Collection[str]) -> list[list[tuple[Any, ...]]]:
    """Kernels with examples of their arguments. A group shares subroutines. Slowest first."""
    return [
        [_MOVES[name] for name in forms if name in _MOVES],
        [
            (fit._climb, _PROBLEM, _INT_ROWS, 0, _FLOATS, 0.0, 0, 0.0),
            (fit_matrices, _PROBLEM, _INT_ROWS, 0, _FLOATS, _ROWS, _ROWS),
            (leaky_covariance, _INT_ROWS, _FLOATS, _FLOATS),
        ],
        [(local_search._promising, _MATRICES, _INTS, _INT_ROWS, _FLOATS, 0.0, 0.0, False)],
        [(descent.minimise, _PAIRS, _FLOATS, _FLOATS, 0), (stress.find_forks, _INTS, _INTS, _INTS)],
        [(neighbourhood._sites, _GRAPH, _ROWS, _INTS, 0)],
        [(apply_move, _INT_ROWS, 0, 0, _INTS, _INTS, _FLOATS)],
        [(adjacency, _INT_ROWS, 0, 0, 0)],
        [(fingerprint, _INT_ROWS, 0, 0)],
        [(tree.join_neighbours, _ROWS)],
        [(local_search._following, _GRAPH, _INTS, _INTS, _INTS, _INTS)],
        [(tours._tour, _ROWS, _INTS)],
        [(folding._anneal, _ROWS, _ROWS, _INTS, _FLOATS, _FLOATS, _INTS)],
    ]


def compile_kernels(forms: Collection[str], runner: Runner) -> None:
    """Those that this machine lacks. They are left in the cache, for every process to load."""
    groups = kernel_groups(forms)
    missing = [
        index for index, group in enumerate(groups) if not all(is_compiled(k) for k, *_ in group)
    ]
    if missing:
        with TemporaryDirectory() as claims:
            work = forms, missing, Path(claims)
            with runner.alongside(len(missing) - 1, _compile_unclaimed, *work):
                _compile_unclaimed(*work, runner.progress)
        runner.progress(STAGE, len(missing), len(missing))


def _compile_unclaimed(
    forms: Collection[str], missing: list[int], claims: Path, progress: Progress = silent
) -> None:
    """Each process takes the next group that no other has."""
    groups = kernel_groups(forms)
    for place, index in enumerate(missing):
        progress(STAGE, place, len(missing))
        with suppress(FileExistsError):
            (claims / str(index)).mkdir()
            for function, *examples in groups[index]:
                compile_for(function, *examples)
