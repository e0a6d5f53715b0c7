"""The answers to the verdict's three questions, as results keep them."""

from dataclasses import dataclass, field
from typing import Any

from priorscope.arrays import Floats
from priorscope.forms.structure import Structure
from priorscope.results import freeze_arrays


@dataclass(frozen=True, kw_only=True)
class AtWeight:
    """The answer if a single matrix is worth `num_features`, and the best-scoring structure."""

    num_features: float
    supported: tuple[str, ...]
    best: str


@dataclass(frozen=True, kw_only=True, eq=False)
class RaterFits:
    """Correlations over the pairs that each rater gave.

    Attributes
    ----------
    with_others, with_all : dict
        Each rater's, with the mean of the other raters and with the mean of all.
    with_models : dict
        Rater → form or rival → the correlation with its fit to the mean.
    """

    with_others: dict[str, float]
    with_all: dict[str, float]
    with_models: dict[str, dict[str, float]]
    noise_ceiling: dict[str, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    """Whether there is structure, which forms are supported, and how much they explain.

    Attributes
    ----------
    verdict : str
        "a form fits", "no form fits" or "no structure".
    source : str
        What was held out or shuffled: "features", "raters" or "cells".
    objects : tuple of str
        The distinct objects that were checked: a sample, if there are very many.
    p_value : float or None
        For the presence of structure in a matrix.
    supported : tuple of str
        The forms that fit and can't be told from the best, best first.
    structure : Structure or None
        The first one's structure, or the nearest if no form fits.
    rival : str or None
        The rival that is the answer: a line or circle if a form fits, and a space if none does.
    explained, explainable : float or None
        The share of the variance between pairs, beyond the baseline, that the rival or else the
        structure explains; and the share that is not noise.
    observed, fitted : ndarray or None
        The similarities beyond the baseline, (N, N), with NaN where a pair has none.
    behind : dict
        Each form or rival that supports one → the nats by which it trails the best.
    captured : dict
        Each model's gain over one cluster, in nats per held-out feature; for a matrix, the
        share that it explains.
    weights : tuple of AtWeight
        For a single matrix, the answer at several numbers of features.
    raters : RaterFits or None
    """

    verdict: str
    source: str
    objects: tuple[str, ...]
    sampled: bool = False
    p_value: float | None = None
    supported: tuple[str, ...] = ()
    structure: Structure | None = None
    rival: str | None = None
    explained: float | None = None
    explainable: float | None = None
    observed: Floats | None = None
    fitted: Floats | None = None
    behind: dict[str, float] = field(default_factory=dict)
    captured: dict[str, float] = field(default_factory=dict)
    weights: tuple[AtWeight, ...] = ()
    raters: RaterFits | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def supported_structure(self) -> Structure | None:
        """The structure, if it fits and places every object."""
        return self.structure if self.supported and not self.sampled else None

    def to_dict(self) -> dict[str, Any]:
        """The keys of `findings` in `result.json`."""
        keys = ("source", "p_value", "rival", "explainable", "behind", "captured", "weights")
        return {key: getattr(self, key) for key in keys} | {
            "structure": self.structure and self.structure.to_dict(),
            "sample": self.objects if self.sampled else None,
            "raters": self.raters,
        }
