"""A finite mixture, and the scores of the sizes that it was chosen from."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.mixtures import em
from priorscope.mixtures.data import Data
from priorscope.mixtures.fitted import FittedMixture
from priorscope.mixtures.missing import by_observed_columns
from priorscope.names import counted

CRITERIA = {"evidence": "evidence", "bic": "BIC", "cv": "cross-validation"}
# Restarts that end within this many nats per row of the best have found the same optimum.
_SAME_OPTIMUM = 0.005


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FiniteClustering(FittedMixture):
    """A mixture fitted by EM. Unless its size was given, a cluster is one or more components.

    Attributes
    ----------
    labels : ndarray of int, shape (rows,)
        Each row's likeliest cluster, from 0, heaviest first.
    membership : ndarray, shape (rows, clusters)
        Each cluster's responsibility for each row.
    responsibilities : ndarray, shape (fitted rows, components)
        The same for each component.
    cluster_of : ndarray of int, shape (components,)
        The cluster that each component belongs to.
    comparison, separated, touching
        As for `Clustering`. A mixture that was held to one component has no verdict.
    criterion : str
        What chose the size.
    candidates : tuple of SizeScores
        The sizes that were tried.
    """

    kind: ClassVar[str] = "finite_mixture"

    responsibilities: Floats
    cluster_of: Integers
    criterion: str
    candidates: tuple[em.SizeScores, ...]

    def log_joint(self, points: Floats) -> Floats:
        return finite_log_joint(self.data, self.responsibilities, self.cluster_of, points)

    def log_predictive(self, points: Floats) -> Floats:
        return np.logaddexp.reduce(self.log_joint(points), axis=1)

    def scores(self) -> pd.DataFrame:
        """Each size's scores, in the table's units, and how EM's restarts differed.

        Returns
        -------
        DataFrame
            Indexed by size. Larger scores are better.
        """
        frame = pd.DataFrame(self.candidates).set_index("size").dropna(axis=1)
        reached = [np.array(each) for each in frame.pop("restarts")]
        frame -= len(self.data.rows) * self.data.log_unit
        margin = _SAME_OPTIMUM * len(self.data.rows)
        frame["restart_spread"] = [np.ptp(each) for each in reached]
        frame["restarts_at_best"] = [np.mean(each > each.max() - margin) for each in reached]
        return frame

    def choices(self) -> dict[str, int]:
        """The size that each criterion prefers.

        Returns
        -------
        dict
            From "evidence", "bic" and, if it was run, "cv" to a size.
        """
        scores = self.scores()
        return {name: int(scores[name].idxmax()) for name in CRITERIA if name in scores}

    def summary(self) -> str:
        found = f"{counted(self.num_clusters, 'cluster')} in {self.extent}"
        if len(self.candidates) == 1:
            verdict = self.separation_finding()
            if self.separated:
                verdict = "The table has separate groups, though their number was not chosen."
            return f"EM fitted {found}. {verdict}".strip()
        size = len(self.cluster_of)
        others = [f"{CRITERIA[c]} {k}" for c, k in self.choices().items() if c != self.criterion]
        sentences = [
            f"EM finds {found}.",
            self.size_finding(),
            self.separation_finding(),
            f"By {CRITERIA[self.criterion]} it takes {counted(size, 'component')} "
            f"(by {', by '.join(others)}).",
        ]
        if size == self.candidates[-1].size:
            sentences.append("That is the largest size tried, so there may be more.")
        return " ".join(filter(None, sentences))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "num_components": len(self.cluster_of),
            "criterion": self.criterion,
            "choices": self.choices(),
            "scores": self.scores().to_dict("index"),
        }


def finite_log_joint(
    data: Data, responsibilities: Floats, cluster_of: Integers, points: Floats
) -> Floats:
    """`em.log_joint`, summed within clusters, for encoded points that may have missing cells."""
    joint = by_observed_columns(
        points,
        lambda seen, cells: em.log_joint(
            data.family.restricted(seen), data.rows[:, seen], responsibilities, cells
        ),
    )
    by_cluster = [joint[:, cluster_of == k] for k in np.unique(cluster_of)]
    return np.column_stack([np.logaddexp.reduce(own, axis=1) for own in by_cluster])
