"""A scikit-learn estimator of covariances, as a learner."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.learners.custom import FunctionLearner
from priorscope.learners.imported import Imported, Portable, with_settings
from priorscope.learners.learner import Trajectory


def is_estimator(target: Any) -> bool:
    """Whether this class or object follows scikit-learn's conventions."""
    return hasattr(target, "fit") and not hasattr(target, "train")


def predicts(target: Any) -> bool:
    """Whether it is a regressor or a classifier."""
    # EllipticEnvelope predicts outliers, but is a covariance estimator too.
    return is_estimator(target) and hasattr(target, "predict") and not hasattr(target, "error_norm")


def estimator_learner(
    source: Imported | Portable, settings: dict[str, Any], name: str
) -> FunctionLearner:
    estimator = with_settings(source.load(), settings, name)
    if predicts(estimator):
        raise InputError(
            f"The learner {name!r} makes predictions, and learns no covariance. This needs "
            "an estimator of covariances, such as sklearn.covariance:LedoitWolf."
        )
    return FunctionLearner(name=name, function=_Fitting(source, name), options=settings)


@dataclass(frozen=True)
class _Fitting:
    """The covariance is over objects, so each feature is one of the estimator's samples."""

    source: Imported | Portable
    name: str

    def __call__(self, values: Floats, rng: np.random.Generator, /, **settings: Any) -> Trajectory:
        from sklearn.base import clone
        from sklearn.exceptions import ConvergenceWarning

        estimator = clone(with_settings(self.source.load(), settings, self.name), safe=False)
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = int(rng.integers(2**32))
        with warnings.catch_warnings(record=True, action="always") as caught:
            estimator.fit(np.nan_to_num(values, nan=float(np.nanmean(values))).T)
        # Principal components and factor analysis keep their covariance in factors.
        factored = hasattr(estimator, "get_covariance")
        covariance = estimator.get_covariance() if factored else estimator.covariance_
        return Trajectory(
            covariances=covariance,
            epochs=np.ones(1, np.int64),
            converged=not any(issubclass(own.category, ConvergenceWarning) for own in caught),
        )
