"""From a weighted graph to a covariance, and to a network with the same one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from priorscope.arrays import Floats, Integers
from priorscope.covariance.checks import require_covariances
from priorscope.errors import InputError, require_count, require_positive
from priorscope.graphs.elimination import eliminate, invert
from priorscope.numerics.jit import kernel


@dataclass(frozen=True, kw_only=True)
class GraphModel:
    """The settings of Kemp and Tenenbaum's (2008) model.

    Each length, and 1/σ, is exponential with mean `mean_length`. `sigma=None` infers σ. 1/σ² is
    added to the objects' precision, and to every other node's if `latent_leak` is set. A structure
    of size k has prior weight exp(−`size_cost`·k).
    """

    mean_length: float = 0.4
    sigma: float | None = None
    latent_leak: bool = False
    size_cost: float = 3.0


def graph_covariance(
    edges: ArrayLike,
    lengths: ArrayLike,
    num_objects: int,
    *,
    sigma: float,
    latent_leak: bool = False,
) -> Floats:
    """The objects' block of (Laplacian + I/σ²)⁻¹, of shape (N, N).

    Parameters
    ----------
    edges : array of int, (E, 2)
        Nodes 0 to N − 1 are the objects.
    lengths : array, (E,)
        An edge's weight is 1/length.
    num_objects : int
    sigma : float
    latent_leak : bool
        Add 1/σ² to every node, and not to the objects alone.

    Returns
    -------
    ndarray, (N, N)

    Examples
    --------
    >>> from priorscope.graphs import graph_covariance
    >>> graph_covariance([(0, 1)], [1.0], 2, sigma=1.0).round(2).tolist()
    [[0.67, 0.33], [0.33, 0.67]]
    """
    pairs = np.array(edges, dtype=np.int64).reshape(-1, 2)
    spans = np.array(lengths, dtype=np.float64)
    if spans.shape != (len(pairs),) or not (spans > 0).all():
        raise InputError("A graph needs one positive length for each edge.")
    if (pairs < 0).any() or (pairs[:, 0] == pairs[:, 1]).any():
        raise InputError("Each edge must join two different nodes, numbered from 0.")
    leak = np.zeros(max(require_count("num_objects", num_objects), pairs.max(initial=0) + 1))
    leak[: None if latent_leak else num_objects] = require_positive("sigma", sigma) ** -2
    return leaky_covariance(pairs, 1 / spans, leak)[:num_objects, :num_objects].copy()


@kernel
def leaky_covariance(edges: Integers, weights: Floats, leak: Floats) -> Floats:
    """(Laplacian + diag(leak))⁻¹ over all nodes, with no checks."""
    return invert(eliminate(edges, weights, leak, np.zeros(len(leak), np.bool_)))[0]


def equivalent_network(covariance: ArrayLike, *, sigma_z: float = 1.0) -> Floats:
    """Output weights Y, (N, N), of a linear network for which σ_z²·YYᵀ is `covariance`.

    Each hidden unit is an eigenvector of the objects' precision, divided by σ_z and the root of
    its eigenvalue; the smoothest comes first. Without latent nodes these are the eigenvectors of
    the graph's Laplacian (Griffiths, Austerweil and Berthiaume, 2012).

    Parameters
    ----------
    covariance : array, (N, N)
        Positive definite.
    sigma_z : float
        The standard deviation of the input weights.

    Returns
    -------
    ndarray, (N, N)
    """
    matrix, *more = require_covariances(covariance, "The matrix")
    if more:
        raise InputError("Give one covariance, not a stack of them.")
    # The precision has the same eigenvectors, so nothing need be inverted.
    variances, directions = np.linalg.eigh(matrix)
    if not variances[0] > 1e-15 * variances[-1]:
        raise InputError("The covariance is not positive definite, so it has no precision.")
    return (directions * np.sqrt(variances))[:, ::-1] / require_positive("sigma_z", sigma_z)
