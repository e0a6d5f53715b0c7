"""McAllester's bound from the label evidence: the prior probability of the labels observed."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.bounds.classes import two_classes
from priorscope.bounds.result import Bounds
from priorscope.covariance.checks import require_covariances
from priorscope.errors import InputError, Option, require_positive
from priorscope.names import counted, listing, locate
from priorscope.numerics.orthant import log_orthant
from priorscope.tasks.seeds import task_rng

_STANDARD_ERRORS_CHARGED = 3
_ROUGH_ERROR = 0.3
_ASSUMPTIONS = (
    "The bound holds only if the labelled cases were drawn at random, the labels are free of "
    "noise, and the prior was fixed without looking at them."
)


def from_hypotheses(
    predictions: Any, labels: Any, *, prior: Any = None, delta: float = 0.05
) -> Bounds:
    """The bound for a finite class, whose label evidence is exact.

    Parameters
    ----------
    predictions : array, (hypotheses, cases)
        Each hypothesis's label for each case.
    labels : array, (cases,)
    prior : array, (hypotheses,), optional
        Their weights; equal by default.
    delta : float
        The chance that the bound fails.

    Returns
    -------
    Bounds
    """
    table, truth = np.asarray(predictions), np.asarray(labels)
    if table.ndim != 2 or table.size == 0 or truth.shape != table.shape[1:]:
        raise InputError(
            "predictions must have a row for each hypothesis and a column for each label, but the "
            f"shapes are {table.shape} and {truth.shape}."
        )
    weights = np.ones(len(table)) if prior is None else np.asarray(prior, dtype=np.float64)
    if weights.shape != (len(table),) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"prior must be {len(table):,} weights, none of them negative.")
    fitting = (table == truth).all(axis=1) & (weights > 0)
    if not fitting.any():
        raise InputError(
            "No hypothesis in the prior fits every label, so McAllester's bound does not apply. "
            "seeger_maurer and pac_mdl allow for errors."
        )
    nats = max(math.log(weights.sum()) - math.log(weights[fitting].sum()), 0.0)
    return Bounds(
        subject=f"a hypothesis drawn from those that fit ({fitting.sum():,} of {len(table):,})",
        rows=len(truth),
        delta=require_positive("delta", delta, below=1),
        nats=nats,
        log_evidence=-nats,
        log_evidence_error=0.0,
        settings={"delta": delta},
        notes=(_ASSUMPTIONS,),
    )


def from_covariance(
    covariance: Any, labels: Any, *, positive: Any = None, delta: float = 0.05, seed: int = 0
) -> Bounds:
    """The bound for a prior that labels objects by the signs of a draw from N(0, `covariance`).

    The label evidence is an orthant probability. It is estimated, and the bound is charged three
    standard errors more. The error is over all the objects, labelled or not.

    Parameters
    ----------
    covariance : Structure, array or DataFrame, (N, N)
    labels : sequence or mapping
        One for each object, with None or NaN for unlabelled ones, or by name.
    positive : optional
        The label to set against the rest, if there are more than two.
    delta : float
        The chance that the bound fails.
    seed : int

    Returns
    -------
    Bounds
    """
    delta = require_positive("delta", delta, below=1)
    matrix, objects = _named_matrix(covariance)
    known, signs, classes = two_classes(_one_each(labels, objects), positive)
    evidence = log_orthant(matrix[np.ix_(known, known)], signs, task_rng(seed, "label evidence"))
    if evidence.value == -np.inf:
        raise InputError(
            "The prior rules these labels out: its covariance is singular, as when identical "
            "objects differ in label. To allow for exceptions, add a share of each variance to the "
            "diagonal, as a model does with ",
            Option("noise", 0.01),
            ".",
        )
    notes = [
        f"{counted(len(signs), 'label')} of {counted(len(objects), 'object')}: {signs.sum():,} "
        f"are {classes[1]!r} and {(~signs).sum():,} are {classes[0]!r}.",
        f"The log label evidence is {evidence.value:.2f}, against {-len(signs) * math.log(2):.2f} "
        f"for coin flips. It is a Monte Carlo estimate with standard error {evidence.error:.1g}, "
        f"and the bound allows for {_STANDARD_ERRORS_CHARGED} of those.",
        _ASSUMPTIONS,
    ]
    if evidence.error > _ROUGH_ERROR:
        notes.append(
            "The estimate is rough and probably too low, which loosens the bound. The "
            "covariance is nearly singular, and a little noise on its diagonal would help."
        )
    return Bounds(
        subject="a labelling drawn from the prior among those that fit",
        rows=len(signs),
        delta=delta,
        nats=max(_STANDARD_ERRORS_CHARGED * evidence.error - evidence.value, 0.0),
        log_evidence=evidence.value,
        log_evidence_error=evidence.error,
        seed=seed,
        settings={"delta": delta, "positive": classes[1]},
        notes=tuple(notes),
    )


def _named_matrix(source: Any) -> tuple[Floats, list[str]]:
    if isinstance(source, np.ndarray | pd.DataFrame | list):
        frame = pd.DataFrame(source)
    elif hasattr(source, "covariance") and hasattr(source, "objects"):
        frame = pd.DataFrame(source.covariance, index=source.objects)
    else:
        raise InputError("Give a covariance, or one structure, such as a forms result's `best`.")
    matrix = frame.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64)
    matrix = require_covariances(matrix, "The matrix")[0]
    return matrix, list(map(str, frame.index))


def _one_each(labels: Any, objects: list[str]) -> pd.Series:
    counted_rows = isinstance(labels, pd.Series) and isinstance(labels.index, pd.RangeIndex)
    if isinstance(labels, Mapping | pd.Series) and not counted_rows:
        names, values = [name for name, _ in labels.items()], [label for _, label in labels.items()]
        by_place = pd.Series(values, index=locate(names, objects), dtype=object)
        if len(twice := by_place.index[by_place.index.duplicated()]):
            raise InputError(
                f"More than one label was given for {listing(objects[i] for i in twice)}."
            )
        return by_place.reindex(range(len(objects)))
    if np.shape(labels) != (len(objects),):
        raise InputError(
            f"Give a label for each of the {len(objects):,} objects, or give them by name."
        )
    return pd.Series(list(labels), dtype=object)
