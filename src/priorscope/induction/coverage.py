"""The similarity-coverage model of Osherson, Smith, Wilkie, López and Shafir (1990)."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.induction.wording import Argument


def similarity_coverage(similarity: Floats, arguments: Sequence[Argument]) -> Floats:
    """Each argument's strength: half similarity, and half coverage.

    Both average each object's greatest similarity to a premise: the first over the conclusion's
    members, and the second over all the objects, which stand for the inclusive category.
    """
    strengths = np.zeros(len(arguments))
    for row, argument in enumerate(arguments):
        if argument.lacks:
            raise InputError(
                f"Argument {row + 1} has a negative premise, for which similarity-coverage is not "
                "defined. Leave out that model, or those arguments."
            )
        nearest = similarity[list(argument.has)].max(axis=0)
        strengths[row] = (nearest[list(argument.conclusion)].mean() + nearest.mean()) / 2
    return strengths
