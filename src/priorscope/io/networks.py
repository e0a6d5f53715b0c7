"""Networks in GraphML, GEXF, GML or Pajek's format, or from NetworkX's `write_edgelist`."""

import re
from io import StringIO
from typing import Any

from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.networks import network_sheet
from priorscope.tables.sheet import Sheet

_OPENING = re.compile(
    rb"""(?:\xef\xbb\xbf)? \s* (?:
        (?: <[?!][^>]*> \s* )* < (?: (?P<graphml>graphml) | (?P<gexf>gexf) ) \b
      | (?: (?: Creator | Version | \# ) .* \n \s* )* (?P<gml>graph) \s* \[ \s
      | (?: (?: % | \*network ) .* \n \s* )* (?P<pajek>\*vertices) \s+ \d
      | (?P<edgelist> [^\s,;{]+ [ ] [^\s,;{]+ [ ] \{ (?: '\w+': .* )? \} \r? \n )
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def recognises(file: File) -> bool:
    return bool(_syntax(file))


def read(file: File, choices: Choices) -> Sheet:
    sheet = network_sheet(read_graph(file), file.name)
    if _syntax(file) == "edgelist":
        sheet.notes.append("Links were read from the first name to the second; see --undirected.")
    return sheet


def read_graph(file: File) -> Any:
    """A NetworkX graph whose nodes go by their `name` or `label`, if each has its own."""
    import networkx as nx

    parsers = {
        "graphml": nx.parse_graphml,
        "gexf": lambda text: nx.read_gexf(StringIO(text)),
        "gml": lambda text: nx.parse_gml(text, label=None),
        "pajek": nx.parse_pajek,
        "edgelist": lambda text: nx.parse_edgelist(text.split("\n"), create_using=nx.MultiDiGraph),
    }
    graph = parsers[_syntax(file)](file.text.strip())
    for key in ("name", "label"):
        if len(set((names := nx.get_node_attributes(graph, key)).values())) == len(graph):
            return nx.relabel_nodes(graph, names)
    return graph


def _syntax(file: File) -> str:
    found = _OPENING.match(file.content[:4096])
    return str(found.lastgroup) if found else ""
