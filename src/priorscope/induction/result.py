"""Predictions for one new property."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from priorscope.arrays import Floats
from priorscope.forms.structure import Structure
from priorscope.names import counted, distinct
from priorscope.results import Result

HAS, LACKS, MEASURED = "has", "lacks", "measured"

_MOST_NAMED = 4


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Induction(Result):
    """Each object's probability of having the property, in the order of `objects`.

    Attributes
    ----------
    probability, standard_error : ndarray, (objects,)
        `probabilities` has the first by name.
    mean, sd : ndarray, (objects,), or None
        Each object's own value, if only measured values were given.
    model, label : str
        The first model, whose figures these are, and how it was asked for.
    others : dict of Induction
        The other models, by label.
    structure : Structure or None
    """

    kind = "induction"

    model: str
    description: str
    objects: tuple[str, ...]
    has: tuple[str, ...]
    lacks: tuple[str, ...]
    values: dict[str, float]
    probability: Floats
    standard_error: Floats
    mean: Floats | None = None
    sd: Floats | None = None
    structure: Structure | None = None
    label: str = ""
    others: "dict[str, Induction]" = field(default_factory=dict)

    @property
    def models(self) -> "dict[str, Induction]":
        """Each model's own result, by label, starting with this one's."""
        return {self.label or self.model: replace(self, others={}), **self.others}

    @property
    def prediction(self) -> Floats:
        """Each object's mean if there is one, and otherwise its probability."""
        return self.probability if self.mean is None else self.mean

    @property
    def probabilities(self) -> dict[str, float]:
        """By name. Objects that were observed have 1 or 0."""
        return self._by_name(self.probability)

    def summary(self) -> str:
        frame = self.to_frame()
        column = "probability" if self.mean is None else "mean"
        rest = frame.loc[frame["observed"] == "", column]
        if rest.empty:
            return "Every object was observed, so none is left to predict."
        opening = f"Given that {self._premises()}, {self.description}"
        first, last = (f"{rest.index[end]} ({rest.iloc[end]:.2f})" for end in (0, -1))
        what = "probability" if self.mean is None else "value"
        if len(rest) == 1:
            return f"{opening} gives a {what} of {rest.iloc[0]:.2f} to {rest.index[0]}."
        if rest.iloc[0] - rest.iloc[-1] < 0.005:
            return f"{opening} gives every other object a {what} of {rest.iloc[0]:.2f}."
        return f"{opening} gives the highest {what} to {first} and the lowest to {last}."

    def to_frame(self) -> pd.DataFrame:
        """Highest first. Each other model has a column of its means or probabilities."""
        observed = dict.fromkeys(self.has, HAS) | dict.fromkeys(self.lacks, LACKS)
        observed |= dict.fromkeys(self.values, MEASURED)
        columns: dict[str, Any] = {} if self.mean is None else {"mean": self.mean, "sd": self.sd}
        columns["probability"] = self.probability
        columns["observed"] = [observed.get(name, "") for name in self.objects]
        headings = distinct([*columns, *self.others])[len(columns) :]
        columns |= zip(headings, (own.prediction for own in self.others.values()), strict=True)
        frame = pd.DataFrame(columns, index=pd.Index(self.objects, name="object"))
        return frame.sort_values(frame.columns[0], ascending=False, kind="stable")

    def to_dict(self) -> dict[str, Any]:
        models = {label: own._own_keys() for label, own in self.models.items()}
        return {**self._own_keys(), "models": models}

    def _own_keys(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "has": self.has,
            "lacks": self.lacks,
            "values": self.values,
            "probabilities": self.probabilities,
            "standard_errors": self._by_name(self.standard_error),
            "means": None if self.mean is None else self._by_name(self.mean),
            "sds": None if self.sd is None else self._by_name(self.sd),
        }

    def _by_name(self, numbers: Floats) -> dict[str, float]:
        return dict(zip(self.objects, numbers.tolist(), strict=True))

    def _premises(self) -> str:
        thing = "it" if self.has else "the property"
        clauses = [
            _clause(self.has, "has the property", "have the property"),
            _clause(self.lacks, f"lacks {thing}", f"lack {thing}"),
            _clause(tuple(self.values), "has the value given", "have the values given"),
        ]
        return " and ".join(filter(None, clauses))


def _clause(names: tuple[str, ...], of_one: str, of_many: str) -> str:
    if len(names) > _MOST_NAMED:
        return f"{counted(len(names), 'object')} {of_many}"
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]} {of_many}"
    return f"{names[0]} {of_one}" if names else ""
