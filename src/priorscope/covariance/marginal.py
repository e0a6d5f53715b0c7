"""How much a set of covariances looks like draws from one Wishart distribution."""

import numpy as np
from scipy.special import multigammaln

from priorscope.arrays import Floats
from priorscope.errors import InputError


def wishartiness(
    covariances: Floats, *, dof: float = 1000, centre_dof: float = 1000, centre_scale: float = 1.0
) -> float:
    """The log marginal probability of T covariances, (T, N, N), divided by T.

    They are taken as Wishart with b = `dof` and an unknown scale, which is inverse-Wishart with
    a = `centre_dof` and Ψ = `centre_scale`·I (Griffiths, Austerweil and Berthiaume, 2012):

        Γ_N((a + bT)/2) |Ψ|^(a/2) Π|Σ_t|^((b − N − 1)/2)
        ────────────────────────────────────────────────
         Γ_N(a/2) Γ_N(b/2)^T |Ψ + Σ_1 + … + Σ_T|^((a + bT)/2)

    Parameters
    ----------
    covariances : array, (T, N, N)
    dof, centre_dof, centre_scale : float

    Returns
    -------
    float
    """
    covariances = np.asarray(covariances, dtype=np.float64)
    count, size, _ = covariances.shape
    if min(dof, centre_dof) <= size - 1:
        raise InputError(f"Wishartiness over {size} objects needs {size} degrees of freedom.")
    pooled_dof = centre_dof + dof * count
    pooled = centre_scale * np.eye(size) + covariances.sum(axis=0)
    total = (
        multigammaln(pooled_dof / 2, size)
        - multigammaln(centre_dof / 2, size)
        - count * multigammaln(dof / 2, size)
        + centre_dof / 2 * size * np.log(centre_scale)
        + (dof - size - 1) / 2 * np.linalg.slogdet(covariances).logabsdet.sum()
        - pooled_dof / 2 * np.linalg.slogdet(pooled).logabsdet
    )
    return float(total / count)
