"""How one learner fared on every data set of a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from priorscope.arrays import Flags, Floats, Integers
from priorscope.measure.verdict import Bias
from priorscope.numerics.statistics import Mean, Row, lower_median
from priorscope.priors.wishart import MAX_DOF
from priorscope.results import freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """Arrays are (data priors, data sets, ...), with NaN where the learner diverged.

    `truth_distances` and `estimate_distances` (one for each inference prior) are the least over
    training. `final_distances` are shape distances from the last covariance to each estimate, and
    `implied_distance` is that to the Wishart mode with `implied_dof`. `curves` hold the distance
    from the truth at each of `epochs`. `ridges` were added to both sides of each distance.
    `bias` is measured on generated probes of the study's size.
    """

    title: str
    priors: tuple[str, ...]
    num_objects: int
    diverged: Flags
    unconverged: Flags
    ridges: Floats
    truth_distances: Floats
    best_epoch: Floats
    estimate_distances: Floats
    final_distances: Floats
    implied_dof: Floats
    implied_distance: Floats
    epochs: Integers
    curves: Floats
    bias: Bias | None  # None only if it was saved before bias was measured.

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @cached_property
    def truth_row(self) -> Row:
        """Row 2 of Table 1: each prior's own data sets."""
        means = map(Mean.of, self.truth_distances)
        return Row.independent(dict(zip(self.priors, means, strict=True)))

    @cached_property
    def estimate_row(self) -> Row:
        """Row 3 of Table 1: each prior's estimates from all data sets."""
        return Row.paired(self.by_inference_prior(self.estimate_distances))

    def by_inference_prior(self, distances: Floats) -> dict[str, Floats]:
        return {name: distances[..., index] for index, name in enumerate(self.priors)}

    def wishart_dof(self, data_prior: str | None = None) -> float | None:
        """The median implied degrees of freedom; None if that lies at a limit of the search."""
        median = lower_median(self._of(self.implied_dof, data_prior))
        return median if self.num_objects < median < MAX_DOF else None

    def wishart_distance(self, data_prior: str | None = None) -> float:
        """The median shape distance that those degrees of freedom leave unexplained."""
        return lower_median(self._of(self.implied_distance, data_prior))

    def _of(self, values: Floats, data_prior: str | None) -> Floats:
        return values if data_prior is None else values[self.priors.index(data_prior)]


def crossed_means(priors: Sequence[str], distances: Floats) -> dict[str, dict[str, Any]]:
    """Data prior → inference prior → mean, from (data priors, data sets, inference priors)."""
    return {
        source: {name: Mean.of(column).value for name, column in zip(priors, rows.T, strict=True)}
        for source, rows in zip(priors, distances, strict=True)
    }
