"""Averaging one matrix per rater."""

from collections.abc import Sequence

import numpy as np

from priorscope.errors import InputError
from priorscope.names import counted, distinct, fold, listing
from priorscope.tables.cleaning import blank_infinities
from priorscope.tables.matrix import Matrix
from priorscope.tables.sheet import require_cells


def averaged(raters: Sequence[Matrix], name: str) -> Matrix:
    """Each cell's mean over the raters who gave it, with rows and columns matched by name."""
    first = raters[0]
    for rater in raters[1:]:
        _require_comparable(first, rater)
    rows, row_places = _union([rater.rows for rater in raters])
    columns, column_places = _union([rater.columns for rater in raters])
    require_cells(len(rows) * len(columns), name)
    sums, counts = np.zeros((2, len(rows), len(columns)))
    notes = [f"Averaged {counted(len(raters), 'rater')} over the cells that each gave."]
    text: dict[str, list[str]] = {}
    for rater, own_rows, own_columns in zip(raters, row_places, column_places, strict=True):
        blank_infinities(rater.values, rater.notes)
        cells = np.ix_(own_rows, own_columns)
        sums[cells] += np.nan_to_num(rater.values)
        counts[cells] += ~np.isnan(rater.values)
        for title, words in rater.text.items():
            merged = text.setdefault(title, [""] * len(rows))
            for row, word in zip(own_rows, words, strict=True):
                merged[row] = merged[row] or word
    raters_of = np.bincount(np.concatenate(row_places))
    if lone := [
        row for row, count in zip(rows, raters_of, strict=True) if count == 1 < len(raters)
    ]:
        notes.append(f"Only one rater has {listing(lone)}. Check the spelling.")
    return Matrix(
        name=name,
        values=sums / np.where(counts, counts, np.nan),
        rows=rows,
        columns=columns,
        paired=first.paired,
        title=first.title,
        text=text,
        notes=notes + _range_notes(raters) + _gathered_notes(raters),
    )


def _require_comparable(first: Matrix, other: Matrix) -> None:
    if first.paired != other.paired:
        square, table = (first, other) if first.paired else (other, first)
        problem = f"{square.name} compares objects with each other and {table.name} doesn't"
    elif any(
        not (mine and theirs) and size != other_size
        for mine, theirs, size, other_size in zip(
            (first.rows_named, first.columns_named),
            (other.rows_named, other.columns_named),
            first.values.shape,
            other.values.shape,
            strict=True,
        )
    ):
        problem = f"{first.name} and {other.name} differ in size and have no names to match by"
    elif any(
        set(map(fold, mine)).isdisjoint(map(fold, theirs))
        for mine, theirs in [(first.columns, other.columns), (first.rows, other.rows)]
    ):
        problem = f"{first.name} and {other.name} name different rows or columns"
    else:
        return
    raise InputError(f"The raters can't be averaged: {problem}. Leave out a file with --drop.")


def _union(sides: list[list[str]]) -> tuple[list[str], list[list[int]]]:
    """All names in order of first use, and where each side's names fall among them."""
    names: dict[str, tuple[int, str]] = {}
    places = []
    for side in sides:
        keys = distinct([fold(name) for name in side])
        pairs = zip(keys, side, strict=True)
        places.append([names.setdefault(key, (len(names), name))[0] for key, name in pairs])
    return [name for _, name in names.values()], places


def _range_notes(raters: Sequence[Matrix]) -> list[str]:
    """Flag raters who go well outside the range that most use, or use a sliver of it."""
    rated = [rater for rater in raters if not np.isnan(rater.values).all()]
    if len(rated) < 2:
        return []
    lows = np.array([np.nanmin(rater.values) for rater in rated])
    highs = np.array([np.nanmax(rater.values) for rater in rated])
    low, high = np.quantile(lows, 0.5, method="higher"), np.quantile(highs, 0.5, method="lower")
    slack = (high - low) / 4
    below = (lows < low - slack) | ((lows < 0) & (low >= 0) & (lows % 1 == 0))
    odd = below | (highs > high + slack) | (highs - lows < slack * 0.8)
    return [
        f"{rated[index].name} is out of range: it runs from {lows[index]:g} to {highs[index]:g}, "
        f"and most raters from {low:g} to {high:g}. It is in the average: use "
        f"--drop {rated[index].name!r} to leave it out, or --missing if a value is a code."
        for index in np.flatnonzero(odd)
    ]


def _gathered_notes(raters: Sequence[Matrix]) -> list[str]:
    """Each note once, with the raters whom it concerns."""
    concerned: dict[str, list[str]] = {}
    for rater in raters:
        for note in rater.notes:
            concerned.setdefault(note.replace(rater.name, "the file"), []).append(rater.name)
    return [
        note if len(names) == len(raters) else f"In {listing(names, most=3)}: {note}"
        for note, names in concerned.items()
    ]
