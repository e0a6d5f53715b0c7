"""The evidence against cross-validation and support vector machines, on the same folds."""

import time
import warnings
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.stats import ortho_group

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, Option, require_count
from priorscope.evidence.classifier import EvidenceClassifier
from priorscope.evidence.committee import Target
from priorscope.evidence.fitting import MAX_RESTARTS
from priorscope.evidence.limits import MAX_INPUTS
from priorscope.evidence.regressor import EvidenceRegressor
from priorscope.evidence.sample import training_sample
from priorscope.evidence.tuned import tuned_network, tuned_svm
from priorscope.results import Result
from priorscope.selection.comparison import NOTHING, compare_candidates
from priorscope.selection.folds import Split, held_out_splits
from priorscope.tables.design import fit_design
from priorscope.tables.scaling import moments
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
    """Each method's trials, on the inputs as given and after a random rotation.

    `baseline` is the held-out score of ignoring the columns, and `predictive` whether any method
    clearly beats it.
    """

    kind: ClassVar[str] = "rivals"

    target: str
    task: str
    trials: tuple[Trial, ...]
    baseline: float | None
    predictive: bool | None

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
        text = f"Held-out {measure} for {self.target!r} is {ranking}"
        if self.baseline is not None:
            text += f", against {self.baseline:.3g} for ignoring the columns"
        if self.predictive is False:
            return f"No method clearly predicts {self.target!r} from the columns. {text}."
        features, svm = table["features used"], table.loc[SVM]
        return (
            f"{text}. The evidence network uses "
            f"{features[EVIDENCE]:.0f} of {features[SVM]:.0f} columns; the SVM uses "
            f"{svm['support vectors']:.0f} of {svm['training rows']:.0f} rows."
        )

    def to_dict(self) -> dict[str, Any]:
        table = self.to_frame().rename(columns=lambda name: name.replace(" ", "_"))
        return {
            "task": self.task,
            "target": self.target,
            "predictive": self.predictive,
            "baseline": self.baseline,
            "methods": table.to_dict(orient="index"),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class _Comparison:
    frame: pd.DataFrame
    values: Any
    cases: Integers
    shares: Floats
    task: str
    folds: list[Split]
    committee: int
    seed: int


def compare_rivals(
    X: Any,
    y: Any,
    *,
    folds: int = 3,
    committee: int = 3,
    task: str | None = None,
    unit: Any = None,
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
    unit : str or array-like, optional
        As for `EvidenceRegressor.fit`. No case falls on both sides of a fold.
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
    sample = training_sample(X, y, task, unit)
    folds = require_count(Option("folds"), folds, least=2, most=20)
    committee = require_count(Option("committee"), committee, most=MAX_RESTARTS)
    target, notes = sample.target, [*sample.notes]
    notes += fit_design(sample.frame, sample.encoder, most_inputs=MAX_INPUTS)[1]
    rows = task_rng(seed, "rivals", "rows").permutation(len(sample.frame))[:MAX_ROWS]
    if len(rows) < len(sample.frame):
        notes.append(f"Compared on a random {MAX_ROWS:,} rows: SVMs are slow on more.")
    values, cases = sample.values[rows], pd.factorize(sample.cases[rows])[0]
    comparison = _Comparison(
        frame=sample.frame.iloc[rows],
        values=values,
        cases=cases,
        shares=sample.shares[rows] / np.bincount(cases, sample.shares[rows])[cases],
        task=target.task,
        folds=_folds(values, cases, target, folds, task_rng(seed, "rivals", "folds")),
        committee=committee,
        seed=seed,
    )
    tasks: dict[Any, Any] = {
        key: (comparison, *key) for key in product(METHODS, (False, True), range(folds))
    }
    # Methods take turns, so that the first trials forecast the time of the rest.
    in_turn = {key: tasks[key] for key in sorted(tasks, key=lambda key: key[:0:-1])}
    done = Runner(jobs=jobs, progress=progress).map("Comparing methods", _trial, in_turn)
    found = {key: done[key] for key in tasks}
    ignoring = [_baseline_losses(comparison, fold) for fold in range(folds)]
    losses = {NOTHING: np.concatenate(ignoring)}
    for method in METHODS:
        losses[method] = np.concatenate([found[method, False, fold][1] for fold in range(folds)])
    verdict = compare_candidates(losses, dict.fromkeys(METHODS, 1) | {NOTHING: 0}, unit="case")
    return Rivals(
        target=target.name,
        task=target.task,
        trials=tuple(trial for trial, _ in found.values()),
        baseline=float(np.mean([_score(own, comparison) for own in ignoring])),
        predictive=verdict.structured,
        seed=seed,
        settings={"folds": folds, "committee": committee},
        notes=tuple(notes),
    )


def _folds(
    values: Any, cases: Integers, target: Target, count: int, rng: np.random.Generator
) -> list[Split]:
    if cases.max() + 1 < 5 * count:
        raise InputError(f"{count} folds need at least {5 * count} cases, not {cases.max() + 1}.")
    if not target.classes:
        return held_out_splits(cases, count, rng)
    sizes = np.array([len(set(cases[values == code])) for code in range(len(target.classes))])
    if sizes.min() < count:
        rarest = target.classes[sizes.argmin()]
        raise InputError(f"Class {rarest!r} has too few cases for {count} folds. Leave it out.")
    return held_out_splits(cases, count, rng, strata=values)


def _trial(comparison: _Comparison, method: str, rotated: bool, fold: int) -> tuple[Trial, Floats]:
    """The trial, and the loss of each case in its test fold."""
    (train, test), frame, values = comparison.folds[fold], comparison.frame, comparison.values
    design, _ = fit_design(frame.iloc[train], most_inputs=MAX_INPUTS)
    inputs = design.inputs(frame)
    features = inputs.shape[1] if rotated else len(set(design.sources))
    if rotated:
        inputs = inputs @ _rotation(inputs.shape[1], comparison.seed)
    table = frame if method == EVIDENCE and not rotated else pd.DataFrame(inputs)
    centre, scale = moments(values[train]) if comparison.task == "regression" else (0, 1)
    targets = (values - centre) / scale if comparison.task == "regression" else values

    model, started = _model(method, comparison, inputs.shape[1]), time.process_time()
    grouping = {"unit" if method == EVIDENCE else "groups": comparison.cases[train]}
    with warnings.catch_warnings():
        # Some corner of each grid fails to converge, and the search passes over it.
        warnings.simplefilter("ignore")
        model.fit(table.iloc[train], targets[train], **grouping)
    seconds = time.process_time() - started
    losses = _losses(centre + scale * model.predict(table.iloc[test]), comparison, test)
    if method == EVIDENCE:
        relevance = model.result_.relevance_frame()["relevance"]
        features = int((relevance > _USED * relevance.max()).sum())
    trial = Trial(
        method=method,
        rotated=rotated,
        fold=fold,
        score=_score(losses, comparison),
        seconds=seconds,
        features=features,
        support_vectors=len(model.best_estimator_.support_) if method == SVM else None,
        rows=len(train),
    )
    return trial, losses


def _losses(predictions: Any, comparison: _Comparison, test: Integers) -> Floats:
    """Each case's error rate, or its squared error in the target's standard deviations."""
    errors = predictions - comparison.values[test]
    if comparison.task == "regression":
        losses = (errors / moments(comparison.values)[1]) ** 2
    else:
        losses = errors != 0
    return (
        pd.Series(losses * comparison.shares[test]).groupby(comparison.cases[test]).sum().to_numpy()
    )


def _score(losses: Floats, comparison: _Comparison) -> float:
    if comparison.task == "regression":
        return moments(comparison.values)[1] * float(np.sqrt(losses.mean()))
    return 1 - float(losses.mean())


def _baseline_losses(comparison: _Comparison, fold: int) -> Floats:
    """Of always answering the training fold's mean, or its commonest class."""
    train, test = comparison.folds[fold]
    values, shares = comparison.values[train], comparison.shares[train]
    if comparison.task == "regression":
        return _losses(np.average(values, weights=shares), comparison, test)
    return _losses(np.bincount(values, shares).argmax(), comparison, test)


def _model(method: str, comparison: _Comparison, inputs: int) -> Any:
    if method == NETWORK:
        return tuned_network(comparison.task, comparison.seed)
    if method == SVM:
        return tuned_svm(comparison.task, inputs, comparison.seed)
    kind = EvidenceRegressor if comparison.task == "regression" else EvidenceClassifier
    return kind(committee=comparison.committee, random_state=comparison.seed)


def _rotation(size: int, seed: int) -> Floats:
    return ortho_group.rvs(size, random_state=task_rng(seed, "rotation")) if size > 1 else np.eye(1)
