"""Predicting each pair of a relation from the others, under every candidate."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.relations.candidates import BLOCKS, Fitter
from priorscope.relations.cells import Cells
from priorscope.relations.likelihood import Relation
from priorscope.relations.spaces import SPACES
from priorscope.relations.table import FORMS
from priorscope.selection.comparison import NOTHING
from priorscope.selection.folds import held_out_splits
from priorscope.tasks.seeds import task_rng

# Each candidate's complexity, in the order of fitting: the freer lend the stricter their starts.
CONTEST_CANDIDATES = {NOTHING: 0, BLOCKS: 3, "order": 1, "directed-ring": 2}
LINK_CANDIDATES = {
    NOTHING: 0,
    BLOCKS: 6,
    "partition": 1,
    "connected": 1,
    "order": 2,
    "directed-hierarchy": 3,
    "directed-ring": 2,
    "directed-chain": 2,
    "hierarchy": 3,
    "ring": 2,
    "chain": 2,
    "space": 5,
    "plane": 4,
    "circle": 3,  # An arc of it is a line.
    "line": 2,
}

_FOLDS = 8
# Once so many pairs have been predicted, the other folds would add only time.
ENOUGH_PAIRS = 2000


@dataclass(frozen=True)
class HeldOut:
    """For each held-out pair, (P,), and for its two directions, (2, P). By candidate.

    `any_chances` are those of a cell that is not 0.
    """

    pairs: Integers
    losses: dict[str, Floats]
    means: dict[str, Floats]
    any_chances: dict[str, Floats]


def candidates(relation: Relation, contests: bool, forms: Collection[str]) -> dict[str, int]:
    """The rivals, and those of the forms that these data could show."""

    def is_tried(name: str) -> bool:
        form = SPACES[name].form if name in SPACES else name
        if form not in FORMS:
            return True
        if FORMS[form].rule.directed and relation.symmetric:
            return False
        twins = {"partition": [form], "connected": [f"{form}-noself"]}
        return any(own in forms for own in twins.get(form, [form, f"{form}-noself"]))

    table = CONTEST_CANDIDATES if contests else LINK_CANDIDATES
    return {name: complexity for name, complexity in table.items() if is_tried(name)}


def predict_pairs(
    relation: Relation,
    contests: bool,
    names: Collection[str],
    forms: Collection[str],
    seed: int,
    repeat: int = 0,
) -> HeldOut:
    """The units are the pairs that met, for contests, and otherwise all that were observed."""
    met = relation.values + relation.values.T > 0
    pairs = np.array(np.nonzero(np.triu(met if contests else relation.seen | relation.seen.T)))
    rng = task_rng(seed, "held out", int(contests), repeat)
    splits = held_out_splits(pairs.shape[1], _FOLDS, rng, met[*pairs].astype(int))
    folds = [held for _, held in splits[: math.ceil(ENOUGH_PAIRS / len(splits[0][1]))]]
    used = np.sort(np.hstack(folds))
    result = HeldOut(
        pairs[:, used],
        losses={name: np.empty(len(used)) for name in names},
        means={name: np.empty((2, len(used))) for name in names},
        any_chances={name: np.empty((2, len(used))) for name in names},
    )
    for fold in folds:
        (rows, columns), places = pairs[:, fold], np.searchsorted(used, fold)
        both_ways = np.array([rows, columns]), np.array([columns, rows])
        training = relation.values.copy()
        training[both_ways] = np.nan
        fitter = Fitter(Relation(training, relation.counts), contests, forms, rng)
        shape = fitter.cells.shape
        cells = Cells.of_contests(relation) if contests else Cells.of_links(relation, shape)
        for name in names:
            chances = fitter.fit(name).chances
            result.losses[name][places] = cells.losses(chances)[rows, columns]
            result.means[name][:, places] = cells.means(chances[both_ways])
            result.any_chances[name][:, places] = cells.chances_of_any(chances[both_ways])
    return result
