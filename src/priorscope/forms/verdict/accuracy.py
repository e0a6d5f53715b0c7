"""How often the answer predicts a held-out triplet choice, and how often anything could."""

from functools import partial

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.forms.verdict import choices
from priorscope.forms.verdict.candidates import CANDIDATES
from priorscope.forms.verdict.findings import Accuracy
from priorscope.forms.verdict.fitting import Dissimilarities
from priorscope.forms.verdict.folds import over_folds, splits_of
from priorscope.forms.verdict.units import Triplets
from priorscope.tables.triplets import Trials
from priorscope.tasks.runner import Runner

# With fewer, a ceiling's standard error is over five points.
LEAST_REPEATED = 100


def accuracy_of(units: Triplets, candidate: str, seed: int, runner: Runner) -> Accuracy:
    trials, splits = units.trials, splits_of(units, seed)
    [hits] = over_folds(partial(_fold_hits, units, candidate), splits, seed, runner)
    each = hits * units.trials_each.mean() / units.trials_each
    return Accuracy(
        held_out=float(hits.mean()),
        chance=float(np.where(trials.anchored, 1 / 2, 1 / 3).mean()),
        ceiling=noise_ceiling(trials, units.owners if units.by_person else np.arange(len(trials))),
        num_trials=len(trials),
        by_rater=dict(zip(trials.names, each.tolist(), strict=True)) if units.by_person else {},
    )


def noise_ceiling(trials: Trials, people: Integers) -> dict[str, float] | None:
    """How often a choice is the commonest among other `people` ("lower"), and among all ("upper").

    The best possible accuracy lies between them. Both are over the trials that others also had.
    """
    rank = (trials.odd > trials.one).astype(int) + (trials.odd > trials.other)
    same_person = pd.factorize(trials.questions * (people.max() + 1) + people)[0]
    everyone, own = (_counts(cases, rank)[cases] for cases in (trials.questions, same_person))
    repeated = (everyone > own).any(axis=1)
    if repeated.sum() < LEAST_REPEATED:
        return None
    return {
        "lower": _agreement((everyone - own)[repeated], rank[repeated]),
        "upper": _agreement(everyone[repeated], rank[repeated]),
    }


def _counts(cases: Integers, rank: Integers) -> Integers:
    return np.bincount(3 * cases + rank, minlength=3 * (cases.max() + 1)).reshape(-1, 3)


def _agreement(counts: Integers, rank: Integers) -> float:
    commonest = counts == counts.max(axis=1, keepdims=True)
    return float(np.mean(commonest[np.arange(len(rank)), rank] / commonest.sum(axis=1)))


def _fold_hits(
    units: Triplets, name: str, training: Integers, held_out: Integers, rng: np.random.Generator
) -> Floats:
    fit = CANDIDATES[name].fit(Dissimilarities(units.dissimilarities(training), rng))
    return units.scored(choices.hits, fit.predicted(), held_out)[None]
