"""Reading links or counts between objects."""

from functools import partial
from typing import Any

from priorscope.errors import InputError, Option
from priorscope.io.reader import read
from priorscope.tables.choices import Choices
from priorscope.tables.networks import network_sheet
from priorscope.tables.objects import ObjectTable
from priorscope.tables.relations import relation_kind, relation_of


def read_relations(
    source: Any,
    *,
    kind: str | None = None,
    weight: str | None = None,
    absent: str | None = None,
    directed: bool = False,
    undirected: bool = False,
    transpose: bool = False,
    **reading: Any,
) -> ObjectTable:
    """Read who links to whom, or how often.

    Parameters
    ----------
    source : path, DataFrame, array or NetworkX graph
        A square table from row to column, a list of links with or without a count, a list of
        events such as winner and loser, or a network in GraphML, GEXF, GML or Pajek.
    kind : {"links", "counts"}, optional
        By default, links if no value is above 1.
    weight : str, optional
        The column or attribute that counts each link, or "none" to count each once.
    absent : {"zero", "missing"}, optional
        What a blank cell or an unlisted pair means. By default a blank cell is missing, and an
        unlisted pair is zero.
    directed : bool
        A list's links run from its first name to its second, though nothing else shows it.
    undirected : bool
        Pool each pair's two directions.
    transpose : bool
        Reverse every link.
    **reading
        Keywords of `read_objects`. The `roles` are "objects", "value", "choice" for the winner,
        "draw" and "direction".

    Returns
    -------
    ObjectTable
        Its `values`, (N, N), have NaN on the diagonal and in missing cells.
    """
    if directed and undirected:
        raise InputError("Give ", Option("directed", True), " or ", Option("undirected", True), ".")
    choices = Choices(kind="counts", absent=absent, **reading)
    if weight is not None:
        choices.roles["value"] = (str(weight),)
    if hasattr(source, "adjacency"):
        source = network_sheet(source, choices)
    direction = False if undirected else directed or transpose or None
    build = partial(relation_of, kind=relation_kind(kind), directed=direction, reverse=transpose)
    return read([source], choices, build)
