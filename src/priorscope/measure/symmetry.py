"""Whether a learner's plain and rotated runs come from one distribution.

They do if it has no view of which objects go together. Three differences between them then have a
mean of zero: the excess, the pulls, and the unevenness of the objects' variances. A learner's own
noise can drown the first, as when it draws a new partition every time, but not the others.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats
from priorscope.numerics.statistics import Mean
from priorscope.selection.comparison import ALPHA, paired_p_value

# A change of 2% in the variance of one direction. Less may be a solver's tolerance.
LEAST_DISTANCE = 0.02

# A p value for one look that is worth more probes.
_HINT = 0.05
# Less excess than any control with a form of its own choosing has.
_CLEAR_EXCESS = 0.5


class Asymmetry(NamedTuple):
    """`inconclusive` if the probes neither show structure, nor rule it out."""

    p_value: float
    inconclusive: bool


def asymmetry(
    rotated: Floats, repeated: Floats, unevenness: Floats, pulls: Mapping[str, Floats], looks: int
) -> Asymmetry:
    """From each probe's numbers. Bonferroni's correction covers the tests and all the `looks`."""
    if rotated.mean() < LEAST_DISTANCE:
        return Asymmetry(1.0, inconclusive=False)
    pull_p = min(paired_p_value(np.zeros_like(own), own) for own in pulls.values())
    tests = (paired_p_value(repeated, rotated), len(pulls) * pull_p, Mean.of(unevenness).p_value)
    at_this_look = len(tests) * min(tests)
    p_value = min(1.0, looks * at_this_look)
    excess = Mean.of(rotated - repeated)
    doubtful = at_this_look < _HINT or excess.value + 2 * excess.error > _CLEAR_EXCESS
    return Asymmetry(p_value, inconclusive=p_value >= ALPHA and doubtful)


def unevenness(covariance: Floats) -> float:
    """How much the objects' variances differ, as a share of their mean."""
    variances = covariance.diagonal()
    return float(variances.std() / variances.mean())
