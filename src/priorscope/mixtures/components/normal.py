"""The prior that both kinds of Gaussian component share, on standardised columns.

A cluster's variance in column j is scaled inverse-χ² with `dof` degrees of freedom, around `scale`
times that column's own factor. Its mean is normal around 0 with that variance over `shrinkage`.
"""

from priorscope.arrays import Floats
from priorscope.mixtures.components.base import Component, LogNormal
from priorscope.numerics.jit import lean_subroutine

SCALE, DOF, SHRINKAGE, FIRST_COLUMN = range(4)

# Rounding error in sums of squares stays well below this.
_LEAST_SCATTER = 1e-8
_MOST_COLUMN_FACTORS = 50

# EM adds this many rows' worth of unit variance, so that no cluster can collapse onto a point.
EM_RIDGE = 0.01


@lean_subroutine
def prior_scatter(prior: Floats, j: int) -> float:
    """Ψⱼⱼ, the sum of squares that the prior lends column j."""
    return prior[DOF] * prior[SCALE] * prior[FIRST_COLUMN + j] + _LEAST_SCATTER


class Normal(Component):
    continuous = True
    width_parameter = "scale"
    # At the medians, a quarter of the variance is within clusters and the rest between them.
    hyperpriors = {  # noqa: RUF012
        "scale": LogNormal(0.25, 2.0),
        "dof": LogNormal(5.0, 1.5),
        "shrinkage": LogNormal(1 / 3, 2.0),
    }

    @staticmethod
    def column_hyperpriors(rows: Floats) -> list[LogNormal]:
        columns = rows.shape[1]
        return [LogNormal(1.0, 1.0 if 1 < columns <= _MOST_COLUMN_FACTORS else 0.0)] * columns
