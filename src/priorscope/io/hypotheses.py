"""Reading a user's own structure: a tree, a network, an order, groups or a list of edges."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from priorscope.errors import InputError
from priorscope.io import delimited, networks, nexus, workbook
from priorscope.io.formats import recognise, undamaged
from priorscope.io.header import Rows
from priorscope.io.lines import find_separator, split_rows
from priorscope.io.text import File, open_file
from priorscope.names import distinct, fold, tidy
from priorscope.tables import titles
from priorscope.tables.cells import written
from priorscope.tables.choices import Choices
from priorscope.tables.columns import type_columns
from priorscope.tables.lists.compared import find_compared
from priorscope.tables.lists.roles import Roles
from priorscope.tables.sheet import as_sheet

_MEMBERS = (("object", "label|cluster|category"),)


def read_hypothesis(path: Path) -> Any:
    """What `discover` takes as a hypothesis. Columns beside an edge's two ends are passed over."""
    file = open_file(path)
    with undamaged(file.name):
        file_format = recognise(file)
        if file_format is networks:
            return networks.read_graph(file).to_undirected()
        if file_format is nexus:
            return nexus.read_tree(file)
        if file_format is not workbook and re.match(r"\s*[(\[]", file.text):
            return file.text.strip()
    edges = _edges(_rows(file, " "))
    for line, edge in edges.items():
        if len(edge) < 2 or not all(edge):
            raise InputError(f"Each line of {file.name} must name two nodes; line {line} does not.")
    if not edges:
        raise InputError(f"{file.name} holds no tree and no edges.")
    return list(edges.values())


def read_names(path: Path) -> list[str]:
    """An order or a cycle, with a name to a line. One line may hold them all, between commas."""
    file = open_file(path)
    names = [name for row in _rows(file, ",").values() for name in row if name]
    if titles.titled(names[:1], "names?|objects?|order|cycle"):
        del names[0]
    if not names:
        raise InputError(f"{file.name} holds no names.")
    return names


def is_one_column(path: Path) -> bool:
    """Whether this is a text or workbook with one cell in each row."""
    with suppress(InputError):
        file = open_file(path)
        if recognise(file) in (delimited, workbook):
            return {sum(map(bool, row)) for row in _rows(file, ",").values()} - {0} == {1}
    return False


def read_structure(path: Path, objects: Sequence[str]) -> Any:
    """A hypothesis about `objects`, as `discover_relations` takes it.

    The file lists them in order, or gives each a group or a rank, or lists links, or is a network,
    or is JSON with `labels` and `links`.
    """
    file = open_file(path)
    with undamaged(file.name):
        if networks.recognises(file):
            return networks.read_graph(file)
        if re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", file.content):
            return json.loads(file.text)
    cells, known = _rows(file, ","), set(map(fold, objects))
    links = list(_edges(cells).values())
    if len(links) > 1 and all(
        len(link) == 2 and known.issuperset(map(fold, link)) for link in links
    ):
        return {"links": links}
    rows = [[name for name in row if name] for row in cells.values()]
    # Titles and a header name no object.
    start = next((at for at, row in enumerate(rows) if known & set(map(fold, row))), 0)
    rows = rows[start:]
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        return [name for row in rows for name in row]
    pairs = [(row[0], "".join(row[1:2])) for row in rows]
    if len(dict(pairs)) == len(pairs) and not known.issuperset(fold(pair[1]) for pair in pairs):
        return dict(pairs)
    return {"links": pairs}


def _rows(file: File, separator: str) -> Rows:
    """The cells as tidy text. `separator` is for a text that shows none."""
    with undamaged(file.name):
        if recognise(file) is workbook:
            rows = workbook.read_rows(file, Choices())[0]
        else:
            separator = find_separator(file.text, Choices(), otherwise=separator)
            rows = split_rows(file.text, separator, file.name, header=0)[0]
    return {line: [tidy(written(cell)) for cell in row] for line, row in rows.items()}


def _edges(rows: Rows) -> Rows:
    """The two ends on each line, which are found as in any list of links."""
    frame = pd.DataFrame([dict(enumerate(row)) for row in rows.values()], list(rows)).fillna("")
    frame = frame.loc[:, frame.ne("").any()]
    for line, row in frame.head(10).iterrows():
        if titles.announced_objects([*row]) or titles.titled_ends([*row], _MEMBERS):
            frame = frame.loc[line + 1 :].set_axis(distinct([*row]), axis=1)
            break
    if frame.empty:
        return {}
    sheet, choices = as_sheet(frame.reset_index(drop=True), "the hypothesis"), Choices(kind="links")
    type_columns(sheet, choices)
    try:
        ends = titles.titled_ends(sheet.columns, _MEMBERS) or find_compared(sheet, Roles(), choices)
    except InputError as error:
        # The reading options are for the table, so they can't settle this.
        raise InputError(error.args[0], " Title an edge's two ends 'from' and 'to'.") from None
    edges = map(list, zip(*(sheet.cells[end] for end in ends or sheet.columns[:2]), strict=True))
    return dict(zip(frame.index, edges, strict=True))
