"""Matching raters' matrices by name, putting them on one scale, and averaging them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import Option
from priorscope.names import distinct, fold, listing
from priorscope.tables.choices import DIRECTED, Choices, ask
from priorscope.tables.codes import require_no_codes
from priorscope.tables.panel import FOLDER, PERSON, Panel
from priorscope.tables.sheet import Sheet, require_cells
from priorscope.tables.squares import mirrored
from priorscope.tables.triplets import SIDES, Trials

FEWEST_RATINGS = 6  # That show which scale a rater uses.


@dataclass(kw_only=True, eq=False)
class Matrix:
    """One rater's numbers or their mean, with a row for each object."""

    values: Floats
    rows: list[str]
    columns: list[str]
    sheet: Sheet
    paired: bool = False  # Whether the columns are the objects again.
    rater: str = ""  # If the sheet names one.
    drop: Sequence[str] = ()  # What the user drops that has not been found yet.
    text: dict[str, dict[str, str]] = field(default_factory=dict)  # By column, then by row.
    roles: dict[str, list[str]] = field(default_factory=dict)  # If it was a list.
    answers: pd.DataFrame | None = None  # The list itself, with its columns named by role.
    panel: Panel = field(default_factory=dict)  # Of the raters in `answers`.
    raters: dict[str, Floats] = field(default_factory=dict)
    directed: Floats | None = None  # The raters' mean before their triangles were mirrored.


def averaged(raters: Sequence[Matrix], choices: Choices, notes: list[str]) -> Matrix:
    """Each cell's mean over the raters who gave it, with rows and columns matched by name."""
    first, names = raters[0], distinct([own.rater or own.sheet.name for own in raters])
    for other in raters[1:]:
        _require_alike(first, other)
    rows, row_places = _union([own.rows for own in raters])
    columns, column_places = _union([own.columns for own in raters])
    answers, panel = _joined(raters, names, rows, row_places)
    drop = [typed for typed in first.drop if all(typed in own.drop for own in raters)]
    joined = replace(first, rows=rows, columns=columns, drop=drop, answers=answers, panel=panel)
    if answers is not None and "odd" in answers:
        notes.append(f"Pooled the trials of {len(panel):,} raters.")
        return replace(joined, values=Trials.of_names(answers, rows).shares())
    require_cells(len(raters) * len(rows) * len(columns), "The stack of raters")
    given, filled = np.full((2, len(raters), len(rows), len(columns)), np.nan)
    counted = (choices.kind or first.sheet.kind) in DIRECTED
    for at, own in enumerate(raters):
        # A triangle is only a triangle in its rater's own order.
        cells, values = np.ix_(row_places[at], column_places[at]), own.values
        given[at][cells] = values
        filled[at][cells] = mirrored(values) if first.paired and not counted else values
    notes.append(f"Averaged {len(raters):,} raters over the cells that each gave.")
    if not counted and not first.roles.keys() & {"pile", "choice"}:
        rated = ~np.eye(len(rows), dtype=bool) if first.paired else np.ones(filled.shape[1:], bool)
        maps = to_one_scale([own[rated] for own in filled], names, choices, notes)
        for at, (slope, shift) in maps.items():
            for stack in (given, filled):
                stack[at] = np.where(rated, stack[at] * slope + shift, np.nan)
    lone = (~np.isnan(filled)).any(axis=2).sum(axis=0) == 1
    if lone.any():
        notes.append(f"Only one rater has {listing(np.array(rows)[lone])}. Check the spelling.")
    text = defaultdict[str, dict[str, str]](dict)
    for own in reversed(raters):
        for column, words in own.text.items():
            text[column] |= {row: word for row, word in words.items() if word}
    return replace(
        joined,
        values=mean_of(filled),
        text=text,
        raters=dict(zip(names, filled, strict=True)),
        directed=mean_of(given),
    )


def _joined(
    raters: Sequence[Matrix], names: Sequence[str], rows: list[str], row_places: list[list[int]]
) -> tuple[pd.DataFrame | None, Panel]:
    """Every rater's list, end to end, with objects spelled as in `rows`. And who the raters are."""
    lists, whose, panel = [], [], Panel()
    for name, own, places in zip(names, raters, row_places, strict=True):
        renamed = {who: f"{name}: {who}" if len(own.panel) > 1 else name for who in own.panel}
        for who, described in (own.panel or {"": {}}).items():
            person = described.get(PERSON) or PurePath(own.sheet.name).stem
            panel[renamed.get(who, name)] = described | {PERSON: person}
            if own.sheet.folder:
                panel[renamed.get(who, name)][FOLDER] = own.sheet.folder
        if own.answers is not None:
            usual = {old: rows[at] for old, at in zip(own.rows, places, strict=True)}
            respelled = {old: new for old, new in usual.items() if old != new}
            naming = dict.fromkeys(["object", *SIDES, "odd", "reference"], respelled)
            lists.append(own.answers.replace(naming) if respelled else own.answers)
            whose += [renamed[who] for who in own.answers["rater"].tolist()]
    if not lists:
        return None, panel
    return pd.concat(lists, ignore_index=True).assign(rater=np.array(whose, object)), panel


def mean_of(stack: Floats) -> Floats:
    return np.ma.masked_invalid(stack).mean(axis=0).filled(np.nan)


def to_one_scale(
    ratings: Sequence[Floats], names: Sequence[str], choices: Choices, notes: list[str]
) -> dict[int, tuple[float, float]]:
    """For each rater on another scale than most, a slope and a shift to the others' mean and SD."""
    seen = {at: own[np.isfinite(own)] for at, own in enumerate(ratings) if np.isfinite(own).any()}
    full = [own for own in seen.values() if len(own) >= FEWEST_RATINGS and np.ptp(own) > 0]
    if not full:
        return {}
    # The usual scale is one that somebody used, even if half of the raters used another.
    usual = sorted(full, key=lambda own: (np.ptp(own), own.min()))[(len(full) - 1) // 2]
    low, high, width = usual.min(), usual.max(), np.ptp(usual)
    odd = []
    for at, own in seen.items():
        beyond = own.max() > high + 1.5 * width or own.min() < low - 0.6 * width
        sliver = len(own) >= FEWEST_RATINGS and low + width / 6 > own.max() > own.min()
        if (beyond or sliver) and not choices.keeps(names[at]):
            odd.append(at)
    if not odd:
        return {}
    others = np.concatenate([own for at, own in seen.items() if at not in odd])
    scale = f"most raters use {low:g} to {high:g}"
    for at in odd:
        # Another rater's wider scale may have hidden this one's codes.
        require_no_codes(seen[at][:, None], [names[at]], choices, alike=False)
        who = f"{names[at]} runs from {seen[at].min():g} to {seen[at].max():g}"
        if len(seen[at]) < FEWEST_RATINGS or np.ptp(seen[at]) == 0:
            raise ask(
                f"Rater {who}, and {scale}.",
                {
                    Option("drop", names[at]): "to leave that out",
                    Option("keep", names[at]): "if not",
                },
            )
    rescaled = listing(names[at] for at in odd)
    notes.append(f"Gave {rescaled} the mean and spread of the others, since {scale}.")
    slopes = {at: others.std() / seen[at].std() for at in odd}
    return {at: (slope, others.mean() - slope * seen[at].mean()) for at, slope in slopes.items()}


def _require_alike(first: Matrix, other: Matrix) -> None:
    if first.sheet is other.sheet:
        return
    both = f"{first.sheet.name} and {other.sheet.name}"
    nameless = any(own.sheet.names is None and not own.sheet.headed for own in (first, other))
    sides = ((first.rows, other.rows), (first.columns, other.columns))
    if first.paired != other.paired:
        square, table = (first.sheet, other.sheet) if first.paired else (other.sheet, first.sheet)
        fault = f"{square.name} compares objects with each other and {table.name} doesn't"
    elif _has_triplets(first) != _has_triplets(other):
        fault = f"{both} hold different kinds of answer"
    elif first.roles and other.roles:
        return
    elif nameless and first.values.shape != other.values.shape:
        fault = f"{both} differ in size and have no names to match by"
    elif any(set(map(fold, mine)).isdisjoint(map(fold, theirs)) for mine, theirs in sides):
        fault = f"{both} name different rows or columns"
    else:
        return
    raise ask(f"The raters can't be averaged: {fault}.", {Option("drop"): "to leave out a file"})


def _has_triplets(matrix: Matrix) -> bool:
    return len(matrix.roles.get("objects", ())) == 3


def _union(sides: list[list[str]]) -> tuple[list[str], list[list[int]]]:
    """All names in order of first use, and where each side's names fall among them."""
    if all(side == sides[0] for side in sides):
        return sides[0], [list(range(len(sides[0])))] * len(sides)
    names: dict[str, tuple[int, str]] = {}
    places = []
    for side in sides:
        pairs = zip(distinct([fold(name) for name in side]), side, strict=True)
        places.append([names.setdefault(key, (len(names), name))[0] for key, name in pairs])
    return [*distinct([name for _, name in names.values()])], places
