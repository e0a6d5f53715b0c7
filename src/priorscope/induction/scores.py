"""The strengths of arguments under one or more models, beside people's ratings."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats
from priorscope.induction.comparison import Comparison
from priorscope.induction.groups import Group
from priorscope.induction.headline import by_kind, compared, premise_count_effect, with_interval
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
        Pearson's coefficient, its 95% interval and Spearman's, over all the rated arguments.
        None if some are general and some specific, or if there is nothing to correlate.
    groups : tuple of Group
        The same figures by group. No group mixes general with specific arguments.
    group_of : tuple of str
        The name of each argument's group.
    premise_counts : tuple of int
        The number of objects in each argument's premises.
    general : {"share", "every"}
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
    premise_counts: tuple[int, ...] = ()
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

    def rows_by_kind(self) -> dict[str, Flags]:
        """Which arguments are "specific" and which "general", for the kinds that there are."""
        if not self.groups:  # The first release did not record kinds.
            return {"": np.ones(len(self.predictions), bool)}
        kind_of = {group.name: group.kind for group in self.groups}
        kinds = np.array([kind_of[name] for name in self.group_of])
        return {kind: kinds == kind for kind in kind_of.values()}

    def summary(self) -> str:
        if not self.correlated:
            return self._range()
        return " ".join(filter(None, [self._agreement(), *self._premise_count_effects()]))

    def _premise_count_effects(self) -> list[str]:
        if not self.premise_counts:
            return []
        rows = pd.DataFrame(
            {"group": self.group_of, "count": self.premise_counts, "rating": self.ratings}
        )
        predictions = {label: pd.Series(own.predictions) for label, own in self.models.items()}
        return [
            premise_count_effect(kind, rows[chosen], predictions)
            for kind, chosen in self.rows_by_kind().items()
        ]

    def _agreement(self) -> str:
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
        ranges = []
        for kind, chosen in self.rows_by_kind().items():
            strengths = pd.Series(self.predictions[chosen])
            arguments = counted(len(strengths), f"{kind} argument".strip())
            ranges.append(f"{arguments} runs from {strengths.min():.2f} to {strengths.max():.2f}")
        return f"According to {self.description}, the strength of {', and that of '.join(ranges)}."
