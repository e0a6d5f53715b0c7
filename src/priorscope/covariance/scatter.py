"""Object data reduced to what a zero-mean Gaussian likelihood needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError

# Each pattern of missing cells keeps a matrix over the objects.
MOST_PATTERN_CELLS = 150_000_000


@dataclass(frozen=True, eq=False)
class Block:
    """`count` features observed on exactly the objects in `rows`, and their scatter XXᵀ."""

    rows: Integers
    scatter: Floats
    count: float


@dataclass(frozen=True, eq=False)
class Scatter:
    """Features grouped by which objects they cover, the largest group first.

    Priors take their data in this form. Make one with `of_features` or `of_moments`.

    Attributes
    ----------
    num_objects : int
    blocks : tuple
        Each group's `rows`, its `scatter` XXᵀ over those objects, and its `count` of features.
    """

    num_objects: int
    blocks: tuple[Block, ...]

    @classmethod
    def of_features(cls, values: Floats) -> "Scatter":
        """From objects by features, (N, M), with NaN for a missing cell. Nothing is rescaled."""
        seen = ~np.isnan(values)
        if seen.all():
            return cls.of_moments(values @ values.T / values.shape[1], values.shape[1])
        patterns, pattern_of = np.unique(seen.T, axis=0, return_inverse=True)
        most = MOST_PATTERN_CELLS // len(values) ** 2
        if len(patterns) > most:
            raise InputError(
                f"The features have {len(patterns):,} patterns of missing cells, and the limit for "
                f"{len(values)} objects is {most:,}. Use fewer features or objects."
            )
        blocks = []
        for index, pattern in enumerate(patterns):
            if pattern.any():
                group = values[np.ix_(pattern, pattern_of.ravel() == index)]
                blocks.append(Block(np.flatnonzero(pattern), group @ group.T, group.shape[1]))
        blocks.sort(key=lambda block: (-block.count, -len(block.rows)))
        return cls(len(values), tuple(blocks))

    @classmethod
    def of_moments(cls, moments: Floats, count: float) -> "Scatter":
        """From XXᵀ/M and M."""
        return cls(len(moments), (Block(np.arange(len(moments)), moments * count, count),))

    @cached_property
    def count(self) -> float:
        """The number of features."""
        return float(sum(block.count for block in self.blocks))

    @cached_property
    def complete(self) -> bool:
        return len(self.blocks) == 1 and len(self.blocks[0].rows) == self.num_objects

    def log_likelihood(self, covariance: Floats) -> float:
        """Log density of all observed cells; minus infinity if `covariance` is singular."""
        total = 0.0
        for block in self.blocks:
            try:
                root = np.linalg.cholesky(covariance[np.ix_(block.rows, block.rows)])
            except np.linalg.LinAlgError:
                return -np.inf
            whiten = solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False)
            log_det = 2 * np.log(root.diagonal()).sum() + len(root) * np.log(2 * np.pi)
            total -= (block.count * log_det + np.vdot(whiten @ block.scatter, whiten)) / 2
        return float(total)

    def completed(self, covariance: Floats) -> Floats:
        """The expected scatter of the full table under `covariance`: the E step of EM."""
        if self.complete:
            return self.blocks[0].scatter
        # With P the padded inverse of a block's covariance, it adds cC + C(PSP − cP)C.
        excess = np.zeros_like(covariance)
        for block in self.blocks:
            cells = np.ix_(block.rows, block.rows)
            precision = np.linalg.inv(covariance[cells])
            excess[cells] += precision @ block.scatter @ precision - block.count * precision
        return self.count * covariance + covariance @ excess @ covariance

    def stacked(self) -> tuple[Floats, Flags, Floats]:
        """The G groups' scatters padded with 0, (G, N, N), their objects, (G, N), and counts."""
        scatters = np.zeros((len(self.blocks), self.num_objects, self.num_objects))
        observed = np.zeros(scatters.shape[:2], np.bool_)
        for index, block in enumerate(self.blocks):
            scatters[index][np.ix_(block.rows, block.rows)] = block.scatter
            observed[index, block.rows] = True
        return scatters, observed, np.array([block.count for block in self.blocks], np.float64)

    def pairwise_moments(self) -> Floats:
        """Each pair's mean product over the features that both have; zero if there are none."""
        sums, counts = np.zeros((2, self.num_objects, self.num_objects))
        for block in self.blocks:
            cells = np.ix_(block.rows, block.rows)
            sums[cells] += block.scatter
            counts[cells] += block.count
        return sums / np.where(counts > 0, counts, 1)

    def raw_covariance(self) -> Floats:
        """XXᵀ/M. Missing cells can leave it negative eigenvalues, which become zero."""
        variances, axes = np.linalg.eigh(self.pairwise_moments())
        return (axes * np.maximum(variances, 0)) @ axes.T

    def scaled(self, factor: float) -> "Scatter":
        """The same data with every variance multiplied by `factor`."""
        blocks = tuple(Block(b.rows, b.scatter * factor, b.count) for b in self.blocks)
        return Scatter(self.num_objects, blocks)

    def restricted(self, kept: Integers) -> "Scatter":
        """The data of some objects, given in rising order."""
        blocks = []
        for block in self.blocks:
            inside = np.isin(block.rows, kept)
            if inside.any():
                rows = np.searchsorted(kept, block.rows[inside])
                blocks.append(Block(rows, block.scatter[np.ix_(inside, inside)], block.count))
        return Scatter(len(kept), tuple(blocks))
