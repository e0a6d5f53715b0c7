"""The forms of relational data (Kemp and Tenenbaum, 2008), by name."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, stirling2

from priorscope.arrays import Floats

SIZE_COST = 3.0
_EVERY = 1 << 30


class Rule(NamedTuple):
    """Which clusters are linked. They lie along a line, unless they branch as a tree does."""

    reach: int = 1  # Along a line, each cluster links to this many of the next.
    closed: bool = False
    branching: bool = False
    both_ways: bool = False
    within: bool = True

    @property
    def directed(self) -> bool:
        return self.reach > 0 and not self.both_ways

    @property
    def has_choices(self) -> bool:
        """Whether the same clusters can be wired in more than one way."""
        return self.reach > 0 and not (self.both_ways and self.reach == _EVERY)


@dataclass(frozen=True, eq=False)
class Form:
    """`log_wirings(K)` is the log of the number of ways to wire K clusters by `rule`."""

    name: str
    noun: str
    rule: Rule
    log_wirings: Callable[[int], float]

    def log_prior(self, num_objects: int) -> Floats:
        """Entry K is the log prior of any one structure with K clusters."""
        sizes = np.arange(num_objects + 1)
        return -SIZE_COST * sizes - logsumexp(self.log_counts(num_objects) - SIZE_COST * sizes[1:])

    def log_counts(self, num_objects: int) -> Floats:
        """The log of the number of structures with 1, 2, … clusters."""
        return _log_partitions(num_objects) + list(map(self.log_wirings, range(1, num_objects + 1)))


@lru_cache(maxsize=8)
def _log_partitions(num_objects: int) -> Floats:
    """The log of the number of ways to divide the objects into 1, 2, … clusters."""
    counts = stirling2(num_objects, np.arange(1, num_objects + 1), exact=True)
    return np.array([math.log(count) for count in counts])


def _log_lines(count: int) -> float:
    return math.lgamma(count + 1)


def _unreflected(log_count: float) -> float:
    """A wiring and its mirror image are one, and the smallest are their own mirror images."""
    return max(log_count - math.log(2), 0.0)


# The simplest come first, and win ties.
_FORMS = (
    Form("partition", "a partition", Rule(reach=0), lambda k: 0.0),
    Form("connected", "a fully connected set", Rule(_EVERY, both_ways=True), lambda k: 0.0),
    Form("order", "an order", Rule(_EVERY), _log_lines),
    Form("directed-chain", "a directed chain", Rule(), _log_lines),
    Form("chain", "a chain", Rule(both_ways=True), lambda k: _unreflected(_log_lines(k))),
    Form("directed-ring", "a directed ring", Rule(closed=True), math.lgamma),
    Form(
        "ring", "a ring", Rule(closed=True, both_ways=True), lambda k: _unreflected(math.lgamma(k))
    ),
    Form(
        "directed-hierarchy",
        "a directed hierarchy",
        Rule(branching=True),
        lambda k: (k - 1) * math.log(k),
    ),
    Form(
        "hierarchy",
        "a hierarchy",
        Rule(branching=True, both_ways=True),
        lambda k: (k - 2) * math.log(k),
    ),
)

FORMS = {
    own.name: own
    for form in _FORMS
    for own in (
        form,
        replace(form, name=f"{form.name}-noself", rule=form.rule._replace(within=False)),
    )
}

FORM_NAMES = tuple(FORMS)
WITH_SELF_LINKS = tuple(form.name for form in _FORMS)
