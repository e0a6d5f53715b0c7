"""The logarithm of a long product, without a slow logarithm for each factor."""

import math

from priorscope.numerics.jit import lean_subroutine


@lean_subroutine
def multiplied(log_part: float, product: float, factor: float) -> tuple[float, float]:
    """exp(log_part) × product, times `factor`. It moves into the log only if it might overflow."""
    product *= factor
    return (log_part, product) if 1e-100 < product < 1e100 else (log_part + math.log(product), 1.0)
