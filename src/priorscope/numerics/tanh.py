"""The hyperbolic tangent of many numbers. Where NumPy's is not vectorised, it is far slower."""

from priorscope.arrays import Floats
from priorscope.numerics.jit import lean_kernel


@lean_kernel
def tanh_and_slope(drive: Floats, slope: Floats) -> None:
    """Overwrite a vector with its tanh, to rounding error, and fill in the derivative.

    This is Lambert's continued fraction p / q at a sixteenth of the drive, which is then doubled.
    """
    for i in range(len(drive)):
        y = (20.0 if drive[i] > 20 else -20.0 if drive[i] < -20 else drive[i]) / 16
        s = y * y
        p = y * (2027025 + s * (270270 + s * (6930 + s * 36)))
        q = 2027025 + s * (945945 + s * (51975 + s * (630 + s)))
        for _ in range(4):
            p, q = 2 * p * q, p * p + q * q
        drive[i] = result = p / q
        slope[i] = max(1 - result * result, 0.0)
