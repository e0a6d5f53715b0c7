"""What a kind of component must provide, and what it gets for free."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.mixtures.compiling import kernel_method
from priorscope.mixtures.coordinates import Coordinates, continuous

# EM adds this much of each outcome or event, so that nothing is impossible.
EM_SMOOTHING = 0.1


class LogNormal(NamedTuple):
    """A hyperprior: its median, and the standard deviation of the logarithm (0 holds it fixed)."""

    median: float
    spread: float


class _Arrays(NamedTuple):
    rows: Floats  # (N, D)
    prior: Floats  # The named hyperparameters, then one value for each column.
    sizes: Floats  # (slots,) rows in each cluster.
    totals: Floats  # (slots, W) sums of their sufficient statistics.
    cache: Floats  # (slots, C) whatever makes predictions quick.
    focus: Floats  # (W,) the sufficient statistics of the row in hand.
    scratch: Floats  # (W,)


class Component(_Arrays):
    """Clusters of one conjugate family, each in a numbered slot, with parameters integrated out.

    The methods marked `kernel_method` become part of the samplers, so they keep to plain loops. Of
    those, a subclass needs only `focus_on` and `log_marginal`, and may replace the others by
    faster ones. The static methods are ordinary NumPy.
    """

    continuous = False  # Continuous columns are standardised before they get here.
    correlated = False  # Whether a cluster models dependence between columns.
    most_columns = 20_000
    requirement = "numbers"
    typical_column_value = 1.0  # Stands in for each column's own value when there are no data.
    hyperpriors: Mapping[str, LogNormal]
    width_parameter = "strength"  # The hyperparameter that sets how wide clusters are.

    @classmethod
    def empty(cls, rows: Floats, prior: Floats, slots: int) -> Self:
        """Room for `slots` clusters of these rows."""
        statistics, cached = cls.widths(rows.shape[1])
        return cls(
            # One memory layout, so that each kernel is compiled once.
            np.require(rows, float, ["C", "W"]),
            np.array(prior, dtype=float),
            np.zeros(slots),
            np.zeros((slots, statistics)),
            np.zeros((slots, cached)),
            np.zeros(statistics),
            np.zeros(statistics),
        )

    def with_rows(self, rows: Floats) -> Self:
        """The same clusters, ready to focus on other rows."""
        return self._replace(rows=np.array(rows, order="C"))

    @classmethod
    def restricted(cls, columns: Flags) -> type[Self]:
        """The family for some of the columns."""
        return cls

    @classmethod
    def restricted_prior(cls, prior: Floats, columns: Flags) -> Floats:
        """The prior for some of the columns, which integrates out the others exactly."""
        return prior[np.concatenate([[True] * len(cls.hyperpriors), columns])]

    @staticmethod
    def coordinates(rows: Floats) -> Coordinates:
        """The rows as points, between which distances mean something."""
        return continuous(rows)

    @staticmethod
    def widths(columns: int) -> tuple[int, int]:
        """How many sufficient statistics a row has, and how many numbers a cluster caches."""
        raise NotImplementedError

    @staticmethod
    def accepts(values: Floats) -> Any:
        """Which cells meet the `requirement`."""
        return np.isfinite(values)

    @staticmethod
    def column_hyperpriors(rows: Floats) -> list[LogNormal]:
        """The hyperprior of each column's own value."""
        raise NotImplementedError

    @staticmethod
    def draw_cluster(prior: Floats, size: int, rng: np.random.Generator) -> Floats:
        """`size` rows of one new cluster, whose parameters are drawn from the prior."""
        raise NotImplementedError

    @staticmethod
    def parameter_count(columns: int) -> int:
        """The free parameters of one cluster."""
        return columns

    @staticmethod
    def fitted_log_density(rows: Floats, weights: Floats, points: Floats) -> Floats:
        """For EM: fit one cluster to weighted rows, and give its log density at each point."""
        raise NotImplementedError

    @kernel_method
    def focus_on(self, i: int) -> None:
        """Write the sufficient statistics of row i to `focus`."""
        raise NotImplementedError

    @kernel_method
    def log_marginal(self, k: int) -> float:
        """log p(the rows of cluster k), from `prior`, `sizes` and `totals` alone."""
        raise NotImplementedError

    @kernel_method
    def log_base_measure(self) -> float:
        """Any part of the log likelihood that `log_marginal` omits, as no partition changes it."""
        return 0.0

    @kernel_method
    def recache(self, k: int) -> None:
        """Work out cluster k's cache afresh."""

    @kernel_method
    def shift_cache(self, k: int, sign: float) -> None:
        """Update the cache now that the row in hand has joined (+1) or left (-1) cluster k."""
        self.recache(k)

    @kernel_method
    def log_joining(self, k: int) -> float:
        """log p(the row in hand | the rows of cluster k), which it is not among."""
        self.tally_focus(k, 1.0)
        together = self.log_marginal(k)
        self.tally_focus(k, -1.0)
        return together - self.log_marginal(k)

    @kernel_method
    def log_staying(self, k: int) -> float:
        """log p(the row in hand | the other rows of its own cluster k)."""
        self.tally_focus(k, -1.0)
        apart = self.log_marginal(k)
        self.tally_focus(k, 1.0)
        return self.log_marginal(k) - apart

    @kernel_method
    def tally_focus(self, k: int, weight: float) -> None:
        """Add the row in hand to cluster k's size and totals, leaving its cache stale."""
        self.sizes[k] += weight
        for j in range(len(self.focus)):
            self.totals[k, j] += weight * self.focus[j]
