"""Is there structure at all? The relation against its own pairs, dealt out again at random.

A pair keeps its two cells together, so a shuffle has the data's density, reciprocity and spread of
counts. The log score alone would take any of the last two for structure.

Two tests share the error rate. Summary statistics of shuffles see dense structure of any kind, but
not a ring with one object at each place. A bound on the chance of each structure found sees that.
"""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import gammaln, logsumexp

from priorscope.arrays import Flags, Floats
from priorscope.relations.likelihood import Relation
from priorscope.relations.structure import RelationalStructure
from priorscope.relations.table import FORMS

LEAST_P_VALUE = 0.001
_BOUND_SHARE = 0.2


def num_shuffles(num_objects: int) -> int:
    return 999 if num_objects <= 100 else 199


def structure_p_value(
    relation: Relation, structures: Iterable[RelationalStructure], rng: np.random.Generator
) -> float:
    """The two tests, by a weighted Bonferroni correction. It is never given as less than 0.001."""
    log_bound = min((log_union_bound(relation, found) for found in structures), default=0.0)
    bound = math.exp(min(log_bound, 0)) / _BOUND_SHARE
    if bound <= LEAST_P_VALUE:
        return LEAST_P_VALUE
    return min(bound, shuffled_p_value(relation, rng) / (1 - _BOUND_SHARE), 1.0)


def log_union_bound(relation: Relation, found: RelationalStructure) -> float:
    """The structure's own p-value, times the number that the search could have found instead.

    Every form has an equal share. Half of it goes to structures with one object in each cluster.
    """
    size = len(relation)
    shares = len(FORMS) * 2 * (1 if found.size == size else size - 1)
    choices = FORMS[found.form].log_counts(size)[found.size - 1] + math.log(shares)
    return float(choices + log_wiring_p_value(relation, found.expected()))


def log_wiring_p_value(relation: Relation, expected: Flags) -> float:
    """For a wiring fixed in advance: are its pairs the busiest, and do they run its way?

    Under shuffling these are an exact hypergeometric test and an independent sign test, which
    Fisher's method joins.
    """
    rows, columns = np.nonzero(np.triu(relation.seen & relation.seen.T))
    there, back = relation.values[rows, columns], relation.values[columns, rows]
    onward, backward = expected[rows, columns], expected[columns, rows]
    joined, logs = onward | backward, []
    if joined.any() and not joined.all():
        # As many pairs are called busy as are joined, or as nearly as ties allow.
        sums, count = there + back, int(joined.sum())
        least = np.sort(sums)[-count]
        busy = min(sums >= least, sums > least, key=lambda own: abs(own.sum() - count))
        hits = np.arange((busy & joined).sum(), min(busy.sum(), count) + 1)
        ways = _log_choose(busy.sum(), hits) + _log_choose((~busy).sum(), count - hits)
        logs.append(logsumexp(ways) - _log_choose(len(sums), count))
    if (onward != backward).any():
        votes = np.sign(there - back) * (1 * onward - backward)
        cast = np.count_nonzero(votes)
        ways = _log_choose(cast, np.arange((votes > 0).sum(), cast + 1))
        logs.append(logsumexp(ways) - cast * math.log(2))
    total = min(float(sum(logs)), 0.0)
    return total + math.log1p(-total) if len(logs) == 2 else total


def _log_choose(total: int | np.integer, chosen: np.ndarray | int) -> Floats:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)


def shuffled_p_value(relation: Relation, rng: np.random.Generator) -> float:
    """The share of shuffles with some statistic as far out as the data's furthest."""
    cells, seen = relation.centred.astype(np.float32), relation.seen
    size = len(relation)
    rows, columns = np.nonzero(np.triu(seen & seen.T))
    pairs = np.array([rows * size + columns, columns * size + rows])
    singles, flat = np.flatnonzero(seen & ~seen.T), cells.ravel()
    values, statistics = flat[pairs], [_statistics(cells)]
    for _ in range(num_shuffles(size)):
        dealt = values[:, rng.permutation(len(rows))]
        flat[pairs] = np.where(rng.random(len(rows)) < 0.5, dealt, dealt[::-1])
        flat[singles] = rng.permutation(flat[singles])
        statistics.append(_statistics(cells))
    table = np.array(statistics)
    # The floor keeps rounding from counting, in a statistic that no shuffle can change.
    spread = table.std(axis=0) + 1e-4 * np.abs(table).max(axis=0) + 1e-6
    furthest = (np.abs(table - table.mean(axis=0)) / spread).max(axis=1)
    return float(np.mean(furthest >= furthest[0] - 1e-2))


def _statistics(cells: np.ndarray) -> list[float]:
    """Unequal activity, unequal standing, cycles of three, transitive triples, and like rows."""
    given, got = cells.sum(axis=1), cells.sum(axis=0)
    two_steps, alike = cells @ cells, cells @ cells.T
    np.fill_diagonal(alike, 0)
    products = (given + got) ** 2, (given - got) ** 2, two_steps * cells.T, alike * cells, alike**2
    return [float(own.sum()) for own in products]
