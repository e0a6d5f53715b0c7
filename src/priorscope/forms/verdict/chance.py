"""Whether ratings have more structure than chance gives, by permutation tests."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.pairs import Pairs

SHUFFLES = 999
SIGNIFICANT = 0.01

# More raters than this are pooled, which bounds the work.
_MOST_GROUPS = 20


def agreement_p_value(ratings: Floats, rng: np.random.Generator) -> float:
    """How well each held-out rater matches the rest, against raters whose objects are shuffled.

    `ratings` is (R, N, N), with NaN for a missing cell.
    """
    own = np.array([unit(Pairs(~np.isnan(cells)).beyond_baseline(cells)) for cells in ratings])
    groups = [part.sum(axis=0) for part in np.array_split(own, min(len(own), _MOST_GROUPS))]

    def agreement(matrices: list[Floats]) -> float:
        # Each one's product with itself is the same however it is shuffled.
        return float(np.square(sum(matrices)).sum())

    null = [agreement([shuffled(cells, rng) for cells in groups]) for _ in range(SHUFFLES)]
    return p_value(agreement(groups), null)


def transitivity_p_value(cells: Floats, pairs: Pairs, rng: np.random.Generator) -> float:
    """Whether objects that are like a third are like each other, against shuffled cells."""
    places = np.nonzero(np.triu(pairs.given))

    def transitivity(values: Floats) -> float:
        matrix = np.zeros_like(cells)
        matrix[places] = values
        residuals = unit(pairs.beyond_baseline(matrix + matrix.T))
        return float(np.vdot(residuals @ residuals, residuals))

    null = [transitivity(rng.permutation(cells[places])) for _ in range(SHUFFLES)]
    return p_value(transitivity(cells[places]), null)


def shuffled(matrix: Floats, rng: np.random.Generator) -> Floats:
    """With the objects in a random order."""
    order = rng.permutation(len(matrix))
    return matrix.take(order, axis=0).take(order, axis=1)


def p_value(observed: float, null: list[float]) -> float:
    """The data count as one of the shuffles, and a tie counts against them."""
    reached = np.array(null) >= observed - 1e-9 * max(abs(observed), 1)
    return float((1 + reached.sum()) / (1 + len(null)))


def unit(residuals: Floats) -> Floats:
    """Of length one, unless they are only rounding error."""
    length = np.linalg.norm(residuals)
    return residuals / length if length > 1e-9 else 0 * residuals
