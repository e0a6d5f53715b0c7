"""A quick first partition."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from priorscope.arrays import Floats, Integers


def kmeans_labels(points: Floats, size: int, rng: np.random.Generator, starts: int = 1) -> Integers:
    """Up to `size` clusters of (N, P) points, from a few steps of k-means."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Fewer distinct rows than clusters.
        seed = rng.integers(2**31)
        means = KMeans(min(size, len(points)), n_init=starts, max_iter=10, random_state=seed)
        return means.fit_predict(points)
