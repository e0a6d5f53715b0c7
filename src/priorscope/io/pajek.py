"""Pajek's networks. NetworkX reads only one section of links, and takes any other for data."""

import re
from typing import Any

from priorscope.errors import InputError
from priorscope.names import distinct

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_SECTION = re.compile(r"^[ \t]*\*(\w+)(.*)\n?", re.MULTILINE)
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")


def parse_pajek(text: str, name: str, most: int) -> Any:
    """A directed multigraph of at most `most` nodes, in which an edge is an arc each way."""
    import networkx as nx

    parts = _SECTION.split(text)[1:]
    graph, labels, in_network = nx.MultiDiGraph(), list[str](), True
    for section, title, body in zip(
        map(str.lower, parts[::3]), parts[1::3], parts[2::3], strict=True
    ):
        lines = (line for line in body.split("\n") if line.strip() and line.lstrip()[0] != "%")
        rows = [[quoted or bare for quoted, bare in _WORD.findall(line)] for line in lines]
        if section not in ("vertices", *_LINKS):
            # A project also holds partitions and vectors, which have vertices of their own.
            in_network = section == "network"
        elif in_network and section == "vertices":
            if labels:
                raise InputError(f"{name} holds several networks. Save one.")
            count = int(title.split()[0])
            if count > most:
                raise InputError(f"{name} has {count:,} vertices, and the limit is {most:,}.")
            given = {int(row[0]): row[1] for row in rows if row[1:]}
            labels = [*distinct([given.get(at, str(at)) for at in range(1, count + 1)])]
            graph.add_nodes_from(labels)
        elif in_network:
            for first, second, weight in _arcs(section, rows, len(labels), name):
                graph.add_edge(labels[first - 1], labels[second - 1], weight=weight)
                if section.startswith("edges") and first != second:
                    graph.add_edge(labels[second - 1], labels[first - 1], weight=weight)
    return graph


def _arcs(
    section: str, rows: list[list[str]], count: int, name: str
) -> list[tuple[int, int, float]]:
    if section == "matrix":
        cells = [float(cell) for row in rows for cell in row]
        if len(cells) != count**2:
            raise InputError(f"The matrix in {name} is not a square for its {count:,} vertices.")
        return [(at // count + 1, at % count + 1, cell) for at, cell in enumerate(cells) if cell]
    # A line may start with the number of its relation, as in "2:".
    rows = [row[1:] if row[0].endswith(":") else row for row in rows]
    if section.endswith("list"):
        arcs = [(int(row[0]), int(other), 1.0) for row in rows for other in row[1:]]
    else:
        # Colours and times may follow the ends in place of a weight.
        weights = (row[2] if row[2:] and row[2][0] in "+-.0123456789" else 1 for row in rows)
        arcs = [(int(r[0]), int(r[1]), float(w)) for r, w in zip(rows, weights, strict=True)]
    if not all(0 < end <= count for arc in arcs for end in arc[:2]):
        raise InputError(f"A link in {name} has an end that is none of its {count:,} vertices.")
    return arcs
