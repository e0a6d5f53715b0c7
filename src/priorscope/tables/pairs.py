"""Tables with one value on each row: a pair of objects, or an object and a feature."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.names import counted, fold, listing
from priorscope.tables.cells import usual_spellings
from priorscope.tables.choices import USE_RELATIONS, Choices
from priorscope.tables.matrix import require_pairable
from priorscope.tables.sheet import MAX_CELLS, Sheet, require_cells

_MAX_COLUMNS = 12
_VALUE_TITLES = re.compile(r"sim|dist|rating|score|value|response|weight|related|judg|count|freq")
_END_TITLES = ({"source", "target"}, {"from", "to"})
_RATER_TITLES = re.compile(r"rater|subj|participant")
_OTHER_TITLES = re.compile(rf"{_RATER_TITLES.pattern}|trial|block|session|order|unnamed|^(id|rt)$")


def pair_columns(sheet: Sheet, kind: str | None) -> tuple[str, str] | None:
    """Two columns that draw on the same names, if the sheet is a list of pairs."""
    fewest = 2 if kind == "confusion" else 3
    if kind == "features" or not fewest <= len(sheet.columns) <= _MAX_COLUMNS:
        return None
    numbered = len(sheet.text_columns) < 2
    candidates = _numbered_ends(sheet, kind) if numbered else sheet.text_columns
    names = {column: set(map(fold, set(sheet.text(column)))) for column in candidates}
    for first, second in combinations(candidates if len(sheet.frame) > 2 else [], 2):
        shared, either = names[first] & names[second], names[first] | names[second]
        repeats = max(len(names[first]), len(names[second])) < len(sheet.frame)
        titled = {fold(first), fold(second)} in _END_TITLES
        if shared and (kind or titled or (repeats and len(shared) >= max(len(either) - 2, 1) / 2)):
            return first, second
    return None


def of_pairs(
    sheet: Sheet, ends: tuple[str, str], kind: str | None
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """The square that a list of pairs gives, and each rater's own if a column names raters.

    Confusions are summed, and may be listed trial by trial with no column of counts.
    """
    numeric = [column for column in sheet.numbers if column not in ends]
    summed = kind == "confusion"
    if summed and all(_is_bookkeeping(sheet, column) for column in numeric):
        sheet.notes.append(f"Counted each row of {sheet.name} as one trial.")
        value, values = "", np.ones(len(sheet.frame))
    else:
        sheet.notes.append(f"Read {sheet.name} as a list of pairs.")
        value = sheet.title = _value_column(sheet, numeric)
        values = sheet.numbers[value].to_numpy()
    places, names = _places(sheet, ends)
    shape = (len(names), len(names))
    square = pd.DataFrame(_gathered(values, places, shape, sheet.notes, summed), names, names)
    others, raters = [c for c in sheet.columns if c not in (*ends, value)], {}
    if by := next((column for column in others if _RATER_TITLES.search(fold(column))), None):
        who, people = pd.factorize(np.array(sheet.text(by), object))
        if len(people) * square.size <= MAX_CELLS:
            stack = _gathered(values, (who, *places), (len(people), *shape), [], summed)
            raters = dict(zip(people, stack, strict=True))
    if unused := [column for column in others if not (raters and column == by)]:
        sheet.notes.append(f"Left out of the list of pairs: {listing(unused)}.")
    sheet.drop_columns([*others, *ends])
    return square, raters


def of_features(sheet: Sheet, choices: Choices) -> pd.DataFrame | None:
    """The matrix that rows of an object, a feature and a value give; None for other tables."""
    asked = choices.names or choices.labels or choices.kind not in (None, "features")
    if asked or len(sheet.columns) != 3 or sheet.text_columns != sheet.columns[:2]:
        return None
    (rows, objects), (columns, features) = (
        _codes(sheet.text(c).tolist()) for c in sheet.text_columns
    )
    if len(rows) < 3 or max(len(objects), len(features)) > len(rows) / 2:
        return None
    require_cells(len(objects) * len(features), sheet.name)
    sheet.notes.append(f"Read each row of {sheet.name} as an object, a feature and a value.")
    values, shape = sheet.numbers.to_numpy()[:, 0], (len(objects), len(features))
    return pd.DataFrame(_gathered(values, (rows, columns), shape, sheet.notes), objects, features)


def _numbered_ends(sheet: Sheet, kind: str | None) -> list[str]:
    """Columns of whole numbers that could name objects, in a table too long to be square."""
    others = [column for column in sheet.columns if not _is_bookkeeping(sheet, column)]
    sizes = (2, 3) if kind == "confusion" else (3,)
    if len(others) not in sizes or len(sheet.frame) < 6 or (sheet.is_array and not kind):
        return []
    ends = np.sort(sheet.numbers.reindex(columns=others[:2]).to_numpy(), axis=1)
    if not np.isfinite(ends).all() or (ends % 1).any():
        return []
    # Unless the user says so, the rows must be one triangle, which features are not by chance.
    count, pairs = len(np.unique(ends)), len(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0))
    titled = any(re.search("sim|dist", fold(title)) for title in sheet.columns)
    once = count > 3 and pairs == count * (count - 1) // 2
    return others[:2] if kind or (once and (titled or len(ends) <= pairs + count)) else []


def _is_bookkeeping(sheet: Sheet, column: str) -> bool:
    return column in sheet.untitled or bool(_OTHER_TITLES.search(fold(column)))


def _value_column(sheet: Sheet, numeric: list[str]) -> str:
    likely = [column for column in numeric if not _is_bookkeeping(sheet, column)] or numeric
    likely = [column for column in likely if _VALUE_TITLES.search(fold(column))] or likely
    if len(likely) == 1:
        return likely[0]
    raise InputError(
        f"{sheet.name} lists pairs, which need one column of numbers, but it has "
        f"{listing(likely) or 'none'}. Leave out all but one with --drop, or use --kind features "
        f"if each row is an object. {USE_RELATIONS}"
    )


def _places(sheet: Sheet, ends: tuple[str, str]) -> tuple[tuple[Integers, Integers], list[str]]:
    """Each pair's row and column in the square, and the objects' names."""
    first, second = (sheet.text(column).tolist() for column in ends)
    for column, given in zip(ends, (first, second), strict=True):
        if "" in given:
            place = sheet.place(sheet.frame.index[given.index("")], column)
            raise InputError(f"A pair lacks a name in {place}.")
    codes, names = _codes(first + second)
    require_pairable(len(names), sheet.name)
    rows, columns = np.split(codes, 2)
    # A lower triangle meets its first object in the second column.
    order = pd.unique(np.concatenate([columns, rows]))
    rank = np.argsort(order)
    if not _is_triangle(rows, columns) and _is_triangle(rank[rows], rank[columns]):
        return (rank[rows], rank[columns]), [names[code] for code in order]
    return (rows, columns), names


def _codes(names: list[str]) -> tuple[Integers, list[str]]:
    """A number for each name, however it is spelled, and the name for each number."""
    codes, spellings = pd.factorize(np.array(names, object))
    usual = usual_spellings(spellings.tolist(), np.bincount(codes).tolist())
    merged, kept = pd.factorize(np.array(usual, object))
    return merged[codes], kept.tolist()


def _is_triangle(rows: Integers, columns: Integers) -> bool:
    return bool((rows <= columns).all() or (rows >= columns).all())


def _gathered(
    values: Floats,
    places: tuple[Integers, ...],
    shape: tuple[int, ...],
    notes: list[str],
    summed: bool = False,
) -> Floats:
    """The mean, or else the sum, of the values listed for each cell."""
    seen = np.isfinite(values)
    cells = np.ravel_multi_index(places, shape)[seen]
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    sums = np.bincount(cells, values[seen], minlength=counts.size).reshape(shape)
    if summed:
        return sums.astype(float)
    if repeated := int((counts > 1).sum()):
        notes.append(f"Averaged the values of {counted(repeated, 'pair')} listed repeatedly.")
    return sums / np.where(counts, counts, np.nan)
