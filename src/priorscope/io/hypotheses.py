"""Reading a user's own structure: a Newick tree, GraphML, or a list of edges."""

import csv
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from priorscope.errors import InputError
from priorscope.io.text import read_text
from priorscope.tables.names import fold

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
    for line, edge in zip(lines, edges, strict=False):
        if len(edge) < 2:
            raise InputError(f"{path}: each line must name two nodes, and {line!r} does not.")
    if not edges:
        raise InputError(f"{path} holds no tree and no edges.")
    return edges[1:] if tuple(map(fold, edges[0])) in _HEADERS else edges
