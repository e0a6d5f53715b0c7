"""The evidence against cross-validation and support vector machines, on the same folds."""

import time
import warnings
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.stats import ortho_group
from sklearn.model_selection import KFold, StratifiedKFold

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, require_count
from priorscope.evidence.cases import dominant_cells, supervised
from priorscope.evidence.classifier import EvidenceClassifier
from priorscope.evidence.features import describe_columns, fit_encoder, moments
from priorscope.evidence.fitting import MAX_RESTARTS
from priorscope.evidence.preparing import require_size
from priorscope.evidence.regressor import EvidenceRegressor
from priorscope.evidence.tuned import tuned_network, tuned_svm
from priorscope.results import Result
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

EVIDENCE, NETWORK, SVM = "evidence network", "cross-validated network", "cross-validated SVM"
METHODS = (EVIDENCE, NETWORK, SVM)
MAX_ROWS = 3_000
_USED = 0.05  # of the largest relevance


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One method on one fold. `score` is held-out RMSE or accuracy."""

    method: str
    rotated: bool
    fold: int
    score: float
    seconds: float
    features: int
    support_vectors: int | None
    rows: int


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rivals(Result):
    """Each method's trials, on the inputs as given and after a random rotation."""

    kind: ClassVar[str] = "rivals"

    target: str
    task: str
    trials: tuple[Trial, ...]

    @property
    def measure(self) -> str:
        return "rmse" if self.task == "regression" else "accuracy"

    def trials_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.trials)).astype({"support_vectors": float})

    def to_frame(self) -> pd.DataFrame:
        """Means over folds."""
        trials = self.trials_frame()
        given, rotated = (
            trials[trials["rotated"] == turned].groupby("method", sort=False)
            for turned in (False, True)
        )
        return pd.DataFrame(
            {
                self.measure: given["score"].mean(),
                "standard error": given["score"].sem(),
                f"rotated {self.measure}": rotated["score"].mean(),
                "seconds": given["seconds"].mean(),
                "features used": given["features"].mean(),
                "rotated features used": rotated["features"].mean(),
                "support vectors": given["support_vectors"].mean(),
                "training rows": given["rows"].mean(),
            }
        )

    def summary(self) -> str:
        table = self.to_frame()
        scores = table[self.measure].sort_values(ascending=self.task == "regression", kind="stable")
        measure = "RMSE" if self.task == "regression" else "accuracy"
        ranking = ", ".join(f"{score:.3g} for the {name}" for name, score in scores.items())
        features, svm = table["features used"], table.loc[SVM]
        return (
            f"Held-out {measure} for {self.target!r} is {ranking}. The evidence network uses "
            f"{features[EVIDENCE]:.0f} of {features[SVM]:.0f} columns; the SVM uses "
            f"{svm['support vectors']:.0f} of {svm['training rows']:.0f} rows."
        )

    def to_dict(self) -> dict[str, Any]:
        table = self.to_frame().rename(columns=lambda name: name.replace(" ", "_"))
        return {"task": self.task, "target": self.target, "methods": table.to_dict(orient="index")}


@dataclass(frozen=True, kw_only=True, eq=False)
class _Comparison:
    frame: pd.DataFrame
    values: Any
    task: str
    folds: list[tuple[Integers, Integers]]
    committee: int
    seed: int


def compare_rivals(
    X: Any,
    y: Any,
    *,
    folds: int = 3,
    committee: int = 3,
    task: str | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    progress: Progress = silent,
) -> Rivals:
    """Compare held-out accuracy, time and sparseness, before and after rotating the inputs.

    The rivals are tuned by a second cross-validation inside each training set.

    Parameters
    ----------
    X : DataFrame or array, shape (rows, columns)
        The inputs, as for `EvidenceRegressor.fit`.
    y : array-like, shape (rows,)
        The target.
    folds : int
        Folds of the outer cross-validation.
    committee : int
        Networks in each evidence committee.
    task : {"regression", "classification"}, optional
        Inferred from `y` by default.
    seed : int
        Gives the same result for any `jobs`, timings apart.
    jobs : int or None
        Worker processes. None uses every core.
    progress : callable, optional
        Called with a stage's name, the tasks done and their total.

    Returns
    -------
    Rivals
        Each method's trial on each fold.
    """
    frame, cells, target = supervised(X, y, task)
    folds = require_count("folds", folds, least=2, most=20)
    committee = require_count("committee", committee, most=MAX_RESTARTS)
    columns, notes = describe_columns(frame)
    require_size(len(frame), sum(column.width for column in columns))
    notes += dominant_cells(frame, cells, target)
    rows = task_rng(seed, "rivals", "rows").permutation(len(frame))[:MAX_ROWS]
    if len(rows) < len(frame):
        notes.append(f"Compared on a random {MAX_ROWS:,} rows: SVMs are slow on more.")
    values = target.values(cells)[rows]
    if len(rows) < 5 * folds:
        raise InputError(f"{folds} folds need at least {5 * folds} rows, not {len(rows)}.")
    if target.classes and np.bincount(values).min() < folds:
        rarest = target.classes[np.bincount(values).argmin()]
        raise InputError(f"Class {rarest!r} has too few rows for {folds} folds. Leave it out.")
    splitter = StratifiedKFold(folds) if target.classes else KFold(folds)
    comparison = _Comparison(
        frame=frame.iloc[rows],
        values=values,
        task=target.task,
        folds=list(splitter.split(values, values)),
        committee=committee,
        seed=seed,
    )
    tasks: dict[Any, Any] = {
        key: (comparison, *key) for key in product(METHODS, (False, True), range(folds))
    }
    trials = Runner(jobs=jobs, progress=progress).map("Comparing methods", _trial, tasks)
    return Rivals(
        target=target.name,
        task=target.task,
        trials=tuple(trials.values()),
        seed=seed,
        settings={"folds": folds, "committee": committee},
        notes=tuple(notes),
    )


def _trial(comparison: _Comparison, method: str, rotated: bool, fold: int) -> Trial:
    (train, test), frame, values = comparison.folds[fold], comparison.frame, comparison.values
    regression = comparison.task == "regression"
    encoder, _ = fit_encoder(
        describe_columns(frame.iloc[train])[0], frame.iloc[train], unskew=False
    )
    inputs = encoder.encode(frame)
    features = inputs.shape[1] if rotated else len(set(encoder.sources))
    if rotated:
        inputs = inputs @ _rotation(inputs.shape[1], comparison.seed)
    table = frame if method == EVIDENCE and not rotated else pd.DataFrame(inputs)
    centre, scale = moments(values[train]) if regression else (0, 1)
    targets = (values - centre) / scale if regression else values

    model, started = _model(method, comparison, inputs.shape[1]), time.process_time()
    with warnings.catch_warnings():
        # Some corner of each grid fails to converge, and the search passes over it.
        warnings.simplefilter("ignore")
        model.fit(table.iloc[train], targets[train])
    seconds = time.process_time() - started
    errors = model.predict(table.iloc[test]) - targets[test]
    if method == EVIDENCE:
        features = int((model.relevance_ > _USED * model.relevance_.max()).sum())
    return Trial(
        method=method,
        rotated=rotated,
        fold=fold,
        score=float(scale * np.sqrt(np.mean(errors**2)) if regression else np.mean(errors == 0)),
        seconds=seconds,
        features=features,
        support_vectors=len(model.best_estimator_.support_) if method == SVM else None,
        rows=len(train),
    )


def _model(method: str, comparison: _Comparison, inputs: int) -> Any:
    if method == NETWORK:
        return tuned_network(comparison.task, comparison.seed)
    if method == SVM:
        return tuned_svm(comparison.task, inputs, comparison.seed)
    kind = EvidenceRegressor if comparison.task == "regression" else EvidenceClassifier
    return kind(committee=comparison.committee, random_state=comparison.seed)


def _rotation(size: int, seed: int) -> Floats:
    return ortho_group.rvs(size, random_state=task_rng(seed, "rotation")) if size > 1 else np.eye(1)
