"""One structure with fitted lengths."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.results import freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Structure:
    """A graph over objects, and how well it accounts for the data.

    Nodes 0 to n − 1 are the objects, and the rest are cluster nodes. Row i < n of `edges` is
    (i, the node that object i hangs from); later rows join cluster nodes. The cluster nodes of a
    chain or ring are numbered along it. A grid or cylinder has `shape` (rows, columns), its node
    at row r and column c is n + r·columns + c, and a cylinder's rows are the cycles.

    `log_score` is `log_evidence`, the integral over lengths, plus the log prior of the structure.
    Each group in `identical` was fitted as one object. Its members share a node and a length.
    """

    form: str
    objects: tuple[str, ...]
    edges: Integers
    lengths: Floats
    sigma: float
    covariance: Floats
    size: int
    log_score: float
    log_evidence: float | None = None
    shape: tuple[int, int] | None = None
    identical: tuple[tuple[int, ...], ...] = ()
    # The forms that the data support, if that was checked. It is the finding of the result that
    # holds this structure, so that result sets it, and it is not saved twice.
    supported_forms: ClassVar[tuple[str, ...] | None] = None
    # Likewise the bootstrap's support for links, by their two nodes, if this is the answer.
    support: ClassVar[Mapping[frozenset[int], float]] = {}

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __repr__(self) -> str:
        return f"<{self.form} of size {self.size}, log score {self.log_score:.2f}>"

    @property
    def clusters(self) -> dict[str, int]:
        """The node that each object hangs from."""
        return dict(zip(self.objects, self.edges[:, 1].tolist(), strict=False))

    @property
    def description(self) -> str:
        """Such as "a tree of 18 clusters"."""
        if self.shape is not None:
            return f"a {self.form} of {self.shape[0]} × {self.shape[1]} nodes"
        return f"a {self.form} of {self.size} cluster{'' if self.size == 1 else 's'}"

    def record_verdict(self, supported_forms: tuple[str, ...]) -> None:
        """Carry its result's verdict, so that predictions from the structure alone can heed it."""
        object.__setattr__(self, "supported_forms", supported_forms)

    def record_support(self, links: Mapping[tuple[int, ...], float]) -> None:
        """Carry its result's bootstrap, so that its figure and its exports can show it."""
        object.__setattr__(self, "support", {frozenset(ends): s for ends, s in links.items()})

    def is_same_graph(self, other: "Structure") -> bool:
        """Whether two fits differ only in name, as a chain and a one-row grid do."""
        alike = np.allclose(self.covariance, other.covariance, rtol=0, atol=1e-4)
        return alike and len(self.edges) == len(other.edges)

    def to_dict(self) -> dict[str, Any]:
        """The keys of `result.json`, with each edge as [node, node, length]."""
        edges = zip(self.edges.tolist(), self.lengths.tolist(), strict=True)
        keys = ("form", "log_score", "log_evidence", "size", "shape", "sigma")
        return {key: getattr(self, key) for key in keys} | {
            "edges": [[*ends, length] for ends, length in edges]
        }

    def to_networkx(self) -> Any:
        """A NetworkX graph of the objects, by name, and of "cluster 1" and so on. Nodes have a
        `kind` and perhaps `identical_to`, and edges a `length`, a `weight` and any `support`."""
        from priorscope.forms.export import to_networkx

        return to_networkx(self, self.support)

    def to_graphml(self) -> str:
        """The same graph as GraphML text."""
        from priorscope.graphs.graphml import as_graphml

        return as_graphml(self.to_networkx())

    def to_newick(self) -> str:
        """Newick text, for a structure with no cycle. After a bootstrap, an inner node's label is
        the support for the branch above it, in per cent."""
        from priorscope.forms.export import to_newick

        return to_newick(self, self.support)

    def plot(self, labels: Any = None, *, ax: Any = None) -> Any:
        """Draw it on the Matplotlib axes `ax`, or on new ones, and return them. `labels` colour
        the objects: one for each, or a mapping from names. Fractions, or more than eight numbers,
        get a colour scale."""
        from priorscope.report.structure import structure_picture

        return structure_picture(self, labels=labels, ax=ax).axes
