"""Whether some links between clusters make a given form."""

from collections.abc import Hashable

import numpy as np
from scipy.sparse.csgraph import depth_first_order

from priorscope.arrays import Integers
from priorscope.relations.moves import ROOT
from priorscope.relations.table import Rule
from priorscope.relations.wiring import line_of, wiring

Pair = tuple[Hashable, Hashable]


def as_form(
    rule: Rule, count: int, pairs: list[tuple[int, int]], *, open_line: bool = False
) -> tuple[Integers, Integers] | None:
    """Each cluster's number in the form, and the parents; None if the links are not that form.

    The pairs of an `open_line` only put the clusters in order, which suits any form.
    """
    given = np.zeros((count, count), bool)
    given[tuple(np.array(pairs, np.int64).reshape(-1, 2).T)] = True
    rule = rule._replace(within=False)
    if not rule.has_choices and (open_line or not pairs):
        return np.arange(count), line_of(count)
    given = given | given.T if rule.both_ways and not open_line else given
    # An order's first cluster has no links in, and a chain's has the fewest.
    first = int(given.sum(axis=0).argmin())
    order, above = depth_first_order(given.astype(float), first)
    if len(order) < count:
        return None
    if rule.reach > 1 and given.sum() >= count:
        order = np.argsort(given.sum(axis=0), kind="stable")
    number = np.argsort(order)
    parent = np.r_[ROOT, number[above[order[1:]]]] if rule.branching else line_of(count)
    ways = [rule]
    if rule.reach > 1 and not rule.both_ways:
        ways.append(rule._replace(reach=1))
    fits = (np.array_equal(given[np.ix_(order, order)], wiring(way, parent)) for way in ways)
    return (number, parent) if open_line or any(fits) else None
