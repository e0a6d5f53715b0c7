"""Clusters of numbers, counts and categories, which are independent within a cluster.

The numbers share one Gaussian. A category has a Dirichlet prior around its column's shares. A count
is negative binomial with its column's own dispersion r, under a beta prior around the column's
mean. Each discrete column has its own factor on `strength`: one that ignores the groups gets a
large factor, and then looks the same in every cluster.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from priorscope.arrays import Flags, Floats, Integers
from priorscope.mixtures.components.base import EM_SMOOTHING, LogNormal
from priorscope.mixtures.components.gaussian import Gaussian
from priorscope.mixtures.coordinates import CONTINUOUS, Coordinates, root_counts
from priorscope.numerics.jit import inlined, lean_subroutine

# A column's kind is one of these, or else its number of levels.
NUMBER, COUNT = 0, 1

_STRENGTH = LogNormal(2.0, 1.5)
_STRENGTH_FACTOR = LogNormal(1.0, 2.5)
_DISPERSION = LogNormal(10.0, 2.5)
_LARGEST_DISPERSION = 1e4


class MixedClusters(NamedTuple):
    """A `Component` with other fields. `gaussian` shares `prior`, `sizes`, `totals` and `focus`.

    Statistics: the Gaussian's, then for each discrete column from its place in `starts`: whether
    the cell is there, and the count or an indicator of each level.
    """

    gaussian: Gaussian
    cells: Floats  # (N, C) the discrete columns, counts first.
    prior: Floats
    factors: Floats  # (C,) a view of `prior`.
    dispersions: Floats  # (counts,) a view of `prior`.
    starts: Integers  # (C + 1,)
    means: Floats  # (W,) each statistic's mean in the table.
    frequencies: Floats  # (any, 3) a count column, a value, and how many rows have it.
    constants: Floats  # (slots, counts) the part of a count's log predictive that no row changes.
    ways: Floats  # (1,) the part that no cluster changes, for the row in hand.
    sizes: Floats
    totals: Floats
    focus: Floats

    def focus_on(self, i: int) -> None:
        self.gaussian.focus_on(i)
        for j in range(self.starts[0], len(self.focus)):
            self.focus[j] = 0.0
        self.ways[0] = 0.0
        for c in range(len(self.factors)):
            cell, at = self.cells[i, c], self.starts[c]
            if not math.isnan(cell):
                self.focus[at] = 1.0
                if c < len(self.dispersions):
                    self.focus[at + 1] = cell
                    self.ways[0] += _log_ways(cell, self.dispersions[c])
                else:
                    self.focus[at + 1 + int(cell)] = 1.0

    def tally_focus(self, k: int, weight: float) -> None:
        self.sizes[k] += weight
        for j in range(len(self.focus)):
            self.totals[k, j] += weight * self.focus[j]

    def recache(self, k: int) -> None:
        self.gaussian.recache(k)
        _recache_counts(self, k)

    def shift_cache(self, k: int, sign: float) -> None:
        self.gaussian.shift_cache(k, sign)
        _recache_counts(self, k)

    def log_joining(self, k: int) -> float:
        return self.gaussian.log_joining(k) + _log_predictive(self, k, 0.0)

    def log_staying(self, k: int) -> float:
        return self.gaussian.log_staying(k) + _log_predictive(self, k, 1.0)

    def log_marginal(self, k: int) -> float:
        total = self.gaussian.log_marginal(k)
        for c in range(len(self.factors)):
            strength, at = self.prior[0] * self.factors[c], self.starts[c]
            seen = self.totals[k, at]
            if c < len(self.dispersions):
                r = self.dispersions[c]
                a = 1 + strength * r / self.means[at + 1]
                total += _log_beta(a + seen * r, strength + self.totals[k, at + 1])
                total -= _log_beta(a, strength)
            else:
                total += math.lgamma(strength) - math.lgamma(strength + seen)
                for j in range(at + 1, self.starts[c + 1]):
                    lent = strength * self.means[j]
                    total += math.lgamma(lent + self.totals[k, j]) - math.lgamma(lent)
        return total

    def log_base_measure(self) -> float:
        total = 0.0
        for m in range(len(self.frequencies)):
            r = self.dispersions[int(self.frequencies[m, 0])]
            total += self.frequencies[m, 2] * _log_ways(self.frequencies[m, 1], r)
        return total

    def with_rows(self, rows: Floats) -> "MixedClusters":
        numbers = self.gaussian.rows.shape[1]
        gaussian = self.gaussian.with_rows(rows[:, :numbers])
        return self._replace(gaussian=gaussian, cells=np.array(rows[:, numbers:], order="C"))


@lean_subroutine
def _log_predictive(clusters: MixedClusters, k: int, own: float) -> float:
    """log p(the discrete cells in hand | cluster k), less their own part in it if `own` is 1."""
    total, focus = clusters.ways[0], clusters.focus
    for c in range(len(clusters.factors)):
        strength, at = clusters.prior[0] * clusters.factors[c], clusters.starts[c]
        if not focus[at]:
            continue
        if c < len(clusters.dispersions):
            r, cell = clusters.dispersions[c], focus[at + 1]
            a, b = _beta_posterior(clusters, k, c, own)
            total += _log_count_constant(a, b, r) if own else clusters.constants[k, c]
            total += math.lgamma(b + cell) - math.lgamma(a + r + b + cell)
        else:
            j = at + 1
            while not focus[j]:
                j += 1
            alike = strength * clusters.means[j] + (clusters.totals[k, j] - own)
            total += math.log(alike / (strength + (clusters.totals[k, at] - own)))
    return total


@inlined
def _beta_posterior(clusters: MixedClusters, k: int, c: int, own: float) -> tuple[float, float]:
    strength, at = clusters.prior[0] * clusters.factors[c], clusters.starts[c]
    seen = strength / clusters.means[at + 1] + (clusters.totals[k, at] - own)
    events = clusters.totals[k, at + 1] - own * clusters.focus[at + 1]
    return 1 + seen * clusters.dispersions[c], strength + events


@lean_subroutine
def _recache_counts(clusters: MixedClusters, k: int) -> None:
    for c in range(len(clusters.dispersions)):
        a, b = _beta_posterior(clusters, k, c, 0.0)
        clusters.constants[k, c] = _log_count_constant(a, b, clusters.dispersions[c])


@lean_subroutine
def _log_count_constant(a: float, b: float, r: float) -> float:
    return math.lgamma(a + r) - _log_beta(a, b)


@lean_subroutine
def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@lean_subroutine
def _log_ways(count: float, r: float) -> float:
    """The negative binomial's coefficient."""
    return math.lgamma(count + r) - math.lgamma(r) - math.lgamma(count + 1)


@dataclass(frozen=True)
class Mixed:
    """What a `Component`'s class provides, for columns of these `kinds` in rising order.

    The prior lists the named hyperparameters, each column's factor, then each count's dispersion.
    """

    kinds: tuple[int, ...]

    continuous = False
    most_columns = 20_000

    @property
    def numbers(self) -> int:
        return self.kinds.count(NUMBER)

    @property
    def counts(self) -> int:
        return self.kinds.count(COUNT)

    @property
    def correlated(self) -> bool:
        return self.numbers > 1

    @property
    def hyperpriors(self) -> Mapping[str, LogNormal]:
        return {"strength": _STRENGTH} | {
            name: LogNormal(median, spread if self.numbers else 0.0)
            for name, (median, spread) in Gaussian.hyperpriors.items()
        }

    @property
    def width_parameter(self) -> str:
        return "scale" if self.numbers else "strength"

    def widths(self, columns: int) -> tuple[int, int]:
        return int(self._starts()[-1]), Gaussian.widths(self.numbers)[1]

    def column_hyperpriors(self, rows: Floats) -> list[LogNormal]:
        discrete = [_STRENGTH_FACTOR] * (len(self.kinds) - self.numbers)
        numbers = Gaussian.column_hyperpriors(rows[:, : self.numbers])
        return numbers + discrete + [_DISPERSION] * self.counts

    def parameter_count(self, columns: int) -> int:
        discrete = (2 if kind == COUNT else kind - 1 for kind in self.kinds[self.numbers :])
        return Gaussian.parameter_count(self.numbers) + sum(discrete)

    def restricted(self, columns: Flags) -> "Mixed":
        return Mixed(tuple(np.array(self.kinds)[columns].tolist()))

    def restricted_prior(self, prior: Floats, columns: Flags) -> Floats:
        counts = columns[self.numbers : self.numbers + self.counts]
        return prior[np.concatenate([[True] * len(self.hyperpriors), columns, counts])]

    def empty(self, rows: Floats, prior: Floats, slots: int) -> Any:
        prior, starts = np.array(prior, dtype=float), self._starts()
        first = len(self.hyperpriors) + self.numbers
        cells = np.array(rows[:, self.numbers :], order="C")
        totals, focus = np.zeros((slots, starts[-1])), np.zeros(starts[-1])
        gaussian = Gaussian.empty(rows[:, : self.numbers], prior, slots)
        gaussian = gaussian._replace(prior=prior[1:first], totals=totals, focus=focus[: starts[0]])
        means, frequencies = np.zeros(starts[-1]), [np.empty((0, 3))]
        for c, (kind, column) in enumerate(zip(self.kinds[self.numbers :], cells.T, strict=True)):
            seen = column[~np.isnan(column)]
            if kind == COUNT:
                means[starts[c] + 1] = (seen.sum() + 0.5) / max(len(seen), 1)
                values, times = np.unique(seen, return_counts=True)
                frequencies.append(np.c_[np.full(len(values), c), values, times])
            else:
                times = np.bincount(seen.astype(int), minlength=kind) + 1
                means[starts[c] + 1 : starts[c + 1]] = times / times.sum()
        return MixedClusters(
            gaussian,
            cells,
            prior,
            prior[first : first + cells.shape[1]],
            prior[first + cells.shape[1] :],
            starts,
            means,
            np.ascontiguousarray(np.concatenate(frequencies)),
            np.zeros((slots, self.counts)),
            np.zeros(1),
            gaussian.sizes,
            totals,
            focus,
        )

    def coordinates(self, rows: Floats) -> Coordinates:
        discrete = self.numbers + self.counts
        parts = [rows[:, : self.numbers], root_counts(rows[:, self.numbers : discrete])]
        sources = [CONTINUOUS] * discrete
        for j, kind in enumerate(self.kinds[discrete:], start=discrete):
            seen = ~np.isnan(rows[:, [j]])
            indicators = rows[:, [j]] == np.arange(kind == 2, kind)
            parts.append(np.where(seen, indicators, indicators.sum(axis=0) / max(seen.sum(), 1)))
            sources += [j] * indicators.shape[1]
        return Coordinates(np.hstack(parts), np.array(sources))

    def fitted_log_density(self, rows: Floats, weights: Floats, points: Floats) -> Floats:
        numbers = self.numbers
        total = Gaussian.fitted_log_density(rows[:, :numbers], weights, points[:, :numbers])
        for j, kind in enumerate(self.kinds[numbers:], start=numbers):
            seen, asked = ~np.isnan(rows[:, j]), ~np.isnan(points[:, j])
            cells, shares, new = rows[seen, j], weights[seen], points[asked, j]
            if kind == COUNT:
                total[asked] += fitted_negative_binomial(cells, shares, new)
            else:
                times = np.bincount(cells.astype(int), shares, kind) + EM_SMOOTHING
                total[asked] += np.log(times / times.sum())[new.astype(int)]
        return total

    def _starts(self) -> Integers:
        widths = [1 + kind for kind in self.kinds[self.numbers :]]
        return np.cumsum([Gaussian.widths(self.numbers)[0], *widths])


def fitted_negative_binomial(cells: Floats, weights: Floats, new: Floats) -> Floats:
    """The log probability of `new` counts, with the weighted cells' mean and variance."""
    size = weights.sum() + EM_SMOOTHING
    mean = (weights @ cells + EM_SMOOTHING) / size
    excess = weights @ (cells - mean) ** 2 / size - mean
    r = mean**2 / max(excess, mean**2 / _LARGEST_DISPERSION)
    ways = gammaln(new + r) - gammaln(r) - gammaln(new + 1)
    return ways - r * np.log1p(mean / r) - new * np.log1p(r / mean)
