"""Held-out scores of unstructured models that are tuned as the learners are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.baselines import shrinkage_covariance
from priorscope.covariance.folds import feature_log_likelihoods, padded_scatter
from priorscope.learners.learner import Trajectory
from priorscope.measure.held_out import Fold, score_learner
from priorscope.priors.wishart import MAX_DOF, mean_variance, wishart_mode

_DOF_GRID = 48


@dataclass(frozen=True)
class WishartPath:
    """The Wishart's mode as a learner, whose epochs are ever fewer degrees of freedom."""

    name: str = "wishart-tuned"

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        data = padded_scatter(values)
        dofs = len(values) - 1 + np.geomspace(MAX_DOF, 1, _DOF_GRID)
        modes = [wishart_mode(data, dof, mean_variance(data)) for dof in dofs]
        return Trajectory(covariances=np.array(modes), epochs=np.arange(1, _DOF_GRID + 1))


def score_shrinkage(fold: Fold) -> Floats:
    aside = np.arange(fold.training.shape[1]) < fold.spared
    return feature_log_likelihoods(shrinkage_covariance(fold.training, aside), fold.test)


# Each gives the log likelihood of a fold's test features.
BASELINES: dict[str, Callable[[Fold], Floats]] = {
    "wishart-tuned": partial(score_learner, WishartPath()),
    "shrinkage": score_shrinkage,
}


def score_baseline(name: str, fold: Fold) -> Floats:
    return BASELINES[name](fold)
