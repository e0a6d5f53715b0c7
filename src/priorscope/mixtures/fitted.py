"""What finite and infinite mixtures have in common once they are fitted."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.data import Data
from priorscope.names import distinct
from priorscope.results import Result

_MOST_PROFILED_COLUMNS = 8


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FittedMixture(Result):
    """`membership` is (N, K): each row's chance of each cluster, numbered from 0, largest first.

    `new_rows` holds values that were labelled after the fit and took no part in it.
    """

    data: Data
    labels: Integers
    membership: Floats
    new_rows: Floats | None = None
    new_row_names: tuple[str | int, ...] = ()

    @property
    def num_clusters(self) -> int:
        return self.membership.shape[1]

    @abstractmethod
    def log_joint(self, points: Floats) -> Floats:
        """(points, K): log p(an encoded point, and that it belongs to each cluster)."""

    @abstractmethod
    def log_predictive(self, points: Floats) -> Floats:
        """log p(each encoded point), in the model's units."""

    def log_density(self, values: Floats) -> Floats:
        """The log density of rows in the table's own columns and units. NaN cells are skipped."""
        points = self.data.encode(values)
        return self.log_predictive(points) - ~np.isnan(points) @ np.log(self.data.spread)

    def assignments(self) -> pd.DataFrame:
        """Each row's cluster, and how sure that is."""
        sureness = self.membership[np.arange(len(self.labels)), self.labels]
        index = pd.Index(self.data.row_names, name="row")
        return pd.DataFrame({"cluster": self.labels, "probability": sureness}, index=index)

    def predictions(self) -> pd.DataFrame:
        """The cluster and log density of each of `new_rows`."""
        assert self.new_rows is not None
        shares = softmax(self.log_joint(self.data.encode(self.new_rows)), axis=1)
        columns = {
            "cluster": shares.argmax(axis=1),
            "probability": shares.max(axis=1),
            "log_density": self.log_density(self.new_rows),
        }
        return pd.DataFrame(columns, index=pd.Index(self.new_row_names, name="row"))

    def profiles(self, most_columns: int | None = None) -> pd.DataFrame:
        """Each cluster's size and its means, in all columns or those that differ most."""
        columns = self.data.used[np.sort(self.telling_columns()[:most_columns])]
        means = pd.DataFrame(self.data.values[:, columns]).groupby(self.labels).mean()
        means = means.reindex(pd.RangeIndex(self.num_clusters, name="cluster"))
        means.insert(0, "rows", np.bincount(self.labels, minlength=self.num_clusters))
        names = ["cluster", "rows", *(self.data.column_names[j] for j in columns)]
        return means.set_axis(distinct(names)[1:], axis=1)

    def telling_columns(self) -> Integers:
        """The model's columns, by falling share of their variance that lies between clusters."""
        rows = pd.DataFrame(self.data.rows)
        between = rows.groupby(self.labels[self.data.complete]).transform("mean").var()
        return np.argsort(-(between / rows.var()).fillna(0).to_numpy(), kind="stable")

    def to_frame(self) -> pd.DataFrame:
        return self.profiles(_MOST_PROFILED_COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        keys = {
            "num_clusters": self.num_clusters,
            "labels": self.labels,
            "label_probabilities": self.assignments()["probability"].to_numpy().round(4),
            "rows": self.data.row_names,
            "columns": self.data.used_names,
            "component": self.data.component,
            "sizes": np.bincount(self.labels, minlength=self.num_clusters),
        }
        if self.new_rows is not None:
            new = self.predictions()
            keys["predictions"] = {
                "rows": self.new_row_names,
                "labels": new["cluster"].to_numpy(),
                "log_density": new["log_density"].to_numpy(),
            }
        return keys


def with_incomplete_rows(
    data: Data, membership: Floats, log_joint: Callable[[Floats], Floats]
) -> Floats:
    """Extend the fitted rows' membership to every row of the table."""
    everyone = np.empty((len(data.values), membership.shape[1]))
    everyone[data.complete] = membership
    if not data.complete.all():
        points = data.encode(data.values[~data.complete])
        everyone[~data.complete] = softmax(log_joint(points), axis=1)
    return everyone
