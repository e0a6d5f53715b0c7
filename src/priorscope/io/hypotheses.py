"""Reading a user's own structure: a Newick or NEXUS tree, GraphML, or a list of edges."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.io import nexus, workbook
from priorscope.io.formats import format_of, undamaged
from priorscope.io.lines import find_separator, split_rows
from priorscope.io.text import File, open_file
from priorscope.names import fold, tidy
from priorscope.tables.cells import written
from priorscope.tables.choices import Choices

_HEADERS = [("source", "target"), ("from", "to"), ("parent", "child"), ("node1", "node2")]
_HEADERS += [("object", group) for group in ("label", "cluster", "category")]
_TITLES = ("name", "names", "object", "objects", "order", "cycle")


def read_hypothesis(path: Path) -> Any:
    """What `discover` takes as a hypothesis. Columns beside an edge's two ends are passed over."""
    file = open_file(path)
    with undamaged(file.name):
        if workbook.recognises(file):
            return _edges(workbook.read_rows(file)[0], file)
        if re.match(r"\s*<(\?xml|graphml|!--)", file.text):
            import networkx as nx

            return nx.Graph(nx.parse_graphml(file.text.strip()))
        if format_of(file) is nexus:
            return nexus.read_tree(file)
    if re.match(r"\s*[(\[]", file.text):
        return file.text.strip()
    separator = find_separator(file.text, Choices(), otherwise=" ")
    return _edges(split_rows(file.text, separator, file.name, header=0)[0], file)


def read_names(path: Path) -> list[str]:
    """An order or a cycle, with a name to a line. One line may hold them all, between commas."""
    file = open_file(path)
    with undamaged(file.name):
        if workbook.recognises(file):
            rows = workbook.read_rows(file)[0]
        else:
            separator = find_separator(file.text, Choices(), otherwise=",")
            rows = split_rows(file.text, separator, file.name, header=0)[0]
    names = [name for row in rows.values() for cell in row if (name := tidy(written(cell)))]
    if names and fold(names[0]) in _TITLES:
        del names[0]
    if not names:
        raise InputError(f"{file.name} holds no names.")
    return names


def _edges(rows: dict[int, list[Any]], file: File) -> list[list[str]]:
    cells = {line: [tidy(written(cell)) for cell in row] for line, row in rows.items()}
    # A header says which columns are the two ends, and what is above it is a title.
    for line, row in islice(cells.items(), 10):
        titles = list(map(fold, row))
        if ends := next((pair for pair in _HEADERS if set(pair) <= set(titles)), None):
            places = sorted(map(titles.index, ends))
            below = ((at, own + [""] * len(row)) for at, own in cells.items() if at > line)
            cells = {at: [own[place] for place in places] for at, own in below}
            break
    edges = {line: [name for name in row if name][:2] for line, row in cells.items()}
    for line, edge in edges.items():
        if len(edge) < 2:
            raise InputError(f"Each line of {file.name} must name two nodes; line {line} does not.")
    if not edges:
        raise InputError(f"{file.name} holds no tree and no edges.")
    return list(edges.values())
