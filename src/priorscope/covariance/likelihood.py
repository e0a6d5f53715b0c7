"""The Gaussian log likelihood of a covariance, with what Fisher scoring needs of it."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.matrices import inverse
from priorscope.covariance.scatter import Scatter

# The curvature rests on about this many patterns of missing cells. The gradient uses them all.
_MOST_PATTERNS = 24
_CELLS_PER_BATCH = 500_000


class Terms(NamedTuple):
    """The log likelihood, and its `slope` by the covariance, (N, N).

    The Fisher information is that of `counts[g]` features with precision `precisions[g]`.
    """

    value: float
    slope: Floats
    precisions: Floats
    counts: Floats

    def information(self, left: Floats, right: Floats) -> Floats:
        """Between changes uuᵀ and vvᵀ of the covariance, for each column u and each column v."""
        total = np.zeros((left.shape[1], right.shape[1]))
        for count, precision in zip(self.counts, self.precisions, strict=True):
            total += count / 2 * (left.T @ precision @ right) ** 2
        return total


class Likelihood:
    """Call it with a covariance. `work` is roughly the operations that a call takes."""

    def __init__(self, data: Scatter) -> None:
        self.data, self.count, size = data, data.count, data.num_objects
        self.scatters, observed, self.counts = data.stacked()
        self.seen = observed.astype(float)
        self.constant = float(self.counts @ self.seen.sum(axis=1)) * np.log(2 * np.pi)
        self.work = len(data.blocks) * size**2 * (4 * size + 200)

        # Evenly spaced features stand for the rest.
        places = (np.arange(_MOST_PATTERNS) + 0.5) * self.count / _MOST_PATTERNS
        times = np.bincount(self.counts.cumsum().searchsorted(places), minlength=len(self.counts))
        few = len(self.counts) <= _MOST_PATTERNS
        self.stand_ins = self.counts if few else times * self.count / (_MOST_PATTERNS + 1)

    def __call__(self, covariance: Floats) -> Terms:
        if not self.data.complete:
            return self._with_missing_cells(covariance)
        precision, log_det = inverse(covariance)
        weighted = precision @ self.scatters[0]
        value = -(self.constant + self.count * log_det + weighted.trace()) / 2
        slope = (weighted @ precision - self.count * precision) / 2
        return Terms(float(value), slope, precision[None], self.counts)

    def _with_missing_cells(self, covariance: Floats) -> Terms:
        size = len(covariance)
        value, slope, total, kept = -self.constant, np.zeros((size, size)), 0 * covariance, []
        step = max(_CELLS_PER_BATCH // size**2, 1)
        for start in range(0, len(self.counts), step):
            batch = slice(start, start + step)
            seen, counts = self.seen[batch], self.counts[batch]
            # A missing object is given unit variance and no covariance, so patterns stack.
            pairs = seen[:, :, None] * seen[:, None]
            padded = np.where(pairs, covariance, np.eye(size))
            roots = np.linalg.cholesky(padded).diagonal(axis1=1, axis2=2)
            precisions = np.linalg.inv(padded) * pairs
            weighted = precisions @ self.scatters[batch]
            value -= 2 * counts @ np.log(roots).sum(axis=1) + np.einsum("bii->", weighted)
            slope += (weighted @ precisions).sum(axis=0)
            total += np.tensordot(counts, precisions, 1)
            kept.append(precisions[self.stand_ins[batch] > 0])
        stand_ins = self.stand_ins[self.stand_ins > 0]
        if len(stand_ins) < len(self.counts):
            # The mean precision covers an object that all the stand-ins miss.
            kept.append(total[None] / self.count)
            stand_ins = np.append(stand_ins, self.count - stand_ins.sum())
        return Terms(float(value / 2), (slope - total) / 2, np.concatenate(kept), stand_ins)
