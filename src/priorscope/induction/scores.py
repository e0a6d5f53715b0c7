"""The strengths of arguments under one or more models, beside people's ratings."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.induction.comparison import Comparison
from priorscope.induction.groups import Group
from priorscope.induction.headline import by_kind, compared, with_interval
from priorscope.names import counted, distinct
from priorscope.results import Result

_KEYS = (
    *("model", "predictions", "correlation", "interval", "spearman", "standard_errors"),
    *("premises", "conclusions", "ratings", "general", "group_of"),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ArgumentScores(Result):
    """The first model's strength for each argument, in the table's order, and the other models'.

    Attributes
    ----------
    predictions, standard_errors, ratings : ndarray, (arguments,)
        NaN marks a missing rating, or an empty cell among outside predictions.
    correlation, interval, spearman
        Pearson's coefficient, its 95% interval and Spearman's, over all the rated arguments
        whatever their kind. None if there is nothing to correlate.
    groups : tuple of Group
        The same figures by group. No group mixes general with specific arguments.
    group_of : tuple of str
        The name of each argument's group.
    general : {"every", "share"}
        How general conclusions were read.
    label : str
        The model's name as it was asked for, such as "best" where `model` is "tree".
    others : dict of ArgumentScores
        The other models and the columns of outside predictions, by label.
    comparisons : tuple of Comparison
        Bootstrap intervals and tests, if there are several models or several groups of a kind.
    """

    kind = "arguments"

    model: str
    description: str
    premises: tuple[str, ...]
    conclusions: tuple[str, ...]
    predictions: Floats
    standard_errors: Floats
    ratings: Floats
    correlation: float | None = None
    interval: tuple[float, float] | None = None
    spearman: float | None = None
    groups: tuple[Group, ...] = ()
    group_of: tuple[str, ...] = ()
    general: str = "every"
    label: str = ""
    others: "dict[str, ArgumentScores]" = field(default_factory=dict)
    comparisons: tuple[Comparison, ...] = ()

    @property
    def models(self) -> "dict[str, ArgumentScores]":
        """Each model's own result, by label, starting with this one's."""
        return {self.label or self.model: replace(self, others={}, comparisons=()), **self.others}

    @property
    def correlated(self) -> bool:
        """Whether any model has a correlation with the ratings in any group."""
        parts: list[Any] = [p for own in self.models.values() for p in own.groups or [own]]
        return any(part.correlation is not None for part in parts)

    def summary(self) -> str:
        if not self.correlated:
            return self._range()
        if self.others or len(self.groups) > len({group.kind for group in self.groups}):
            return compared(self.description, self.groups, self.comparisons)
        if len(self.groups) > 1 or self.interval is None:
            return by_kind(self.description, self.groups)
        return (
            f"Over {np.isfinite(self.ratings).sum():,} arguments, the predictions of "
            f"{self.description} correlate {self.correlation:.2f} with the ratings "
            f"{with_interval(self.interval)}."
        )

    def to_frame(self) -> pd.DataFrame:
        """One row for each argument. `prediction` is the first model's."""
        columns: list[tuple[str, Any]] = [
            ("premises", self.premises),
            ("conclusion", self.conclusions),
            ("prediction", self.predictions),
            ("rating", self.ratings),
            *([("group", self.group_of)] if len(self.groups) > 1 else []),
            *((label, other.predictions) for label, other in self.others.items()),
        ]
        headings, values = zip(*columns, strict=True)
        frame = pd.DataFrame(dict(zip(distinct(headings), values, strict=True)))
        return frame.dropna(axis="columns", how="all")

    def by_group(self) -> pd.DataFrame:
        """One row for each group and model, with its correlations with the ratings."""
        rows = [
            (group.name, label, group.rated, group.correlation, group.spearman)
            for across in zip(*(own.groups for own in self.models.values()), strict=True)
            for label, group in zip(self.models, across, strict=True)
        ]
        frame = pd.DataFrame(rows, columns=["group", "model", "rated", "correlation", "spearman"])
        return frame.astype({"correlation": float, "spearman": float})

    def overview(self) -> pd.DataFrame:
        """The figures by group if there are several groups or models, or else every argument."""
        several = self.others or len(self.groups) > 1
        return self.by_group() if several and self.correlated else self.to_frame()

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._own_keys(),
            "models": {label: own._own_keys() for label, own in self.models.items()},
            "comparisons": [{**asdict(one), "leaders": one.leaders} for one in self.comparisons],
        }

    def _own_keys(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _KEYS} | {"groups": [*map(asdict, self.groups)]}

    def _range(self) -> str:
        return (
            f"According to {self.description}, the strength of "
            f"{counted(len(self.predictions), 'argument')} runs from "
            f"{np.nanmin(self.predictions):.2f} to {np.nanmax(self.predictions):.2f}."
        )
