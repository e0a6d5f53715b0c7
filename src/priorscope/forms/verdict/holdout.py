"""How well each form and rival predicts features that it has not seen."""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.baselines import shrinkage_covariance
from priorscope.covariance.folds import (
    NUM_FOLDS,
    feature_folds,
    feature_log_likelihoods,
    padded_scatter,
)
from priorscope.covariance.objectives import Likelihood
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.table import FORMS, PARTITION
from priorscope.forms.verdict.rivals import fit_candidates
from priorscope.graphs.baseline_fit import one_cluster
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

LEAST_FEATURES = NUM_FOLDS
ONE_CLUSTER, EQUAL_VARIANCES, SHRINKAGE = "one cluster", "equal variances", "shrinkage"

# A shared variance this many times the data's leaves only differences between objects to predict.
_VAST = 1e4


def hold_out(values: Floats, forms: list[str], seed: int, runner: Runner) -> dict[str, Floats]:
    """Each feature's log density under each model, with a shared baseline.

    Every fold is searched afresh on its training features, so that nothing held out is ever seen.
    """
    folds = dict(enumerate(feature_folds(values.shape[1], seed)))
    tasks: dict[Key, tuple] = {
        (name, index): (name, values, fold, task_rng(seed, "fold", name, index))
        for name in forms
        for index, fold in folds.items()
    }
    found = runner.map("Searching each fold", _search_fold, tasks)
    tasks = {
        (index,): (values, fold, {name: found[name, index] for name in forms})
        for index, fold in folds.items()
    }
    done = list(runner.map("Predicting held-out features", _with_baseline, tasks).values())
    return {name: np.concatenate([fold[name] for fold in done]) for name in done[0]}


def likelihood_of(values: Floats) -> Likelihood:
    """Missing cells are filled in by the shrinkage covariance, which favours no form."""
    data = padded_scatter(values)
    if data.complete:
        return Likelihood(data.pairwise_moments(), data.count)
    return Likelihood(data.completed(shrinkage_covariance(values)) / data.count, data.count)


def standard_error(differences: Floats) -> float:
    return float(differences.std(ddof=1) / np.sqrt(len(differences)))


def _search_fold(
    name: str, values: Floats, held_out: Integers, rng: np.random.Generator
) -> Skeleton:
    data = padded_scatter(np.delete(values, held_out, axis=1))
    return search(FORMS[name], data, GraphModel(), EFFORTS["quick"], rng).skeleton


def _with_baseline(
    values: Floats, held_out: Integers, found: dict[str, Skeleton]
) -> dict[str, Floats]:
    training = np.delete(values, held_out, axis=1)
    data = likelihood_of(training)
    fits = {candidate.name: candidate.fit.covariance for candidate in fit_candidates(data, found)}
    covariances = dict.fromkeys(found, fits[PARTITION]) | fits
    seen = np.maximum((~np.isnan(training)).sum(axis=0), 1)
    covariances[SHRINKAGE] = shrinkage_covariance(training - np.nansum(training, axis=0) / seen)
    return densities_with_baseline(covariances, data, values, held_out)


def densities_with_baseline(
    fitted: dict[str, Floats], data: Likelihood, values: Floats, held_out: Integers
) -> dict[str, Floats]:
    """Held-out log densities under covariances `fitted` to `data`, and under the plainest two."""
    covariances = dict(fitted)
    covariances[ONE_CLUSTER] = one_cluster(data).covariance
    covariances[EQUAL_VARIANCES] = np.eye(data.size) * data.scale * data.size / (data.size - 1)
    vast = _VAST * np.nanmean(values**2)
    return {
        name: feature_log_likelihoods(covariance + vast, values[:, held_out])
        for name, covariance in covariances.items()
    }
