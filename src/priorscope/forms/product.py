"""What grids and cylinders share: nodes in rows and columns, none of which may be empty."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.adjacency import Adjacency
from priorscope.forms.folding import affinities, fold, num_swaps
from priorscope.forms.form import Drawn, Form
from priorscope.forms.lattice_moves import propose_on_lattice
from priorscope.forms.layouts import lattice_links, numbered, turn
from priorscope.forms.moves import Draft, Sites
from priorscope.forms.tours import short_cycle, short_path
from priorscope.graphs.skeleton import Pair, Skeleton


class Product(Form):
    """Each column is a path. Each row is a cycle if `wraps`, and otherwise a path."""

    wraps: ClassVar[bool]
    difficulty = 2.0
    sparse = False

    @abstractmethod
    def row_counts(self, num_nodes: int) -> list[int]:
        """The numbers of rows that a graph with this many nodes may have."""

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        choices = self.row_counts(num_nodes)
        rows = choices[int(rng.random() * len(choices))]
        return sorted(lattice_links(numbered(rows, num_nodes // rows, 0), self.wraps))

    def draw_by_splits(self, num_objects: int, splits: int, rng: np.random.Generator) -> Drawn:
        """Each split adds a row or a column, with equal chance."""
        rows = 1 + int(rng.binomial(splits, 0.5))
        columns = splits + 2 - rows
        links = sorted(lattice_links(numbered(rows, columns, 0), self.wraps))
        return Drawn(rows * columns, links, rng.integers(rows * columns, size=num_objects).tolist())

    def lattices(self, num_nodes: int) -> Iterator[tuple[int, list[Pair]]]:
        # Smaller ones are chains or rings.
        for rows in range(2, num_nodes // 2 + 1):
            if num_nodes % rows == 0 and num_nodes > 4:
                yield rows, sorted(lattice_links(numbered(rows, num_nodes // rows, 0), self.wraps))

    def arrange(self, squares: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        count = len(squares)
        order = (short_cycle if self.wraps else short_path)(squares, rng)
        yield self.from_cells(np.zeros(count, int), np.argsort(order))
        if self.wraps:
            yield self.from_cells(np.argsort(short_path(squares, rng)), np.zeros(count, int))
        affinity = affinities(squares, rng)
        for rows in range(2, count):
            columns = -(-count // rows) + (count > 6 and rng.random() < 0.2)
            if rows in self.row_counts(rows * columns) and rows <= 2 * columns:
                yield self.from_cells(*fold(affinity, rows, columns, self.wraps, rng))

    def arranging_work(self, num_nodes: int) -> float:
        return 2e5 + num_swaps(num_nodes) * (30 + num_nodes)

    def from_cells(self, rows: np.ndarray, columns: np.ndarray) -> Skeleton:
        """Each object at its row and column, with the empty rows and columns closed up."""
        rows, columns = (np.unique(part, return_inverse=True)[1] for part in (rows, columns))
        layout = numbered(int(rows.max()) + 1, int(columns.max()) + 1, len(rows))
        assignments = [layout[row][column] for row, column in zip(rows, columns, strict=True)]
        return Skeleton(assignments, sorted(lattice_links(layout, self.wraps)), layout)

    def propose(self, graph: Adjacency, sites: Sites, draft: Draft) -> None:
        assert graph.columns, "A product's skeleton needs its layout."
        propose_on_lattice(graph, sites, draft, self.wraps)

    def recast(self, skeleton: Skeleton) -> Skeleton | None:
        as_row = skeleton.is_cycle if self.wraps else skeleton.is_path
        if not (as_row or skeleton.is_path):
            return None
        along = np.array([skeleton.walk.index(cluster) for cluster in skeleton.assignments])
        return self.from_cells(0 * along, along) if as_row else self.from_cells(along, 0 * along)

    def tidy(self, skeleton: Skeleton) -> tuple[list[int], Pair | None]:
        layout = skeleton.layout
        layout = turn(layout, not self.wraps and len(layout) > len(layout[0]))
        return [node for row in layout for node in row], (len(layout), len(layout[0]))
