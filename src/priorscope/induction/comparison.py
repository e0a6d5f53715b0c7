"""Whether one model agrees with the ratings better than another: a paired bootstrap."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from priorscope.arrays import Floats
from priorscope.induction.groups import Subset, is_constant
from priorscope.numerics.statistics import ALPHA
from priorscope.tasks.seeds import task_rng

FEWEST_RESAMPLED = 10

_RESAMPLES = 2000
# Enough that the least p value is a tenth of the corrected level.
_RESAMPLES_PER_PAIR = 400
_CELLS_PER_BATCH = 2**20
_ROUNDING = 1e-12


@dataclass(frozen=True, kw_only=True)
class Difference:
    """How far one model's rank correlation with the ratings is above another's.

    Attributes
    ----------
    first, second : str
        The models' names.
    difference : float
        The first one's coefficient less the second's.
    interval : (float, float)
        Its 95% percentile interval.
    p_value : float
        Two-sided, and not corrected.
    significant : bool
        At 5%, after Bonferroni's correction for the number of pairs of models.
    """

    first: str
    second: str
    difference: float
    interval: tuple[float, float]
    p_value: float
    significant: bool


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Every model on the same arguments: one group, or the mean over a kind's groups.

    Attributes
    ----------
    name, kind : str
        A group's name, or for a mean its kind's; and "specific" or "general".
    groups : tuple of str
        The groups that were averaged.
    size : int
        The number of arguments that have a rating and every model's prediction.
    spearman, intervals : dict
        By model, the rank correlation with the ratings and its 95% percentile interval. A model
        whose predictions don't vary in a group has 0 there.
    above_zero : tuple of str
        The models whose coefficient is positive at 5%, corrected for the number of models.
    differences : tuple of Difference
        One for each pair of models.
    """

    name: str
    kind: str
    groups: tuple[str, ...]
    size: int
    spearman: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    above_zero: tuple[str, ...]
    differences: tuple[Difference, ...]

    @property
    def leaders(self) -> list[str]:
        """The model with the highest coefficient, and then those that can't be told from it."""
        ranked = sorted(self.spearman, key=lambda model: -self.spearman[model])
        apart = [{pair.first, pair.second} for pair in self.differences if pair.significant]
        return [model for model in ranked if {model, ranked[0]} not in apart]


def compare_models(
    models: Mapping[str, tuple[Floats, Floats]],
    ratings: Floats,
    subsets: Sequence[Subset],
    seed: int,
) -> tuple[Comparison, ...]:
    """For each kind of argument the mean over its groups, and then each group if it has several.

    `models` gives each one's predictions and their standard errors. Arguments are resampled within
    groups, and the same resamples serve every model. Groups with too few ratings are left out.
    """
    table = np.array([ratings, *(predictions for predictions, _ in models.values())])
    complete = ~np.isnan(table.sum(axis=0))
    count = max(_RESAMPLES, _RESAMPLES_PER_PAIR * math.comb(len(models), 2))
    kinds: dict[str, dict[str, tuple[int, Floats]]] = {}
    for subset in subsets:
        rows = subset.rows[complete[subset.rows]]
        if len(rows) < FEWEST_RESAMPLED or np.ptp(ratings[rows]) == 0:
            continue
        draws = resampled_spearman(table[:, rows], count, task_rng(seed, "resample", subset.name))
        draws[[is_constant(values[rows], errors[rows]) for values, errors in models.values()]] = 0
        kinds.setdefault(subset.kind, {})[subset.name] = len(rows), draws

    found = []
    for kind, groups in kinds.items():
        found.append(_comparison(kind, kind, groups, list(models)))
        if len(groups) > 1:
            found += [_comparison(n, kind, {n: own}, list(models)) for n, own in groups.items()]
    return tuple(found)


def resampled_spearman(table: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Spearman's coefficient of the first row of (1 + models, arguments) with each later row.

    The result is (models, 1 + count): the table as it is, and then `count` resamples of it.
    """
    size = table.shape[1]
    step = max(1, _CELLS_PER_BATCH // size)
    found = [_spearman(table[:, None])]
    for start in range(0, count, step):
        found.append(_spearman(table[:, rng.integers(size, size=(min(step, count - start), size))]))
    return np.concatenate(found, axis=1)


def _spearman(tables: Floats) -> Floats:
    """Along the last axis. Where one side is constant, it is 0."""
    ranks = rankdata(tables, axis=-1) - (tables.shape[-1] + 1) / 2
    ranks /= np.maximum(np.linalg.norm(ranks, axis=-1, keepdims=True), _ROUNDING)
    return (ranks[1:] * ranks[0]).sum(axis=-1)


def _comparison(
    name: str, kind: str, groups: dict[str, tuple[int, Floats]], models: list[str]
) -> Comparison:
    sizes, stacks = zip(*groups.values(), strict=True)
    draws = dict(zip(models, np.mean(stacks, axis=0), strict=True))
    contrasts = {(a, b): draws[a] - draws[b] for a, b in combinations(models, 2)}
    return Comparison(
        name=name,
        kind=kind,
        groups=tuple(groups),
        size=sum(sizes),
        spearman={model: float(own[0]) for model, own in draws.items()},
        intervals={model: _interval(own) for model, own in draws.items()},
        above_zero=tuple(
            model
            for model, own in draws.items()
            if own[0] > 0 and _p_value(own) < ALPHA / len(models)
        ),
        differences=tuple(
            Difference(
                first=first,
                second=second,
                difference=float(contrast[0]),
                interval=_interval(contrast),
                p_value=_p_value(contrast),
                significant=_p_value(contrast) < ALPHA / len(contrasts),
            )
            for (first, second), contrast in contrasts.items()
        ),
    )


def _interval(draws: Floats) -> tuple[float, float]:
    low, high = np.quantile(draws[1:], [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _p_value(draws: Floats) -> float:
    """Twice the share of resamples on the rarer side of zero. Ties count on both sides."""
    rarer = min((draws[1:] <= _ROUNDING).sum(), (draws[1:] >= -_ROUNDING).sum())
    return float(min(1, 2 * (1 + rarer) / len(draws)))
