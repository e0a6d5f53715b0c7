"""A test of the user's own graph against the same graph with the objects shuffled."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.baselines import shrinkage_covariance
from priorscope.covariance.folds import padded_scatter
from priorscope.covariance.matrices import centred
from priorscope.covariance.objectives import LeastSquares, Likelihood, Objective
from priorscope.covariance.pairs import Pairs
from priorscope.forms.data import Prepared
from priorscope.graphs.baseline_fit import fit_graph, free_lengths, incidence_matrix, one_cluster
from priorscope.graphs.skeleton import Skeleton
from priorscope.tables.raters import mean_of

SHUFFLES = 999
# About what Laplace's method charges for a well-determined parameter.
_NATS_PER_PARAMETER = 2.0
# How many links it takes for covariance to fall by a factor of e.
_RANGES = (0.5, 1.0, 2.0, 4.0, 16.0)


@dataclass(frozen=True, kw_only=True)
class HypothesisTest:
    """How a hypothesis does once similarity that all objects share is allowed for.

    Attributes
    ----------
    p_value : float
        The share of shuffles of the objects that match the graph as well as their own places do.
    explained : float
        The share of the variance between pairs, beyond the baseline, that the graph explains.
    gain : float
        Nats over one cluster, after a charge for each length.
    """

    p_value: float
    explained: float
    gain: float


def objective_of(data: Prepared) -> Objective:
    """Missing features are filled in by the shrinkage covariance, which favours no form."""
    if data.values is None:
        cells = mean_of(data.ratings)
        given = ~np.isnan(cells)
        filled = np.where(given, cells, np.nanmean(cells))
        return LeastSquares(filled, data.distinct.count, Pairs(given))
    scatter = padded_scatter(data.values)
    if scatter.complete:
        return Likelihood(scatter.pairwise_moments(), scatter.count)
    completed = scatter.completed(shrinkage_covariance(data.values))
    return Likelihood(completed / scatter.count, scatter.count)


def weigh_hypothesis(
    data: Objective, skeleton: Skeleton, rng: np.random.Generator
) -> HypothesisTest:
    """Shuffles are scored with equal lengths, at the range that suits each best."""
    spread = np.sqrt(_own_variances(data))
    # Otherwise an object that is far from all others would decide the test.
    residuals = data.pairs.beyond_baseline(data.moments) / spread / spread[:, None]
    patterns = _patterns(data, skeleton)

    def match(matrix: Floats) -> float:
        return float((patterns @ matrix.ravel()).max())

    null = [match(_shuffled(residuals, rng)) for _ in range(SHUFFLES)]
    fit, parameters = fit_graph(data, skeleton), free_lengths(skeleton)
    weight = data.weight(fit.covariance, parameters)
    return HypothesisTest(
        p_value=_p_value(match(residuals), null),
        explained=data.pairs.explained(data.moments, fit.covariance, parameters),
        gain=weight * (one_cluster(data).loss - fit.loss) - _NATS_PER_PARAMETER * parameters,
    )


def _own_variances(data: Objective) -> Floats:
    return np.maximum(centred(data.moments).diagonal(), 0.1 * data.scale)


def _patterns(data: Objective, skeleton: Skeleton) -> Floats:
    """The graph's covariance at each range, beyond the baseline and of length one, (ranges, N²)."""
    incidence, assignments = incidence_matrix(skeleton), np.array(skeleton.assignments) - data.size
    roughness, modes = np.linalg.eigh(incidence.T @ incidence)
    modes, pairs = modes[assignments], Pairs.every(data.size)
    patterns = []
    for reach in _RANGES if skeleton.links else _RANGES[:1]:
        cells = pairs.beyond_baseline((modes / (1 + reach**2 * roughness)) @ modes.T).ravel()
        patterns.append(_unit(cells))
    return np.array(patterns)


def _shuffled(matrix: Floats, rng: np.random.Generator) -> Floats:
    """With the objects in a random order."""
    order = rng.permutation(len(matrix))
    return matrix.take(order, axis=0).take(order, axis=1)


def _p_value(observed: float, null: list[float]) -> float:
    """The data count as one of the shuffles, and a tie counts against them."""
    reached = np.array(null) >= observed - 1e-9 * max(abs(observed), 1)
    return float((1 + reached.sum()) / (1 + len(null)))


def _unit(residuals: Floats) -> Floats:
    """Of length one, unless they are only rounding error."""
    length = np.linalg.norm(residuals)
    return residuals / length if length > 1e-9 else 0 * residuals
