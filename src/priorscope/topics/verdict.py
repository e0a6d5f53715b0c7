"""How many levels of topics the documents support: the candidates, and their held-out losses."""

from typing import Any

import numpy as np
from scipy import sparse

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.selection.comparison import NOTHING, HeldOutComparison, compare_candidates
from priorscope.selection.folds import held_out_splits
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng
from priorscope.topics.chain import run_chain
from priorscope.topics.completion import completion_losses
from priorscope.topics.model import MAX_DEPTH, Model
from priorscope.topics.vocabulary import WordRules

FOLDS = 4
# By depth, counting the root.
CANDIDATES = (NOTHING, "flat", "tree", *(f"tree of depth {n}" for n in range(4, MAX_DEPTH + 1)))


def held_out_losses(
    counts: sparse.csr_array,
    words: tuple[str, ...],
    *,
    rules: WordRules,
    model: Model,
    sweeps: int,
    seed: int,
    runner: Runner,
) -> Floats:
    """(L, D) the loss of a tree of each depth on each document, of which none is a copy."""
    losses = np.zeros((model.depth, counts.shape[0]))
    splits = held_out_splits(counts.shape[0], FOLDS, task_rng(seed, "folds"))
    tasks: dict[Key, tuple[Any, ...]] = {
        ("fold", n): (
            counts[training],
            counts[held_out],
            words,
            rules,
            model,
            sweeps,
            task_rng(seed, "fold", n),
        )
        for n, (training, held_out) in enumerate(splits)
    }
    folds = runner.map("Testing for topics", _fold_losses, tasks).values()
    for (_, held_out), fold in zip(splits, folds, strict=True):
        losses[:, held_out] = fold
    return losses


def compare_depths(losses: Floats) -> HeldOutComparison:
    """The answer's complexity is its number of levels below the root."""
    complexity = {name: level for level, name in enumerate(CANDIDATES)}
    return compare_candidates(
        dict(zip(CANDIDATES, losses, strict=False)), complexity, unit="document"
    )


def _fold_losses(
    training: sparse.csr_array,
    held_out: sparse.csr_array,
    words: tuple[str, ...],
    rules: WordRules,
    model: Model,
    sweeps: int,
    rng: np.random.Generator,
) -> Floats:
    used = np.flatnonzero(training.sum(axis=0))
    try:
        columns, _ = rules.choose(training, words, used)
    except InputError:  # This fold has no words to model, so no candidate predicts anything.
        return np.zeros((model.depth, held_out.shape[0]))
    training = training[:, columns].sorted_indices()
    training = training[training.sum(axis=1) > 0]
    modelled = training if rules.counts_repeats(training) else training.sign()
    chain = run_chain(modelled, model, sweeps, rng)
    return completion_losses(training, chain.paths, held_out[:, columns])
