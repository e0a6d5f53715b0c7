"""Saving and loading for scikit-learn estimators, without pickles."""

from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, check_random_state

from priorscope.errors import InputError, require_count
from priorscope.results import Result


class SavedEstimator(BaseEstimator):
    """An estimator whose whole fitted state is one result, `result_`.

    `fit` ends by calling `_adopt` with a result whose `settings` hold the estimator's parameters.
    """

    result_type: ClassVar[type[Result]]
    random_state: Any
    result_: Any

    def _seed(self) -> int:
        """`random_state` as a whole number, which can be saved and can seed each task."""
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**31))
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31))
        return require_count("random_state", self.random_state, 0)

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
        """Open a model written by `save`, or by a command's `--out`."""
        from priorscope.storage.saved import load

        return cls.from_result(load(folder))
