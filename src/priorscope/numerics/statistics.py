"""Means over data sets, tests between priors, and the letters that summarise those tests.

NaN marks a data set on which a learner diverged, and is left out of everything.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from string import ascii_letters

import numpy as np
import scipy  # Its `stats` takes a second to import, and so is left until it is used.

from priorscope.arrays import Floats

ALPHA = 0.05


@dataclass(frozen=True)
class Mean:
    """A mean, its standard error, and the degrees of freedom of that error."""

    value: float
    error: float
    dof: float

    @classmethod
    def of(cls, values: Floats) -> "Mean":
        """Of (data sets,) or (data priors, data sets).

        Each prior's share of the data sets is fixed by design, so only variation within priors
        counts as error. The degrees of freedom are Welch and Satterthwaite's.
        """
        groups = [row[np.isfinite(row)] for row in np.atleast_2d(values)]
        total = sum(map(len, groups))
        if not total:
            return cls(math.nan, math.nan, math.nan)
        value = float(np.concatenate(groups).mean())
        parts = [(g.var(ddof=1) * len(g) / total**2, len(g) - 1.0) for g in groups if len(g) > 1]
        return cls._pooled(value, parts)

    @classmethod
    def _pooled(cls, value: float, parts: Sequence[tuple[float, float]]) -> "Mean":
        """From independent variances, each with its degrees of freedom."""
        if not parts:
            return cls(value, math.nan, math.nan)
        variance = sum(part for part, _ in parts)
        spread = sum(part**2 / dof for part, dof in parts)
        return cls(value, math.sqrt(variance), variance**2 / spread if spread else math.inf)

    def minus(self, other: "Mean") -> "Mean":
        """The difference from an independent mean."""
        parts = [(mean.error**2, mean.dof) for mean in (self, other)]
        return self._pooled(self.value - other.value, parts)

    @property
    def p_value(self) -> float:
        """Two-sided, against a mean of zero; 1 if there is too little to test."""
        if math.isnan(self.error) or abs(self.value) < 1e-9:
            return 1.0
        return (
            float(2 * scipy.stats.t.sf(abs(self.value) / self.error, self.dof))
            if self.error
            else 0.0
        )


@dataclass(frozen=True)
class Row:
    """One row of Table 1: a mean for each prior, and the pairs of priors that differ."""

    means: dict[str, Mean]
    differing: frozenset[frozenset[str]]

    @classmethod
    def independent(cls, means: dict[str, Mean]) -> "Row":
        """Each prior has data sets of its own: Welch's tests."""
        return cls._tested(means, lambda a, b: means[a].minus(means[b]))

    @classmethod
    def paired(cls, values: dict[str, Floats]) -> "Row":
        """All priors are measured on the same data sets: paired tests."""
        means = {name: Mean.of(column) for name, column in values.items()}
        return cls._tested(means, lambda a, b: Mean.of(values[a] - values[b]))

    @classmethod
    def _tested(cls, means: dict[str, Mean], difference: Callable[[str, str], Mean]) -> "Row":
        pairs = list(combinations(means, 2))
        bonferroni = ALPHA / max(len(pairs), 1)
        differing = (frozenset(pair) for pair in pairs if difference(*pair).p_value < bonferroni)
        return cls(means, frozenset(differing))

    @property
    def values(self) -> dict[str, float]:
        return {name: mean.value for name, mean in self.means.items()}

    @property
    def errors(self) -> dict[str, float]:
        return {name: mean.error for name, mean in self.means.items()}

    @property
    def measured(self) -> list[str]:
        return [name for name, mean in self.means.items() if math.isfinite(mean.value)]

    @property
    def least(self) -> str | None:
        return min(self.measured, key=self.values.__getitem__, default=None)

    def differ(self, first: str, second: str) -> bool:
        return frozenset((first, second)) in self.differing

    @property
    def letters(self) -> dict[str, str]:
        """Two priors share a letter exactly when they do not differ. "a" has the least mean."""
        import networkx as nx  # Slow to import, and saving any result imports this module.

        alike = nx.complete_graph(self.measured)
        alike.remove_edges_from(map(tuple, self.differing))
        groups = sorted(
            nx.find_cliques(alike), key=lambda group: sorted((self.values[n], n) for n in group)
        )
        lettered = list(zip(ascii_letters, groups, strict=False))
        return {name: "".join(c for c, group in lettered if name in group) for name in self.means}


def median_of_sets(values: Floats) -> Mean:
    """The middle value, with the standard error of a median of normal draws."""
    mean = Mean.of(values)
    middle = float(np.sort(values)[len(values) // 2])
    return Mean(middle, math.sqrt(math.pi / 2) * mean.error, mean.dof)


def lower_median(values: Floats) -> float:
    """Of the finite values. It is one of them, so it never lies between two limits of a search."""
    kept = np.sort(values[np.isfinite(values)])
    return float(kept[(len(kept) - 1) // 2]) if len(kept) else math.nan


def correlations(first: Floats, second: Floats) -> dict[str, float]:
    """Pearson's and Spearman's coefficients and their p values; NaN for under three points."""
    kept = np.isfinite(first) & np.isfinite(second)
    found = {}
    for name, test in (("pearson", scipy.stats.pearsonr), ("spearman", scipy.stats.spearmanr)):
        with warnings.catch_warnings(action="ignore", category=scipy.stats.DegenerateDataWarning):
            outcome = test(first[kept], second[kept]) if kept.sum() >= 3 else (math.nan, math.nan)
        found[name], found[f"{name}_p"] = map(float, outcome)
    return found
