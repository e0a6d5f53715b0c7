"""What finite and infinite mixtures have in common once they are fitted."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.columns import kind_name
from priorscope.mixtures.data import Data
from priorscope.names import counted, distinct
from priorscope.results import Result
from priorscope.selection.comparison import HeldOutComparison

_MOST_PROFILED_COLUMNS = 8
_MOST_SIZES_NAMED = 12


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FittedMixture(Result):
    """`membership` is (N, K): each row's chance of each cluster, numbered from 0, largest first.

    `new_rows` holds values that were labelled after the fit and took no part in it. The
    `comparison` gives the verdict. `touching` pairs of clusters have only a faint valley.
    """

    data: Data
    labels: Integers
    membership: Floats
    new_rows: Floats | None = None
    new_row_names: tuple[str | int, ...] = ()
    comparison: HeldOutComparison | None = None
    separated: bool | None = None
    touching: tuple[tuple[int, ...], ...] = ()

    @property
    def answer(self) -> str | None:
        """Either "groups" or "nothing". None if no comparison was made."""
        return self.comparison.answer if self.comparison else None

    @property
    def num_clusters(self) -> int:
        return self.membership.shape[1]

    @property
    def sizes(self) -> Integers:
        """The number of rows in each cluster."""
        return np.bincount(self.labels, minlength=self.num_clusters)[: self.num_clusters]

    @property
    def extent(self) -> str:
        """The number of rows, and of cases if those are fewer."""
        rows, cases = counted(len(self.labels), "row"), int(self.data.first_of_case.sum())
        return rows if cases == len(self.labels) else f"{counted(cases, 'case')} ({rows})"

    @abstractmethod
    def log_joint(self, points: Floats) -> Floats:
        """(points, K): log p(an encoded point, and that it belongs to each cluster)."""

    @abstractmethod
    def log_predictive(self, points: Floats) -> Floats:
        """log p(each encoded point), in the model's units."""

    def log_density(self, values: Floats) -> Floats:
        """The log density of rows in the table's own columns and units. NaN cells are skipped."""
        return self.log_predictive(self.data.encode(values)) + self.data.log_remainder(values)

    def assignments(self) -> pd.DataFrame:
        """Each row's cluster, and how sure that is.

        Returns
        -------
        DataFrame
            Indexed by row, with the columns `cluster` and `probability`.
        """
        sureness = self.membership[np.arange(len(self.labels)), self.labels]
        index = pd.Index(self.data.row_names, name="row")
        return pd.DataFrame({"cluster": self.labels, "probability": sureness}, index=index)

    def predictions(self) -> pd.DataFrame:
        """The labels of `new_rows`.

        Returns
        -------
        DataFrame
            Indexed by row, with the columns `cluster`, `probability` and `log_density`.
        """
        assert self.new_rows is not None
        shares = softmax(self.log_joint(self.data.encode(self.new_rows)), axis=1)
        columns = {
            "cluster": shares.argmax(axis=1),
            "probability": shares.max(axis=1),
            "log_density": self.log_density(self.new_rows),
        }
        return pd.DataFrame(columns, index=pd.Index(self.new_row_names, name="row"))

    def profiles(self, most_columns: int | None = None) -> pd.DataFrame:
        """Each cluster's size, its means and its commonest categories.

        Parameters
        ----------
        most_columns : int, optional
            Keep only this many columns: those that differ most between clusters.

        Returns
        -------
        DataFrame
            A row for each cluster, and a last one named "stray" if there are stray rows.
        """
        data, count = self.data, self.membership.shape[1]
        once = data.first_of_case
        columns = np.sort(data.used[self.telling_columns()[:most_columns]])
        groups = pd.DataFrame(data.values[np.ix_(once, columns)]).groupby(self.labels[once])
        table = groups.mean()
        for place, j in enumerate(columns):
            if levels := data.categories.get(data.column_names[j]):
                modes = groups[place].agg(lambda codes: codes.mode().min())
                table[place] = modes.map(dict(enumerate(levels)))
        table = table.reindex(pd.RangeIndex(count, name="cluster"))
        sizes = {"rows": self.labels} | ({} if once.all() else {"cases": self.labels[once]})
        for place, (name, labels) in enumerate(sizes.items()):
            table.insert(place, name, np.bincount(labels, minlength=count))
        if count > self.num_clusters:
            table = table.rename(index={self.num_clusters: "stray"})
        names = ["cluster", *sizes, *(data.column_names[j] for j in columns)]
        return table.set_axis(distinct(names)[1:], axis=1)

    def telling_columns(self) -> Integers:
        """Places in `data.used`, by falling share of their variance that lies between clusters."""
        data = self.data
        inside = (self.labels < self.num_clusters) & data.first_of_case
        cells = (data.values[np.ix_(inside, data.used)] - data.centre) / data.spread
        parts = [
            cells[:, [j]] == np.arange(len(data.categories[name]))
            if name in data.categories
            else cells[:, [j]]
            for j, name in enumerate(data.used_names)
        ]
        sources = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        rows = pd.DataFrame(np.hstack(parts), dtype=float)
        between = rows.groupby(self.labels[inside]).transform("mean").var()
        shares = between.groupby(sources).sum() / rows.var().groupby(sources).sum()
        return np.argsort(-shares.fillna(0).to_numpy(), kind="stable")

    def separation_finding(self) -> str:
        """The verdict, in a sentence or two; empty if there is none."""
        if self.separated is None:
            return ""
        if not self.separated:
            parts = ": the clusters overlap, and may be parts of one" * (self.num_clusters > 1)
            return f"The table shows no separate groups{parts}."
        if not self.touching:
            return "The table has separate groups."
        pairs = ", or between ".join(f"{one} and {other}" for one, other in self.touching)
        return (
            f"The table has separate groups, though the valley is faint between clusters {pairs}."
        )

    def size_finding(self) -> str:
        """How many rows each of a few clusters holds, in a sentence; else empty."""
        if not 1 < self.num_clusters <= _MOST_SIZES_NAMED:
            return ""
        *first, last = (f"{size:,}" for size in self.sizes)
        return f"They hold {', '.join(first)} and {last} rows."

    def overview(self) -> pd.DataFrame:
        return self.comparison.to_frame() if self.comparison else self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        return self.profiles(_MOST_PROFILED_COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        keys: dict[str, Any] = {
            "num_clusters": self.num_clusters,
            "labels": self.labels,
            "label_probabilities": self.assignments()["probability"].to_numpy().round(4),
            "rows": self.data.row_names,
            "num_cases": int(self.data.first_of_case.sum()),
            "columns": self.data.modelled_names,
            "unrelated_columns": self.data.background_names,
            "component": self.data.component,
            "sizes": self.sizes,
            "separated": self.separated,
            "touching": self.touching,
        }
        if self.comparison:
            keys |= self.comparison.to_dict()
        if self.data.kinds or self.data.background:
            kinds = self.data.column_kinds
            keys["column_kinds"] = {name: kind_name(kind) for name, kind in kinds.items()}
        if self.new_rows is not None:
            new = self.predictions()
            keys["predictions"] = {
                "rows": self.new_row_names,
                "labels": new["cluster"].to_numpy(),
                "log_density": new["log_density"].to_numpy(),
            }
        return keys


def for_every_row(data: Data, membership: Floats, log_joint: Callable[[Floats], Floats]) -> Floats:
    """Extend the fitted rows' membership to every row of the table."""
    everyone = np.empty((len(data.values), membership.shape[1]))
    everyone[data.fitted] = membership
    incomplete = data.first_of_case & ~data.fitted
    if incomplete.any():
        everyone[incomplete] = softmax(log_joint(data.encode(data.values[incomplete])), axis=1)
    return everyone[data.originals]
