"""How well each covariance predicts features that it was not fitted to."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.learners.learner import Learner, Trajectory
from priorscope.priors.prior import Prior
from priorscope.tasks.seeds import task_rng

FOLDS = 5

_MOST_STEPS = 64
# Noise variance, as a share of the learner's own mean variance.
_NOISES = np.geomspace(1e-6, 1e3, 64)


@dataclass(frozen=True, eq=False)
class Fold:
    """`training` is (N, M′), its features shuffled. `test` covers only the objects in `scored`."""

    seed: int
    index: int
    training: Floats
    test: Floats
    scored: Integers

    def rng(self, *purpose: str) -> np.random.Generator:
        return task_rng(self.seed, "fold", self.index, *purpose)

    def score(self, covariance: Floats) -> float:
        """Log likelihood of the test features, in nats per feature."""
        among_scored = covariance[np.ix_(self.scored, self.scored)]
        return Scatter.of_features(self.test).log_likelihood(among_scored) / self.test.shape[1]


def split(values: Floats, seed: int) -> list[Fold]:
    """Deal the features into folds, all of which score the same objects."""
    order = task_rng(seed, "folds").permutation(values.shape[1])
    tests = np.array_split(order, FOLDS)
    trainings = [values[:, order[~np.isin(order, test)]] for test in tests]
    scored = _free_objects(values, trainings)
    return [
        Fold(seed, index, training, values[np.ix_(scored, test)], scored)
        for index, (training, test) in enumerate(zip(trainings, tests, strict=True))
    ]


def score_prior(prior: Prior, fold: Fold) -> float:
    estimate = prior.estimate(Scatter.of_features(fold.training), fold.rng("fit", prior.name))
    return fold.score(estimate)


def score_learner(learner: Learner, fold: Fold) -> float:
    """A fifth of the training features chooses an epoch, a scale and a noise term.

    The learner is then trained again on all of them, so that it sees what the priors see.
    NaN if it diverges.
    """
    spared = max(1, fold.training.shape[1] // FOLDS)
    trial = learner.train(fold.training[:, spared:], fold.rng("train"))
    final = trial if trial.diverged else learner.train(fold.training, fold.rng("train"))
    if final.diverged:
        return np.nan
    validation = Scatter.of_features(fold.training[fold.scored, :spared])
    step, scale, noise = _calibrate(trial, validation, fold.scored)
    # The two runs may stop at different epochs; the end of one stands for the end of the other.
    same_epoch = np.abs(final.epochs - trial.epochs[step]).argmin()
    learned = final.covariances[-1 if step == len(trial.epochs) - 1 else same_epoch]
    return fold.score(scale * (_unit_variance(learned) + noise * np.eye(len(learned))))


def spread_steps(count: int, most: int) -> Integers:
    """Up to `most` evenly spaced steps among `count`, with the first and the last."""
    return np.unique(np.linspace(0, count - 1, most).round().astype(np.int64))


def _calibrate(
    trajectory: Trajectory, validation: Scatter, scored: Integers
) -> tuple[int, float, float]:
    """The step C, scale s and noise ρ for which s·(C + ρI) makes `validation` most probable.

    In C's eigenvectors every ρ costs only a sum, and the best s is the mean squared residual.
    """
    steps = spread_steps(len(trajectory.epochs), _MOST_STEPS)
    shapes = _unit_variance(trajectory.covariances[steps])
    log_det, misfit = np.zeros((2, len(steps), len(_NOISES)))
    cells = 0.0
    for block in validation.blocks:
        rows = scored[block.rows]
        spread, axes = np.linalg.eigh(shapes[:, rows[:, None], rows])
        variances = spread.clip(0)[..., None] + _NOISES
        energy = (axes * (block.scatter @ axes)).sum(axis=1)
        log_det += block.count * np.log(variances).sum(axis=1)
        misfit += (energy[..., None] / variances).sum(axis=1)
        cells += block.count * len(rows)
    # Validation features that are all zero, or all missing, leave the standard scale in place.
    scales = misfit / cells if misfit.all() else np.ones_like(misfit) / (1 + _NOISES)
    step, noise = np.unravel_index((log_det + cells * np.log(scales)).argmin(), scales.shape)
    return int(steps[step]), float(scales[step, noise]), float(_NOISES[noise])


def _unit_variance(covariances: Floats) -> Floats:
    mean = np.einsum("...ii->...", covariances) / covariances.shape[-1]
    return covariances / np.where(mean > 0, mean, 1)[..., None, None]


def _free_objects(values: Floats, trainings: list[Floats]) -> Integers:
    """Objects that others do not determine exactly, for which a density would be unbounded.

    That leaves out any that copy an earlier one throughout some fold's training features, and the
    last one if every feature has been centred.
    """
    copies = np.any([_copies(training) for training in trainings], axis=0)
    free: list[int] = []
    for index, row in enumerate(copies):
        if not row[free].any():
            free.append(index)
    centred = np.abs(np.nansum(values, axis=0)).max() < 1e-6 * len(values)
    return np.array(free[:-1] if centred and len(free) > 1 else free)


def _copies(values: Floats) -> np.ndarray:
    """(N, N): whether two objects share most of their features, and agree on all of those."""
    seen = (~np.isnan(values)).astype(np.float64)
    filled = np.nan_to_num(values)
    shared, squares = seen @ seen.T, filled**2 @ seen.T
    gaps = squares + squares.T - 2 * filled @ filled.T
    overlapping = 2 * shared > np.minimum.outer(shared.diagonal(), shared.diagonal())
    return overlapping & (gaps <= 1e-12 * shared)
