"""Reading a user's own structure: a Newick tree, GraphML, or a list of edges."""

import csv
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from priorscope.errors import InputError
from priorscope.io.text import read_text
from priorscope.names import fold

_HEADERS = {
    ("source", "target"),
    ("from", "to"),
    ("parent", "child"),
    ("child", "parent"),
    ("node1", "node2"),
    ("object", "label"),
    ("object", "cluster"),
    ("object", "category"),
}


def read_hypothesis(path: Path) -> Any:
    """What `discover` takes as a hypothesis. Columns after an edge's two ends are passed over."""
    text = read_text(path).strip()
    if text.startswith(("(", "[")):
        return text
    if text.startswith(("<?xml", "<graphml")):
        import networkx as nx

        try:
            return nx.Graph(nx.parse_graphml(text))
        except (ParseError, nx.NetworkXError, ValueError, KeyError) as error:
            raise InputError(f"{path} is not valid GraphML: {error}.") from error

    lines = [line for line in text.splitlines() if line.strip(" ,;\t") and not line.startswith("#")]
    mark = max("\t;, ", key=lambda mark: sum(mark in line for line in lines))
    rows = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    edges = [[cell.strip() for cell in row if cell.strip()][:2] for row in rows]
    first = _after_header(edges)
    for line, edge in zip(lines[first:], edges[first:], strict=False):
        if len(edge) < 2:
            raise InputError(f"{path}: each line must name two nodes, and {line!r} does not.")
    if not edges[first:]:
        raise InputError(f"{path} holds no tree and no edges.")
    return edges[first:]


def _after_header(rows: list[list[str]]) -> int:
    """Where the edges begin. Lone cells above a header are titles."""
    titles = next((place for place, row in enumerate(rows) if len(row) > 1), 0)
    return titles + 1 if rows and tuple(map(fold, rows[titles])) in _HEADERS else 0
