"""Do the data follow a wiring? The score likes any full or empty block, whether wired or not.

So a wiring is judged as a regression with two rates, for wired and unwired cells: binomial for
links, and Poisson for counts.
"""

from typing import Any

import numpy as np
from scipy.special import xlogy

from priorscope.arrays import Flags, Floats, Integers
from priorscope.relations.likelihood import Relation, unpacked


def deviance_explained(relation: Relation, labels: Integers, wired: Flags) -> float:
    """The share of one rate's deviance that two remove; 0 if the wired rate is the lower."""
    cells, totals = unpacked(relation.blocks(labels))
    return float(_share(relation, cells[wired].sum(), totals[wired].sum()))


def ceiling(relation: Relation, labels: Integers) -> float:
    """The most that any wiring of these clusters explains: that of the fullest blocks."""
    cells, totals = unpacked(relation.blocks(labels).ravel())
    fullest = np.argsort(-totals / np.maximum(cells, 1))
    return float(_share(relation, cells[fullest].cumsum(), totals[fullest].cumsum()).max())


def _share(relation: Relation, cells: Integers, totals: Integers) -> Floats:
    def fitted(size: Any, total: Any) -> Floats:
        rate = total / np.maximum(size, 1)
        return xlogy(total, rate) + (0 if relation.counts else xlogy(size - total, 1 - rate))

    values = relation.values[relation.seen]
    one_rate = fitted(len(values), values.sum())
    gain = fitted(cells, totals) + fitted(len(values) - cells, values.sum() - totals) - one_rate
    most = max(float(fitted(1, values).sum() - one_rate), 1e-9)
    return np.where(totals * len(values) > cells * values.sum(), np.clip(gain / most, 0, 1), 0.0)
