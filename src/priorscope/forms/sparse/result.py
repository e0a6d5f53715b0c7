"""The sparse graph of one data set."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.forms.result import DECISIVE_NATS
from priorscope.forms.sparse.check import Check
from priorscope.forms.sparse.graph import GRAPH
from priorscope.forms.structure import Structure
from priorscope.names import listing
from priorscope.results import NO_STRUCTURE, Result
from priorscope.selection.comparison import NOTHING, HeldOutComparison
from priorscope.selection.wording import p_words

STRUCTURE = "structure"


@dataclass(frozen=True, kw_only=True, eq=False)
class AtCost:
    """The best graph found at one cost of an edge. Its `log_score` is the score at that cost."""

    edge_cost: float
    log_likelihood: float
    structure: Structure

    @property
    def num_links(self) -> int:
        """The edges between clusters."""
        return len(self.structure.edges) - len(self.structure.objects)

    @property
    def description(self) -> str:
        """Such as "a graph of 17 clusters and 18 links"."""
        count = self.num_links
        return f"{self.structure.description} and {count or 'no'} link{'' if count == 1 else 's'}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SparseGraph(Result):
    """A graph of no fixed form, and whether the data support any.

    Attributes
    ----------
    edge_cost : float
        The nats charged for each edge.
    path : tuple of AtCost
        The best graph at this cost and at others, the cheapest first.
    check : Check or None
        The evidence for structure, unless that was not checked.
    disagreement : float
        How far independent searches ended apart, in nats.
    labels : tuple of str or None
        What pictures are coloured by.
    """

    kind = "graph"

    edge_cost: float
    path: tuple[AtCost, ...]
    check: Check | None = None
    disagreement: float = 0.0
    labels: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.verdict == NO_STRUCTURE:
            for step in self.path:
                step.structure.record_verdict(())

    @property
    def chosen(self) -> AtCost:
        """The step of `path` at `edge_cost`."""
        return next(step for step in self.path if step.edge_cost == self.edge_cost)

    @property
    def structure(self) -> Structure:
        """The graph, with its lengths and covariance."""
        return self.chosen.structure

    @property
    def objects(self) -> tuple[str, ...]:
        return self.structure.objects

    @property
    def score(self) -> float:
        """The log likelihood, less the edges' cost. It can't be compared with a form's score."""
        return self.structure.log_score

    @property
    def sigma(self) -> float:
        return self.structure.sigma

    @property
    def edges(self) -> Integers:
        """Pairs of nodes, (E, 2). Nodes 0 to n − 1 are the objects, whose edges come first."""
        return self.structure.edges

    @property
    def lengths(self) -> Floats:
        return self.structure.lengths

    @property
    def covariance(self) -> Floats:
        """The objects' covariance, (N, N), on the standardised scale."""
        return self.structure.covariance

    @property
    def verdict(self) -> str | None:
        """Either "structure" or "no structure", or None if that was not checked."""
        if self.check is None:
            return None
        return STRUCTURE if self.check.structured else NO_STRUCTURE

    @property
    def answer(self) -> str | None:
        """Either "graph" or "nothing", or None if that was not checked."""
        if self.check is None:
            return None
        return GRAPH if self.check.structured else NOTHING

    @property
    def comparison(self) -> HeldOutComparison | None:
        """The held-out losses of the graph and of no structure, with the answer first."""
        return self.check.comparison if self.check else None

    def to_networkx(self) -> Any:
        """A NetworkX graph whose objects go by their names, with each edge's length and weight."""
        return self.structure.to_networkx()

    def to_graphml(self) -> str:
        """`to_networkx` as GraphML text."""
        return self.structure.to_graphml()

    def summary(self) -> str:
        check, subject = self.check, f"{len(self.objects)} objects"
        graph = f"{self.edge_cost:g} nats an edge, the best found is {self.chosen.description}"
        doubt = ""
        if self.disagreement > DECISIVE_NATS:
            doubt = (
                f" Independent searches ended {self.disagreement:,.1f} nats apart, so a better "
                "graph may exist."
            )
        if check is None:
            return (
                f"Structure was not checked, and even noise has a best graph. For these {subject}, "
                f"at {graph}.{doubt}"
            )
        if not check.structured:
            return f"These {subject} show no structure: {_evidence(check)}."
        return (
            f"These {subject} are related: {_evidence(check)}. At {graph}, which explains "
            f"{check.explained:.0%} of the variance in similarity.{doubt}"
        )

    def to_frame(self) -> pd.DataFrame:
        """Each object's cluster, numbered from 1, and the length of its edge."""
        count = len(self.objects)
        columns = {"cluster": self.edges[:count, 1] - count + 1, "length": self.lengths[:count]}
        return pd.DataFrame(columns, index=pd.Index(self.objects, name="object"))

    def links(self) -> pd.DataFrame:
        """The edges between clusters, and their lengths."""
        count = len(self.objects)
        ends = pd.DataFrame(self.edges[count:] - count + 1, columns=["cluster", "other cluster"])
        return ends.assign(length=self.lengths[count:])

    def overview(self) -> pd.DataFrame:
        return self.comparison.to_frame() if self.comparison else self.clusters()

    def clusters(self) -> pd.DataFrame:
        """Each cluster's objects and neighbours."""
        clusters, ends = self.to_frame()["cluster"], self.edges[len(self.objects) :]
        ends = ends - len(self.objects) + 1
        rows = {
            cluster: {
                "objects": listing(members.index, 12),
                "linked to": ", ".join(map(str, sorted(ends[:, ::-1][ends == cluster]))),
            }
            for cluster, members in clusters.groupby(clusters)
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cluster")

    def to_dict(self) -> dict[str, Any]:
        return {
            "objects": self.objects,
            "verdict": self.verdict,
            "answer": self.answer,
            **(self.comparison.to_dict() if self.comparison else {"comparison": None}),
            **_graph_keys(self.chosen),
            "disagreement": self.disagreement,
            "identical": [[self.objects[i] for i in group] for group in self.structure.identical],
            "check": self.check and _check_keys(self.check),
            "path": [_graph_keys(step) for step in self.path],
        }


def _check_keys(check: Check) -> dict[str, Any]:
    return {"structured": check.structured, "explained": check.explained, **check.retired}


def _graph_keys(step: AtCost) -> dict[str, Any]:
    return {
        "edge_cost": step.edge_cost,
        "score": step.structure.log_score,
        "log_likelihood": step.log_likelihood,
        "sigma": step.structure.sigma,
        "size": step.structure.size,
        "edges": step.structure.to_dict()["edges"],
    }


def _evidence(check: Check) -> str:
    if check.comparison is None:
        return "that was an earlier release's verdict"
    verb = "predicts" if check.structured else "does not predict"
    return (
        f"a sparse graph {verb} held-out {check.comparison.unit}s clearly better than unrelated "
        f"objects do ({p_words(check.comparison.p_value)})"
    )
