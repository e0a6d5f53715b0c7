"""What a network would predict for a case of several rows, had it seen none of them."""

import numpy as np

from priorscope.arrays import Floats


def without_case(whitened: Floats, roots: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """The shift in the case's outputs (n, C), and each row's covariance (n, C, C).

    `whitened` (n, C, P) is the outputs' Jacobian in coordinates where the posterior is standard
    normal. `roots` and `slopes` are the likelihood's, for these rows. Their terms are divided out
    of the Gaussian, which leaves it wider along the right singular vectors of G = roots × whitened.
    """
    flat = whitened.reshape(-1, whitened.shape[-1])
    _, singular, directions = np.linalg.svd((roots @ whitened).reshape(flat.shape), False)
    # The floor keeps a case that is fitted exactly from dividing by zero.
    widening = singular**2 / np.maximum(1 - singular**2, 1e-9)
    along = whitened @ directions.T
    pull = slopes.ravel() @ flat
    shift = whitened @ pull + along @ (widening * (directions @ pull))
    return shift, whitened @ whitened.mT + (along * widening) @ along.mT
