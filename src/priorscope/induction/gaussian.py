"""What observations of a property imply, if it is a draw from N(0, covariance)."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, Option
from priorscope.numerics.orthant import Conditional, ImpossibleSigns, conditional

PROMISED_ERROR = 0.005

_CURE = ("Allow for exceptions with ", Option("noise", 0.01), ", or use the default model.")
_NEGLIGIBLE = 1e-10


def given_values(covariance: Floats, measured: Integers, values: Floats) -> tuple[Floats, Floats]:
    """The mean C·ₒ Cₒₒ⁻¹ v and covariance C − C·ₒ Cₒₒ⁻¹ Cₒ· once values v are known."""
    cells = np.ix_(measured, measured)
    slopes = covariance[:, measured] @ np.linalg.pinv(
        covariance[cells], _NEGLIGIBLE, hermitian=True
    )
    mean, left = slopes @ values, covariance - slopes @ covariance[measured]
    if np.abs(mean[measured] - values).max(initial=0) > 1e-5 * np.abs(values).max(initial=0):
        raise InputError(
            "The model rules these values out: it holds some of the objects to be identical, or "
            "to follow from the others. ",
            *_CURE,
        )
    mean[measured] = values
    uncertain = left.diagonal() > _NEGLIGIBLE * covariance.diagonal()
    uncertain[measured] = False
    return mean, (left + left.T) / 2 * np.outer(uncertain, uncertain)


def given_signs(
    covariance: Floats,
    objects: Sequence[str],
    has: Sequence[int],
    lacks: Sequence[int],
    conclusions: Sequence[Sequence[int]],
    rng: np.random.Generator,
    mean: Floats | None = None,
) -> Conditional:
    """For each conclusion, the probability that all its objects have the property."""
    given = np.array([*sorted(has), *sorted(lacks)], dtype=int)
    positive = np.arange(len(given)) < len(has)
    try:
        return conditional(covariance, given, positive, conclusions, rng, mean=mean)
    except ImpossibleSigns:
        reason = _why(covariance, objects, has, lacks)
        raise InputError(f"The model rules these observations out: {reason}. ", *_CURE) from None


def accuracy_notes(errors: Floats) -> list[str]:
    if 2 * errors.max(initial=0) <= PROMISED_ERROR:
        return []
    return [
        f"Warning: standard errors reach {errors.max():.2g}, because the covariance is nearly "
        "singular over so many premises."
    ]


def _why(
    covariance: Floats, objects: Sequence[str], has: Sequence[int], lacks: Sequence[int]
) -> str:
    spread = np.sqrt(covariance.diagonal())
    for one in has:
        for other in lacks:
            if covariance[one, other] > (1 - 1e-7) * spread[one] * spread[other]:
                return f"to it, {objects[one]!r} and {objects[other]!r} are identical"
    return "its covariance is singular, so some of them decide the others"
