"""A graph of no fixed form with its lengths, and the covariance that it gives the objects."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.covariance.matrices import inverse
from priorscope.graphs.skeleton import Skeleton

LEAST_SIGMA = 0.01


@dataclass(frozen=True, eq=False)
class Graph:
    """Objects that hang from clusters, which are numbered from 0. No cluster is empty.

    Attributes
    ----------
    assignments, lengths : (N,)
        Each object's cluster, and the length of the edge to it.
    links, weights : (L, 2) and (L,)
        Pairs of clusters, the lower first, and 1/length. A link of weight 0 is on offer: a fit
        may take it up, and it costs nothing until then.
    leak : float
        1/σ², which is added to the precision of every node.
    """

    assignments: Integers
    lengths: Floats
    links: Integers
    weights: Floats
    leak: float

    @cached_property
    def size(self) -> int:
        """The number of clusters."""
        return int(self.assignments.max()) + 1

    @property
    def num_edges(self) -> int:
        return len(self.assignments) + int(np.count_nonzero(self.weights))

    @cached_property
    def adjacency(self) -> Floats:
        """The weight between each pair of clusters, (K, K)."""
        matrix = np.zeros((self.size, self.size))
        matrix[self.links[:, 0], self.links[:, 1]] = self.weights
        return matrix + matrix.T

    @property
    def skeleton(self) -> Skeleton:
        first = len(self.assignments)
        return Skeleton((self.assignments + first).tolist(), (self.links + first).tolist())

    def keeping(self, kept: np.ndarray) -> "Graph":
        """With only the links that are flagged."""
        return replace(self, links=self.links[kept], weights=self.weights[kept])

    def covariances(self) -> tuple[Floats, Floats, Floats]:
        """Of the objects, (N, N); of objects with clusters, (N, K); and of the clusters, (K, K).

        Objects are leaves, so they are eliminated first. That stays exact as a length nears 0.
        """
        share = 1 / (1 + self.leak * self.lengths)
        precision = -self.adjacency
        leaks = self.leak * (1 + np.bincount(self.assignments, share))
        precision.flat[:: self.size + 1] = leaks - precision.sum(axis=1)
        clusters, _ = inverse(precision)
        mixed = share[:, None] * clusters[self.assignments]
        objects = mixed[:, self.assignments] * share
        objects.flat[:: len(share) + 1] += self.lengths * share
        return objects, mixed, clusters
