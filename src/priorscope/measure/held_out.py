"""How well each covariance predicts features that it was not fitted to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.folds import (
    feature_folds,
    feature_log_likelihoods,
    in_canonical_order,
    padded_scatter,
)
from priorscope.covariance.scatter import Block, Scatter
from priorscope.covariance.standardize import standardize
from priorscope.learners.learner import Learner, Trajectory
from priorscope.numerics.spacing import evenly_spaced
from priorscope.priors.prior import Prior
from priorscope.tasks.seeds import task_rng

_SPARED = 0.2
_MOST_STEPS = 64
# Noise variance, as a share of the learner's own mean variance.
_NOISES = np.geomspace(1e-6, 1e3, 64)


@dataclass(frozen=True, eq=False)
class Fold:
    """Objects by features, split in two. The training features are in random order."""

    seed: int
    index: int
    training: Floats
    test: Floats

    def rng(self, *purpose: str) -> np.random.Generator:
        return task_rng(self.seed, "fold", self.index, *purpose)

    @property
    def spared(self) -> int:
        """How many training features, the first ones, are kept aside to tune a model."""
        return max(1, round(_SPARED * self.training.shape[1]))

    def validation(self) -> Scatter:
        """The spared features, with their share of the pure noise that pads the priors' data."""
        size, variance = len(self.training), max(float(np.nanmean(self.training**2)), 1e-6)
        padding = Block(np.arange(size), _SPARED * variance * np.eye(size), _SPARED)
        blocks = Scatter.of_features(self.training[:, : self.spared]).blocks
        return Scatter(size, (*blocks, padding))


def split(values: Floats, seed: int) -> list[Fold]:
    values = in_canonical_order(values)
    tests = feature_folds(values.shape[1], seed)
    order = np.concatenate(tests)
    return [
        Fold(seed, index, values[:, order[~np.isin(order, test)]], values[:, test])
        for index, test in enumerate(tests)
    ]


def score_fold(score: Callable[[Any, Fold], Floats], model: Any, fold: Fold) -> Floats:
    """A model's `score`, with the centre and scale set by the training features alone.

    The log likelihoods are returned in the fold's own units, so that folds can be averaged.
    """
    if np.nanmin(fold.training) == np.nanmax(fold.training):
        return score(model, fold)
    training = standardize(fold.training)
    factor = np.nanstd(training) / np.nanstd(fold.training)
    test = (fold.test - np.nanmean(fold.training)) * factor
    log_jacobians = np.isfinite(test).sum(axis=0) * np.log(factor)
    # Rounding removes the last trace of the test features, which could otherwise tip a search.
    return score(model, replace(fold, training=training.round(10) + 0.0, test=test)) + log_jacobians


def score_prior(prior: Prior, fold: Fold) -> Floats:
    """The log likelihood of each test feature."""
    estimate = prior.estimate(padded_scatter(fold.training), fold.rng("fit", prior.name))
    return feature_log_likelihoods(estimate, fold.test)


def score_learner(learner: Learner, fold: Fold) -> Floats:
    """The log likelihood of each test feature; NaN if the learner diverges.

    A fifth of the training features chooses an epoch, a scale and a noise term. The learner is then
    trained again on all of them, so that it sees what the priors see.
    """
    trial = learner.train(fold.training[:, fold.spared :], fold.rng("train"))
    final = trial if trial.diverged else learner.train(fold.training, fold.rng("train"))
    if final.diverged:
        return np.full(fold.test.shape[1], np.nan)
    step, scale, noise = _calibrate(trial, fold.validation())
    # The two runs may stop at different epochs; the end of one stands for the end of the other.
    same_epoch = np.abs(final.epochs - trial.epochs[step]).argmin()
    learned = final.covariances[-1 if step == len(trial.epochs) - 1 else same_epoch]
    covariance = scale * (_unit_variance(learned) + noise * np.eye(len(learned)))
    return feature_log_likelihoods(covariance, fold.test)


def _calibrate(trajectory: Trajectory, validation: Scatter) -> tuple[int, float, float]:
    """The step C, scale s and noise ρ for which s·(C + ρI) makes `validation` most probable.

    In C's eigenvectors every ρ costs only a sum, and the best s is the mean squared residual.
    """
    steps = evenly_spaced(len(trajectory.epochs), _MOST_STEPS)
    shapes = _unit_variance(trajectory.covariances[steps])
    log_det, misfit = np.zeros((2, len(steps), len(_NOISES)))
    cells = 0.0
    for block in validation.blocks:
        spread, axes = np.linalg.eigh(shapes[:, block.rows[:, None], block.rows])
        variances = spread.clip(0)[..., None] + _NOISES
        energy = (axes * (block.scatter @ axes)).sum(axis=1)
        log_det += block.count * np.log(variances).sum(axis=1)
        misfit += (energy[..., None] / variances).sum(axis=1)
        cells += block.count * len(block.rows)
    scales = misfit / cells
    step, noise = np.unravel_index((log_det + cells * np.log(scales)).argmin(), scales.shape)
    return int(steps[step]), float(scales[step, noise]), float(_NOISES[noise])


def _unit_variance(covariances: Floats) -> Floats:
    mean = np.einsum("...ii->...", covariances) / covariances.shape[-1]
    return covariances / np.where(mean > 0, mean, 1)[..., None, None]
