"""Two classifiers fitted to a table, each with a bound on its error.

The cases are split at random. The first part alone decides the encoding, a logistic regression, and
the features and priors of a stochastic classifier, after Ambroladze, Parrado-Hernández and
Shawe-Taylor (2007). The second part is scored.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from priorscope.arrays import Flags, Floats, Integers
from priorscope.bounds.classes import two_classes
from priorscope.bounds.classifier import (
    LogisticClassifier,
    StochasticClassifier,
    as_frame,
    directions,
)
from priorscope.bounds.posterior import Objective, Posterior
from priorscope.bounds.result import Bounds, HoldOut
from priorscope.errors import InputError, Option, require_count, require_positive
from priorscope.names import counted, locate
from priorscope.tables.cases import find_cases, require_no_units, split_units
from priorscope.tables.design import fit_design
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.seeds import task_rng

FEWEST_CASES = 10
MAX_CELLS = 50_000_000

_PRIOR_SHARE, _MOST_PRIOR_CASES = 0.4, 5000
# How far from zero the prior's mean may lie, in its own standard deviations.
_DISTANCES = (0, 2, 4, 8, 16, 32, 64)


@dataclass(frozen=True, eq=False)
class _Rows:
    """Labelled rows, with each one's case and its share of that case."""

    frame: pd.DataFrame
    signs: Flags
    cases: Integers
    shares: Floats

    def __getitem__(self, chosen: Flags) -> "_Rows":
        return _Rows(
            self.frame[chosen], self.signs[chosen], self.cases[chosen], self.shares[chosen]
        )

    @property
    def num_cases(self) -> int:
        return len(np.unique(self.cases))

    def error(self, chances: Floats | float) -> float:
        """The mean over cases, of answering the positive class with these chances."""
        return float(np.average(np.abs(chances - self.signs), weights=self.shares))


def certify(
    inputs: Any,
    target: Any,
    *,
    positive: Any = None,
    unit: Any = None,
    hidden: int = 32,
    delta: float = 0.05,
    seed: int = 0,
    progress: Progress = silent,
) -> Bounds:
    """Fit a stochastic classifier and a logistic regression, and bound their errors on new cases.

    The two bounds share `delta`, so the tighter may be quoted. It is `result.error_bound`, for
    `result.best_classifier`.

    Parameters
    ----------
    inputs : array, DataFrame or Records, (rows, columns)
    target : array, (rows,), or str
        A label for each row, or the name of the column that holds them.
    positive : optional
        The label to set against the rest, if there are more than two.
    unit : str or array-like, optional
        A column of `inputs`, or a label for each row: rows that share a value are one case. By
        default a case is a row with its copies. "row" makes every row a case of its own.
    hidden : int
        The size of a tanh layer to try beside the linear classifier; 0 tries none.
    delta : float
        The chance that either bound fails.
    seed, progress
        As in `run_study`.

    Returns
    -------
    Bounds
    """
    delta = require_positive(Option("delta"), delta, below=1)
    hidden = require_count(Option("hidden"), hidden, 0, 1000)
    rows, classes, notes = _labelled_rows(inputs, target, positive, unit, hidden)
    rng = task_rng(seed, "certify")
    # Not stratified: the scored cases must be independent of everything that the prior has seen.
    cut = min(round(_PRIOR_SHARE * rows.num_cases), _MOST_PRIOR_CASES)
    in_first = np.isin(rows.cases, rng.permutation(rows.num_cases)[:cut])
    first, scored = rows[in_first], rows[~in_first]
    design, design_notes = fit_design(first.frame, most_inputs=MAX_CELLS // len(rows.frame))
    encoded = design.inputs(first.frame)

    with warnings.catch_warnings():
        # The bounds hold whatever the first part leads to.
        warnings.simplefilter("ignore", ConvergenceWarning)
        guesses = list(_first_guesses(encoded, first, hidden, rng))
        with_constant = np.column_stack([encoded, np.ones(len(encoded))])
        weights = _logistic_weights(with_constant, first, penalty=1.0)
    logistic = LogisticClassifier(design=design, weights=weights, classes=classes)
    best, layer = _best_posterior(design.inputs(scored.frame), scored, guesses, delta / 2, progress)
    classifier = StochasticClassifier(
        design=design, hidden=layer, weights=best.weights, classes=classes
    )
    choices = len(guesses) * len(_DISTANCES)
    notes += [
        *design_notes,
        f"{counted(cut, 'case')} chose the scaling, the logistic regression, the features and "
        f"{choices} priors, and the other {scored.num_cases:,} were scored. The complexity "
        f"includes ln {choices} for picking one prior.",
        f"The classes are {classes[1]!r} and {classes[0]!r}.",
    ]
    return Bounds(
        subject=classifier.description,
        rows=scored.num_cases,
        delta=delta,
        sample_error=best.sample_error,
        kl=best.kl,
        classifier=classifier,
        holdout=HoldOut(
            classifier=logistic,
            sample_error=scored.error(logistic.probability(scored.frame)),
            one_row_each=len(scored.frame) == scored.num_cases,
            baseline_error=min(rows.error(0.0), rows.error(1.0)),
        ),
        seed=seed,
        settings={"positive": classes[1], "hidden": hidden, "delta": delta},
        notes=tuple(notes),
    )


def _labelled_rows(
    inputs: Any, target: Any, positive: Any, unit: Any, hidden: int
) -> tuple[_Rows, tuple[Any, Any], list[str]]:
    frame = as_frame(inputs)
    notes = [] if isinstance(inputs, pd.DataFrame) else list(getattr(inputs, "notes", ()))
    if isinstance(target, str):
        column = frame.columns[locate(target, list(frame.columns), "column")[0]]
        frame, target = frame.drop(columns=column), frame[column]
    if np.shape(target) != (len(frame),):
        raise InputError(f"Give one label for each of the {len(frame):,} rows.")
    frame, units = split_units(frame, unit)
    if not 0 < len(frame) * max(frame.shape[1], hidden) <= MAX_CELLS or not frame.shape[1]:
        raise InputError(
            f"A certificate takes at least one input column and at most {MAX_CELLS:,} cells, and "
            f"this table is {len(frame):,} by {frame.shape[1]:,}."
        )
    labels = pd.Series(list(target), dtype=object)
    known, signs, classes = two_classes(labels, positive)
    if not known.all():
        notes.append(f"Left out {counted((~known).sum(), 'row')} with no label.")
    frame = frame[known]
    codes = pd.factorize(labels[known])[0].astype(float)
    cases = find_cases(frame, codes, None if units is None else units[known])
    rows = _Rows(frame.iloc[cases.kept], signs[cases.kept], cases.of_kept, cases.shares)
    if len(cases) < FEWEST_CASES or signs.all():
        needs = f"A certificate takes two classes and at least {FEWEST_CASES} labelled cases."
        raise InputError(" ".join([needs, *cases.notes]))
    if unit is None:
        require_no_units(rows.frame)
    return rows, classes, [*notes, *cases.notes]


def _first_guesses(
    encoded: Floats, rows: _Rows, hidden: int, rng: np.random.Generator
) -> Iterator[tuple[Floats | None, Floats]]:
    """Each hidden layer to try, with the unit vector of weights that suits these rows."""
    layers: list[Floats | None] = [None]
    if hidden and rows.signs.any() and not rows.signs.all():
        state = int(rng.integers(2**31))
        network = MLPClassifier((hidden,), "tanh", solver="lbfgs", alpha=0.3, random_state=state)
        # The random start follows the inputs' values, so moving a column gives no second try.
        order = np.lexsort(encoded)
        network.fit(encoded[:, order], rows.signs)
        layers.append(np.vstack([network.coefs_[0][np.argsort(order)], network.intercepts_[0]]))
    for layer in layers:
        weights = _logistic_weights(directions(encoded, layer), rows, penalty=0.1)
        yield layer, weights / (np.linalg.norm(weights) or 1)


def _logistic_weights(features: Floats, rows: _Rows, penalty: float) -> Floats:
    """For `features` whose last column is positive, and serves as the constant."""
    if rows.signs.all() or not rows.signs.any():
        return np.append(np.zeros(features.shape[1] - 1), 1 if rows.signs[0] else -1)
    return _logistic_regression(penalty).fit(features, rows.signs, rows.shares).coef_[0]


def _logistic_regression(penalty: float) -> LogisticRegression:
    """scikit-learn 1.10 replaces `C` with its inverse, `alpha`."""
    model = LogisticRegression(fit_intercept=False)
    setting = {"alpha": penalty} if "alpha" in model.get_params() else {"C": 1 / penalty}
    return model.set_params(**setting)


def _best_posterior(
    encoded: Floats,
    rows: _Rows,
    guesses: list[tuple[Floats | None, Floats]],
    delta: float,
    progress: Progress,
) -> tuple[Posterior, Floats | None]:
    """Of all the priors, the posterior with the smallest bound, and its hidden layer."""
    choices = len(guesses) * len(_DISTANCES)
    fits: list[tuple[Posterior, Floats | None]] = []
    for layer, heading in guesses:
        towards_label = directions(encoded, layer) * np.where(rows.signs, 1, -1)[:, None]
        for distance in _DISTANCES:
            objective = Objective(
                towards_label=towards_label,
                shares=rows.shares,
                cases=rows.num_cases,
                prior_mean=distance * heading,
                choices=choices,
                delta=delta,
            )
            fits.append((objective.best(), layer))
            progress("Fitting to each prior", len(fits), choices)
    return min(fits, key=lambda fit: fit[0].bound)
