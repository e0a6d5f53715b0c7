"""The probability of a relation, given its blocks and which of them are wired.

Both likelihoods average over a grid of means and strengths. A block adds one term at each point
of the grid, and the terms of the wired and the unwired blocks are summed apart.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from priorscope.arrays import Flags, Floats, Integers
from priorscope.tables.objects import ObjectTable

MEANS: Floats = np.arange(0.05, 1, 0.1)
STRENGTHS: Floats = 2.0 ** np.arange(-4.0, 6.0)

# A block's number of cells and their sum share one integer, with the cells in the low bits.
CELL_BITS = 20


@dataclass(frozen=True, eq=False)
class Relation:
    """Links or counts from row to column, with NaN on the diagonal and in missing cells."""

    values: Floats
    counts: bool

    @classmethod
    def of(cls, table: ObjectTable) -> "Relation":
        return cls(table.values, table.kind == "counts")

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def seen(self) -> Flags:
        return ~np.isnan(self.values)

    @cached_property
    def missing(self) -> Flags:
        return ~self.seen & ~np.eye(len(self), dtype=bool)

    @cached_property
    def packed(self) -> Integers:
        """Each cell as a block of its own."""
        return (np.nan_to_num(self.values).astype(np.int64) << CELL_BITS) + self.seen

    @cached_property
    def centred(self) -> Floats:
        """Log(1 + value), so that no few counts dominate, less its mean. A missing cell is 0."""
        values = np.log1p(self.values)
        return np.nan_to_num(values - np.nansum(values) / max(self.seen.sum(), 1))

    @cached_property
    def symmetric(self) -> bool:
        """Whether every pair is given twice, alike."""
        return np.array_equal(self.values, self.values.T, equal_nan=True)

    def blocks(self, labels: Integers) -> Integers:
        """The packed blocks, (K, K), of clusters numbered from 0."""
        order = np.argsort(labels, kind="stable")
        firsts = np.searchsorted(labels[order], np.arange(labels.max() + 1))
        rows = np.add.reduceat(self.packed[order], firsts)
        return np.add.reduceat(rows[:, order], firsts, axis=1)

    def log_likelihood(self, labels: Integers, wired: Flags) -> Floats:
        """For one wiring, (K, K), or for each of a stack of them."""
        joint = self.log_joint(self.blocks(labels), wired)
        return logsumexp(joint, axis=(-4, -3, -2, -1))

    def log_joint(self, blocks: Integers, wired: Flags) -> Floats:
        """The likelihood times the prior, over the unwired mean and strength, then the wired."""
        distinct, kinds = np.unique(blocks, return_inverse=True)
        cells, totals = unpacked(distinct)
        terms = self._terms(cells[:, None, None], totals[:, None, None])
        stack = wired.reshape(-1, blocks.size)
        uses = np.array([np.bincount(kinds.ravel(), own, len(distinct)) for own in stack])
        uses = uses.reshape(*wired.shape[:-2], -1)
        on = np.tensordot(uses, terms, 1)
        off = np.tensordot(np.bincount(kinds.ravel()) - uses, terms, 1)
        if not self.counts:
            ordered = np.where(MEANS[:, None] <= MEANS, 0, -np.inf)[:, None, :, None]
            prior = ordered - np.log(np.isfinite(ordered).sum() * len(STRENGTHS) ** 2)
            return off[..., None, None] + on[..., None, None, :, :] + prior
        # The unwired mean is one less the wired one, and the strength is shared.
        mass = self._dirichlet_mass(uses @ cells)
        joint = on + off[..., ::-1, :] + gammaln(mass) - gammaln(mass + np.nansum(self.values))
        prior = np.where(MEANS > 0.5, -np.log(MEANS.size * STRENGTHS.size / 2), -np.inf)
        return (joint + prior[:, None])[..., None, None, :, :]

    def likeliest_grid(self, labels: Integers, wired: Flags) -> tuple[Floats, Floats]:
        """The smallest grid of means and strengths that holds this structure's likeliest point."""
        joint = self.log_joint(self.blocks(labels), wired)
        low, weak, high, strong = np.unravel_index(joint.argmax(), joint.shape)
        if self.counts:
            return MEANS[[len(MEANS) - 1 - high, high]], STRENGTHS[[strong]]
        return np.unique(MEANS[[low, high]]), np.unique(STRENGTHS[[weak, strong]])

    def predictions(self, labels: Integers, wired: Flags) -> tuple[Floats, Floats]:
        """For a new cell of each block: the chance that it is not zero, and its expected value."""
        blocks = self.blocks(labels)
        joint = self.log_joint(blocks, wired)
        posterior = np.exp(joint - logsumexp(joint))
        distinct, kinds = np.unique(2 * blocks + wired, return_inverse=True)
        cells, totals = unpacked(distinct[:, None, None] // 2)
        on = distinct[:, None, None] % 2 == 1
        if self.counts:
            weights, events = posterior[0, 0], np.nansum(self.values)
            mass = self._dirichlet_mass(unpacked(blocks)[0][wired].sum())
            # A cell is Poisson with a gamma rate. A block with no cells is a new one of one cell.
            width = np.maximum(cells, 1)
            shape = width * STRENGTHS * np.where(on, MEANS[:, None], 1 - MEANS[:, None]) + totals
            scale = events / (mass + events * (cells > 0)) / width
            chance, mean = -np.expm1(-shape * np.log1p(scale)), shape * scale
        else:
            weights = np.where(on, posterior.sum(axis=(0, 1)), posterior.sum(axis=(2, 3)))
            chance = mean = (MEANS[:, None] * STRENGTHS + totals) / (STRENGTHS + cells)
        chance, mean = ((weights * own).sum(axis=(1, 2))[kinds] for own in (chance, mean))
        return chance.reshape(blocks.shape), mean.reshape(blocks.shape)

    def _terms(self, cells: Integers, totals: Integers) -> Floats:
        weight = MEANS[:, None] * STRENGTHS
        if self.counts:
            width = np.maximum(cells, 1)
            return _log_rising(width * weight, totals) - xlogy(totals, width)
        absent = _log_rising(STRENGTHS - weight, cells - totals)
        return _log_rising(weight, totals) + absent - _log_rising(STRENGTHS, cells)

    def _dirichlet_mass(self, wired_cells: Floats) -> Floats:
        on = np.asarray(wired_cells)[..., None, None]
        return STRENGTHS * (MEANS[:, None] * on + (1 - MEANS[:, None]) * (self.seen.sum() - on))


def unpacked(blocks: Integers) -> tuple[Integers, Integers]:
    """Each block's number of cells, and their sum."""
    return blocks & ((1 << CELL_BITS) - 1), blocks >> CELL_BITS


def _log_rising(start: Floats, steps: Integers) -> Floats:
    return gammaln(start + steps) - gammaln(start)
