"""Early stopping as a Gaussian prior (Griffiths, Austerweil and Berthiaume, 2012; Santos, 1996).

The network's output weights Y, (N, K), are fixed, and the input weights z of a property x are
learned from zero. `x` may be one property, (N,), or several, (N, M).
"""

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count, require_positive


def stopped_weights(y: Floats, x: Floats, *, learning_rate: float, steps: int) -> Floats:
    """z after `steps` updates of Δz = η·Yᵀ(x − Yz), which is Equation 4.

    Parameters
    ----------
    y : array, (N, K)
        The output weights.
    x : array, (N,) or (N, M)
        The properties to learn.
    learning_rate : float
        η.
    steps : int

    Returns
    -------
    ndarray, (K,) or (K, M)
    """
    require_positive("learning_rate", learning_rate)
    z = np.zeros((y.shape[1], *np.shape(x)[1:]))
    for _ in range(require_count("steps", steps, 0)):
        z += learning_rate * y.T @ (x - y @ z)
    return z


def posterior_weights(
    y: Floats, x: Floats, *, prior: float | Floats, noise_variance: float = 1.0
) -> Floats:
    """The posterior mean of z ~ N(0, P) given x ~ N(Yz, σ_x²·I): (YᵀY + σ_x²·P⁻¹)⁻¹·Yᵀx.

    Parameters
    ----------
    y : array, (N, K)
        The output weights.
    x : array, (N,) or (N, M)
        The properties to learn.
    prior : float or array, (K, K)
        P, or the variance σ_z² of P = σ_z²·I, which gives Equation 5.
    noise_variance : float
        σ_x².

    Returns
    -------
    ndarray, (K,) or (K, M)
    """
    require_positive("noise_variance", noise_variance)
    identity = np.eye(y.shape[1])
    covariance = prior if np.ndim(prior) else require_positive("prior", prior) * identity
    gain = covariance @ y.T
    return np.asarray(np.linalg.solve(gain @ y + noise_variance * identity, gain @ x))


def equivalent_prior(
    y: Floats, *, learning_rate: float, steps: int, noise_variance: float = 1.0
) -> Floats:
    """The P, (K, K), under which `posterior_weights` equals `stopped_weights` for every x.

    It shares the eigenvectors of YᵀY. For an eigenvalue s its variance is σ_x²·((1 − ηs)⁻ᵗ − 1)/s,
    which tends to σ_x²·ηt as s vanishes. Longer training is a broader prior.

    Parameters
    ----------
    y : array, (N, K)
        The output weights.
    learning_rate : float
        η.
    steps : int
    noise_variance : float
        σ_x².

    Returns
    -------
    ndarray, (K, K)
    """
    rate = require_positive("learning_rate", learning_rate)
    require_count("steps", steps, 0)
    require_positive("noise_variance", noise_variance)
    strengths, directions = np.linalg.eigh(y.T @ y)
    if rate * strengths[-1] >= 1:
        raise InputError(
            "Steps this large overshoot, which no Gaussian prior does. "
            f"Use a learning_rate below {1 / strengths[-1]:.3g}."
        )
    shares = np.maximum(rate * strengths, 1e-200)
    growth = -steps * np.log1p(-shares)
    if growth[-1] > 600:
        raise InputError(f"After {steps:,} steps the equivalent prior is flat. Use fewer steps.")
    return (directions * (noise_variance * rate * np.expm1(growth) / shares)) @ directions.T
