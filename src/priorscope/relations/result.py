"""The forms of one relation, ranked and judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.errors import choose
from priorscope.relations.likelihood import Relation
from priorscope.relations.structure import RelationalStructure
from priorscope.relations.wording import finding, standing
from priorscope.results import Result
from priorscope.selection.comparison import HeldOutComparison


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationalDiscovery(Result):
    """The answer, and the top-scoring structure of each form. `result["order"]` picks one of those.

    Attributes
    ----------
    comparison : HeldOutComparison or None
        Each candidate's loss on held-out pairs, the answer first. Results of format 1 have none.
    contests : bool
        Whether the data were judged on who wins, given who meets.
    verdict : str
        "a form fits", "no form fits" (for a plane, a space or free blocks) or "no structure".
    supported : tuple of str
        The answer's form, if it is one. A line counts as a chain, and a circle as a ring.
    p_value : float
        For the best candidate's gain over no structure.
    coordinates : ndarray of shape (N, D) or None
        If the answer is a line, a circle, a plane or a space.
    blocks : ndarray of shape (N,) or None
        Each object's cluster, if the answer is "blocks".
    disagreement : dict
        How far independent searches for each form's top score ended apart, in nats.
    values : ndarray of shape (N, N)
        The links, or the counts if `counts` is set, with NaN for a missing cell.
    """

    kind = "relations"

    values: Floats
    counts: bool
    structures: dict[str, RelationalStructure]
    disagreement: dict[str, float]
    p_value: float
    verdict: str
    supported: tuple[str, ...]
    comparison: HeldOutComparison | None
    contests: bool
    fitted: RelationalStructure | None
    coordinates: Floats | None
    blocks: Integers | None
    predicted: Floats | None
    hypotheses: dict[str, RelationalStructure] = field(default_factory=dict)

    def __getitem__(self, form: str) -> RelationalStructure:
        return choose("form", form, self.structures)

    def __iter__(self) -> Iterator[RelationalStructure]:
        return iter(self.structures.values())

    def __len__(self) -> int:
        return len(self.structures)

    @property
    def best(self) -> RelationalStructure:
        """The highest score, whether or not the data follow its wiring."""
        return next(iter(self))

    @property
    def structure(self) -> RelationalStructure:
        """The answer's structure, fitted under the model that judged it; or else `best`."""
        return self.fitted or self.best

    @property
    def answer(self) -> str | None:
        """A form, "line", "circle", "plane", "space", "blocks" or "nothing"."""
        return self.comparison.answer if self.comparison else None

    @property
    def dimensions(self) -> int | None:
        """The number of columns of `coordinates`."""
        return None if self.coordinates is None else self.coordinates.shape[1]

    @property
    def objects(self) -> tuple[str, ...]:
        return self.best.objects

    def missing_links(self) -> pd.DataFrame:
        """For each missing cell, the probability of a link under the answer, likeliest first.

        For counts it is that of at least one event, and `expected` is the mean count.
        """
        found, names = self.structure, np.array(self.objects, object)
        relation = Relation(self.values, self.counts)
        rows, columns = np.nonzero(relation.missing)
        predicted = self.predicted
        if predicted is None:
            by_block = np.array(relation.predictions(found.labels, found.wired))
            predicted = by_block[:, found.labels[rows], found.labels[columns]]
        frame = pd.DataFrame({"from": names[rows], "to": names[columns]})
        frame["probability"] = predicted[0]
        if self.counts:
            frame["expected"] = predicted[1]
        return frame.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    def plot_matrix(self, form: str | None = None, *, ax: Any = None) -> Any:
        """Draw the data, sorted by the answer or by a form's top score, and return the axes."""
        from priorscope.report.relation_structure import draw_matrix, draw_sorted

        if form is None and self.blocks is not None:
            return draw_sorted(self.values, self.objects, self.blocks, ax=ax)
        return draw_matrix(self.structure if form is None else self[form], self.values, ax)

    def summary(self) -> str:
        return " ".join([finding(self), *(standing(self, name) for name in self.hypotheses)])

    def overview(self) -> pd.DataFrame:
        """The comparison, with each form's top log score."""
        if self.comparison is None:
            return self.to_frame()
        frame = self.comparison.to_frame()
        scores = {found.form.removesuffix("-noself"): found.log_score for found in [*self][::-1]}
        frame["top log score"] = [scores.get(name.removesuffix("-noself")) for name in frame.index]
        return frame

    def to_frame(self) -> pd.DataFrame:
        own = {f"yours: {name}": found for name, found in self.hypotheses.items()}
        rows = {
            name: {
                "clusters": found.size,
                "log score": found.log_score,
                "behind the best": round(self.best.log_score - found.log_score, 3) + 0.0,
                "restarts differ by": self.disagreement.get(name),
                "deviance explained": round(found.deviance_explained, 2),
                "supported": name in self.supported if name in self.structures else None,
            }
            for name, found in {**self.structures, **own}.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("form")

    def to_dict(self) -> dict[str, Any]:
        return {
            # Scripts read this as the kind of data. `storage` takes a result's from its archive.
            "kind": "counts" if self.counts else "links",
            "objects": self.objects,
            "best": self.best.form,
            "verdict": self.verdict,
            "supported": self.supported,
            **(self.comparison.to_dict() if self.comparison else self.structure.retired),
            "contests": self.contests,
            "structure": self.fitted and self.fitted.to_dict(),
            "dimensions": self.dimensions,
            "coordinates": self.coordinates,
            "blocks": self.blocks,
            "p_value": self.p_value,
            "disagreement": self.disagreement,
            "forms": {name: found.to_dict() for name, found in self.structures.items()},
            "hypotheses": {name: found.to_dict() for name, found in self.hypotheses.items()},
            "missing_links": self.missing_links().to_dict("records"),
        }
