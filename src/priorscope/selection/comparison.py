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

_FLIPS = 1999
_MOST_FLIPPED = 20_000  # With more units the t test is accurate, and flips are slow.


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
    tested: Mapping[str, Floats] | None = None,
    unadjusted: Mapping[str, Floats] | None = None,
    flips: np.random.Generator | None = None,
) -> HeldOutComparison:
    """Choose among candidates, from each one's loss on every held-out unit.

    The first candidate has no structure, and a complexity of 0. It is the answer unless the best
    one's gain over it is significant. Otherwise the answer is the simplest candidate within the
    margin of the best, and among equally simple ones the better.

    The t test with Bonferroni's correction is too cautious if gains are skewed, or candidates are
    many and alike. Given `flips`, a gain that fails it is tested by flipping the units' signs.
    `tested` are other losses of the same candidates to test the gain on, if those are less noisy.
    A test of adjusted losses overlooks that folds share their data. So it counts only if the best
    candidate also gains in the `unadjusted` ones.
    """
    null, means = next(iter(losses)), {name: float(own.mean()) for name, own in losses.items()}
    best = min(means, key=means.__getitem__)
    gain = means[null] - means[best]
    gains = gain > 0 and (not unadjusted or unadjusted[best].mean() < unadjusted[null].mean())
    p_value = _p_value(tested or losses, best, alpha, flips) if gains else 1.0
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


def _p_value(
    losses: Mapping[str, Floats], best: str, alpha: float, flips: np.random.Generator | None
) -> float:
    null = next(iter(losses.values()))
    p_value = min(1.0, (len(losses) - 1) * paired_p_value(losses[best], null))
    if flips is None or p_value < alpha or len(null) > _MOST_FLIPPED:
        return p_value
    gains = {name: null - own for name, own in losses.items()}
    return min(p_value, sign_flip_p_value(gains, best, flips))


def paired_p_value(losses: Floats, rival: Floats) -> float:
    """Of a one-sided t test that `losses` are lower than the `rival`'s, on the same units."""
    gains = rival - losses
    if len(gains) < 2 or gains.mean() <= 0:
        return 1.0
    error = standard_error(gains)
    return float(stdtr(len(gains) - 1, -gains.mean() / error)) if error else 0.0


def sign_flip_p_value(gains: Mapping[str, Floats], best: str, rng: np.random.Generator) -> float:
    """How often any candidate's t reaches the `best` one's, when each unit's gains take a random
    sign (Westfall and Young, 1993)."""
    # With a sum of squares of one, the sum rises with t.
    scaled = {name: own / (np.linalg.norm(own) or 1) for name, own in gains.items()}
    stack, observed = np.array([*scaled.values()]), scaled[best].sum()
    signs = 1 - 2 * rng.integers(2, size=(_FLIPS, stack.shape[1]), dtype=np.int8)
    largest = np.array([(stack @ own).max() for own in signs])
    return float(1 + np.sum(largest >= observed - 1e-9)) / (1 + _FLIPS)


def standard_error(differences: Floats) -> float:
    count = len(differences)
    return float(differences.std(ddof=1) / np.sqrt(count)) if count > 1 else np.nan
