"""The scikit-learn side of both mixtures."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, PriorscopeWarning
from priorscope.estimators import SavedEstimator
from priorscope.mixtures.data import Data, prepare
from priorscope.mixtures.fitted import FittedMixture
from priorscope.names import listing, locate
from priorscope.tables.records import Records
from priorscope.tables.sheet import as_pandas
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner

M = TypeVar("M", bound=FittedMixture)


class Mixture(ClusterMixin, SavedEstimator):
    """Checks the table, and answers questions about new rows. Subclasses provide `_analyse`."""

    component: str
    random_state: Any

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        """Cluster the rows of X, which may have NaN for missing cells. `y` is ignored."""
        runner = self._runner(progress)
        seed = self._seed()
        table, read = _numeric_part(X) if isinstance(X, Records) else (as_pandas(X), ())
        values = self._checked(table, reset=True)
        columns = list(map(str, getattr(table, "columns", range(values.shape[1]))))
        data, notes = prepare(values, _row_names(table, values), columns, self.component, seed)
        result = self._analyse(data, seed, runner)
        for doubt in result.notes:
            warnings.warn(doubt, PriorscopeWarning, stacklevel=2)
        settings = self.get_params() | {"random_state": seed}
        del settings["n_jobs"]
        settings["named_columns"] = hasattr(self, "feature_names_in_")
        if isinstance(X, Records):
            settings["reading"] = X.choices.to_dict()
        return self._adopt(replace(result, settings=settings, notes=(*read, *notes, *result.notes)))

    def predict(self, X: Any) -> Integers:
        """The likeliest of the fitted clusters for each row."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> Floats:
        """(rows, clusters): each fitted cluster's probability, given that it is one of them."""
        values = self._checked(X, reset=False)
        return softmax(self.result_.log_joint(self.result_.data.encode(values)), axis=1)

    def score_samples(self, X: Any) -> Floats:
        """Each row's log predictive density, over the columns that were modelled."""
        values = self._checked(X, reset=False)
        return self.result_.log_density(values)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _analyse(self, data: Data, seed: int, runner: Runner) -> FittedMixture:
        """The result, with notes only on what should not be trusted."""
        raise NotImplementedError

    def _adopt(self, result: Any) -> Self:
        self.labels_ = np.array(result.labels)
        self.n_clusters_ = result.num_clusters
        self.n_features_in_ = len(result.data.column_names)
        if result.settings.get("named_columns"):
            self.feature_names_in_ = np.array(result.data.column_names, dtype=object)
        return super()._adopt(result)

    def _checked(self, X: Any, reset: bool) -> Floats:
        if not reset:
            check_is_fitted(self, "result_")
        table = _matching_part(X, self.result_.data) if isinstance(X, Records) else as_pandas(X)
        try:
            return validate_data(
                self, table, reset=reset, dtype=float, ensure_all_finite="allow-nan"
            )
        except ValueError as error:
            text = _text_columns(table) if isinstance(table, pd.DataFrame) else []
            cause = f"Drop the columns that are not numbers: {listing(text)}." if text else error
            raise InputError(str(cause)) from None


def with_new_rows(result: M, records: Records) -> M:
    """`result`, carrying more rows for it to label."""
    frame = _matching_part(records, result.data)
    values = frame.to_numpy(dtype=float)
    result.data.encode(values)
    return replace(result, new_rows=values, new_row_names=tuple(_row_names(frame, values)))


def _text_columns(frame: pd.DataFrame) -> list[Any]:
    return list(frame.select_dtypes(exclude=["number", "bool"]).columns)


def _numeric_part(records: Records) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The columns of numbers, and the notes on what was read and left out."""
    text = _text_columns(records.frame)
    if len(text) == records.frame.shape[1]:
        raise InputError(f"Clustering needs numbers, and every column has text: {listing(text)}.")
    notes = [f"Left out, as not numbers: {listing(text)}."] if text else []
    return records.frame.drop(columns=text), (*records.notes, *notes)


def _matching_part(records: Records, data: Data) -> pd.DataFrame:
    """The columns that were fitted, found by name. Those that the model left out may be absent."""
    places = locate(data.used_names, list(map(str, records.frame.columns)), "column for new rows")
    frame = records.frame.iloc[:, places].set_axis(data.used_names, axis=1)
    if text := _text_columns(frame):
        raise InputError(f"The new rows have text where numbers were fitted: {listing(text)}.")
    return frame.reindex(columns=data.column_names)


def _row_names(table: Any, values: Floats) -> Sequence[str | int]:
    if not isinstance(table, pd.DataFrame):
        return range(len(values))
    return [name if isinstance(name, int) else str(name) for name in table.index.tolist()]
