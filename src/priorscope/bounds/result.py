"""Bounds on error, with the numbers that they came from."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from priorscope.bounds import formulas
from priorscope.bounds.classifier import StochasticClassifier
from priorscope.names import counted
from priorscope.results import Result

TITLES = {"mcallester": "McAllester", "seeger_maurer": "Seeger–Maurer", "pac_mdl": "PAC-MDL"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bounds(Result):
    """Each bound holds on its own with probability 1 − `delta`, and is None if it does not apply.

    Attributes
    ----------
    mcallester, seeger_maurer : float or None
        Error rates.
    pac_mdl : int or None
        A number of errors in `test_rows`.
    subject : str
        Whose error is bounded.
    nats : float or None
        ln(1/p), as the bounds were charged for it.
    log_evidence, log_evidence_error : float or None
        The log probability of the labels under the prior, and its standard error.
    classifier : StochasticClassifier or None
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
            rows=self.rows, sample_error=self.sample_error, kl=self.kl, delta=self.delta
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
    def error_rates(self) -> dict[str, float]:
        """The bounds that apply, by name, each as a share of cases."""
        rates = {name: bound for name in TITLES if (bound := getattr(self, name)) is not None}
        if self.test_rows is not None:
            rates["pac_mdl"] /= self.test_rows
        return rates

    def summary(self) -> str:
        rates = self.error_rates
        claims = [
            f"{round(rate * (self.test_rows or 0)):,} of {self.test_rows:,} test cases (PAC-MDL)"
            if name == "pac_mdl"
            else f"{_rounded_up(rate):g} ({TITLES[name]})"
            for name, rate in rates.items()
        ]
        cases = counted(self.rows, "labelled case")
        weak = " That is no better than guessing." if min(rates.values()) >= 0.5 else ""
        return (
            f"With probability {1 - self.delta:.12g} over the {cases}, the "
            f"error of {self.subject} is at most {', or '.join(claims)}.{weak}"
        )

    def to_frame(self) -> pd.DataFrame:
        rates = self.error_rates
        columns = {
            "error at most": list(rates.values()),
            "sample error": self.sample_error,
            "complexity in nats": [self.kl if n == "seeger_maurer" else self.nats for n in rates],
            "cases": self.rows,
        }
        return pd.DataFrame(columns, index=pd.Index([TITLES[name] for name in rates], name="bound"))

    def to_dict(self) -> dict[str, Any]:
        inputs = ("subject", "rows", "delta", "sample_error", "nats", "kl", "test_rows")
        keys = (*TITLES, *inputs, "log_evidence", "log_evidence_error")
        return {key: getattr(self, key) for key in keys}


def _rounded_up(rate: float) -> float:
    """Three significant digits. A bound that was rounded down would claim too much."""
    step = 10.0 ** (math.floor(math.log10(rate)) - 2) if rate else 1.0
    return math.ceil(rate / step - 1e-9) * step
