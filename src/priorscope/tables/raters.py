"""One matrix for each rater: unstacking them, matching them by name, and averaging them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import distinct, fold, listing
from priorscope.tables.matrix import from_condensed, objects_for, require_pairable
from priorscope.tables.sheet import Sheet, require_cells


def unstacked(array: Any, name: str, *, paired: bool) -> Any:
    """(raters, N, N) from a stack of squares or, if `paired`, from a condensed vector for each."""
    if array.ndim == 3 and array.size:
        first, second, third = array.shape
        if first != second != third:
            raise InputError(
                f"{name} has the shape {array.shape}. Give one matrix, a stack of square "
                "matrices, or a folder with a file for each rater."
            )
        # In a cube, the raters' axis is the one across which the numbers are not symmetric.
        last = second != third or (first == second and _skew(array, 0, 1) < _skew(array, 1, 2))
        return np.moveaxis(array, 2, 0) if last else array
    if paired and array.ndim == 2 and array.dtype.kind in "biuf":
        vectors = array if array.shape[1] > len(array) else array.T
        raters, count = len(vectors), objects_for(vectors.shape[1])
        # Three columns are a list of pairs, and a near square is a triangle.
        if count > 2 and 1 < raters < vectors.shape[1] - 1 and array.shape[1] != 3:
            require_pairable(count, name)
            return from_condensed(vectors)
    return None


def aligned(frames: Sequence[pd.DataFrame], sheets: Sequence[Sheet]) -> tuple[Floats, Any, Any]:
    """(raters, rows, columns) with rows and columns matched by name, and those names."""
    for frame, sheet in zip(frames[1:], sheets[1:], strict=True):
        nameless = any(own.names is None and not own.headed for own in (sheets[0], sheet))
        if nameless and frame.shape != frames[0].shape:
            refuse(
                f"{sheets[0].name} and {sheet.name} differ in size and have no names to match by"
            )
        for mine, theirs in zip(frames[0].axes, frame.axes, strict=True):
            if set(map(fold, mine)).isdisjoint(map(fold, theirs)):
                refuse(f"{sheets[0].name} and {sheet.name} name different rows or columns")
    (rows, row_places), (columns, column_places) = (
        _union([frame.axes[axis].tolist() for frame in frames]) for axis in (0, 1)
    )
    require_cells(len(frames) * len(rows) * len(columns), "The stack of raters")
    stack = np.full((len(frames), len(rows), len(columns)), np.nan)
    for layer, frame, *places in zip(stack, frames, row_places, column_places, strict=True):
        layer[np.ix_(*places)] = frame.to_numpy()
    return stack, rows, columns


def refuse(problem: str) -> None:
    raise InputError(f"The raters can't be averaged: {problem}. Leave out a file with --drop.")


def mean_of(stack: Floats) -> Floats:
    """Each cell's mean over the raters who gave it."""
    counts = (~np.isnan(stack)).sum(axis=0)
    return np.nansum(stack, axis=0) / np.where(counts, counts, np.nan)


def rater_notes(stack: Floats, rows: Sequence[str], sheets: Sequence[Sheet]) -> list[str]:
    """What looks odd among the raters, and each note of theirs once."""
    notes = [f"Averaged {len(stack):,} raters over the cells that each gave."]
    lone = (~np.isnan(stack)).any(axis=2).sum(axis=0) == 1
    if lone.any() and len(stack) > 1:
        notes.append(f"Only one rater has {listing(np.array(rows)[lone])}. Check the spelling.")
    notes += _range_notes({s.name: v for s, v in zip(sheets, stack, strict=True)})
    concerned = defaultdict(list)
    for sheet in sheets:
        for note in dict.fromkeys(sheet.notes):
            concerned[note.replace(sheet.name, "the file")].append(sheet.name)
    return notes + [
        note if len(names) == len(sheets) else f"In {listing(names, most=3)}: {note}"
        for note, names in concerned.items()
    ]


def _skew(array: Any, first: int, second: int) -> float:
    return float(np.nansum(np.abs(np.subtract(array, array.swapaxes(first, second), dtype=float))))


def _union(sides: list[list[str]]) -> tuple[list[str], list[list[int]]]:
    """All names in order of first use, and where each side's names fall among them."""
    names: dict[str, tuple[int, str]] = {}
    places = []
    for side in sides:
        pairs = zip(distinct([fold(name) for name in side]), side, strict=True)
        places.append([names.setdefault(key, (len(names), name))[0] for key, name in pairs])
    return [*distinct([name for _, name in names.values()])], places


def _range_notes(raters: Mapping[str, Floats]) -> list[str]:
    """Flag raters who go well outside the range that most use, or use a sliver of it."""
    names = [name for name, values in raters.items() if not np.isnan(values).all()]
    if len(names) < 2:
        return []
    lows, highs = np.array([(np.nanmin(raters[n]), np.nanmax(raters[n])) for n in names]).T
    low, high = np.quantile(lows, 0.5, method="higher"), np.quantile(highs, 0.5, method="lower")
    slack = (high - low) / 4
    below = (lows < low - slack) | ((lows < 0) & (low >= 0) & (lows % 1 == 0))
    odd = below | (highs > high + slack) | (highs - lows < slack * 0.8)
    return [
        f"{names[index]} is out of range: it runs from {lows[index]:g} to {highs[index]:g}, "
        f"and most raters from {low:g} to {high:g}. It is in the average: use "
        f"--drop {names[index]!r} to leave it out, or --missing if a value is a code."
        for index in np.flatnonzero(odd)
    ]
