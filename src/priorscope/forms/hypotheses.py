"""Scoring a user's own structure."""

from collections import Counter
from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

from priorscope.errors import InputError, naming
from priorscope.forms.data import Prepared
from priorscope.forms.newick import newick_edges
from priorscope.forms.recognition import pruned, readings
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.permutation import HypothesisTest, objective_of, weigh_hypothesis
from priorscope.names import listing, locate, matches, split_lists
from priorscope.tables.objects import ObjectTable
from priorscope.tables.sheet import as_pandas
from priorscope.tasks.batches import one_thread
from priorscope.tasks.seeds import task_rng

_NAME_KEYS = ("name", "label")


def score_hypothesis(
    name: str, hypothesis: Any, table: ObjectTable, data: Prepared, seed: int
) -> tuple[Structure, HypothesisTest, list[str]]:
    """The best-scoring way to read a hypothesis, its test, and a note on any tips that it lost."""
    with naming(f"Hypothesis {name!r}"):
        edges, lost = pruned(_edges(hypothesis, table), data.objects)
        options = readings(edges, data)
        scored = [data.structure(form, skeleton) for form, skeleton in options]
    # The test takes the first reading: to let the data choose one would favour it over shuffles.
    with one_thread():
        test = weigh_hypothesis(objective_of(data), options[0][1], task_rng(seed, "shuffles"))
    note = f"Hypothesis {name!r} was pruned of tips that are not in the table: {listing(lost)}."
    return max(scored, key=lambda structure: structure.log_score), test, [note] if lost else []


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
    repeated = [name for name in objects if uses[name] > 1]
    if repeated:
        raise InputError(f"More than one node is called {listing(repeated)}.")
    return {node: names[node] if uses[names.get(node, "")] == 1 else (node,) for node in graph}


def _in_sequence(
    names: Any, objects: tuple[str, ...], *, closed: bool
) -> list[tuple[Hashable, Hashable]]:
    """Each object on a node of its own, along a chain or around a ring."""
    if not isinstance(names, str) and not pd.api.types.is_list_like(names):
        raise InputError("An order or a cycle is a list of names.")
    typed = [names] if isinstance(names, str) else [str(name) for name in names]
    places = locate(split_lists(typed, objects), objects)
    if closed and places[:1] == places[-1:]:
        places = places[:-1]
    repeated = [objects[place] for place, uses in Counter(places).items() if uses > 1]
    if repeated:
        raise InputError(f"It names {listing(repeated)} more than once.")
    nodes = [(place,) for place in places]
    links = pairwise(nodes + nodes[:1] if closed else nodes)
    return [*((objects[place], (place,)) for place in places), *links]


def _edges(hypothesis: Any, table: ObjectTable) -> list[tuple[Hashable, Hashable]]:
    """Pairs of nodes, in which only a string can name an object."""
    if isinstance(hypothesis, str) and hypothesis.lstrip().startswith(("(", "[")):
        return list(newick_edges(hypothesis))
    if isinstance(hypothesis, Mapping) and [*hypothesis] in (["order"], ["cycle"]):
        ((shape, names),) = hypothesis.items()
        return _in_sequence(names, table.objects, closed=shape == "cycle")
    if hasattr(hypothesis, "adjacency"):
        names = _node_names(hypothesis, table.objects)
        return [(names[a], names[b]) for a, b in [*hypothesis.edges(), *((n, n) for n in names)]]
    hypothesis = as_pandas(hypothesis)
    if isinstance(hypothesis, pd.DataFrame):
        hypothesis = hypothesis.to_numpy()
    if not hasattr(hypothesis, "__len__"):
        raise InputError("Give Newick text, pairs of names, a NetworkX graph, or labels.")
    if not isinstance(hypothesis, Mapping) and any(map(pd.api.types.is_list_like, hypothesis)):
        if not all(pd.api.types.is_list_like(edge) and len(edge) > 1 for edge in hypothesis):
            raise InputError("Each edge must name two nodes.")
        return [(str(edge[0]), str(edge[1])) for edge in hypothesis]
    labels = dict(zip(table.objects, object_labels(hypothesis, table), strict=True))
    unlabelled = [name for name, label in labels.items() if not label]
    if unlabelled:
        raise InputError(f"Every object needs a label, and {listing(unlabelled)} have none.")
    return [(name, (label,)) for name, label in labels.items()]
