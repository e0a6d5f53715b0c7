"""Saving and loading for scikit-learn estimators, without pickles."""

from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, check_random_state

from priorscope.errors import InputError, require_count
from priorscope.results import Result
from priorscope.tasks.progress import Progress
from priorscope.tasks.runner import Runner


class SavedEstimator(BaseEstimator):
    """An estimator whose whole fitted state is one result, `result_`.

    `fit` ends by calling `_adopt` with a result whose `settings` hold the estimator's parameters.
    """

    result_type: ClassVar[type[Result]]
    random_state: Any
    n_jobs: int | None
    result_: Any

    def _seed(self) -> int:
        """`random_state` as a whole number, which can be saved and can seed each task."""
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**31))
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31))
        return require_count("random_state", self.random_state, 0)

    def _runner(self, progress: Progress) -> Runner:
        """`n_jobs` as in scikit-learn: None is 1 outside `parallel_config`; -2 spares a core."""
        jobs = self.n_jobs
        whole = isinstance(jobs, Integral) and not isinstance(jobs, bool)
        if jobs is not None and (not whole or jobs == 0):
            raise InputError(f"n_jobs must be None or a whole number other than 0, not {jobs!r}.")
        return Runner(jobs=effective_n_jobs(jobs), progress=progress)

    def _adopt(self, result: Any) -> Self:
        """Take `result` as the fitted state. Subclasses also set their fitted attributes here."""
        self.result_ = result
        return self

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the fitted model and its report to a folder."""
        check_is_fitted(self)
        return self.result_.save(folder)

    @classmethod
    def from_result(cls, result: Result) -> Self:
        """The fitted estimator that gave `result`."""
        if not isinstance(result, cls.result_type):
            raise InputError(f"A result of kind {result.kind!r} holds no {cls.__name__}.")
        known = cls._get_param_names()
        parameters = {name: result.settings[name] for name in known if name in result.settings}
        return cls(**parameters)._adopt(result)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open a model written by `save`, or by a command."""
        from priorscope.storage.saved import load_latest

        return cls.from_result(load_latest(folder, cls.result_type.kind))
