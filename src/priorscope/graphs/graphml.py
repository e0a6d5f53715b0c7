"""Writing GraphML that its schema allows, whatever the nodes are called."""

import re
from io import BytesIO

import networkx as nx

_NOT_IN_ID = re.compile(r"[^-.:\w\x00-\x08]|[ª²³µ¹º¼-¾]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_graphml(graph: nx.Graph) -> str:
    """Each node has its `name`. Its id is that too, with an underscore for what the schema forbids.

    A character that XML forbids is spelled out, as in \\x07.
    """
    graph, document = graph.copy(), BytesIO()
    nx.set_node_attributes(graph, {name: name for name in graph}, "name")
    ids: dict[str, str] = {}
    for name in graph:
        ids[name] = own = _NOT_IN_ID.sub("_", name)
        while own != name and (ids[name] in graph or list(ids.values()).count(ids[name]) > 1):
            ids[name] += "_"
    nx.write_graphml_xml(nx.relabel_nodes(graph, ids), document, named_key_ids=True)
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], document.getvalue().decode())
