"""Tables with one value on each row: a pair of objects, or an object and a feature."""

import re

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.names import counted, fold, listing
from priorscope.tables.cells import usual_spellings
from priorscope.tables.columns import require_numbers, spelling_notes, text_columns
from priorscope.tables.matrix import Matrix, require_pairable
from priorscope.tables.options import Options
from priorscope.tables.sheet import Sheet, as_cells, require_cells

_MAX_COLUMNS = 12
_VALUE_TITLES = re.compile(r"sim|dist|rating|score|value|response|weight|related|judg")
_OTHER_TITLES = re.compile(r"rater|subj|participant|trial|block|session|order|unnamed|^id$|^rt$")


def from_list(sheet: Sheet, options: Options) -> Matrix | None:
    """The matrix that a long table lists, or None if it is not such a table."""
    if not 3 <= len(sheet.columns) <= _MAX_COLUMNS or len(sheet.lines) < 3:
        return None
    text = text_columns(sheet)
    if options.kind != "features" and (ends := _pair_columns(sheet, text, options)):
        return _of_pairs(sheet, ends, text)
    if len(sheet.columns) == 3 and text == [0, 1] and options.kind in (None, "features"):
        return _of_features(sheet) if options.names is None and not options.labels else None
    return None


def _pair_columns(sheet: Sheet, text: list[int], options: Options) -> list[int]:
    """Two columns that draw on the same names."""
    candidates = text if len(text) > 1 else _numbered_ends(sheet, options)
    names = {column: set(map(fold, set(sheet.text(column)))) for column in candidates}
    for first in candidates:
        for second in (column for column in candidates if column > first):
            shared, either = names[first] & names[second], names[first] | names[second]
            repeats = max(len(names[first]), len(names[second])) < len(sheet.lines)
            numbered = first not in text
            if numbered and not options.kind and not _lists_each_pair_once(sheet, first, second):
                continue
            evident = repeats and len(shared) >= max(len(either) - 2, 1) / 2
            if shared and (evident or options.kind):
                return [first, second]
    return []


def _numbered_ends(sheet: Sheet, options: Options) -> list[int]:
    """Columns of whole numbers that could name objects, in a table too long to be square."""
    others = [c for c, title in enumerate(sheet.columns) if not _is_bookkeeping(sheet, title)]
    if len(others) != 3 or len(sheet.lines) < 6 or (sheet.bare and not options.kind):
        return []
    ends = sheet.numbers[:, others[:2]]
    return others[:2] if np.isfinite(ends).all() and (ends % 1 == 0).all() else []


def _lists_each_pair_once(sheet: Sheet, first: int, second: int) -> bool:
    """Whether the rows are one triangle of a matrix, which features would not be by chance."""
    ends = np.sort(sheet.numbers[:, [first, second]], axis=1)
    count, rows = len(np.unique(ends)), len(ends)
    pairs = len(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0))
    titled = any(re.search("sim|dist", fold(title)) for title in sheet.columns)
    return count > 3 and pairs == count * (count - 1) // 2 and (titled or rows <= pairs + count)


def _is_bookkeeping(sheet: Sheet, title: str) -> bool:
    return title in sheet.unnamed or bool(_OTHER_TITLES.search(fold(title)))


def _of_pairs(sheet: Sheet, ends: list[int], text: list[int]) -> Matrix:
    value = _value_column(sheet, [c for c in range(len(sheet.columns)) if c not in ends + text])
    first, second = (_names(sheet, column) for column in ends)
    codes, names = _codes(first + second)
    require_pairable(len(names), sheet.name)
    rows, columns = np.split(codes, 2)
    # A lower triangle meets its first object in the second column.
    order = pd.unique(np.concatenate([columns, rows]))
    rank = np.argsort(order)
    if _is_triangle(rows, columns) or not _is_triangle(rank[rows], rank[columns]):
        order = np.arange(len(names))
    used = [*ends, value]
    if unused := [title for c, title in enumerate(sheet.columns) if c not in used]:
        sheet.notes.append(f"Left out of the list of pairs: {listing(unused)}.")
    sheet.notes.append(f"Read {sheet.name} as a list of pairs.")
    matrix = Matrix(
        name=sheet.name,
        values=_averaged(sheet, value, rows, columns, (len(names), len(names))),
        rows=names,
        columns=names,
        paired=True,
        title=sheet.columns[value],
        notes=sheet.notes,
    )
    return matrix.with_rows(order)


def _of_features(sheet: Sheet) -> Matrix | None:
    (rows, objects), (columns, features) = (_codes(sheet.text(column)) for column in (0, 1))
    if max(len(objects), len(features)) > len(rows) / 2:
        return None
    require_cells(len(objects) * len(features), sheet.name)
    sheet.notes.append(f"Read each row of {sheet.name} as an object, a feature and a value.")
    values = _averaged(sheet, 2, rows, columns, (len(objects), len(features)))
    return Matrix(name=sheet.name, values=values, rows=objects, columns=features, notes=sheet.notes)


def _value_column(sheet: Sheet, numeric: list[int]) -> int:
    likely = [c for c in numeric if not _is_bookkeeping(sheet, sheet.columns[c])] or numeric
    likely = [c for c in likely if _VALUE_TITLES.search(fold(sheet.columns[c]))] or likely
    if len(likely) == 1:
        return likely[0]
    raise InputError(
        f"{sheet.name} lists pairs, which need one column of numbers, but it has "
        f"{listing(sheet.columns[c] for c in likely) or 'none'}. Leave out all but one with "
        "--drop, or use --kind features if each row is an object."
    )


def _names(sheet: Sheet, column: int) -> list[str]:
    names = sheet.text(column)
    if "" in names:
        raise InputError(f"A pair lacks a name in {sheet.place(names.index(''), column)}.")
    return names


def _codes(names: list[str]) -> tuple[Integers, list[str]]:
    """A number for each name, however it is spelled, and the name for each number."""
    codes, spellings = pd.factorize(as_cells(names))
    usual = usual_spellings(spellings.tolist(), np.bincount(codes).tolist())
    merged, kept = pd.factorize(as_cells(usual))
    return merged[codes], kept.tolist()


def _is_triangle(rows: Integers, columns: Integers) -> bool:
    return bool((rows <= columns).all() or (rows >= columns).all())


def _averaged(
    sheet: Sheet, value: int, rows: Integers, columns: Integers, shape: tuple[int, int]
) -> Floats:
    """The mean of the values listed for each cell."""
    only = sheet.without_columns([c for c in range(len(sheet.columns)) if c != value])
    require_numbers(only)
    sheet.notes += spelling_notes(only)
    seen = np.isfinite(only.numbers[:, 0])
    cells = np.ravel_multi_index((rows[seen], columns[seen]), shape)
    counts = np.bincount(cells, minlength=shape[0] * shape[1])
    sums = np.bincount(cells, only.numbers[seen, 0], minlength=len(counts))
    if repeated := int((counts > 1).sum()):
        sheet.notes.append(f"Averaged the values of {counted(repeated, 'pair')} listed repeatedly.")
    return (sums / np.where(counts, counts, np.nan)).reshape(shape)
