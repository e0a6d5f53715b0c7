"""Choosing the tree: held-out documents decide its depth, and the chains' consensus its shape."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from priorscope.arrays import Floats, Integers
from priorscope.selection.comparison import HeldOutComparison
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng
from priorscope.topics.chain import Chain, run_chain
from priorscope.topics.consensus import CLOSE_AGREEMENT, consensus_paths, level_agreement
from priorscope.topics.model import Model
from priorscope.topics.verdict import compare_depths

SHORT_CHAIN = 10  # Sweeps.
_LONGEST_CHAIN = 120
_FIRST_CHAINS = 8


@dataclass(frozen=True, kw_only=True, eq=False)
class Answer:
    """(D, levels of the answer) `paths`. No chains are run for a tree that is only a root."""

    comparison: HeldOutComparison
    paths: Integers
    chains: list[Chain]


def plan_chains(tokens: int, chains: int | None, sweeps: int | None) -> tuple[list[range], int]:
    """Rounds of chains, and the sweeps of each chain. A round is skipped if those before it agree.

    For the same work, many short chains give a steadier consensus than a few long ones.
    """
    usual = int(np.clip(4_000_000 // tokens, 6, 32))
    if chains is None:
        first = min(usual, _FIRST_CHAINS)
        return [range(first), range(first, usual)], sweeps or SHORT_CHAIN
    shared = np.clip(usual * SHORT_CHAIN // chains, SHORT_CHAIN, _LONGEST_CHAIN)
    return [range(chains)], sweeps or int(shared)


def find_answer(
    counts: sparse.csr_array,
    losses: Floats,
    *,
    model: Model,
    rounds: list[range],
    sweeps: int,
    seed: int,
    runner: Runner,
) -> Answer:
    """The tree for (D, V) `counts`, given the (L, D) held-out `losses` of each depth."""
    comparison = compare_depths(losses)
    if not comparison.structured:
        return Answer(comparison=comparison, paths=np.zeros((counts.shape[0], 1), int), chains=[])
    depth = comparison.rows[0].complexity + 1
    runs: list[Chain] = []
    for numbers in filter(len, rounds):
        tasks: dict[Key, tuple[Any, ...]] = {
            ("topics", n): (counts, model, sweeps, task_rng(seed, "topics", n)) for n in numbers
        }
        stage = "Sampling further trees, as those differ" if runs else "Sampling trees"
        runs += runner.map(stage, run_chain, tasks).values()
        trees = [run.paths for run in runs]
        paths = consensus_paths(trees, depth, task_rng(seed, "consensus"))
        if (level_agreement(paths, trees) >= CLOSE_AGREEMENT).all():
            break
    if paths.shape[1] < depth:
        # The chains agree on no further branches, so the deeper candidates are this same tree.
        comparison = compare_depths(losses[np.minimum(range(model.depth), paths.shape[1] - 1)])
        paths = paths[:, : comparison.rows[0].complexity + 1]
    return Answer(comparison=comparison, paths=paths, chains=runs)
