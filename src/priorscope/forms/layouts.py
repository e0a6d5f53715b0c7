"""Nodes in rows and columns. A line is a row, or a row of the turned layout."""

from functools import lru_cache

from priorscope.forms.tours import cycle_links, path_links
from priorscope.graphs.skeleton import Layout, Pair


@lru_cache(maxsize=1024)
def numbered(rows: int, columns: int, first: int) -> Layout:
    starts = range(first, first + rows * columns, columns)
    return tuple(tuple(range(start, start + columns)) for start in starts)


def turn(layout: Layout, turned: bool = True) -> Layout:
    return tuple(zip(*layout, strict=True)) if turned else layout


@lru_cache(maxsize=1024)
def lattice_links(layout: Layout, wraps: bool) -> frozenset[Pair]:
    """Columns are paths. Rows are cycles if the layout `wraps`, and otherwise paths."""
    along = [link for row in layout for link in (cycle_links if wraps else path_links)(row)]
    return frozenset(along + [link for column in turn(layout) for link in path_links(column)])
