"""The study's tasks. Each depends only on its arguments, and returns plain arrays and numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.distances import (
    DISTANCES,
    Route,
    needed_ridge,
    shape_distance,
    with_ridge,
)
from priorscope.covariance.marginal import wishartiness
from priorscope.covariance.scatter import Scatter
from priorscope.learners.learner import Learner, Trajectory
from priorscope.priors.rescaled import RescaledPrior, expected_variance
from priorscope.priors.wishart import implied_wishart
from priorscope.study.protocols import Settings
from priorscope.tasks.seeds import task_rng

_CURVE_GROWTH = 1.12
# Wishartiness changes with the size of a set, enough to reorder the priors. This is the paper's.
SET_SIZE = 100


@dataclass(frozen=True, eq=False)
class Dataset:
    """The `index`th data set of a prior. It travels as its covariance, and is drawn on use."""

    seed: int
    prior: str
    index: int
    covariance: Floats
    num_features: int

    def rng(self, *purpose: str) -> np.random.Generator:
        return task_rng(self.seed, self.prior, self.index, *purpose)

    def features(self) -> Floats:
        noise = self.rng("features").standard_normal((len(self.covariance), self.num_features))
        return np.linalg.cholesky(self.covariance) @ noise


def draw(settings: Settings, seed: int, name: str) -> dict[str, Any]:
    """The Wishartiness of each set of a prior's covariances, and the median set's first ones."""
    prior, scale = settings.prior(name, drawing=True), 1.0
    if settings.equal_scales:
        scale = 1 / expected_variance(prior, settings.objects, settings.scale_draws)

    size = max(settings.datasets, SET_SIZE)

    def one_set(index: int) -> Floats:
        rng = task_rng(seed, name, index, "covariances")
        return RescaledPrior(prior, scale).sample(settings.objects, size, rng)

    yardstick = {
        "dof": settings.wishartiness_dof,
        "centre_dof": settings.centre_dof,
        "centre_scale": settings.centre_scale,
    }
    sets = (one_set(index)[:SET_SIZE] for index in range(settings.sets))
    values = np.array([wishartiness(covariances, **yardstick) for covariances in sets])
    median = int(values.argsort()[settings.sets // 2])
    covariances = one_set(median)[: settings.datasets]
    return {"scale": scale, "wishartiness": values, "covariances": covariances}


def fit(settings: Settings, scales: dict[str, float], dataset: Dataset) -> Floats:
    """Every prior's estimate from one data set, (priors, N, N)."""
    data = Scatter.of_features(dataset.features())
    priors = [RescaledPrior(settings.prior(name), scale) for name, scale in scales.items()]
    return np.array([prior.estimate(data, dataset.rng("fit", prior.name)) for prior in priors])


def try_out(learner: Learner, dataset: Dataset) -> int:
    """Train once, so that a broken learner is found before the long work."""
    return len(_train(learner, dataset).epochs)


def train(
    settings: Settings, learner: Learner, dataset: Dataset, estimates: Floats
) -> dict[str, Any]:
    """Train on one data set, and reduce the trajectory to its distances from each target."""
    trajectory = _train(learner, dataset)
    if trajectory.diverged:
        return {"diverged": True}
    data = Scatter.of_features(dataset.features())
    ridge = settings.ridge or needed_ridge(trajectory.covariances[-1], *estimates)
    path = with_ridge(trajectory.covariances, ridge)
    truth, estimates = with_ridge(dataset.covariance, ridge), with_ridge(estimates, ridge)
    distance = DISTANCES[settings.distance]
    least, steps_at = Route(path, distance).nearest_each(np.array([truth, *estimates]))
    implied = implied_wishart(trajectory.covariances[-1], data, ridge=settings.ridge)

    steps = np.searchsorted(trajectory.epochs, curve_epochs(trajectory.epochs[-1]), "right") - 1
    return {
        "diverged": False,
        "unconverged": not trajectory.converged,
        "ridges": ridge,
        "last_epoch": int(trajectory.epochs[-1]),
        "best_epoch": int(trajectory.epochs[steps_at[0]]),
        "truth_distances": float(least[0]),
        "estimate_distances": least[1:],
        "final_distances": shape_distance(estimates, path[-1]),
        "implied_dof": implied.best,
        "implied_distance": implied.distance,
        "curve": np.where(steps >= 0, distance(path[steps], truth), np.nan),
    }


def among(settings: Settings, points: Floats) -> Floats:
    """(1 + priors, priors): from each of `points`, the truth and then the estimates, to those."""
    points = with_ridge(points, settings.ridge or needed_ridge(*points))
    found = np.zeros((len(points), len(points)))
    for row, point in enumerate(points[:-1]):
        found[row, row + 1 :] = DISTANCES[settings.distance](points[row + 1 :], point)
    return (found + found.T)[:, 1:]


def curve_epochs(last: int) -> Integers:
    """Epochs at which learning curves are kept. A longer run's begin with a shorter run's."""
    powers = np.arange(2 + np.log(max(last, 1)) // np.log(_CURVE_GROWTH))
    epochs = np.unique(np.ceil(_CURVE_GROWTH**powers).astype(np.int64))
    return np.append(epochs[epochs < last], last)


def _train(learner: Learner, dataset: Dataset) -> Trajectory:
    # All learners get one stream, so adding or renaming one never changes another's result.
    return learner.train(dataset.features(), dataset.rng("train"))
