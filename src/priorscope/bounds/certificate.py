"""A classifier fitted to make its own Seeger–Maurer bound small.

The rows are split at random. The first part alone decides the scaling, the features and a short
list of priors, after Ambroladze, Parrado-Hernández and Shawe-Taylor (2007). The second is scored.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logit, ndtr
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from priorscope.arrays import Flags, Floats
from priorscope.bounds.classes import two_classes
from priorscope.bounds.classifier import StochasticClassifier, as_frame, directions
from priorscope.bounds.formulas import seeger_maurer
from priorscope.bounds.result import Bounds
from priorscope.errors import InputError, require_count, require_positive
from priorscope.evidence.features import describe_columns, fit_encoder
from priorscope.names import counted, locate
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.seeds import task_rng

FEWEST_ROWS = 10
MAX_CELLS = 50_000_000

_PRIOR_SHARE, _MOST_PRIOR_ROWS = 0.4, 5000
# How far from zero the prior's mean may lie, in its own standard deviations.
_DISTANCES = (0, 2, 4, 8, 16, 32, 64)


@dataclass(frozen=True, eq=False)
class _Posterior:
    weights: Floats
    sample_error: float
    kl: float
    bound: float


def certify(
    inputs: Any,
    target: Any,
    *,
    positive: Any = None,
    hidden: int = 32,
    delta: float = 0.05,
    seed: int = 0,
    progress: Progress = silent,
) -> Bounds:
    """Fit a stochastic classifier, and bound its error on new cases. It is `result.classifier`.

    Parameters
    ----------
    inputs : array, DataFrame or Records, (cases, columns)
    target : array, (cases,), or str
        A label for each row, or the name of the column that holds them.
    positive : optional
        The label to set against the rest, if there are more than two.
    hidden : int
        The size of a tanh layer to try beside the linear classifier; 0 tries none.
    delta : float
        The chance that the bound fails.
    seed, progress
        As in `run_study`.

    Returns
    -------
    Bounds
    """
    delta = require_positive("delta", delta, below=1)
    hidden = require_count("hidden", hidden, 0, 1000)
    frame, signs, classes, notes = _labelled_rows(inputs, target, positive, hidden)
    rng = task_rng(seed, "certify")
    # Not stratified: the scored rows must be independent of everything that the prior has seen.
    cut = min(round(_PRIOR_SHARE * len(frame)), _MOST_PRIOR_ROWS)
    first, scored = (np.sort(part) for part in np.split(rng.permutation(len(frame)), [cut]))
    columns, column_notes = describe_columns(frame.iloc[first])
    encoder, encoder_notes = fit_encoder(columns, frame.iloc[first], unskew=False)
    encoded = encoder.encode(frame)

    with warnings.catch_warnings():
        # The bound holds whatever the first part leads to.
        warnings.simplefilter("ignore", ConvergenceWarning)
        guesses = list(_first_guesses(encoded[first], signs[first], hidden, rng))
    choices = len(guesses) * len(_DISTANCES)
    fits: list[tuple[_Posterior, Floats | None]] = []
    for layer, heading in guesses:
        towards_label = directions(encoded[scored], layer) * np.where(signs[scored], 1, -1)[:, None]
        for distance in _DISTANCES:
            fits.append((_fit(towards_label, distance * heading, choices, delta), layer))
            progress("Fitting to each prior", len(fits), choices)
    best, layer = min(fits, key=lambda fit: fit[0].bound)

    classifier = StochasticClassifier(
        encoder=encoder, hidden=layer, weights=best.weights, classes=classes
    )
    commonest = max(signs.mean(), 1 - signs.mean())
    notes += [
        *column_notes,
        *encoder_notes,
        f"{counted(len(first), 'row')} chose the scaling, the features and {choices} priors, and "
        f"the other {len(scored):,} were scored. The complexity includes ln {choices} for picking "
        "one prior. The sample error is exact.",
        f"The classes are {classes[1]!r} and {classes[0]!r}. Always answering the commoner would "
        f"get {1 - commonest:.3g} of these rows wrong.",
        "The bound holds only if the rows were drawn independently, and only for this one run: "
        "to take the best of k runs, divide delta by k.",
    ]
    return Bounds(
        subject=classifier.description,
        rows=len(scored),
        delta=delta,
        sample_error=best.sample_error,
        kl=best.kl,
        classifier=classifier,
        seed=seed,
        settings={"positive": classes[1], "hidden": hidden, "delta": delta},
        notes=tuple(notes),
    )


def _labelled_rows(
    inputs: Any, target: Any, positive: Any, hidden: int
) -> tuple[pd.DataFrame, Flags, tuple[str, str], list[str]]:
    frame = as_frame(inputs)
    notes = [] if isinstance(inputs, pd.DataFrame) else list(getattr(inputs, "notes", ()))
    if isinstance(target, str):
        column = frame.columns[locate(target, list(frame.columns), "column")[0]]
        frame, target = frame.drop(columns=column), frame[column]
    if np.shape(target) != (len(frame),):
        raise InputError(f"Give one label for each of the {len(frame):,} rows.")
    if not 0 < len(frame) * max(frame.shape[1], hidden) <= MAX_CELLS or not frame.shape[1]:
        raise InputError(
            f"A certificate takes at least one input column and at most {MAX_CELLS:,} cells, and "
            f"this table is {len(frame):,} by {frame.shape[1]:,}."
        )
    known, signs, classes = two_classes(pd.Series(list(target), dtype=object), positive)
    if len(signs) < FEWEST_ROWS or signs.all():
        raise InputError(
            f"A certificate takes two classes and at least {FEWEST_ROWS} labelled rows."
        )
    if not known.all():
        notes.append(f"Left out {counted((~known).sum(), 'row')} with no label.")
    return frame[known], signs, classes, notes


def _first_guesses(
    encoded: Floats, signs: Flags, hidden: int, rng: np.random.Generator
) -> Iterator[tuple[Floats | None, Floats]]:
    """Each hidden layer to try, with the unit vector of weights that suits these rows."""
    if signs.all() or not signs.any():
        yield None, np.append(np.zeros(encoded.shape[1]), 1 if signs[0] else -1)
        return
    layers: list[Floats | None] = [None]
    if hidden:
        state = int(rng.integers(2**31))
        network = MLPClassifier((hidden,), "tanh", solver="lbfgs", alpha=0.3, random_state=state)
        network.fit(encoded, signs)
        layers.append(np.vstack([network.coefs_[0], network.intercepts_[0]]))
    for layer in layers:
        features = directions(encoded, layer)
        weights = _logistic_regression().fit(features, signs).coef_[0]
        yield layer, weights / (np.linalg.norm(weights) or 1)


def _logistic_regression() -> LogisticRegression:
    """Lightly penalised. scikit-learn 1.10 replaces `C` with its inverse, `alpha`."""
    model = LogisticRegression(fit_intercept=False)
    return model.set_params(**({"alpha": 0.1} if "alpha" in model.get_params() else {"C": 10}))


def _fit(towards_label: Floats, prior_mean: Floats, choices: int, delta: float) -> _Posterior:
    arguments = (towards_label, prior_mean, choices, delta)
    weights = minimize(
        _bound_and_gradient, prior_mean, arguments, "L-BFGS-B", jac=True, options={"maxiter": 200}
    ).x
    return _posterior(weights, *arguments)


def _posterior(
    weights: Floats, towards_label: Floats, prior_mean: Floats, choices: int, delta: float
) -> _Posterior:
    """Q = N(`weights`, I) against P = N(`prior_mean`, I), which was one of `choices` priors."""
    error = float(ndtr(-towards_label @ weights).mean())
    kl = float(np.sum((weights - prior_mean) ** 2)) / 2 + math.log(choices)
    bound = seeger_maurer(rows=len(towards_label), sample_error=error, kl=kl, delta=delta)
    return _Posterior(weights, error, kl, bound)


def _bound_and_gradient(
    weights: Floats, towards_label: Floats, prior_mean: Floats, choices: int, delta: float
) -> tuple[float, Floats]:
    """From kl(q ‖ b) = ε follows db = b(1 − b)/(b − q) · (dε + (logit b − logit q) dq)."""
    found = _posterior(weights, towards_label, prior_mean, choices, delta)
    error, bound = np.clip([found.sample_error, found.bound], [1e-300, 0], [1 - 2e-12, 1 - 1e-12])
    density = np.exp(-((towards_label @ weights) ** 2) / 2) / math.sqrt(2 * math.pi)
    pull = weights - prior_mean - (logit(bound) - logit(error)) * (density @ towards_label)
    return found.bound, bound * (1 - bound) / (bound - error) * pull / len(towards_label)
