"""The scikit-learn side of both mixtures."""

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
from priorscope.mixtures.data import Data
from priorscope.mixtures.fitted import FittedMixture
from priorscope.mixtures.preparing import BY_COLUMN, known_component, prepare, require_size
from priorscope.mixtures.table import CaseTable, case_table, row_names
from priorscope.names import distinct, listing
from priorscope.tables.cases import split_units
from priorscope.tables.encoder import UNKNOWN
from priorscope.tables.records import Records
from priorscope.tables.sheet import as_pandas
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner

M = TypeVar("M", bound=FittedMixture)


class Mixture(ClusterMixin, SavedEstimator):
    """Checks the table, and answers questions about new rows. Subclasses provide `_analyse`."""

    component: str
    random_state: Any

    def fit(self, X: Any, y: Any = None, *, unit: Any = None, progress: Progress = silent) -> Self:
        """Cluster the rows of a table.

        Parameters
        ----------
        X : array, DataFrame or Records, shape (rows, columns)
            NaN is a missing cell. Columns of text are categories.
        y : None
            Ignored.
        unit : str or array-like, optional
            A column of `X`, or a label for each row. Rows that share a value are one case, which
            is clustered by its means and its commonest categories. By default a case is a row with
            its copies. "row" makes every row a case of its own.
        progress : callable, optional
            Called with a stage's name, the tasks done and their total.

        Returns
        -------
        self
        """
        runner = self._runner(progress)
        seed = self._seed()
        component = known_component(self.component)
        table = self._case_table(X, unit, component in BY_COLUMN)
        data, notes = prepare(table, component, seed)
        result = self._analyse(data, seed, runner)
        for caution in result.notes:
            warn(caution)
        settings = self.get_params() | {"random_state": seed}
        del settings["n_jobs"]
        settings["named_columns"] = hasattr(self, "feature_names_in_")
        if isinstance(unit, str):
            settings["unit"] = unit
        if isinstance(X, Records):
            settings["reading"], notes = X.choices.to_dict(), [*X.notes, *notes]
        return self._adopt(replace(result, settings=settings, notes=(*notes, *result.notes)))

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
        self.n_features_in_ = len(result.data.encoder.names)
        if result.settings.get("named_columns"):
            self.feature_names_in_ = np.array(result.data.encoder.names, dtype=object)
        return super()._adopt(result)

    def _case_table(self, X: Any, unit: Any, by_column: bool) -> CaseTable:
        frame = self._checked(X.frame if isinstance(X, Records) else as_pandas(X), reset=True)
        require_size(*frame.shape)
        table = case_table(frame, unit, by_column)
        if not isinstance(X, Records):
            if table.text:
                raise InputError(f"Drop the columns that are not numbers: {listing(table.text)}.")
            return table
        variables = table.encoder.variables
        if len(variables) < 2 and all(own.levels is not None for own in variables):
            raise InputError(
                "Clustering needs numbers, or two columns of categories, and every column has "
                f"text: {listing(frame.columns)}."
            )
        if not table.text:
            return table
        note = f"Left out, as not numbers: {listing(table.text)}."
        return replace(table, notes=[note, *table.notes])

    def _new_values(self, X: Any) -> Floats:
        check_is_fitted(self, "result_")
        data = self.result_.data
        if isinstance(X, Records):
            return _encoded(_matching_part(X, data), data)
        table, unit = as_pandas(X), self.result_.settings.get("unit")
        if isinstance(table, pd.DataFrame):
            table = split_units(table, unit)[0] if unit in table else table
        elif any(own.levels and not own.marks for own in data.encoder.variables):
            raise InputError(
                f"Give a DataFrame, as the model has categories: {listing(data.categories)}."
            )
        return _encoded(self._checked(table, reset=False), data)

    def _checked(self, table: Any, reset: bool) -> pd.DataFrame:
        """A DataFrame keeps its categories. Anything else must hold numbers."""
        labelled = isinstance(table, pd.DataFrame) and not table.empty
        options = {"skip_check_array": True} if labelled else {"dtype": float}
        try:
            table = validate_data(
                self, table, reset=reset, ensure_all_finite="allow-nan", **options
            )
        except ValueError as error:
            raise InputError(str(error)) from None
        frame = pd.DataFrame(table).infer_objects()
        return frame.set_axis(distinct(list(map(str, frame.columns))), axis=1)


def with_new_rows(result: M, records: Records) -> M:
    """`result`, carrying more rows for it to label."""
    values = _encoded(_matching_part(records, result.data), result.data)
    result.data.encode(values)
    return replace(result, new_rows=values, new_row_names=row_names(records.frame))


def _matching_part(records: Records, data: Data) -> pd.DataFrame:
    """The columns that were fitted, found by name. Categories, and any of no use, may be absent."""
    needed = data.used[~data.encoder.categorical[data.used]]
    modelled = [*data.used, *(marginal.place for marginal in data.background)]
    return data.encoder.select(records.frame, needed, np.setdiff1d(modelled, needed))


def _encoded(frame: pd.DataFrame, data: Data) -> Floats:
    """A category that the fit did not see counts as missing."""
    values = data.encoder.values(frame)
    return np.where(data.encoder.categorical & (values == UNKNOWN), np.nan, values)
