"""The verdict and its answer, as results keep them."""

from dataclasses import dataclass, field
from typing import Any

from priorscope.arrays import Floats
from priorscope.forms.structure import Structure
from priorscope.results import freeze_arrays
from priorscope.selection.comparison import HeldOutComparison


@dataclass(frozen=True, kw_only=True, eq=False)
class RaterFits:
    """Correlations over the pairs that each rater gave.

    Attributes
    ----------
    with_others, with_all : dict
        Each rater's, with the mean of the other raters and with the mean of all.
    with_models : dict
        Rater → candidate → the correlation with its fit to the mean.
    """

    with_others: dict[str, float]
    with_all: dict[str, float]
    with_models: dict[str, dict[str, float]]
    noise_ceiling: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """Shares of `num_trials` triplet choices.

    Attributes
    ----------
    held_out, chance : float
        That the answer predicts when they are held out, and that a guess would.
    ceiling : dict or None
        "lower" and "upper" bounds on what any model could predict, if enough triplets recur.
    by_rater : dict
        `held_out` for each person, if people were held out.
    """

    held_out: float
    chance: float
    ceiling: dict[str, float] | None
    num_trials: int
    by_rater: dict[str, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    """Which candidate is the answer, and its fit to all of the data.

    Attributes
    ----------
    verdict : str
        "a form fits", "no form fits" if the answer is a space, or "no structure".
    comparison : HeldOutComparison or None
        The candidates' held-out losses. A result that an earlier release saved has none.
    supported : tuple of str
        The answer, if it is a form.
    structure : Structure or None
        That form's graph.
    coordinates : ndarray or None
        Of each object, (N, dimensions), on principal axes: for a chain, ring, plane or space.
    explained : float or None
        The share of the variance between pairs, beyond the baseline, that the answer explains.
    observed, fitted : ndarray or None
        The similarities beyond the baseline, (N, N), with NaN where a pair has none.
    raters : RaterFits or None
    accuracy : Accuracy or None
        For triplets.
    retired : dict
        For a result that an earlier release saved, the JSON keys that are no longer computed.
    """

    verdict: str
    comparison: HeldOutComparison | None
    supported: tuple[str, ...] = ()
    structure: Structure | None = None
    coordinates: Floats | None = None
    explained: float | None = None
    observed: Floats | None = None
    fitted: Floats | None = None
    raters: RaterFits | None = None
    accuracy: Accuracy | None = None
    retired: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        freeze_arrays(self)
        if self.structure:
            self.structure.record_verdict(self.supported)

    @property
    def answer(self) -> str | None:
        """A form's name, "plane", "space" or "nothing"."""
        return self.comparison.answer if self.comparison else next(iter(self.supported), None)

    @property
    def dimensions(self) -> int | None:
        return None if self.coordinates is None else self.coordinates.shape[1]

    @property
    def noise_ceiling(self) -> dict[str, float] | None:
        if self.accuracy:
            return self.accuracy.ceiling
        return self.raters.noise_ceiling if self.raters else None

    def to_dict(self) -> dict[str, Any]:
        """The keys of `findings` in `result.json`."""
        structure = self.structure and self.structure.to_dict()
        return {
            "structure": structure,
            "raters": self.raters,
            "triplets": self.accuracy,
        } | self.retired
