"""The forms of one relation, ranked and judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import choose
from priorscope.relations.likelihood import Relation
from priorscope.relations.structure import RelationalStructure
from priorscope.relations.wording import finding, standing
from priorscope.results import Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationalDiscovery(Result):
    """The best structure of each form, highest score first. `result["order"]` picks one.

    Attributes
    ----------
    verdict : str
        "a form fits", "no form fits" or "no structure".
    supported : tuple of str
        The forms that can't be told from the best of those that fit; empty unless one does.
    p_value : float
        Against the same pairs, dealt out at random. It is never given as less than 0.001.
    disagreement : dict
        How far independent searches for each form ended apart, in nats.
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
        """The one to show: that of the first supported form, or else `best`."""
        return self[self.supported[0]] if self.supported else self.best

    @property
    def objects(self) -> tuple[str, ...]:
        return self.best.objects

    @property
    def explained(self) -> float:
        """What `structure`'s wiring explains, as a share of what a free wiring could."""
        return self.structure.explained

    def missing_links(self) -> pd.DataFrame:
        """For each missing cell, the probability of a link under `structure`, likeliest first.

        For counts it is that of at least one event, and `expected` is the mean count.
        """
        found, names = self.structure, np.array(self.objects, object)
        rows, columns = np.nonzero(np.isnan(self.values) & ~np.eye(len(names), dtype=bool))
        chance, mean = Relation(self.values, self.counts).predictions(found.labels, found.wired)
        blocks = found.labels[rows], found.labels[columns]
        frame = pd.DataFrame({"from": names[rows], "to": names[columns]})
        frame["probability"] = chance[blocks]
        if self.counts:
            frame["expected"] = mean[blocks]
        return frame.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    def plot_matrix(self, form: str | None = None) -> Any:
        """A Matplotlib figure of the data, sorted by `structure` or by another form's."""
        from priorscope.report.relation_structure import draw_matrix

        return draw_matrix(self.structure if form is None else self[form], self.values)

    def summary(self) -> str:
        return " ".join([finding(self), *(standing(self, name) for name in self.hypotheses)])

    def to_frame(self) -> pd.DataFrame:
        own = {f"yours: {name}": found for name, found in self.hypotheses.items()}
        rows = {
            name: {
                "clusters": found.size,
                "log score": found.log_score,
                "behind the best": round(self.best.log_score - found.log_score, 3) + 0.0,
                "restarts differ by": self.disagreement.get(name),
                "explained": round(found.explained, 2),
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
            "explained": self.explained,
            "p_value": self.p_value,
            "disagreement": self.disagreement,
            "forms": {name: found.to_dict() for name, found in self.structures.items()},
            "hypotheses": {name: found.to_dict() for name, found in self.hypotheses.items()},
            "missing_links": self.missing_links().to_dict("records"),
        }
