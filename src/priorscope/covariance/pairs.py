"""Similarities of pairs of objects, less the baseline that needs no structure to explain it."""

from functools import cached_property

import numpy as np

from priorscope.arrays import Flags, Floats


class Pairs:
    """The pairs of different objects that have a value: those that are true in `given`, (N, N).

    The baseline of a matrix is its best fit by a_i + a_j: a similarity that all pairs share, and
    each object's tendency to be like every other. One cluster can explain that much.
    """

    def __init__(self, given: Flags) -> None:
        self.given = given & ~np.eye(len(given), dtype=bool)
        self.count = int(self.given.sum()) // 2

    @classmethod
    def every(cls, num_objects: int) -> "Pairs":
        return cls(np.ones((num_objects, num_objects), bool))

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.pinv(self.given + np.diag(self.given.sum(axis=1)), 1e-10, hermitian=True)

    @property
    def degrees_of_freedom(self) -> int:
        """The number of pairs, less one for each object's term."""
        return max(self.count - len(self.given), 0)

    def beyond_baseline(self, matrices: Floats) -> Floats:
        """The residuals of symmetric (..., N, N) from their baselines; zero if not given."""
        cells = np.where(self.given, matrices, 0)
        terms = cells.sum(axis=-1) @ self._inverse
        return (cells - terms[..., None] - terms[..., None, :]) * self.given

    def sum_of_squares(self, matrix: Floats) -> float:
        """Of the residuals, with each pair counted once."""
        return float(np.square(self.beyond_baseline(matrix)).sum() / 2)

    def explained(self, observed: Floats, fitted: Floats, parameters: float = 0) -> float:
        """The adjusted R² of `fitted`, beyond the baseline: from 0 to 1."""
        seen, expected = self.beyond_baseline(observed), self.beyond_baseline(fitted)
        spare, product = self.degrees_of_freedom - parameters, np.vdot(seen, expected)
        if spare < 1 or product <= 1e-12 * np.vdot(seen, seen):
            return 0.0
        left = 1 - product**2 / (np.vdot(seen, seen) * np.vdot(expected, expected))
        return float(np.clip(1 - left * self.degrees_of_freedom / spare, 0, 1))
