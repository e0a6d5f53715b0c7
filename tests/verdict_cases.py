"""Data with nothing in them, and data with a planted answer, for the verdict."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from priorscope.graphs import graph_covariance


def planted_covariance(form, size, rng):
    """A random graph of the form over `size` objects: four clusters, or five or more if linked."""
    clusters = 4 if form == "partition" else int(rng.integers(5, size // 2 + 1))
    links = [] if form == "partition" else [(i, i + 1) for i in range(clusters - 1)]
    if form == "ring":
        links.append((clusters - 1, 0))
    if form == "tree":
        links = [(0, 1)]
        for leaf in range(2, clusters):
            ends = links.pop(rng.integers(len(links)))
            links += [(end, clusters + leaf - 2) for end in (*ends, leaf)]
    assignments = rng.permutation(size) % clusters
    edges = [*enumerate(size + assignments), *((size + a, size + b) for a, b in links)]
    lengths = np.r_[rng.uniform(0.1, 0.4, size), rng.uniform(0.4, 1.2, len(links))]
    return graph_covariance(edges, lengths, size, sigma=3.0)


def smooth_ring(size=12):
    angles = 2 * np.pi * np.arange(size) / size
    return 1 + np.exp(2 * (np.cos(angles - angles[:, None]) - 1)) + 0.05 * np.eye(size)


def distances_in(dimensions, size, rng):
    return squareform(pdist(rng.normal(size=(size, dimensions))))


def features_from(covariance, count, rng):
    return np.linalg.cholesky(covariance) @ rng.normal(size=(len(covariance), count))


def raters_of(similarity, count, rng, noise=1.0):
    """Whole ratings from 1 to 7 that follow the correlations, each with its own noise."""
    spread = np.sqrt(similarity.diagonal())
    cells = squareform(similarity / spread / spread[:, None], checks=False)
    means = 1.5 + 5 * (cells - cells.min()) / np.ptp(cells)
    return as_squares(np.clip(np.round(rng.normal(means, noise, (count, len(cells)))), 1, 7))


def noise_raters(size, count, rng):
    return as_squares(rng.integers(1, 8, (count, size * (size - 1) // 2)))


def shuffled_cells(distances, rng):
    return squareform(rng.permutation(squareform(distances, checks=False)))


def as_squares(ratings):
    squares = np.array([squareform(cells) for cells in ratings], float)
    return squares + 7 * np.eye(squares.shape[1])
