"""Scoring a user's own structure, and testing it against the objects shuffled."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Integers
from priorscope.errors import InputError, choose
from priorscope.names import listing, locate, matches
from priorscope.relations.likelihood import Relation
from priorscope.relations.recognition import Pair, as_form
from priorscope.relations.search import Found
from priorscope.relations.structure import RelationalStructure, describe, log_score
from priorscope.relations.table import FORMS, Form
from priorscope.relations.wiring import wiring
from priorscope.tables.relations import as_relation

Reading = tuple[Form, Found]

_KEYS = {"labels", "links"}
_SHAPES = (
    "Give the objects in order, a group or a rank for each, a NetworkX graph, or a mapping with "
    "`labels`, `links` or both."
)


def score_structure(
    data: Any,
    form: str,
    labels: Sequence[Hashable] | Mapping[str, Hashable],
    links: Iterable[Pair] | None = None,
    *,
    kind: str | None = None,
) -> float:
    """The log score of one structure (Kemp and Tenenbaum, 2008), with no search.

    Parameters
    ----------
    data : table, DataFrame, array or NetworkX graph
        As for `discover_relations`.
    form : str
        One of `FORM_NAMES`.
    labels : sequence or mapping
        Each object's cluster, in the objects' order or by their names.
    links : iterable of pairs, optional
        Linked clusters, from first to second. An order needs only its successive pairs. By
        default, clusters that are numbered follow each other.
    kind : {"links", "counts"}, optional
        By default, links if no value is above 1.

    Returns
    -------
    float
        The log probability of the data and the structure, given the form.

    Examples
    --------
    >>> from priorscope.relations import score_structure
    >>> wins = [[0, 5, 7], [1, 0, 6], [0, 0, 0]]
    >>> score_structure(wins, "order", [0, 1, 2]) > score_structure(wins, "order", [2, 1, 0])
    True
    """
    table = as_relation(data, kind=kind)
    (reading,) = readings({"form": form, "labels": labels, "links": links}, table.objects)
    return log_score(Relation.of(table), *reading)


def readings(hypothesis: Any, objects: Sequence[str]) -> list[Reading]:
    """A hypothesis as a structure of each form that it is, or of the form that it names."""
    parts = _parts(hypothesis, objects)
    groups, links = parts["labels"], parts.get("links")
    labels, names = pd.factorize(pd.Series(groups, dtype=object))
    if len(labels) != len(objects):
        raise InputError(f"There are {len(labels)} labels for {len(objects)} objects.")
    unlabelled = [name for name, own in zip(objects, groups, strict=True) if _is_blank(own)]
    if unlabelled:
        raise InputError(
            f"Every object needs a place, and there is none for {listing(unlabelled)}."
        )
    number = {name: place for place, name in enumerate(names)}
    ranks = pd.to_numeric(pd.Series(names), errors="coerce")
    ranked = links is None and ranks.notna().all()
    if ranked:
        order = np.argsort(ranks.to_numpy())
        pairs = list(zip(order[:-1].tolist(), order[1:].tolist(), strict=True))
    else:
        links = _pairs(() if links is None else links)
        unknown = [end for pair in links for end in pair if end not in number]
        if unknown:
            raise InputError(f"No object is in the linked clusters {listing(set(unknown))}.")
        pairs = [(number[a], number[b]) for a, b in links if a != b]

    named = parts.get("form")
    forms = FORMS.values() if named is None else [choose("form", named, FORMS)]
    found = [(form, as_form(form.rule, len(names), pairs, open_line=ranked)) for form in forms]
    kept = [(form, Found(0.0, own[0][labels], own[1])) for form, own in found if own]
    if kept:
        return kept
    raise InputError(
        f"These links don't make {FORMS[named].noun if named in FORMS else 'any of the forms'}: "
        "they must join all the clusters in one line, ring or tree, or join none of them."
    )


def tested(
    options: list[Reading],
    relation: Relation,
    objects: tuple[str, ...],
    rng: np.random.Generator,
) -> RelationalStructure:
    """The best reading, among those that the data follow if any do, with its `p_value`.

    Each shuffle also takes its best reading, so that having a choice is no advantage.
    """
    scored = [describe(relation, objects, form, found) for form, found in options]
    chosen = max(scored, key=lambda own: (own.deviance_explained > 0, own.log_score))
    wirings = np.array([_renumbered(form, found, chosen.labels) for form, found in options])
    priors = np.array([form.log_prior(len(objects))[chosen.size] for form, _ in options])
    num_shuffles = 999 if len(objects) <= 100 else 199
    shuffles = (rng.permutation(chosen.labels) for _ in range(num_shuffles))
    scores = np.array([max(relation.log_likelihood(own, wirings) + priors) for own in shuffles])
    as_good = int((scores >= chosen.log_score - 1e-6).sum())
    return replace(chosen, p_value=(1 + as_good) / (1 + len(scores)))


def _renumbered(form: Form, found: Found, labels: Integers) -> np.ndarray:
    """A reading's wiring, with its clusters numbered as in `labels`."""
    own = found.labels[np.unique(labels, return_index=True)[1]]
    return wiring(form.rule, found.parent)[np.ix_(own, own)]


def _parts(hypothesis: Any, objects: Sequence[str]) -> dict[str, Any]:
    """Any hypothesis as `labels` in the objects' order, with its `links` and `form` if given."""
    if isinstance(hypothesis, RelationalStructure):
        by_name = dict(zip(hypothesis.objects, hypothesis.labels.tolist(), strict=True))
        hypothesis = hypothesis.to_dict() | {"labels": by_name}
    elif hasattr(hypothesis, "adjacency"):
        hypothesis = {"links": list(hypothesis.edges()), "form": hypothesis.graph.get("form")}
    if isinstance(hypothesis, str) or not isinstance(hypothesis, Iterable):
        raise InputError(_SHAPES)
    if not isinstance(hypothesis, Mapping | pd.Series):
        groups = [own if pd.api.types.is_list_like(own) else [own] for own in hypothesis]
        listed = [(str(name), rank) for rank, group in enumerate(groups) for name in group]
        if len(dict(listed)) < len(listed):
            raise InputError(
                "An order names each object once. Give links as {'links': ...}, and a label for "
                "each object as {'labels': ...}."
            )
        hypothesis = {"labels": dict(listed)}
    elif not any(pd.api.types.is_list_like(hypothesis.get(key)) for key in _KEYS):
        hypothesis = {"labels": hypothesis}
    parts = dict(hypothesis)
    labels = parts.get("labels")
    if labels is None:
        return parts | _of_links(_pairs(parts["links"]), objects)
    if isinstance(labels, pd.Series) and not isinstance(labels.index, pd.RangeIndex):
        labels = labels.to_dict()
    if isinstance(labels, Mapping):
        given = dict(zip(locate(list(labels), objects), labels.values(), strict=True))
        labels = [given.get(place) for place in range(len(objects))]
    if any(map(pd.api.types.is_list_like, labels)):
        raise InputError(_SHAPES)
    return parts | {"labels": list(labels)}


def _of_links(pairs: list[Pair], objects: Sequence[str]) -> dict[str, Any]:
    """A node that is no object is a cluster, and holds the objects that are joined to it."""
    nodes = list(dict.fromkeys(end for pair in pairs for end in pair))
    found = matches([str(node) for node in nodes], objects)
    place = {node: own[0] for node, own in zip(nodes, found, strict=True) if own}
    home: dict[Hashable, Hashable] = {node: node for node in place}
    for pair in pairs:
        for end, other in (pair, pair[::-1]):
            if end in place and other not in place:
                home[end] = other
    labels = {place[node]: own for node, own in home.items()}
    links = [(home.get(a, a), home.get(b, b)) for a, b in pairs]
    return {"labels": [labels.get(at) for at in range(len(objects))], "links": links}


def _pairs(links: Iterable[Any]) -> list[Pair]:
    pairs = [tuple(link) if pd.api.types.is_list_like(link) else () for link in links]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("Each link must name two ends.")
    return [(first, second) for first, second in pairs]


def _is_blank(label: Any) -> bool:
    return bool(pd.isna(label)) or label == ""
