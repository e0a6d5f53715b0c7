"""Reading links or counts between objects, and a user's own structure for them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.io import networks
from priorscope.io.formats import open_sheets, undamaged
from priorscope.io.text import open_file
from priorscope.names import fold
from priorscope.tables.choices import Choices
from priorscope.tables.link_columns import titled_ends
from priorscope.tables.objects import ObjectTable
from priorscope.tables.relations import relation_choices, relation_of, relation_sheets
from priorscope.tables.sheet import Sheet


def read_relations(
    source: Any,
    *,
    kind: str | None = None,
    weight: str | None = None,
    absent: str | None = None,
    undirected: bool = False,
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
        The column that counts each row of a list, or "none" to count each once.
    absent : {"zero", "missing"}, optional
        What a blank cell or an unlisted pair means. By default a blank cell is missing, and an
        unlisted pair is zero.
    undirected : bool
        Pool each pair's two directions.
    **reading
        Keywords of `read_objects`. `transpose` reverses every link.

    Returns
    -------
    ObjectTable
        Its `values`, (N, N), have NaN on the diagonal and in missing cells.
    """
    choices = relation_choices(kind=kind, **reading)
    if hasattr(source, "adjacency"):
        sheets = relation_sheets(source)
    else:
        own = replace(choices, kind=None)
        sheets = open_sheets(source, own)
        if isinstance(source, str | PathLike) and own.separator is None and _is_spaced(sheets[0]):
            sheets = open_sheets(source, own := replace(own, separator=" "))
        if isinstance(source, str | PathLike) and own.header is None and _heads_itself(sheets[0]):
            sheets = open_sheets(source, replace(own, header=0))
    return relation_of(sheets, choices, weight=weight, absent=absent, undirected=undirected)


def read_structure(path: Path, objects: Sequence[str]) -> Any:
    """A hypothesis about `objects`, as `discover_relations` takes it.

    The file lists them in order, or gives each a group or a rank, or lists links, or is GraphML,
    or is JSON with `labels` and `links`.
    """
    file = open_file(path)
    with undamaged(file.name):
        if networks.recognises(file):
            return networks.read_graph(file)
        if re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", file.content):
            return json.loads(file.text)
    sheet = open_sheets(path, Choices(header=0))[0]
    rows = [list(row) for row in zip(*map(sheet.text, sheet.columns[:2]), strict=True)]
    known = set(map(fold, objects))
    if len(rows) == 1:
        return [name for column in sheet.columns if (name := sheet.text(column).iloc[0])]
    if known.isdisjoint(map(fold, rows[0])):
        if ends := titled_ends(titled := open_sheets(path, Choices(header=1))[0]):
            return {"links": list(zip(*map(titled.text, ends), strict=True))}
        rows = rows[1:]
    if len(rows[0]) == 1:
        return [row[0] for row in rows]
    if len(dict(rows)) == len(rows) and not known.issuperset(fold(row[1]) for row in rows):
        return dict(rows)
    return {"links": rows}


def _is_spaced(sheet: Sheet) -> bool:
    """Whether two names to a line were taken for one column of words, which is no relation."""
    return len(sheet.columns) == 1 and all(" " in cell for cell in sheet.text(sheet.columns[0]))


def _heads_itself(sheet: Sheet) -> bool:
    """Whether a list's first link was taken for its header, since those names come up again."""
    if not sheet.headed or not 2 <= len(sheet.columns) <= 3 or titled_ends(sheet):
        return False
    titles = set(map(fold, sheet.columns[:2]))
    return any(not titles.isdisjoint(map(fold, set(sheet.text(c)))) for c in sheet.columns[:2])
