"""Similarities from a confusion matrix, by the choice model of Shepard (1957) and Luce (1963)."""

from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.names import counted, listing
from priorscope.tables.choices import ask

_MOST_STEPS = 1_000
_TOLERANCE = 1e-7


def could_be_confusions(square: Floats) -> bool:
    """Whether an asymmetric square holds counts, or shares that sum to 1 in each row."""
    counts = np.nan_to_num(square)
    if np.array_equal(counts, counts.T) or counts.min() < 0:
        return False
    # Ratings have the top of their scale all along the diagonal.
    if np.ptp(counts.diagonal()) == 0:
        return False
    two_sided = np.triu(counts, 1).any() and np.tril(counts, -1).any()
    shares = np.allclose(counts.sum(axis=1), 1, atol=0.05)
    return bool(two_sided and (shares or not (counts % 1).any()))


def require_confusions(counts: Floats, objects: Sequence[str], name: str) -> None:
    """Refuse a matrix that the choice model can't describe."""
    if len(counts) < 2:
        raise InputError(f"Confusions need two objects or more, and {name} has {len(counts)}.")
    if (counts < 0).any():
        raise ask(
            f"Confusions are counts or proportions, but {name} holds {np.nanmin(counts):g}.",
            {Option("missing"): "if that means missing"},
        )
    never = ~(counts.diagonal() > 0)
    if never.any():
        raise ask(
            f"Confusions are measured against right answers, and the diagonal of {name} has none "
            f"for {listing(np.array(objects)[never])}.",
            {Option("drop"): "to leave those out"},
        )


def similarities(confusions: Floats, notes: list[str]) -> Floats:
    """The symmetric η, with 1 on the diagonal, in P(response j | stimulus i) ∝ bias_j η_ij.

    `confusions` is (N, N), with stimuli in rows or in columns. An object that never got the right
    answer has NaN. One trial is spread over each row, so that no pair is infinitely far apart.
    """
    counts = np.nan_to_num(confusions)
    # Proportions don't give the number of trials, but the smallest stands for at least one.
    trial = counts[counts > 0].min() if (counts % 1).any() else 1
    counts = counts / trial
    right = np.where(counts.diagonal() > 0, counts.diagonal(), np.nan)
    errors = _quasi_symmetric((counts + 1 / len(counts)) * (1 - np.eye(len(counts))))
    right += 1 / len(counts)
    values = np.sqrt((errors * errors.T + np.diag(right**2)) / np.outer(right, right))
    notes.append(
        "Confusions were turned into similarities by Luce's choice model, which allows for "
        "response bias."
    )
    capped = int(np.triu(values > 1, 1).sum())
    if capped:
        notes.append(
            f"The similarity of {counted(capped, 'pair')}, confused more often than told apart, "
            "was capped at 1."
        )
    return np.minimum(values, 1)


def _quasi_symmetric(errors: Floats) -> Floats:
    """The model's expected counts, by iterative proportional fitting.

    The maximum-likelihood fit keeps each row's sum and each pair's sum, and so each column's.
    """
    pairs, sums = errors + errors.T, errors.sum(axis=1)
    weights = np.ones(len(errors))
    for _ in range(_MOST_STEPS):
        fitted = pairs * weights[:, None] / (weights[:, None] + weights)
        ratios = sums / fitted.sum(axis=1)
        if np.abs(ratios - 1).max() < _TOLERANCE:
            break
        weights *= ratios
    return fitted
