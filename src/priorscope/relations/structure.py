"""One structure of a relation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import xlogy

from priorscope.arrays import Flags, Floats, Integers
from priorscope.names import counted
from priorscope.relations.likelihood import Relation
from priorscope.relations.search import Found
from priorscope.relations.table import FORMS, Form
from priorscope.relations.wiring import links_of, rooted_at_hub, wiring
from priorscope.results import freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationalStructure:
    """Objects in clusters, and the clusters between which links are expected.

    Attributes
    ----------
    labels : ndarray of shape (N,)
        Each object's cluster. Clusters are numbered from 0 along an order, a chain or a ring, and
        from the root of a hierarchy down. An undirected one is rooted at its most linked cluster.
    parent : ndarray of shape (K,)
        The cluster above each one, or before it; −1 for the first.
    log_score : float
        The log probability of the data and the structure, given the form.
    deviance_explained : float
        The share of the deviance that is removed by giving wired cells a rate of their own.
    p_value : float or None
        For a hypothesis, the share of shuffles of the objects that score as well.
    """

    form: str
    objects: tuple[str, ...]
    labels: Integers
    parent: Integers
    log_score: float
    deviance_explained: float
    p_value: float | None = None
    retired: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __repr__(self) -> str:
        return f"<{self.form} of size {self.size}, log score {self.log_score:.2f}>"

    @property
    def size(self) -> int:
        """The number of clusters."""
        return len(self.parent)

    @property
    def wired(self) -> Flags:
        """Whether links are expected from each cluster to each, (K, K)."""
        return wiring(FORMS[self.form].rule, self.parent)

    @property
    def links(self) -> Integers:
        """Each linked pair of different clusters once, (E, 2), from first to second."""
        return links_of(FORMS[self.form].rule, self.parent)

    @property
    def directed(self) -> bool:
        return FORMS[self.form].rule.directed

    @property
    def clusters(self) -> tuple[tuple[str, ...], ...]:
        """The objects in each cluster."""
        members = (np.flatnonzero(self.labels == cluster) for cluster in range(self.size))
        return tuple(tuple(self.objects[i] for i in own) for own in members)

    @property
    def description(self) -> str:
        """Such as "a directed ring of 7 clusters"."""
        form = FORMS[self.form]
        apart = "" if form.rule.within else ", with no links expected within a cluster"
        return f"{form.noun} of {counted(self.size, 'cluster')}{apart}"

    def expected(self) -> Flags:
        """Whether a link is expected from each object to each other, (N, N)."""
        return self.wired[np.ix_(self.labels, self.labels)] & ~np.eye(len(self.labels), dtype=bool)

    def to_dict(self) -> dict[str, Any]:
        """The keys of `result.json`."""
        keys = ["form", "log_score", "size", "labels", "links", "deviance_explained"]
        tested = {} if self.p_value is None else {"p_value": self.p_value}
        return {key: getattr(self, key) for key in keys} | tested | self.retired

    def to_networkx(self) -> Any:
        """A NetworkX graph, directed if the form is, that joins each object to its cluster."""
        from priorscope.relations.export import to_networkx

        return to_networkx(self)

    def to_graphml(self) -> str:
        """`to_networkx` as GraphML text."""
        from priorscope.graphs.graphml import as_graphml

        return as_graphml(self.to_networkx())

    def plot(self, ax: Any = None) -> Any:
        """Draw the clusters and their arrows on Matplotlib axes, and return those."""
        from priorscope.report.relation_structure import structure_picture

        return structure_picture(self, ax=ax).axes


def log_score(relation: Relation, form: Form, found: Found) -> float:
    """The exact score, computed afresh."""
    likelihood = relation.log_likelihood(found.labels, wiring(form.rule, found.parent))
    return float(likelihood + form.log_prior(len(relation))[len(found.parent)])


def describe(
    relation: Relation, objects: tuple[str, ...], form: Form, found: Found
) -> RelationalStructure:
    found = Found(found.log_score, *rooted_at_hub(form.rule, found.labels, found.parent))
    expected = wiring(form.rule, found.parent)[np.ix_(found.labels, found.labels)]
    return RelationalStructure(
        form=form.name,
        objects=objects,
        labels=found.labels,
        parent=found.parent,
        log_score=log_score(relation, form, found),
        deviance_explained=_deviance_explained(relation, expected),
    )


def _deviance_explained(relation: Relation, expected: Flags) -> float:
    """The share of one rate's deviance that two remove; 0 if the wired rate is the lower."""
    values, wired = relation.values[relation.seen], expected[relation.seen]
    if wired.all() or not wired.any() or values[wired].mean() <= values.mean():
        return 0.0

    def fitted(rates: Floats | float) -> float:
        absent = 0 if relation.counts else xlogy(1 - values, 1 - rates)
        return float((xlogy(values, rates) + absent).sum())

    one = fitted(values.mean())
    two = fitted(np.where(wired, values[wired].mean(), values[~wired].mean()))
    return (two - one) / (fitted(values) - one)
