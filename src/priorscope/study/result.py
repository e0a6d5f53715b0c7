"""The result of a study."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.learners.lineup import pick
from priorscope.measure.verdict import Bias, finding_of, sentence
from priorscope.numerics.statistics import Row, correlations, median_of_sets
from priorscope.results import Result
from priorscope.study.claims import FAILS, HOLDS, UNTESTED, Claim, judge, rows_reproduced
from priorscope.study.outcome import Outcome, crossed_means
from priorscope.study.protocols import departures


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study(Result):
    """Learners set against Bayesian inference, on data drawn from each prior.

    `set_wishartiness` is (priors, sets), and `scales` are the constants that multiplied the priors.
    `fit_distances` is (data priors, data sets, inference priors): from each estimate to the truth.
    `prior_distances` is (priors, priors): the mean distance between two priors' estimates.
    Attributes and methods describe the first learner unless they are given another's name.
    """

    kind: ClassVar[str] = "study"

    protocol: str
    priors: tuple[str, ...]
    scales: Floats
    set_wishartiness: Floats
    emulation_error: float
    fit_distances: Floats
    prior_distances: Floats
    learners: dict[str, Outcome]

    def outcome(self, learner: str | None = None) -> Outcome:
        """A learner's results on each data set."""
        return pick(self.learners, learner)

    @cached_property
    def wishartiness_row(self) -> Row:
        """Row 1 of Table 1."""
        medians = map(median_of_sets, self.set_wishartiness)
        return Row.independent(dict(zip(self.priors, medians, strict=True)))

    @property
    def wishartiness(self) -> dict[str, float]:
        return self.wishartiness_row.values

    @property
    def truth_distance(self) -> dict[str, float]:
        return self.outcome().truth_row.values

    @property
    def estimate_distance(self) -> dict[str, float]:
        return self.outcome().estimate_row.values

    @property
    def pearson(self) -> float:
        return self.correlations()["pearson"]

    @property
    def spearman(self) -> float:
        return self.correlations()["spearman"]

    @property
    def wishart_dof(self) -> float | None:
        return self.outcome().wishart_dof()

    def correlations(self, learner: str | None = None) -> dict[str, float]:
        """Between rows 1 and 3, over priors, with p values."""
        rows = (self.wishartiness_row, self.outcome(learner).estimate_row)
        return correlations(*(np.array([*row.values.values()]) for row in rows))

    def claims(self, learner: str | None = None) -> tuple[Claim, ...]:
        """A verdict on each of the paper's claims."""
        return judge(self.wishartiness_row, self.outcome(learner), self.emulation_error)

    def crossed(self, learner: str | None = None) -> pd.DataFrame:
        """Mean distance to the estimate, with data priors in rows and inference priors across."""
        means = crossed_means(self.priors, self.outcome(learner).estimate_distances)
        return pd.DataFrame.from_dict(means, orient="index").rename_axis("data prior")

    def bias(self, learner: str | None = None) -> Bias | None:
        """Whether a learner assumes structure among the objects, and of which form."""
        return self.outcome(learner).bias

    def summary(self) -> str:
        findings = [sentence(_finding(outcome)) for outcome in self.learners.values()]
        claims = self.claims()
        verdicts = Counter(claim.verdict for claim in claims if claim.verdict != UNTESTED)
        changed = departures(self.protocol, self.settings)
        changes = ", ".join(f"{name} = {value}" for name, value in changed.items())
        protocol = f"the {self.protocol} protocol" + (f", but with {changes}" if changed else "")
        tally = (
            f"Under {protocol}, {verdicts[HOLDS]} of the {verdicts.total()} "
            f"claims of the paper that were tested hold for {self.outcome().title}, and "
            f"{verdicts[FAILS]} {'fails' if verdicts[FAILS] == 1 else 'fail'}."
        )
        if self.protocol == "published":
            rows = "" if changed else rows_reproduced(claims)
            return " ".join(filter(None, [tally, rows, *findings]))
        return " ".join([*findings, tally])

    def to_frame(self) -> pd.DataFrame:
        """Table 1, with a line for each prior, and for each learner if there are several."""
        tables = {name: self._table(outcome) for name, outcome in self.learners.items()}
        if len(tables) == 1:
            return next(iter(tables.values()))
        return pd.concat(tables, names=["learner"])

    def _table(self, outcome: Outcome) -> pd.DataFrame:
        columns: dict[str, Any] = {"wishartiness": self.wishartiness}
        for name, row in (("truth", outcome.truth_row), ("estimate", outcome.estimate_row)):
            columns[f"{name}_distance"] = row.values
            columns[f"{name}_se"] = row.errors
            columns[f"{name}_group"] = row.letters
        return pd.DataFrame(columns).rename_axis("prior")

    def to_dict(self) -> dict[str, Any]:
        learners = {name: self._keys(name) for name in self.learners}
        first = next(iter(learners))
        return {
            "protocol": self.protocol,
            "learner": first,
            **learners[first],
            "scales": dict(zip(self.priors, self.scales, strict=True)),
            "fit_distance_by_data": crossed_means(self.priors, self.fit_distances),
            "learners": learners,
        }

    def _keys(self, learner: str) -> dict[str, Any]:
        outcome = self.learners[learner]
        rows = {
            "wishartiness": self.wishartiness_row,
            "truth_distance": outcome.truth_row,
            "estimate_distance": outcome.estimate_row,
        }
        return {
            "bias": outcome.bias.to_dict() if outcome.bias else None,
            **{name: row.values for name, row in rows.items()},
            **self.correlations(learner),
            "closest_prior": outcome.estimate_row.least,
            "wishart_dof": outcome.wishart_dof(),
            "wishart_dof_distance": outcome.wishart_distance(),
            "wishart_dof_by_data": {name: outcome.wishart_dof(name) for name in self.priors},
            "standard_errors": {name: row.errors for name, row in rows.items()},
            "letters": {name: row.letters for name, row in rows.items() if name != "wishartiness"},
            "estimate_distance_by_data": crossed_means(self.priors, outcome.estimate_distances),
            "diverged": dict(zip(self.priors, outcome.diverged.sum(axis=1), strict=True)),
            "claims": [asdict(claim) for claim in self.claims(learner)],
        }


def _finding(outcome: Outcome) -> str:
    if outcome.diverged.all():
        return f"{outcome.title} diverged on every data set"
    finding = finding_of(outcome.title, outcome.bias)
    if outcome.diverged.any():
        lost = f"{outcome.diverged.sum()} of {outcome.diverged.size} data sets"
        return f"{finding}; its distances leave out the {lost} on which it diverged"
    return finding
