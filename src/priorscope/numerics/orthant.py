"""The probability that a Gaussian vector has given signs, and what follows if it has.

Minimax tilting does nearly all the work. It fails when there are many more signs than the
covariance has rank, and there multilevel splitting takes over. Both give independent batches of
weighted draws, and the spread between batches gives the standard errors.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, ndtr

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError
from priorscope.numerics.splitting import Splitting, has_interior
from priorscope.numerics.tilting import NEGLIGIBLE_VARIANCE, Tilting, draw_in_turn, ordered_root

MAX_DIMENSIONS = 1000

_FEWEST_BATCHES = 8
_BUDGET = 1e8  # In truncated normal draws, or work of the same size: some ten seconds.
_LEAST_EFFICIENCY = 0.02
# A direction with less variance than the first counts as having none. Tilting adds the second.
_SINGULAR, _NUGGET = 1e-7, 1e-9


class ImpossibleSigns(InputError):
    """No draw from the Gaussian has the signs that were given."""


@dataclass(frozen=True)
class Estimate:
    """A Monte Carlo estimate and its standard error."""

    value: float
    error: float


@dataclass(frozen=True, eq=False)
class Conditional:
    """For each conclusion, its probability and standard error; and the log probability given."""

    probabilities: Floats
    errors: Floats
    log_evidence: Estimate


def log_orthant(
    covariance: Floats,
    positive: Flags,
    rng: np.random.Generator,
    *,
    mean: Floats | None = None,
    tolerance: float = 0.005,
) -> Estimate:
    """log P(x_i > 0 exactly where `positive`), for x ~ N(`mean`, `covariance`).

    Sampling stops when the standard error reaches `tolerance`, or when a fixed amount of work is
    spent. The value is minus infinity if the signs can't occur.
    """
    mean = np.zeros(len(covariance)) if mean is None else mean
    try:
        orthant = _Orthant(covariance, mean, np.arange(len(mean)), positive, rng)
    except ImpossibleSigns:
        return Estimate(-np.inf, 0.0)
    return orthant.average(
        lambda draws: draws[:0], lambda found: found.log_evidence.error <= tolerance
    ).log_evidence


def conditional(
    covariance: Floats,
    given: Integers,
    positive: Flags,
    conclusions: Sequence[Sequence[int]],
    rng: np.random.Generator,
    *,
    mean: Floats | None = None,
    tolerance: float = 0.001,
) -> Conditional:
    """P(x_i > 0 for all i in a conclusion | the variables `given` are `positive` or not).

    Given a draw of those variables, the rest are Gaussian. One variable's probability is then
    exact, and several are drawn in turn. All conclusions share the draws, so no ratio of two tiny
    estimates is ever taken.
    """
    mean = np.zeros(len(covariance)) if mean is None else mean
    orthant = _Orthant(covariance, mean, given, positive, rng)
    spread = _spread(covariance)
    loadings = (covariance[:, orthant.kept] / spread[:, None] * orthant.scaling) @ orthant.whiten.T
    left_over = covariance / np.outer(spread, spread) - loadings @ loadings.T
    slopes, centres = loadings @ orthant.whiten, mean / spread

    sets = [np.setdiff1d(members, given[positive]).astype(int) for members in conclusions]
    refuted = np.array([np.isin(members, given).any() for members in sets], dtype=bool)
    singles = [k for k, members in enumerate(sets) if len(members) == 1 and not refuted[k]]
    alone = np.array([sets[k][0] for k in singles], dtype=int)
    noise = np.sqrt(np.maximum(left_over.diagonal()[alone], 1e-300))[:, None]
    joint = {}
    for k, members in enumerate(sets):
        if len(members) > 1 and not refuted[k]:
            order, root = ordered_root(left_over[np.ix_(members, members)], -centres[members])
            joint[k] = members[order], root

    def chances(draws: Floats) -> Floats:
        table = np.repeat(1.0 - refuted[:, None], draws.shape[1], axis=1)
        table[singles] = ndtr((centres[alone, None] + slopes[alone] @ draws) / noise)
        for k, (members, root) in joint.items():
            lower = -centres[members, None] - slopes[members] @ draws
            table[k] = np.exp(draw_in_turn(root, lower, np.zeros(len(root)), rng)[1])
        return table

    return orthant.average(chances, lambda found: found.errors.max(initial=0) <= tolerance)


class _Orthant:
    """The constraints on the variables `given`, as y > lower for a standardised y.

    y is `scaling` times the centred variables `kept`; the others add no constraint. `whiten`
    turns y into independent standard normals.
    """

    def __init__(
        self,
        covariance: Floats,
        mean: Floats,
        given: Integers,
        positive: Flags,
        rng: np.random.Generator,
    ) -> None:
        if len(given) > MAX_DIMENSIONS:
            raise InputError(
                f"At most {MAX_DIMENSIONS:,} yes-or-no observations can be weighed together, "
                f"and there are {len(given):,}. Use fewer."
            )
        fixed = covariance.diagonal()[given] <= 0
        if ((mean[given] > 0) != positive)[fixed].any():
            raise ImpossibleSigns("A variable with no variance has the other sign.")
        given = given[~fixed]
        scaling = np.where(positive[~fixed], 1, -1) / _spread(covariance)[given]
        lower = -scaling * mean[given]
        correlation = covariance[np.ix_(given, given)] * np.outer(scaling, scaling)

        # Of several copies of one variable, only the one with the highest limit matters.
        order = np.argsort(-lower, kind="stable")
        copies = correlation[np.ix_(order, order)] > 1 - NEGLIGIBLE_VARIANCE
        kept = order[~np.tril(copies, -1).any(axis=1)]
        correlation, lower = correlation[np.ix_(kept, kept)], lower[kept]
        variances, axes = np.linalg.eigh(correlation)
        real = variances > _SINGULAR
        root = axes[:, real] * np.sqrt(variances[real])

        self.kept, self.scaling = given[kept], scaling[kept]
        self.whiten = (root / variances[real]).T
        self._rng = rng
        self._sampler = _best_sampler(correlation, root, lower, rng)

    def average(
        self, statistics: Callable[[Floats], Floats], enough: Callable[[Conditional], bool]
    ) -> Conditional:
        """Weighted means of `statistics`, which maps draws (d, count) to (any, count)."""
        log_masses, means = [], []
        while True:
            for _ in range(_FEWEST_BATCHES):
                draws, log_weights = self._sampler.draw(self._rng)
                weights = np.exp(log_weights - log_weights.max())
                log_masses.append(log_weights.max() + np.log(weights.mean()))
                means.append(statistics(draws) @ weights / weights.sum())
            found = _pool(np.array(log_masses), np.array(means))
            if enough(found) or len(means) * self._sampler.cost >= _BUDGET:
                return found


class _Unconstrained:
    cost = _BUDGET / 256

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        return np.zeros((0, 2048)), np.zeros(2048)


def _best_sampler(
    correlation: Floats, root: Floats, lower: Floats, rng: np.random.Generator
) -> Tilting | Splitting | _Unconstrained:
    size, rank = root.shape
    if size == 0:
        return _Unconstrained()
    if rank < size and not has_interior(root, lower):
        raise ImpossibleSigns("The covariance is singular, and rules these signs out.")

    tilting = Tilting(correlation + _NUGGET * np.eye(size), lower)
    log_weights = tilting.draw(rng)[1]
    weights = np.exp(log_weights - log_weights.max())
    if weights.mean() ** 2 >= _LEAST_EFFICIENCY * np.mean(weights**2):
        return tilting
    splitting = Splitting(root, lower)
    return splitting if _FEWEST_BATCHES * splitting.cost <= 20 * _BUDGET else tilting


def _pool(log_masses: Floats, means: Floats) -> Conditional:
    """Join batches as a ratio estimate, with errors by the delta method."""
    count = len(log_masses)
    log_mass = float(logsumexp(log_masses) - np.log(count))
    masses = np.exp(log_masses - log_mass)
    pooled = np.average(means, axis=0, weights=masses)
    errors = np.sqrt((masses**2 @ (means - pooled) ** 2) / (count * (count - 1)))
    evidence = Estimate(log_mass, float(masses.std(ddof=1) / np.sqrt(count)))
    return Conditional(np.clip(pooled, 0, 1), errors, evidence)


def _spread(covariance: Floats) -> Floats:
    """Standard deviations to divide by: one where there is no variance."""
    variances = covariance.diagonal()
    return np.sqrt(np.where(variances > 0, variances, 1))
