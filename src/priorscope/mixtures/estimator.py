"""The scikit-learn side of both mixtures."""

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
from priorscope.errors import InputError, warn
from priorscope.estimators import SavedEstimator
from priorscope.mixtures.columns import Categories, coded, find_categories, text_columns
from priorscope.mixtures.data import Data
from priorscope.mixtures.fitted import FittedMixture
from priorscope.mixtures.preparing import BY_COLUMN, known_component, prepare
from priorscope.names import listing, locate, matches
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
        """Cluster the rows of a table.

        Parameters
        ----------
        X : array, DataFrame or Records, shape (rows, columns)
            NaN is a missing cell. Columns of text are categories.
        y : None
            Ignored.
        progress : callable, optional
            Called with a stage's name, the tasks done and their total.

        Returns
        -------
        self
        """
        runner = self._runner(progress)
        seed = self._seed()
        component = known_component(self.component)
        table = X.frame if isinstance(X, Records) else as_pandas(X)
        by_column = component in BY_COLUMN and isinstance(table, pd.DataFrame)
        categories = find_categories(table) if by_column else {}
        table, read = _usable_part(X, categories) if isinstance(X, Records) else (table, ())
        values = self._validated(table, categories, reset=True)
        columns = list(map(str, getattr(table, "columns", range(values.shape[1]))))
        rows = _row_names(table, values)
        data, notes = prepare(values, rows, columns, categories, component, seed)
        result = self._analyse(data, seed, runner)
        for caution in result.notes:
            warn(caution)
        settings = self.get_params() | {"random_state": seed}
        del settings["n_jobs"]
        settings["named_columns"] = hasattr(self, "feature_names_in_")
        if isinstance(X, Records):
            settings["reading"] = X.choices.to_dict()
        return self._adopt(replace(result, settings=settings, notes=(*read, *notes, *result.notes)))

    def predict(self, X: Any) -> Integers:
        """The likeliest label for each row.

        Parameters
        ----------
        X : array, DataFrame or Records, shape (rows, columns)
            The fitted columns. A category that the fit did not see counts as missing.

        Returns
        -------
        ndarray of int, shape (rows,)
        """
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> Floats:
        """Each label's probability, given that a row has one of the fitted labels.

        Parameters
        ----------
        X : array, DataFrame or Records, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows, labels)
            A column for each cluster, and a last one for stray rows if the fit found any.
        """
        values = self._new_values(X)
        return softmax(self.result_.log_joint(self.result_.data.encode(values)), axis=1)

    def score_samples(self, X: Any) -> Floats:
        """Each row's log predictive density, over the columns that were modelled.

        Parameters
        ----------
        X : array, DataFrame or Records, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows,)
            In nats, and in the table's own units.
        """
        values = self._new_values(X)
        return self.result_.log_density(values)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`.

        Parameters
        ----------
        X : array, DataFrame or Records, shape (rows, columns)
        y : None
            Ignored.

        Returns
        -------
        float
        """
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

    def _new_values(self, X: Any) -> Floats:
        check_is_fitted(self, "result_")
        data = self.result_.data
        table = _matching_part(X, data) if isinstance(X, Records) else as_pandas(X)
        return self._validated(table, data.categories, reset=False)

    def _validated(self, table: Any, categories: Categories, reset: bool) -> Floats:
        if isinstance(table, pd.DataFrame):
            table = coded(table, categories)
            if text := text_columns(table):
                raise InputError(f"Drop the columns that are not numbers: {listing(text)}.")
        elif categories:
            raise InputError(
                f"Give a DataFrame, as the model has categories: {listing(categories)}."
            )
        try:
            return validate_data(
                self, table, reset=reset, dtype=float, ensure_all_finite="allow-nan"
            )
        except ValueError as error:
            raise InputError(str(error)) from None


def with_new_rows(result: M, records: Records) -> M:
    """`result`, carrying more rows for it to label."""
    frame = _matching_part(records, result.data)
    values = coded(frame, result.data.categories).to_numpy(dtype=float)
    result.data.encode(values)
    return replace(result, new_rows=values, new_row_names=tuple(_row_names(frame, values)))


def _usable_part(records: Records, categories: Categories) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The columns of numbers and categories, and the notes on what was read and left out."""
    text = list(records.frame.select_dtypes(exclude=["number", "bool"]))
    if len(text) == records.frame.shape[1] and len(categories) < 2:
        raise InputError(
            "Clustering needs numbers, or two columns of categories, and every column has text: "
            f"{listing(text)}."
        )
    others = [name for name in text if name not in categories]
    notes = [f"Left out, as not numbers: {listing(others)}."] if others else []
    return records.frame.drop(columns=others), (*records.notes, *notes)


def _matching_part(records: Records, data: Data) -> pd.DataFrame:
    """The columns that were fitted, found by name. Text, and any of no use, may be absent."""
    given = list(map(str, records.frame.columns))
    needed = set(data.used_names) - set(data.categories)
    found = zip(data.modelled_names, matches(data.modelled_names, given), strict=True)
    names = [name for name, places in found if places or name in needed]
    places = locate(names or data.used_names, given, "column for new rows")
    frame = records.frame.iloc[:, places].set_axis(names, axis=1)
    if text := [name for name in text_columns(frame) if name not in data.categories]:
        raise InputError(f"The new rows have text where numbers were fitted: {listing(text)}.")
    return frame.reindex(columns=data.column_names)


def _row_names(table: Any, values: Floats) -> Sequence[str | int]:
    if not isinstance(table, pd.DataFrame):
        return range(len(values))
    return [name if isinstance(name, int) else str(name) for name in table.index.tolist()]
