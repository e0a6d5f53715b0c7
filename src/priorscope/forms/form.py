"""What a structural form must say about itself, so that one search can serve them all."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from scipy.special import logsumexp

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, Option
from priorscope.forms.adjacency import Adjacency
from priorscope.forms.counting import log_stirling
from priorscope.forms.moves import Draft, Sites
from priorscope.graphs.skeleton import Pair, Skeleton

Count = TypeVar("Count", int, Integers)

MOST_OBJECTS = 3000
MOST_DENSE_OBJECTS = 600


class Drawn(NamedTuple):
    """Cluster nodes, numbered from 0: how many, their links, and the node of each object."""

    num_nodes: int
    links: list[Pair]
    assignments: Sequence[int]


class Outline(NamedTuple):
    """What tells the sparse forms apart in a cluster graph."""

    max_degree: int
    connected: bool
    acyclic: bool
    all_occupied: bool
    only_leaves_occupied: bool


class Form(ABC):
    """A family of cluster graphs: how many there are, how one grows, and how one can change."""

    name: ClassVar[str]
    # How much searching the form needs, relative to the others.
    difficulty: ClassVar[float] = 1.0
    # Whether its graphs have at most one cycle, which lets a search take far more objects.
    sparse: ClassVar[bool] = True
    # Whether its graphs can fork, and whether objects then sit only at the leaves.
    branching: ClassVar[bool] = False
    at_leaves: ClassVar[bool] = False

    @property
    def most_objects(self) -> int:
        return MOST_OBJECTS if self.sparse else MOST_DENSE_OBJECTS

    def require_room(self, num_objects: int) -> None:
        if num_objects > self.most_objects:
            raise InputError(
                f"A {self.name} can have up to {self.most_objects:,} objects, and there are "
                f"{num_objects:,}. Keep fewer with ",
                Option("objects"),
                ", or choose another form.",
            )

    # Counting

    def size(self, num_nodes: Count) -> Count:
        return num_nodes

    def log_arrangements(self, size: int) -> float:
        """The log of the number of ways to link three or more distinct clusters."""
        return 0.0

    def log_counts(self, num_objects: int) -> Iterator[tuple[int, float]]:
        """Each size, with the log of the number of structures of that size."""
        for size in range(1, num_objects + 1):
            arrangements = self.log_arrangements(size) if size > 2 else 0.0
            yield size, log_stirling(num_objects)[num_objects, size] + arrangements

    def log_prior(self, num_objects: int, num_nodes: Count, size_cost: float) -> Any:
        return -size_cost * self.size(num_nodes) - _log_normaliser(self, num_objects, size_cost)

    # Drawing from the grammar

    @abstractmethod
    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        """The links of a random cluster graph."""

    def node_counts(self, num_objects: int) -> range:
        """The numbers of nodes that a draw may have."""
        return range(1, num_objects + 1)

    def draw(self, num_objects: int, num_nodes: int, rng: np.random.Generator) -> Drawn:
        assignments = rng.integers(num_nodes, size=num_objects).tolist()
        return Drawn(num_nodes, self.grow(num_nodes, rng), assignments)

    def draw_by_splits(self, num_objects: int, splits: int, rng: np.random.Generator) -> Drawn:
        return self.draw(num_objects, splits + 1, rng)

    # Recognising a user's graph

    def admits(self, outline: Outline) -> bool:
        """Whether a graph with this outline has the form. The first in the table that does wins."""
        return False

    def lattices(self, num_nodes: int) -> Iterator[tuple[int, list[Pair]]]:
        """If an outline is not enough: the rows and links of each graph with this many nodes."""
        return iter(())

    # Searching

    @abstractmethod
    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        """Good first structures over items with these squared distances."""

    def arranging_work(self, num_nodes: int) -> float:
        """Roughly what `arrange` spends on one structure, in the units of `Fit.work`."""
        return 2e5

    @abstractmethod
    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        """Draft the moves at each site that keep the structure in this form."""

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        """Another form's structure as one of this form, if it is one."""
        return None

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        """The cluster nodes in the order in which results number them, and a product's shape."""
        return list(dict.fromkeys([*skeleton.assignments, *skeleton.nodes])), None


def one_each(count: int, links: Sequence[Pair]) -> Skeleton:
    """Item i on cluster node i, where `links` number the cluster nodes from 0."""
    return Skeleton(range(count, 2 * count), [(count + a, count + b) for a, b in links])


@cache
def _log_normaliser(form: Form, num_objects: int, size_cost: float) -> float:
    terms = [log_count - size_cost * size for size, log_count in form.log_counts(num_objects)]
    return float(logsumexp(terms))
