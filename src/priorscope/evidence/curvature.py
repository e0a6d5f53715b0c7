"""The Gauss–Newton Hessian A = GᵀG + diag(α), factored on its smaller side.

G (M, P) is the Jacobian of the outputs, each row scaled by the root of the likelihood's curvature.
Both forms give a square root W of the posterior covariance: W Wᵀ = A⁻¹.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from priorscope.arrays import Floats


@dataclass(frozen=True, eq=False)
class Covariance:
    """The weights' posterior covariance: F Fᵀ, or diag(`prior`) − F Fᵀ where that is smaller."""

    factor: Floats
    prior: Floats | None = None

    def project(self, jacobian: Floats) -> Floats:
        """J Σ Jᵀ for each (C, P) matrix J of `jacobian`: (N, C, C)."""
        rows, outputs, weights = jacobian.shape
        half = (jacobian.reshape(-1, weights) @ self.factor).reshape(rows, outputs, -1)
        product = half @ half.mT
        return product if self.prior is None else (jacobian * self.prior) @ jacobian.mT - product


class WeightCurvature:
    """The P × P form, summed over blocks of G's rows."""

    def __init__(self, blocks: Iterable[Floats], precisions: Floats) -> None:
        hessian = np.diag(precisions)
        for block in blocks:
            hessian += block.T @ block
        upper = _cholesky(hessian)
        self.log_determinant = 2 * float(np.log(upper.diagonal()).sum())
        self._root = lapack.dtrtri(upper, overwrite_c=True)[0]

    def root_times(self, vector: Floats) -> Floats:
        return blas.dtrmv(self._root, vector)

    def times_root(self, vector: Floats) -> Floats:
        return blas.dtrmv(self._root, vector, trans=1)

    def solve(self, rows: Floats) -> Floats:
        """`rows` (K, P) times A⁻¹."""
        half = blas.dtrmm(1.0, self._root, rows.T, trans_a=1)
        return blas.dtrmm(1.0, self._root, half, overwrite_b=True).T

    def solve_own(self, rows: Floats, first: int) -> Floats:
        """`solve` for G's own `rows`, which begin at its `first`."""
        return self.solve(rows)

    def variances(self) -> Floats:
        return np.einsum("ij,ij->i", self._root, self._root)

    def covariance(self) -> Covariance:
        return Covariance(self._root)


class RowCurvature:
    """The M × M form, for more weights than rows.

    With B = G α^(−½) and L Lᵀ = I + B Bᵀ, W = α^(−½) (I − Bᵀ L⁻ᵀ (L + I)⁻¹ B) (Andrews, 1968).
    """

    def __init__(self, blocks: Iterable[Floats], precisions: Floats) -> None:
        self._widths = precisions**-0.5
        scaled = np.vstack(list(blocks)) * self._widths
        identity = np.eye(len(scaled))
        self._upper = upper = _cholesky(scaled @ scaled.T + identity)
        self.log_determinant = float(2 * np.log(upper.diagonal()).sum() + np.log(precisions).sum())
        self._left = blas.dtrsm(1.0, upper, scaled.T, side=1, overwrite_b=True).T  # L⁻¹ B
        # B = L (L⁻¹ B), and (L + I)⁻¹ L = I − (L + I)⁻¹.
        self._lifted = np.asfortranarray(upper + identity)

    def root_times(self, vector: Floats) -> Floats:
        inner = self._left @ vector
        inner -= blas.dtrsv(self._lifted, inner, trans=1)
        return self._widths * (vector - inner @ self._left)

    def times_root(self, vector: Floats) -> Floats:
        scaled = vector * self._widths
        inner = self._left @ scaled
        inner -= blas.dtrsv(self._lifted, inner)
        return scaled - inner @ self._left

    def solve_own(self, rows: Floats, first: int) -> Floats:
        """`solve` for G's own `rows`, which begin at its `first`."""
        return self._solved[first : first + len(rows)]

    @cached_property
    def _solved(self) -> Floats:
        """G A⁻¹ = L⁻ᵀ L⁻¹ B α^(−½)."""
        return blas.dtrsm(1.0, self._upper, self._left.T, side=1, trans_a=1).T * self._widths

    def solve(self, rows: Floats) -> Floats:
        """`rows` (K, P) times A⁻¹."""
        scaled = rows * self._widths
        return (scaled - (scaled @ self._left.T) @ self._left) * self._widths

    def variances(self) -> Floats:
        return self._widths**2 * (1 - np.einsum("ij,ij->j", self._left, self._left))

    def covariance(self) -> Covariance:
        return Covariance((self._left * self._widths).T, self._widths**2)


def _cholesky(matrix: Floats) -> Floats:
    """The upper factor. Data with no noise can need the diagonal lifted above rounding error."""
    try:
        return cholesky(matrix.T, check_finite=False)
    except np.linalg.LinAlgError:
        return cholesky(matrix + np.diag(1e-11 * matrix.diagonal()), check_finite=False)
