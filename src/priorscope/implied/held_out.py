"""Comparing the candidate priors on held-out questions."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.verdict.candidates import CANDIDATES
from priorscope.implied.answers import Answers
from priorscope.implied.candidates import EVEN_NOTHING, Candidates, candidate_names, geometry_of
from priorscope.selection.comparison import NOTHING, HeldOutComparison, compare_candidates
from priorscope.selection.folds import held_out_splits
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

FOLDS = 5
# A learner with no noise makes any gain significant. One under this share of what no structure
# explains is only the slack in its fit. That is less where the objects' levels explain most of it.
LEAST_GAIN = 0.01


def compare_priors(
    answers: Answers, seed: int, runner: Runner
) -> tuple[HeldOutComparison, dict[str, Floats]]:
    """The comparison, and what each candidate predicted for each cell when it was held out.

    A loss is the squared error of an answer, as a share of the answers' variance.
    """
    names, count = candidate_names(answers.size), len(answers.counts)
    splits = held_out_splits(count, FOLDS, task_rng(seed, "folds"))
    tasks: dict[Key, tuple] = {
        (index,): (answers, [*names, EVEN_NOTHING], *split, task_rng(seed, "fold", index))
        for index, split in enumerate(splits)
    }
    done = runner.map("Predicting held-out questions", _predict_fold, tasks)
    predicted = np.zeros((len(names) + 1, len(answers.means)))
    for (_, held_out), own in zip(splits, done.values(), strict=True):
        predicted[:, np.isin(answers.questions, held_out)] = own
    # If objects are all alike, an even form would otherwise win by fitting no variances for them.
    predicted[0] = min(predicted[[0, -1]], key=lambda own: answers.squared_errors(own).sum())
    predicted = predicted[:-1]

    scale = (answers.variance or 1.0) * answers.total / count
    losses = {
        name: np.bincount(answers.questions, answers.squared_errors(own)) / scale
        for name, own in zip(names, predicted, strict=True)
    }
    slack = LEAST_GAIN * max(1 - losses[NOTHING].mean(), 0.0) * answers.inductive_share**0.5
    comparison = compare_candidates(
        losses,
        {name: CANDIDATES[geometry_of(name)].complexity for name in names},
        unit="question",
        tested=losses | {NOTHING: losses[NOTHING] - slack},
        flips=task_rng(seed, "flips"),
    )
    return comparison, dict(zip(names, predicted, strict=True))


def _predict_fold(
    answers: Answers,
    names: Sequence[str],
    training: Integers,
    held_out: Integers,
    rng: np.random.Generator,
) -> Floats:
    seen, unseen = answers.take(training), answers.take(held_out)
    candidates = Candidates(seen, rng)
    predicted = np.array([candidates.fit(name).predict(unseen) for name in names])
    return predicted.clip(seen.means.min(), seen.means.max())
