"""A NetworkX graph as a square table."""

from typing import Any

import pandas as pd

from priorscope.errors import InputError, Option
from priorscope.names import distinct, listing, locate, tidy
from priorscope.tables.choices import Choices, ask
from priorscope.tables.lists.outcomes import is_no_count
from priorscope.tables.sheet import Sheet, as_sheet
from priorscope.tables.squares import require_pairable
from priorscope.tables.titles import counting


def network_sheet(graph: Any, choices: Choices, name: str = "the graph") -> Sheet:
    """Each edge counts by the attribute asked for, by its `weight` or the like, or else once."""
    import networkx as nx

    require_pairable(len(graph), name)
    keys = sorted({str(key) for *_, attributes in graph.edges(data=True) for key in attributes})
    weights = ["weight"] if "weight" in keys else counting(keys)
    if "value" in choices.roles:
        asked = [own for own in choices.roles["value"] if own.casefold() != "none"]
        weights = [keys[place] for place in locate(asked, keys, "attribute of the edges")]
    if len(weights) > 1:
        doubt = f"Any of {listing(weights)} could count the edges of {name}."
        raise ask(doubt, {Option("weight"): "to choose"})
    weight = next(iter(weights), None)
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
    sheet.is_network = True
    return sheet
