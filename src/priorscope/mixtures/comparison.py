"""Finite mixtures chosen three ways, beside the infinite mixture."""

import math
import time
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count
from priorscope.mixtures import em
from priorscope.mixtures.data import Data
from priorscope.mixtures.finite import MOST_SIZES, FiniteMixture, best_by, fit_sizes
from priorscope.mixtures.finite_result import CRITERIA, FiniteClustering
from priorscope.mixtures.infinite import InfiniteMixture, sample_rows
from priorscope.mixtures.predictive import log_predictive
from priorscope.mixtures.result import Clustering
from priorscope.names import counted
from priorscope.results import Result
from priorscope.selection.comparison import ALPHA, paired_p_value, standard_error
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

METHODS = {"infinite": "infinite mixture"} | {
    key: f"EM by {name}" for key, name in CRITERIA.items()
}
_HELD_OUT_SHARE = 0.25
_FEWEST_ROWS = 8
_FOLDS = 5


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One method's `num_clusters` on all rows, and how it did when a quarter was held out.

    The density is per held-out row. `standard_error` is that of its paired difference from the
    infinite mixture's. `seconds` is the processor time to fit the other rows, on one core.
    """

    num_clusters: int
    held_out_log_density: float
    standard_error: float
    seconds: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MixtureComparison(Result):
    """An infinite mixture beside finite ones.

    Attributes
    ----------
    infinite : Clustering
    finite : FiniteClustering
        Both are fitted to all the rows.
    trials : dict of Trial
        The held-out tests of "infinite", "evidence", "bic" and "cv".
    p_value : float or None
        Of the paired difference between the infinite mixture and the best of the others.
    """

    kind: ClassVar[str] = "mixture_comparison"

    infinite: Clustering
    finite: FiniteClustering
    trials: dict[str, Trial]
    p_value: float | None = None

    def summary(self) -> str:
        chosen = [f"{self.trials[key].num_clusters} by {name}" for key, name in CRITERIA.items()]
        sentences = [
            f"The infinite mixture finds {counted(self.infinite.num_clusters, 'cluster')}.",
            self.infinite.separation_finding(),
            f"EM's number of components is {chosen[0]}, {chosen[1]} and {chosen[2]}.",
            self._prediction_finding(),
        ]
        return " ".join(filter(None, sentences))

    def _prediction_finding(self) -> str:
        if self.p_value is None:
            return ""
        rival = max(self.trials[key].held_out_log_density for key in CRITERIA)
        lead = self.trials["infinite"].held_out_log_density - rival
        verdict = "not clearly better or worse"
        if self.p_value < ALPHA:
            verdict = f"{abs(lead):.2g} nats a row {'better' if lead > 0 else 'worse'}"
        return f"The infinite mixture predicts held-out rows {verdict} than the best of those."

    def to_frame(self) -> pd.DataFrame:
        index = pd.Index([METHODS[key] for key in self.trials], name="method")
        frame = pd.DataFrame(self.trials.values(), index=index)
        spread = self.finite.scores()["restart_spread"]
        frame["restart_spread"] = [math.nan, *spread[frame["num_clusters"].iloc[1:]]]
        return frame

    def to_dict(self) -> dict[str, Any]:
        keys = self.infinite.to_dict()
        return keys | {
            "group_comparison": keys.get("comparison"),
            "comparison": {key: asdict(trial) for key, trial in self.trials.items()},
            "finite_scores": self.finite.scores().to_dict("index"),
            "infinite_against_finite_p_value": self.p_value,
        }


def compare_mixtures(
    X: Any,
    *,
    infinite: InfiniteMixture | None = None,
    unit: Any = None,
    max_clusters: int | None = None,
    restarts: int = 10,
    progress: Progress = silent,
) -> MixtureComparison:
    """Fit an infinite mixture, and finite ones of each size, and test them on held-out rows.

    Parameters
    ----------
    X : array, DataFrame or Records, shape (rows, columns)
    infinite : InfiniteMixture, optional
        Sets that model's options, and the component, seed and workers of both.
    unit : str or array-like, optional
        As for `InfiniteMixture.fit`.
    max_clusters : int, optional
        The largest size. By default 8, or 3 more than the infinite mixture has components.
    restarts : int
        Runs of EM at each size.
    progress : callable, optional
        Called with a stage's name, the tasks done and their total.

    Returns
    -------
    MixtureComparison
    """
    require_count("The number of restarts", restarts, 1, 1000)
    if max_clusters is not None:
        require_count("The largest number of clusters", max_clusters, 1, MOST_SIZES)
    model = clone(infinite or InfiniteMixture())
    unbounded = model.fit(X, unit=unit, progress=progress).result_
    data, seed = unbounded.data, unbounded.seed
    if len(data.rows) < _FEWEST_ROWS:
        raise InputError(f"A comparison needs {_FEWEST_ROWS} complete rows, not {len(data.rows)}.")
    most = max_clusters or min(max(8, unbounded.num_components + 3), MOST_SIZES)
    bounded = FiniteMixture(
        component=model.component,
        criterion="cv",
        max_clusters=most,
        n_restarts=restarts,
        n_folds=_FOLDS,
        random_state=seed,
        n_jobs=model.n_jobs,
    )
    finite = bounded.fit(X, unit=unit, progress=progress).result_

    sizes = [candidate.size for candidate in finite.candidates]
    tested = _test_on_held_out_rows(model, data, sizes, restarts, seed, progress)
    counts = {"infinite": unbounded.num_clusters} | finite.choices()
    trials = {
        key: Trial(
            num_clusters=counts[key],
            held_out_log_density=float(density.mean()) - data.log_unit,
            standard_error=standard_error(density - tested["infinite"][0]),
            seconds=seconds,
        )
        for key, (density, seconds) in tested.items()
    }
    return MixtureComparison(
        infinite=unbounded,
        finite=finite,
        trials=trials,
        p_value=_infinite_against_finite({key: -own for key, (own, _) in tested.items()}),
        seed=seed,
        settings=unbounded.settings | {"max_clusters": most, "restarts": restarts},
        notes=tuple(dict.fromkeys(unbounded.notes + finite.notes)),
    )


def _infinite_against_finite(losses: dict[str, Floats]) -> float:
    """Of the better against the worse, allowing for the number of rivals."""
    rival = min((losses[key] for key in CRITERIA), key=np.mean)
    better, worse = sorted([losses["infinite"], rival], key=np.mean)
    return min(1.0, len(CRITERIA) * paired_p_value(better, worse))


def _test_on_held_out_rows(
    model: InfiniteMixture,
    data: Data,
    sizes: list[int],
    restarts: int,
    seed: int,
    progress: Progress,
) -> dict[str, tuple[Floats, float]]:
    """Each method's log densities for rows that it did not see, and the seconds that it took."""
    shuffled = task_rng(seed, "hold out").permutation(data.rows)
    test, train = np.split(shuffled, [int(len(shuffled) * _HELD_OUT_SHARE)])
    runner = Runner(progress=lambda stage, done, total: progress(f"Held out: {stage}", done, total))

    # Workers may have done all the sampling so far, and loading its code is no part of the race.
    sample_rows(clone(model).set_params(n_sweeps=4), data.family, train[:20], seed, Runner())
    began = time.process_time()
    _, posterior = sample_rows(model, data.family, train, seed, runner)
    seconds = time.process_time() - began
    tested = {"infinite": (log_predictive(data.family, train, posterior.draws, test), seconds)}

    fits = fit_sizes(data.family, train, sizes, restarts, _FOLDS, seed, runner)
    for criterion in CRITERIA:
        joint = em.log_joint(data.family, train, best_by(criterion, fits).responsibilities, test)
        seconds = sum(fit.seconds[criterion] for fit in fits)
        tested[criterion] = np.logaddexp.reduce(joint, axis=1), seconds
    return tested
