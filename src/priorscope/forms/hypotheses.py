"""Scoring a user's own structure."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from priorscope.errors import InputError, naming
from priorscope.forms.data import Prepared
from priorscope.forms.landscape import Landscape
from priorscope.forms.newick import newick_edges
from priorscope.forms.search import FINE_TOLERANCE
from priorscope.forms.skeleton import Skeleton
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.names import listing, locate, matches
from priorscope.tables.objects import ObjectTable
from priorscope.tables.sheet import as_pandas

_NAME_KEYS = ("name", "label")


def score_hypothesis(
    name: str, hypothesis: Any, table: ObjectTable, data: Prepared, landscape: Landscape
) -> tuple[Structure, list[str]]:
    """The best-scoring way to read a hypothesis, and a note on any tips that it lost."""
    # NetworkX is slow to import, and most runs have no hypothesis.
    from priorscope.forms.recognition import pruned, readings

    with naming(f"Hypothesis {name!r}"):
        edges, lost = pruned(_edges(hypothesis, table), data.objects)
        options = readings(edges, data)
        scored = [_scored(form, skeleton, data, landscape) for form, skeleton in options]
    note = f"Hypothesis {name!r} was pruned of tips that are not in the table: {listing(lost)}."
    return max(scored, key=lambda structure: structure.log_score), [note] if lost else []


def _scored(form: str, skeleton: Skeleton, data: Prepared, landscape: Landscape) -> Structure:
    landscape = landscape.of_form(FORMS.get(form, FORMS["hierarchy"]))
    state = landscape.score(skeleton, tolerance=FINE_TOLERANCE)
    structure = replace(data.describe(state), form=form)
    if form != "tree":
        return structure
    # Wider forks leave a tree fewer nodes than a binary one with as many leaves.
    leaves = len(set(skeleton.seats))
    log_prior = landscape.form.log_prior(
        len(skeleton.seats), 2 * leaves - 2, landscape.model.size_cost
    )
    return replace(structure, size=leaves, log_score=state.fit.log_evidence + log_prior)


def object_labels(labels: Any, table: ObjectTable) -> list[str]:
    """One label per object, from a text column's name, a mapping by name, or a sequence."""
    if isinstance(labels, str):
        columns = list(table.text or {})
        if not columns:
            raise InputError(f"The table has no column of labels, so none named {labels!r}.")
        labels = (table.text or {})[columns[locate([labels], columns, "column of labels")[0]]]
    if isinstance(labels, pd.Series) and not isinstance(labels.index, pd.RangeIndex):
        labels = labels.to_dict()
    if isinstance(labels, Mapping):
        given = list(labels.values())
        labels = [given[place] for place in locate(table.objects, list(map(str, labels)))]
    if len(labels) != len(table.objects):
        raise InputError(f"There are {len(labels)} labels for {len(table.objects)} objects.")
    return ["" if pd.isna(label) else str(label) for label in labels]


def _node_names(graph: Any, objects: tuple[str, ...]) -> dict[Hashable, Hashable]:
    """Nodes by whichever names most objects: themselves, or an attribute, as igraph saves it."""
    options = [{node: str(node) for node in graph}]
    options += [
        {node: str(name) for node, name in graph.nodes(data=key) if name} for key in _NAME_KEYS
    ]
    names = max(options, key=lambda own: sum(map(bool, matches(objects, list(own.values())))))
    uses = Counter(names.values())
    if repeated := [name for name in objects if uses[name] > 1]:
        raise InputError(f"More than one node is called {listing(repeated)}.")
    return {node: names[node] if uses[names.get(node, "")] == 1 else (node,) for node in graph}


def _edges(hypothesis: Any, table: ObjectTable) -> list[tuple[Hashable, Hashable]]:
    """Pairs of nodes, in which only a string can name an object."""
    if isinstance(hypothesis, str) and hypothesis.lstrip().startswith(("(", "[")):
        return list(newick_edges(hypothesis))
    if hasattr(hypothesis, "adjacency"):
        names = _node_names(hypothesis, table.objects)
        return [(names[a], names[b]) for a, b in [*hypothesis.edges(), *((n, n) for n in names)]]
    if isinstance(hypothesis := as_pandas(hypothesis), pd.DataFrame):
        hypothesis = hypothesis.to_numpy()
    if not hasattr(hypothesis, "__len__"):
        raise InputError("Give Newick text, pairs of names, a NetworkX graph, or labels.")
    if not isinstance(hypothesis, Mapping) and any(map(pd.api.types.is_list_like, hypothesis)):
        if not all(pd.api.types.is_list_like(edge) and len(edge) > 1 for edge in hypothesis):
            raise InputError("Each edge must name two nodes.")
        return [(str(edge[0]), str(edge[1])) for edge in hypothesis]
    labels = dict(zip(table.objects, object_labels(hypothesis, table), strict=True))
    if unlabelled := [name for name, label in labels.items() if not label]:
        raise InputError(f"Every object needs a label, and {listing(unlabelled)} have none.")
    return [(name, (label,)) for name, label in labels.items()]
