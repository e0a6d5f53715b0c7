"""Holding out each unit in turn."""

from collections.abc import Callable
from functools import partial

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.verdict.units import Units
from priorscope.selection.folds import Split, held_out_splits
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

# Small tables are split twice, since for them the luck of a split matters.
_MOST_SPLIT_TWICE = 60

FoldLosses = Callable[[Integers, Integers, np.random.Generator], Floats]


def repeats_for(size: int) -> int:
    return 2 if size <= _MOST_SPLIT_TWICE else 1


def splits_of(units: Units, seed: int) -> list[Split]:
    rng, splits = task_rng(seed, "folds"), []
    for _ in range(repeats_for(units.size)):
        splits += held_out_splits(units.origins, units.folds, rng)
    return splits


def over_folds(fold_losses: FoldLosses, splits: list[Split], seed: int, runner: Runner) -> Floats:
    """The mean of what `fold_losses` gives each unit whenever it is held out."""
    return by_unit(each_fold(fold_losses, splits, seed, runner), splits)


def each_fold(
    fold_losses: FoldLosses, splits: list[Split], seed: int, runner: Runner
) -> list[Floats]:
    tasks: dict[Key, tuple] = {
        (index,): (*split, task_rng(seed, "fold", index)) for index, split in enumerate(splits)
    }
    done = runner.map("Predicting held-out data", fold_losses, tasks)
    return [done[key] for key in tasks]


def by_unit(losses: list[Floats], splits: list[Split]) -> Floats:
    units = np.concatenate([held_out for _, held_out in splits])
    sums = np.apply_along_axis(partial(np.bincount, units), -1, np.concatenate(losses, axis=-1))
    return sums / np.bincount(units)
