"""Telling similarities from distances, and both from directed counts."""

import re

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.tables.choices import USE_RELATIONS, ask
from priorscope.tables.confusions import could_be_confusions
from priorscope.tables.sheet import Sheet
from priorscope.tables.squares import mirrored
from priorscope.tables.titles import mentioning

_SAMPLED_OBJECTS = 80
_TITLES = {
    "distance": r"dist(an\w*|mat\w*|s)?|diss?im\w*|differ\w*|rdms?",
    "similarity": r"sim\w*|related\w*|corr(el\w*|mat\w*)?",
}

PAIRED_KINDS = {
    Option("kind", "similarity"): "if larger means closer",
    Option("kind", "distance"): "if it means further",
    Option("kind", "confusion"): "if they count the responses to stimuli",
}


def kind_of(square: Floats, sheet: Sheet) -> tuple[str, str]:
    """What a square from `sheet` holds, and the reason; an error if that is unclear."""
    if sheet.kind in ("counts", "links"):
        return sheet.kind, "the file says so"
    values = given = _sampled(mirrored(square))
    values = values / (np.nanmax(np.abs(values), initial=0) or 1)
    diagonal, others = values.diagonal()[~np.isnan(values.diagonal())], _between_others(values)
    seen = others[~np.isnan(others)]
    if not len(seen):
        raise InputError(f"No pair of different objects has a value in {sheet.name}.")
    hollow = not len(diagonal) or np.abs(diagonal).max() < 1e-6
    titled = next((kind for kind, own in _TITLES.items() if mentioning([sheet.title], own)), None)
    if re.match(r"(?i)(1|one)[\W_]*(-|−|minus)", sheet.title or ""):
        titled = "distance" if titled != "distance" else "similarity"
    if not hollow and _is_high(diagonal, seen, values):
        if could_be_confusions(square) and titled != "similarity":
            raise ask(f"The numbers in {sheet.name} could be confusions or ratings.", PAIRED_KINDS)
        return "similarity", "the diagonal is high"
    shown = shown_kind(values)
    if titled and shown and titled != shown:
        doubt = f"The values in {sheet.name} are titled {sheet.title!r}, but behave as a {shown}."
        raise ask(doubt, PAIRED_KINDS)
    if titled:
        return titled, f"the values are titled {sheet.title!r}"
    if hollow and not sheet.kind and _are_directed_counts(given):
        kind = "links" if np.nanmax(given) == 1 else "counts"
        return kind, "they are whole numbers that differ between the two orders of a pair"

    if len(diagonal) and _are_distances(others - diagonal.max()):
        return "distance", "the diagonal is zero" if hollow else "the diagonal is low"
    if not len(diagonal) and shown:
        size = "low" if shown == "distance" else "high"
        return shown, f"pairs with {size} values relate alike to the other objects"
    if sheet.kind:
        return sheet.kind, "the format is for them"
    links = np.nan_to_num(square)
    if hollow and np.isin(links, (0, 1)).all() and (square == 1 - square.T).any():
        return "links", "they are 0 and 1, and differ between the two orders of a pair"
    state = "empty" if not len(diagonal) else "zero" if hollow else "not above the other values"
    raise ask(
        f"{sheet.name} compares objects with each other, but its diagonal is {state}, and the "
        "numbers don't show what they mean.",
        PAIRED_KINDS | {Option("kind", "features"): "if the columns are not the objects"},
        USE_RELATIONS,
    )


def shown_kind(square: Floats) -> str | None:
    """Whether the values off the diagonal plainly behave as a "similarity" or a "distance"."""
    trend = _trend(_between_others(_sampled(square)))
    if len(square) < 8 or abs(trend) <= 0.5:
        return None
    return "distance" if trend > 0 else "similarity"


def _sampled(square: Floats) -> Floats:
    sample = np.unique(np.linspace(0, len(square) - 1, _SAMPLED_OBJECTS).astype(int))
    return square[np.ix_(sample, sample)]


def _between_others(square: Floats) -> Floats:
    return np.where(np.eye(len(square), dtype=bool), np.nan, (square + square.T) / 2)


def _are_distances(others: Floats) -> bool:
    """Whether values, measured from the diagonal, are no similarities whose diagonal was zeroed.

    Those often close every triangle too, and among a few objects they show any trend by chance.
    """
    seen = others[~np.isnan(others)]
    if len(others) < 6 or seen.min() < -1e-6 or seen.max() <= 0:
        return False
    trend = _trend(others)
    if trend > 0.3 and np.mean(seen > 0) > 0.75:
        return True
    return trend > max(0.9 - len(others) / 10, -0.25) and _is_metric(others)


def _are_directed_counts(values: Floats) -> bool:
    """Ratings of a pair's two orders agree, roughly; counts of who beat whom do not."""
    upper = np.triu_indices(len(values), 1)
    pairs = np.array([values[upper], values.T[upper]])
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    if pairs.shape[1] < 10 or pairs.min() < 0 or (pairs % 1).any():
        return False
    return bool(np.mean((pairs[0] - pairs[1]) ** 2) > pairs.var())


def _is_high(diagonal: Floats, others: Floats, square: Floats) -> bool:
    """Whether the diagonal is above most other values, or makes the square a covariance."""
    if diagonal.mean() >= others.max() or np.median(diagonal) > np.quantile(others, 0.75):
        return True
    return bool(not np.isnan(square).any() and np.linalg.eigvalsh(square + square.T)[0] > -1e-3)


def _trend(others: Floats) -> float:
    """The correlation, over pairs, of a pair's value with how much its two rows differ.

    Close objects have like rows, so it is positive for distances and negative for similarities.
    """
    gaps = np.abs(others[:, None, :] - others[None, :, :])
    counts = (~np.isnan(gaps)).sum(axis=2)
    usable = (counts > 0) & ~np.isnan(others)
    differences = np.nansum(gaps, axis=2)[usable] / counts[usable]
    if usable.sum() < 12 or min(differences.std(), others[usable].std()) < 1e-9:
        return 0.0
    return float(np.corrcoef(others[usable], differences)[0, 1])


def _is_metric(others: Floats) -> bool:
    """Whether nearly all triangles close. Roots are compared, so that squared distances pass."""
    roots = np.sqrt(np.maximum(others, 0))
    detours = roots[:, :, None] + roots[None, :, :]
    return bool((roots[:, None, :] > detours + 1e-6).mean() <= 0.005)
