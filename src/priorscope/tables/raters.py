"""Matching raters' matrices by name, and averaging them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import distinct, fold, listing
from priorscope.tables.arranging import Arranged
from priorscope.tables.choices import DIRECTED
from priorscope.tables.matrix import mirrored
from priorscope.tables.sheet import Sheet, require_cells


def averaged(raters: Sequence[Arranged], kind: str | None) -> Arranged:
    """Each cell's mean over the raters who gave it, with rows and columns matched by name."""
    first, sheets = raters[0], [rater.sheet for rater in raters]
    for other in raters[1:]:
        _require_alike(first, other)
    (rows, row_places), (columns, column_places) = (
        _union([rater.frame.axes[axis].tolist() for rater in raters]) for axis in (0, 1)
    )
    require_cells(len(raters) * len(rows) * len(columns), "The stack of raters")
    given, filled = np.full((2, len(raters), len(rows), len(columns)), np.nan)
    mirror = first.paired and (kind or first.sheet.kind) not in DIRECTED
    for at, rater in enumerate(raters):
        # A triangle is only a triangle in its rater's own order.
        cells, values = np.ix_(row_places[at], column_places[at]), rater.frame.to_numpy()
        given[at][cells], filled[at][cells] = values, mirrored(values) if mirror else values
    texts = [rater.text for rater in raters if rater.text is not None]
    return Arranged(
        frame=pd.DataFrame(mean_of(filled), rows, columns),
        sheet=replace(first.sheet, notes=_notes(filled, rows, sheets)),
        paired=first.paired,
        drop=[typed for typed in first.drop if all(typed in rater.drop for rater in raters)],
        text=pd.concat(texts).replace("", None).groupby(level=0).first() if texts else None,
        raters={sheet.name: own for sheet, own in zip(sheets, filled, strict=True)},
        directed=mean_of(given),
    )


def _require_alike(first: Arranged, other: Arranged) -> None:
    both = f"{first.sheet.name} and {other.sheet.name}"
    nameless = any(own.sheet.names is None and not own.sheet.headed for own in (first, other))
    sides = zip(first.frame.axes, other.frame.axes, strict=True)
    if first.paired != other.paired:
        square, table = (first.sheet, other.sheet) if first.paired else (other.sheet, first.sheet)
        fault = f"{square.name} compares objects with each other and {table.name} doesn't"
    elif nameless and first.frame.shape != other.frame.shape:
        fault = f"{both} differ in size and have no names to match by"
    elif any(set(map(fold, mine)).isdisjoint(map(fold, theirs)) for mine, theirs in sides):
        fault = f"{both} name different rows or columns"
    else:
        return
    raise InputError(f"The raters can't be averaged: {fault}. Leave out a file with --drop.")


def mean_of(stack: Floats) -> Floats:
    return np.ma.masked_invalid(stack).mean(axis=0).filled(np.nan)


def _notes(stack: Floats, rows: Sequence[str], sheets: Sequence[Sheet]) -> list[str]:
    """What looks odd among the raters, and each note of theirs once."""
    notes = [f"Averaged {len(stack):,} raters over the cells that each gave."]
    if (lone := (~np.isnan(stack)).any(axis=2).sum(axis=0) == 1).any():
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
