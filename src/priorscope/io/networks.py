"""Networks in GraphML, GEXF, GML or Pajek's format, or from NetworkX's `write_edgelist`."""

import re
from io import StringIO
from typing import Any

from priorscope.errors import InputError
from priorscope.io.pajek import parse_pajek
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.networks import network_sheet
from priorscope.tables.sheet import Sheet, as_sheet
from priorscope.tables.squares import MAX_PAIRED_OBJECTS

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


def parse(file: File, choices: Choices) -> Sheet:
    if _syntax(file) != "edgelist":
        return network_sheet(read_graph(file), choices, file.name)
    # This format doesn't say whether links have a direction, so it is a list like any other.
    import networkx as nx

    graph = nx.parse_edgelist(file.text.split("\n"), create_using=nx.MultiDiGraph)
    return as_sheet(nx.to_pandas_edgelist(graph), file.name, first=1)


def read_graph(file: File) -> Any:
    """A NetworkX graph whose nodes go by their `name` or `label`, if each has its own."""
    import networkx as nx

    syntax, text = _syntax(file), file.text.strip()
    if syntax in ("graphml", "gexf") and len(re.findall(r"<graph[\s>]", text)) > 1:
        raise InputError(f"{file.name} holds several graphs, or nested ones. Save one.")
    parsers = {
        "graphml": nx.parse_graphml,
        "gexf": lambda text: nx.read_gexf(StringIO(text)),
        # NetworkX takes a repeated edge only in a graph that declares them.
        "gml": lambda text: nx.parse_gml(_as_multigraph(text), label=None),
        "pajek": lambda text: parse_pajek(text, file.name, MAX_PAIRED_OBJECTS),
        "edgelist": lambda text: nx.parse_edgelist(text.split("\n"), create_using=nx.MultiDiGraph),
    }
    try:
        graph = parsers[syntax](text)
    except nx.NetworkXError as error:
        mixed = "directed" in str(error).lower()
        fault = "mixes directed and undirected edges" if mixed else f"can't be read ({error})"
        raise InputError(f"{file.name} {fault}. Save it as a list of links.") from None
    # NetworkX keeps an attribute's default apart from the edges that it holds for.
    for *_, attributes in graph.edges(data=True):
        attributes.update(graph.graph.get("edge_default", {}) | attributes)
    for key in ("name", "label"):
        names = nx.get_node_attributes(graph, key)
        if len(set(names.values())) == len(graph):
            return nx.relabel_nodes(graph, names)
    return graph


def _as_multigraph(gml: str) -> str:
    plain = re.sub(r"\bmultigraph\s+[01]\b", "", gml)
    return re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1", plain, count=1)


def _syntax(file: File) -> str:
    found = _OPENING.match(file.content[:4096])
    return str(found.lastgroup) if found else ""
