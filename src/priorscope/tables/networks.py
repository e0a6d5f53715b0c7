"""A NetworkX graph as a square table."""

from typing import Any

import pandas as pd

from priorscope.errors import InputError
from priorscope.names import distinct, listing, tidy
from priorscope.tables.edge_lists import is_no_count, require_few_objects
from priorscope.tables.link_columns import counting
from priorscope.tables.matrix import MAX_PAIRED_OBJECTS
from priorscope.tables.sheet import Sheet, as_sheet


def network_sheet(graph: Any, name: str = "the graph") -> Sheet:
    """Each edge counts by its `weight` or a like attribute, or else once."""
    import networkx as nx

    require_few_objects(len(graph), name, MAX_PAIRED_OBJECTS)
    keys = sorted({str(key) for *_, attributes in graph.edges(data=True) for key in attributes})
    weight = "weight" if "weight" in keys else next(iter(counting(keys)), None)
    try:
        values = nx.to_numpy_array(graph, weight=weight)
    except (TypeError, ValueError):
        raise InputError(f"An edge of {name} has a {weight!r} that is not a number.") from None
    names = list(distinct([tidy(node) for node in graph]))
    sheet = as_sheet(pd.DataFrame(values, names, names), name)
    if not is_no_count(values).any():
        sheet.kind = "counts" if values.max() > 1 else "links"
    if weight:
        sheet.notes.append(f"Each edge of {name} counts by its {weight!r}.")
    if unused := [key for key in counting(keys) if key != weight]:
        sheet.notes.append(f"Left out of the edges: {listing(unused)}.")
    return sheet
