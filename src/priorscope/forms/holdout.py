"""Whether any form fits: its likelihood on held-out features, beside covariances with no graph."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.baselines import independent_covariance, shrinkage_covariance
from priorscope.covariance.folds import feature_folds, feature_log_likelihoods, padded_scatter
from priorscope.forms.landscape import Landscape
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.skeleton import Skeleton
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

LEAST_FEATURES = 10
BASELINES = ("independent", "equal variances", "one cluster", "shrinkage")
FITS, NO_STRUCTURE, NO_FORM_FITS = "a form fits", "no structure", "no form fits"

# Nats over all held-out features: odds of 400 to 1 against unrelated objects.
_LEAST_EVIDENCE = 6.0
# Shrinkage wins clearly only if the forms miss this much of what it gains over no structure.
_TOLERATED_SHORTFALL = 0.1


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """Nats per held-out feature, and the standard error of each difference from shrinkage."""

    log_likelihood: dict[str, float]
    standard_error: dict[str, float]
    verdict: str


def hold_out(values: Floats, forms: list[str], seed: int, runner: Runner) -> HeldOut:
    """Search afresh on each fold's training features, so that nothing held out is ever seen."""
    folds = feature_folds(values.shape[1], seed)
    names = [*forms, *BASELINES]
    tasks: dict[Key, tuple] = {
        (name, index): (name, values, fold, task_rng(seed, "fold", name, index))
        for name in names
        for index, fold in enumerate(folds)
    }
    done = runner.map("Predicting held-out features", _held_out_densities, tasks)
    densities = {name: np.concatenate([done[name, i] for i in range(len(folds))]) for name in names}
    return HeldOut(
        log_likelihood={name: float(densities[name].mean()) for name in names},
        standard_error={name: _error(densities[name] - densities["shrinkage"]) for name in names},
        verdict=_verdict(densities, forms),
    )


def _held_out_densities(
    name: str, values: Floats, held_out: Integers, rng: np.random.Generator
) -> Floats:
    training = np.delete(values, held_out, axis=1)
    data = padded_scatter(training)
    if name == "independent":
        covariance = independent_covariance(data)
    elif name == "equal variances":
        covariance = np.eye(len(values)) * independent_covariance(data).diagonal().mean()
    elif name == "shrinkage":
        covariance = shrinkage_covariance(training)
    elif name == "one cluster":
        together = Skeleton([len(values)] * len(values), [])
        covariance = (
            Landscape(FORMS["partition"], data, GraphModel()).score(together).fit.covariance()
        )
    else:
        covariance = search(FORMS[name], data, GraphModel(), EFFORTS["quick"], rng).fit.covariance()
    return feature_log_likelihoods(covariance, values[:, held_out])


def _verdict(densities: dict[str, Floats], forms: list[str]) -> str:
    def best_of(*names: str) -> Floats:
        return max((densities[name] for name in names), key=np.mean)

    plain, form, shrinkage = best_of(*BASELINES[:-1]), best_of(*forms), densities["shrinkage"]
    if max(form.sum(), shrinkage.sum()) - plain.sum() < _LEAST_EVIDENCE:
        return NO_STRUCTURE
    shortfall = shrinkage - form
    large = shortfall.mean() > _TOLERATED_SHORTFALL * (shrinkage - plain).mean()
    return NO_FORM_FITS if large and shortfall.mean() > 2.5 * _error(shortfall) else FITS


def _error(differences: Floats) -> float:
    return float(differences.std(ddof=1) / np.sqrt(len(differences)))
