"""A fitted infinite mixture."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.mixtures import consensus, predictive
from priorscope.mixtures.chain import State
from priorscope.mixtures.fitted import FittedMixture
from priorscope.mixtures.posterior import Posterior
from priorscope.mixtures.sensitivity import Variant
from priorscope.names import counted, locate

_MOST_COCLUSTERED = 10_000
# A rerun that matches the reported partition this well has found the same structure.
_SAME_STRUCTURE = 0.8


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Clustering(FittedMixture):
    """`labels`, `prior` and `concentration` summarise the draws in `posterior`."""

    kind: ClassVar[str] = "cluster"

    posterior: Posterior
    prior: Floats
    concentration: float
    variants: tuple[Variant, ...] = ()

    def log_joint(self, points: Floats) -> Floats:
        state = State(self.labels[self.data.complete], self.prior, self.concentration)
        return predictive.log_joint(self.data.family, self.data.rows, state, points)[:, :-1]

    def log_predictive(self, points: Floats) -> Floats:
        draws = self.posterior.draws
        return predictive.log_predictive(self.data.family, self.data.rows, draws, points)

    def num_clusters_posterior(self) -> pd.Series:
        """The probability of each number of clusters, passing ones of a row or two included."""
        counts = pd.Series(self.posterior.cluster_counts.ravel(), name="clusters")
        return counts.value_counts(normalize=True).sort_index().rename("probability")

    def coclustering(self, rows: Sequence[Any] | None = None) -> pd.DataFrame:
        """The probability that each two rows share a cluster: all fitted rows, or the named."""
        names = np.array(self.data.row_names, dtype=object)[self.data.complete]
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
        """The median and 90% interval of each named hyperparameter."""
        names = list(self.data.family.hyperpriors)
        draws = np.c_[self.posterior.concentrations, self.posterior.priors[:, : len(names)]]
        return pd.DataFrame(
            np.quantile(draws, [0.5, 0.05, 0.95], axis=0).T,
            index=pd.Index(["concentration", *names], name="hyperparameter"),
            columns=["median", "low", "high"],
        )

    def sensitivity(self) -> pd.DataFrame:
        """What the reruns under other priors found."""
        if not self.variants:
            raise InputError("The prior was not varied. Fit with sensitivity=True.")
        return pd.DataFrame(self.variants)

    def sensitivity_finding(self) -> str:
        """In a sentence; empty if the prior was not varied."""
        if not self.variants:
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
        low, high = np.quantile(self.posterior.cluster_counts, [0.05, 0.95], method="nearest")
        sentences = [
            f"Found {counted(self.num_clusters, 'cluster')} in {counted(len(self.labels), 'row')}.",
            f"Nine in ten draws from the posterior have {_span(low, high)}"
            + (", counting clusters that come and go." if high > self.num_clusters else "."),
            self.sensitivity_finding(),
            "" if self.posterior.converged else "The chains have not been shown to agree.",
        ]
        return " ".join(filter(None, sentences))

    def to_dict(self) -> dict[str, Any]:
        posterior = self.posterior
        return super().to_dict() | {
            "num_clusters_posterior": self.num_clusters_posterior().to_dict(),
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


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low} to {high}"
