"""Bounds on error, with the numbers that they came from."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from priorscope.bounds import formulas
from priorscope.bounds.classifier import Classifier, LogisticClassifier, StochasticClassifier
from priorscope.names import counted
from priorscope.results import Result

TITLES = {
    "mcallester": "McAllester",
    "seeger_maurer": "Seeger–Maurer",
    "pac_mdl": "PAC-MDL",
    "binomial": "binomial",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class HoldOut:
    """A `classifier` that has seen none of the scored cases, and its `sample_error` on them.

    `baseline_error` is that of always answering the table's commoner class.
    """

    classifier: LogisticClassifier
    sample_error: float
    one_row_each: bool
    baseline_error: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bounds(Result):
    """Each bound is None if it does not apply.

    A certificate's two bounds hold together with probability 1 − `delta`. Others hold singly.

    Attributes
    ----------
    mcallester, seeger_maurer, binomial : float or None
        Error rates.
    pac_mdl : int or None
        A number of errors in `test_rows`.
    error_bound : float
        The smallest of them, as a rate.
    subject : str
        Whose error is bounded, by all but the binomial bound.
    nats : float or None
        ln(1/p), as the bounds were charged for it.
    log_evidence, log_evidence_error : float or None
        The log probability of the labels under the prior, and its standard error.
    classifier, best_classifier : Classifier or None
        Those that `seeger_maurer` and `error_bound` are for. Each has `predict`.
    """

    kind = "bounds"

    subject: str
    rows: int
    delta: float
    sample_error: float = 0.0
    nats: float | None = None
    kl: float | None = None
    test_rows: int | None = None
    log_evidence: float | None = None
    log_evidence_error: float | None = None
    classifier: StochasticClassifier | None = None
    holdout: HoldOut | None = None

    @property
    def delta_each(self) -> float:
        return self.delta / 2 if self.holdout else self.delta

    @property
    def mcallester(self) -> float | None:
        if self.nats is None or self.sample_error > 0:
            return None
        return formulas.mcallester(rows=self.rows, nats=self.nats, delta=self.delta)

    @property
    def seeger_maurer(self) -> float | None:
        if self.kl is None:
            return None
        return formulas.seeger_maurer(
            rows=self.rows, sample_error=self.sample_error, kl=self.kl, delta=self.delta_each
        )

    @property
    def pac_mdl(self) -> int | None:
        if self.nats is None or self.test_rows is None:
            return None
        return formulas.pac_mdl(
            rows=self.rows,
            test_rows=self.test_rows,
            errors=round(self.sample_error * self.rows),
            bits=self.nats / math.log(2),
            delta=self.delta,
        )

    @property
    def binomial(self) -> float | None:
        if self.holdout is None:
            return None
        # A case of several rows can be partly wrong, which the exact tail does not allow for.
        tail = formulas.binomial_tail if self.holdout.one_row_each else formulas.chernoff_tail
        return tail(self.rows, self.holdout.sample_error, self.delta_each)

    @property
    def error_rates(self) -> dict[str, float]:
        """The bounds that apply, by name, as shares of cases. A certificate's tighter is first."""
        every = {name: getattr(self, name) for name in TITLES}
        rates = {name: bound for name, bound in every.items() if bound is not None}
        if self.test_rows is not None:
            rates["pac_mdl"] /= self.test_rows
        return dict(sorted(rates.items(), key=lambda item: item[1])) if self.holdout else rates

    @property
    def error_bound(self) -> float:
        return min(self.error_rates.values())

    @property
    def best_classifier(self) -> Classifier | None:
        if self.holdout and self.error_bound == self.binomial:
            return self.holdout.classifier
        return self.classifier

    def summary(self) -> str:
        cases = counted(self.rows, "labelled case")
        opening = f"With probability {1 - self.delta:.12g} over the {cases}, the error of"
        claims = {name: self._claim(name, rate) for name, rate in self.error_rates.items()}
        if self.holdout:
            subjects = {"binomial": "the logistic regression", "seeger_maurer": self.subject}
            tighter, other = (f"{subjects[name]} is at most {claims[name]}" for name in claims)
            text = f"{opening} {tighter}. That of {other}."
        else:
            text = f"{opening} {self.subject} is at most {', or '.join(claims.values())}."
            text += " Each of these may fail on its own." * (len(claims) > 1)
        if self.error_bound >= 0.5:
            return f"{text} That is no better than guessing."
        if self.holdout and self.error_bound >= self.holdout.baseline_error:
            return (
                f"{text} That is no better than always answering the commoner class, which gets "
                f"{self.holdout.baseline_error:.3g} wrong."
            )
        return text

    def _claim(self, name: str, rate: float) -> str:
        if name == "pac_mdl":
            return f"{self.pac_mdl:,} of {self.test_rows:,} test cases (PAC-MDL)"
        return f"{_rounded_up(rate):g} ({TITLES[name]})"

    def to_frame(self) -> pd.DataFrame:
        rates, errors = self.error_rates, {"binomial": self.holdout and self.holdout.sample_error}
        costs = {"seeger_maurer": self.kl, "binomial": 0.0}
        columns = {
            "error at most": list(rates.values()),
            "sample error": [errors.get(name, self.sample_error) for name in rates],
            "complexity in nats": [costs.get(name, self.nats) for name in rates],
            "cases": self.rows,
        }
        return pd.DataFrame(columns, index=pd.Index([TITLES[name] for name in rates], name="bound"))

    def to_dict(self) -> dict[str, Any]:
        inputs = ("subject", "rows", "delta", "sample_error", "nats", "kl", "test_rows")
        keys = ("error_bound", *TITLES, *inputs, "log_evidence", "log_evidence_error")
        return {key: getattr(self, key) for key in keys} | {
            "binomial_sample_error": self.holdout and self.holdout.sample_error,
            "baseline_error": self.holdout and self.holdout.baseline_error,
        }


def _rounded_up(rate: float) -> float:
    """Three significant digits. A bound that was rounded down would claim too much."""
    step = 10.0 ** (math.floor(math.log10(rate)) - 2) if rate else 1.0
    return math.ceil(rate / step - 1e-9) * step
