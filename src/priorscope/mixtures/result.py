"""A fitted infinite mixture."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.mixtures import consensus, predictive
from priorscope.mixtures.chain import State
from priorscope.mixtures.fitted import FittedMixture
from priorscope.mixtures.posterior import Posterior
from priorscope.mixtures.sensitivity import Variant
from priorscope.names import counted, locate
from priorscope.selection.comparison import NOTHING

_MOST_COCLUSTERED = 10_000
# A rerun that matches the reported partition this well has found the same structure.
_SAME_STRUCTURE = 0.8


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Clustering(FittedMixture):
    """The clusters that an infinite mixture found. A cluster is one or more of its components.

    Attributes
    ----------
    labels : ndarray of int, shape (rows,)
        Clusters from 0, largest first. Stray rows have the label `num_clusters`.
    membership : ndarray, shape (rows, labels)
        The share of draws that give each row each label.
    comparison : HeldOutComparison or None
        Groups against one group, on held-out cases. None in a result that was saved without it.
    separated : bool or None
        Whether the comparison's answer is "groups". If not, there is one cluster.
    touching : tuple of (int, int)
        Pairs of clusters with only a faint valley between them.
    num_strays : int
        Rows that lie outside every cluster, alone or a few together.
    components : ndarray of int, shape (fitted rows,)
        The summary partition before merging, which labels new rows.
    drawn_counts : ndarray of int, shape (draws,)
        The number of clusters in some of the draws.
    posterior : Posterior
        The draws of the components, and the chains' traces.
    prior, concentration
        The hyperparameters' geometric means.
    variants : tuple of Variant
        The reruns under other priors.
    """

    kind: ClassVar[str] = "cluster"

    posterior: Posterior
    prior: Floats
    concentration: float
    variants: tuple[Variant, ...] = ()
    num_strays: int = 0
    components: Integers
    drawn_counts: Integers

    @property
    def num_clusters(self) -> int:
        return self.membership.shape[1] - (self.num_strays > 0)

    @property
    def num_components(self) -> int:
        return int(self.components.max()) + 1

    def log_joint(self, points: Floats) -> Floats:
        labels = self.labels[self.data.fitted]
        state = State(self.components, self.prior, self.concentration, self.posterior.mean_shape)
        return predictive.log_joint_by_label(
            self.data.family, self.data.rows, state, labels, points
        )

    def log_predictive(self, points: Floats) -> Floats:
        draws = self.posterior.draws
        return predictive.log_predictive(self.data.family, self.data.rows, draws, points)

    def num_clusters_posterior(self) -> pd.Series:
        """The probability of each number of clusters, given the verdict and without stray rows.

        Returns
        -------
        Series
            Indexed by the number.
        """
        return _shares(self.drawn_counts, "clusters")

    def num_components_posterior(self) -> pd.Series:
        """The probability of each number of components, passing ones of a row or two included.

        Returns
        -------
        Series
            Indexed by the number.
        """
        return _shares(self.posterior.cluster_counts.ravel(), "components")

    def num_clusters_interval(self) -> tuple[int, int]:
        """A range that holds `num_clusters` and the count in at least nine of ten draws.

        Returns
        -------
        low, high : int
        """
        low = np.quantile(self.drawn_counts, 0.05, method="higher")
        high = np.quantile(self.drawn_counts, 0.95, method="lower")
        return min(int(low), self.num_clusters), max(int(high), self.num_clusters)

    def coclustering(self, rows: Sequence[Any] | None = None) -> pd.DataFrame:
        """The probability that each two rows share a component.

        Parameters
        ----------
        rows : sequence of names, optional
            By default, all the fitted rows.

        Returns
        -------
        DataFrame, shape (rows, rows)
        """
        names = np.array(self.data.row_names, dtype=object)[self.data.fitted]
        places = np.arange(len(names))
        if rows is not None:
            places = places[locate(rows, list(map(str, names)), "fitted row")]
        if len(places) > _MOST_COCLUSTERED:
            raise InputError(
                f"Co-clustering takes at most {_MOST_COCLUSTERED:,} rows, not {len(places):,}. "
                "Name the ones that you want, with rows=."
            )
        shares = consensus.coclustering(self.posterior.partitions[:, places])
        index = pd.Index(names[places].tolist(), name="row")
        return pd.DataFrame(shares, index=index, columns=index)

    def hyperparameters(self) -> pd.DataFrame:
        """The posterior of each named hyperparameter.

        Returns
        -------
        DataFrame
            The `median`, and the `low` and `high` ends of a 90% interval.
        """
        names = list(self.data.family.hyperpriors)
        draws = np.c_[self.posterior.concentrations, self.posterior.priors[:, : len(names)]]
        return pd.DataFrame(
            np.quantile(draws, [0.5, 0.05, 0.95], axis=0).T,
            index=pd.Index(["concentration", *names], name="hyperparameter"),
            columns=["median", "low", "high"],
        )

    def sensitivity(self) -> pd.DataFrame:
        """What the reruns under other priors found.

        Returns
        -------
        DataFrame
            A row for each rerun, with the fields of `Variant`.
        """
        if not self.variants:
            raise InputError("The prior was not varied. Fit with sensitivity=True.")
        return pd.DataFrame(self.variants)

    def sensitivity_finding(self) -> str:
        """In a sentence; empty if the prior was not varied, or there are no groups to upset."""
        if not self.variants or self.answer == NOTHING:
            return ""
        counts = [self.num_clusters, *(variant.num_clusters for variant in self.variants)]
        upset = {v.parameter: None for v in self.variants if v.rand_index < _SAME_STRUCTURE}
        if upset:
            return (
                f"The partition depends on the prior's {' and '.join(upset)}: tenfold changes give "
                f"{_span(min(counts), max(counts))} clusters."
            )
        return (
            "Tenfold changes to the prior leave the partition much the same, with "
            f"{_span(min(counts), max(counts))} cluster{'s' * (max(counts) > 1)}."
        )

    def summary(self) -> str:
        strays = f" and {counted(self.num_strays, 'stray row')}" if self.num_strays else ""
        found = counted(self.num_clusters, "cluster")
        draws = f"Nine in ten draws from the posterior have {_span(*self.num_clusters_interval())}."
        sentences = [
            f"Found {found}{strays} in {self.extent}.",
            self.size_finding(),
            self.separation_finding(),
            "" if self.answer == NOTHING else draws,
            self.sensitivity_finding(),
            "" if self.posterior.converged else "The chains have not been shown to agree.",
        ]
        return " ".join(filter(None, sentences))

    def to_dict(self) -> dict[str, Any]:
        posterior = self.posterior
        return super().to_dict() | {
            "shared_shape": posterior.shapes is not None,
            "num_strays": self.num_strays,
            "num_clusters_posterior": self.num_clusters_posterior().to_dict(),
            "num_clusters_interval": self.num_clusters_interval(),
            "num_components": self.num_components,
            "num_components_posterior": self.num_components_posterior().to_dict(),
            "hyperparameters": self.hyperparameters().to_dict("index"),
            "sensitivity": [asdict(variant) for variant in self.variants],
            "diagnostics": {
                "converged": posterior.converged,
                "sweeps": posterior.cluster_counts.shape[1],
                "chain_likeness": posterior.chain_likeness,
                "chain_clusters": posterior.chain_clusters,
                **posterior.agreement,
            },
        }


def _shares(counts: Integers, name: str) -> pd.Series:
    shares = pd.Series(counts, name=name).value_counts(normalize=True)
    return shares.sort_index().rename("probability")


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low} to {high}"
