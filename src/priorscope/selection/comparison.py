"""The table of held-out losses, and the answer that follows from it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from priorscope.arrays import Floats

NOTHING = "nothing"

# The only thresholds of any verdict.
ALPHA = 0.01
MARGIN = 0.05  # of the best candidate's gain over no structure


@dataclass(frozen=True, kw_only=True)
class Row:
    """One candidate. A lower `complexity` is simpler, and a lower `loss` per unit is better.

    `difference` is from the best candidate's loss, with the `standard_error` of that paired
    difference. `share` is the part of the best one's gain over no structure that this one has.
    """

    name: str
    complexity: int
    loss: float
    difference: float
    standard_error: float
    share: float


@dataclass(frozen=True, kw_only=True)
class HeldOutComparison:
    """The candidates' `rows`: the answer first, then the others from best to worst.

    `p_value` is for the best one's gain over no structure, and allows for having picked the best.
    `unit` names what was held out, and `num_units` counts them.
    """

    rows: tuple[Row, ...]
    p_value: float
    unit: str
    num_units: int
    alpha: float
    margin: float

    @property
    def answer(self) -> str:
        return self.rows[0].name

    @property
    def structured(self) -> bool:
        return self.rows[0].complexity > 0

    @property
    def best(self) -> Row:
        return min(self.rows, key=lambda row: row.loss)

    def __getitem__(self, name: str) -> Row:
        return {row.name: row for row in self.rows}[name]

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.rows).set_index("name").rename_axis("candidate")
        return frame.rename(columns={"standard_error": "standard error"})

    def to_dict(self) -> dict[str, Any]:
        """The keys that every verdict adds to `result.json`."""
        return {
            "answer": self.answer,
            "comparison": [asdict(row) for row in self.rows],
            "comparison_p_value": self.p_value,
        }


def compare_candidates(
    losses: Mapping[str, Floats],
    complexity: Mapping[str, int],
    *,
    unit: str,
    alpha: float = ALPHA,
    margin: float = MARGIN,
) -> HeldOutComparison:
    """Choose among candidates, from each one's loss on every held-out unit.

    The first candidate has no structure, and a complexity of 0. It is the answer unless the best
    one's gain over it is significant. Otherwise the answer is the simplest candidate within the
    margin of the best, and among equally simple ones the better.
    """
    null, means = next(iter(losses)), {name: float(own.mean()) for name, own in losses.items()}
    best = min(means, key=means.__getitem__)
    gain = means[null] - means[best]
    p_value = min(1.0, (len(losses) - 1) * paired_p_value(losses[best], losses[null]))
    rows = [
        Row(
            name=name,
            complexity=complexity[name],
            loss=means[name],
            difference=means[name] - means[best],
            standard_error=standard_error(own - losses[best]),
            share=(means[null] - means[name]) / gain if gain > 0 else np.nan,
        )
        for name, own in losses.items()
    ]
    close = [row for row in rows if row.share >= 1 - margin] if p_value < alpha else rows[:1]
    answer = min(close, key=lambda row: (row.complexity, row.loss))
    return HeldOutComparison(
        rows=tuple(sorted(rows, key=lambda row: (row is not answer, row.loss))),
        p_value=p_value,
        unit=unit,
        num_units=len(losses[null]),
        alpha=alpha,
        margin=margin,
    )


def paired_p_value(losses: Floats, rival: Floats) -> float:
    """Of a one-sided t test that `losses` are lower than the `rival`'s, on the same units."""
    gains = rival - losses
    if len(gains) < 2 or gains.mean() <= 0:
        return 1.0
    error = standard_error(gains)
    return float(stdtr(len(gains) - 1, -gains.mean() / error)) if error else 0.0


def standard_error(differences: Floats) -> float:
    count = len(differences)
    return float(differences.std(ddof=1) / np.sqrt(count)) if count > 1 else np.nan
