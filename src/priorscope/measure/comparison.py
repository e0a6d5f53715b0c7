"""The result of comparing learners with priors on one table."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.learners.lineup import FIXED_TITLE, pick
from priorscope.measure.verdict import Bias, finding_of, sentence, wishart_fits_poorly
from priorscope.numerics.statistics import ALPHA, Mean
from priorscope.priors.wishart import ImpliedWishart
from priorscope.results import Result, freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False)
class Placement:
    """Where one learner stands. If it diverged, its distances are NaN and `implied` is None.

    `distances` and `best_epochs` are (priors,): the least shape distance over training, and when.
    `curves` is (priors, len(epochs)). `covariance` is the last, on the standardised scale.
    `held_out_scores` are the log likelihoods of held-out features. `bias` is measured on resamples
    of the table.
    """

    title: str
    distances: Floats
    best_epochs: np.ndarray
    epochs: Integers
    curves: Floats
    covariance: Floats | None
    implied: ImpliedWishart | None
    held_out_scores: Floats
    ridge: float
    converged: bool
    diverged: bool = False
    bias: Bias | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @classmethod
    def of_divergence(cls, title: str, num_priors: int, num_scores: int) -> "Placement":
        return cls(
            title=title,
            distances=np.full(num_priors, np.nan),
            best_epochs=np.full(num_priors, np.nan),
            epochs=np.empty(0, np.int64),
            curves=np.empty((num_priors, 0)),
            covariance=None,
            implied=None,
            held_out_scores=np.full(num_scores, np.nan),
            ridge=0.0,
            converged=False,
            diverged=True,
        )

    @property
    def wishart_dof(self) -> float | None:
        return self.implied.dof if self.implied else None

    @property
    def wishart_distance(self) -> float:
        return self.implied.distance if self.implied else math.nan


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison(Result):
    """Learners set against each prior's estimate from the same table.

    `estimates` is (priors, N, N), on the standardised scale. `held_out_scores` is
    (priors, features): the log likelihood of each feature that was held out, in the folds' order.
    `baselines` holds the same for a Wishart of tuned strength, and for shrinkage.
    Attributes describe the first learner, and `learners` holds them all.
    """

    kind: ClassVar[str] = "compare"

    objects: tuple[str, ...]
    num_features: int
    rank: int
    priors: tuple[str, ...]
    estimates: Floats
    held_out_scores: Floats
    learners: dict[str, Placement]
    baselines: dict[str, Floats]

    def placement(self, learner: str | None = None) -> Placement:
        return pick(self.learners, learner)

    def bias(self, learner: str | None = None) -> Bias | None:
        """Whether a learner assumes structure among the objects, and of which form."""
        return self.placement(learner).bias

    @property
    def estimate_distance(self) -> dict[str, float]:
        return dict(zip(self.priors, self.placement().distances.tolist(), strict=True))

    @property
    def closest_prior(self) -> str | None:
        return self._closest(self.placement())

    @property
    def wishart_dof(self) -> float | None:
        return self.placement().wishart_dof

    @property
    def held_out_log_likelihood(self) -> dict[str, float]:
        """Nats per feature, for each prior, each learner and each baseline."""
        return {name: Mean.of(scores).value for name, scores in self._scores().items()}

    @property
    def best_predictor(self) -> str | None:
        scores = {n: s for n, s in self.held_out_log_likelihood.items() if math.isfinite(s)}
        return max(scores, key=scores.__getitem__, default=None)

    def shortfalls(self) -> dict[str, Mean]:
        """How far each held-out score is below the best, with its error over features."""
        best = self.best_predictor
        if best is None:
            return {}
        scores = self._scores()
        return {name: Mean.of(scores[best] - own) for name, own in scores.items()}

    def covariance(self, name: str | None = None) -> pd.DataFrame:
        """A prior's estimate, or a learner's last covariance, labelled with the objects."""
        known = dict(zip(self.priors, self.estimates, strict=True))
        learned = {learner: place.covariance for learner, place in self.learners.items()}
        matrix = pick(learned | known, name, "learner or prior")
        return pd.DataFrame(matrix, index=self.objects, columns=self.objects, dtype=float)

    def summary(self) -> str:
        findings = [sentence(self._finding(place)) for place in self.learners.values()]
        return " ".join(filter(None, [*findings, self._prediction()]))

    def to_frame(self) -> pd.DataFrame:
        several = len(self.learners) > 1
        columns: dict[str, Any] = {
            f"distance from {name}" if several else "estimate_distance": pd.Series(
                place.distances, self.priors
            )
            for name, place in self.learners.items()
        }
        shortfalls = self.shortfalls()
        if shortfalls:
            columns["held_out_log_likelihood"] = self.held_out_log_likelihood
            columns["below_best"] = {
                name: shortfall.value for name, shortfall in shortfalls.items()
            }
            columns["below_best_se"] = {
                name: shortfall.error for name, shortfall in shortfalls.items()
            }
        names = [*self.priors, *((*self.learners, *self.baselines) if shortfalls else ())]
        return pd.DataFrame(columns, index=pd.Index(names, name="model"))

    def to_dict(self) -> dict[str, Any]:
        learners = {name: self._keys(place) for name, place in self.learners.items()}
        first = next(iter(learners))
        about = {"objects": self.objects, "num_features": self.num_features, "rank": self.rank}
        return {"learner": first, **learners[first], **about, "learners": learners}

    def _keys(self, place: Placement) -> dict[str, Any]:
        return {
            "bias": place.bias.to_dict() if place.bias else None,
            "estimate_distance": dict(zip(self.priors, place.distances, strict=True)),
            "closest_prior": self._closest(place),
            "best_epoch": dict(zip(self.priors, place.best_epochs, strict=True)),
            "wishart_dof": place.wishart_dof,
            "wishart_dof_distance": place.wishart_distance,
            "held_out_log_likelihood": self.held_out_log_likelihood,
            "best_predictor": self.best_predictor,
            "ridge": place.ridge,
            "converged": place.converged,
            "diverged": place.diverged,
        }

    def _scores(self) -> dict[str, Floats]:
        learned = {name: place.held_out_scores for name, place in self.learners.items()}
        return dict(zip(self.priors, self.held_out_scores, strict=True)) | learned | self.baselines

    def _closest(self, place: Placement) -> str | None:
        measured = np.isfinite(place.distances).any()
        return self.priors[int(np.nanargmin(place.distances))] if measured else None

    def _prediction(self) -> str:
        """Which model predicts held-out features best."""
        best = self.best_predictor
        if best is None:
            return ""
        kind = "prior" if best in self.priors else "baseline"
        who = self.learners[best].title if best in self.learners else f"the {best} {kind}"
        if who.startswith(FIXED_TITLE):
            # It was trained elsewhere, perhaps on these very features.
            return (
                f"The highest score is that of {who}, but it is a held-out score only if that "
                "covariance was made without this table."
            )
        close = [name for name, gap in self.shortfalls().items() if name != best and _is_close(gap)]
        rivals = " or ".join(close) if len(close) < 3 else f"{len(close)} others"
        doubt = f", though not significantly better than by {rivals}" if close else ""
        return f"Held-out features are predicted best by {who}{doubt}."

    def _finding(self, place: Placement) -> str:
        if place.diverged:
            return f"{place.title} diverged"
        finding = finding_of(place.title, place.bias)
        if not place.converged:
            return f"{finding}; on the table itself it had not converged"
        if wishart_fits_poorly(place.wishart_distance, len(self.objects)):
            return f"{finding}; no Wishart describes it well"
        return finding


def _is_close(shortfall: Mean) -> bool:
    return math.isfinite(shortfall.value) and shortfall.p_value >= ALPHA
