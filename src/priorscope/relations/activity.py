"""The rival of every form: objects that differ only in how much they send and receive.

This is quasi-independence (Goodman, 1968), in which a cell's mean is a row's factor times a
column's. A hub and its spokes pass for a hierarchy unless the wiring is made to add to that.
"""

import numpy as np
from scipy.special import xlogy

from priorscope.arrays import Flags, Floats
from priorscope.relations.likelihood import Relation

_SWEEPS = 40
_TINY = 1e-12


def gain_over_activity(relation: Relation, expected: Flags) -> float:
    """The quasi-Poisson log likelihood that is gained by a further factor for `expected` cells."""
    values, seen = np.nan_to_num(relation.values), relation.seen.astype(float)
    without, _ = _fitted(values, seen, np.zeros_like(seen))
    means, raised = _fitted(values, seen * ~expected, seen * expected)
    freedom = seen.sum() - 2 * len(values)
    if not raised or freedom <= 0:
        return 0.0
    dispersion = ((values - means) ** 2 / np.maximum(means, _TINY)).sum() / freedom
    gain = max(float((xlogy(values, means) - xlogy(values, without)).sum()), 0.0)
    # The floor keeps a perfect fit from magnifying what the sweeps have left unfitted.
    return gain / max(float(dispersion), 0.1) / (1 + relation.symmetric)


def _fitted(values: Floats, off: Floats, on: Floats) -> tuple[Floats, bool]:
    """The means by iterative proportional fitting, and whether the `on` cells' factor is higher."""
    given, got = values.sum(axis=1), values.sum(axis=0)
    totals = np.array([(values * off).sum(), (values * on).sum()])
    columns, (low, high) = np.ones(len(values)), np.ones(2)
    for _ in range(_SWEEPS):
        rows = given / np.maximum(low * (off @ columns) + high * (on @ columns), _TINY)
        reach = np.array([rows @ off, rows @ on])
        columns = got / np.maximum(low * reach[0] + high * reach[1], _TINY)
        low, high = totals / np.maximum(reach @ columns, _TINY)
    return np.outer(rows, columns) * (low * off + high * on), bool(high > low)
