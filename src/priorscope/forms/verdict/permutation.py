"""A test of the user's own graph against the same graph with the objects shuffled."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.matrices import centred
from priorscope.covariance.objectives import Objective
from priorscope.covariance.pairs import Pairs
from priorscope.forms.data import Prepared
from priorscope.forms.verdict.candidate import NATS_PER_PARAMETER
from priorscope.forms.verdict.chance import SHUFFLES, p_value, shuffled, unit
from priorscope.forms.verdict.evidence import least_squares
from priorscope.forms.verdict.holdout import likelihood_of
from priorscope.graphs.baseline_fit import fit_graph, free_lengths, incidence_matrix, one_cluster
from priorscope.graphs.skeleton import Skeleton
from priorscope.tables.raters import mean_of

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
    if data.values is not None:
        return likelihood_of(data.values)
    return least_squares(mean_of(data.ratings), data.distinct.count)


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

    null = [match(shuffled(residuals, rng)) for _ in range(SHUFFLES)]
    fit, parameters = fit_graph(data, skeleton), free_lengths(skeleton)
    weight = data.weight(fit.covariance, parameters)
    return HypothesisTest(
        p_value=p_value(match(residuals), null),
        explained=data.pairs.explained(data.moments, fit.covariance, parameters),
        gain=weight * (one_cluster(data).loss - fit.loss) - NATS_PER_PARAMETER * parameters,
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
        patterns.append(unit(cells))
    return np.array(patterns)
