"""From a sheet to a matrix whose rows are objects."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from priorscope.errors import InputError
from priorscope.names import distinct, listing, locate, matches
from priorscope.tables.cleaning import is_summary, prepared, split_lists, without_named_rows
from priorscope.tables.columns import require_numbers, spelling_notes, text_columns
from priorscope.tables.matrix import Matrix
from priorscope.tables.naming import with_object_names
from priorscope.tables.options import Options
from priorscope.tables.pairs import from_list
from priorscope.tables.sheet import Sheet
from priorscope.tables.square import paired_if_square


def arranged(sheet: Sheet, options: Options) -> tuple[Matrix, list[str]]:
    """The sheet's numbers with objects in rows, and the names in --drop that matched nothing."""
    if options.drop and abs(len(sheet.lines) - len(sheet.columns)) <= 2:
        # Dropping a row first could hide that the table is a square or a triangle.
        with suppress(InputError):
            whole, _ = arranged(sheet.copy(), replace(options, drop=()))
            if whole.paired:
                whole, unmatched = _without_names(whole, split_lists(options.drop, whole.rows))
                if not unmatched:
                    return whole, []
    transpose = options.transpose or sheet.objects_in_columns
    row_labels = options.labels if transpose else ()
    labels = [*sheet.beside, *(() if transpose else options.labels)]
    sheet, unmatched = prepared(sheet.joined(), replace(options, labels=labels))
    if matrix := from_list(sheet, options):
        matrix, unmatched = _without_names(matrix, unmatched)
    else:
        sheet = with_object_names(sheet, fixed=options.names is not None)
        # A name on both sides, as in a square matrix, leaves both.
        both_sides = sheet.rows is not None and sheet.headed
        sheet, absent = without_named_rows(sheet, options.drop if both_sides else unmatched)
        unmatched = [name for name in unmatched if name in absent]
        matrix = _numbers_of(sheet, transpose, row_labels)
    return paired_if_square(matrix, options.kind), unmatched


def _without_names(matrix: Matrix, typed: list[str]) -> tuple[Matrix, list[str]]:
    rows, columns = matches(typed, matrix.rows), matches(typed, matrix.columns)
    found = [bool(row or column) for row, column in zip(rows, columns, strict=True)]
    if any(found):
        matrix.notes.append(f"Left out, as asked: {listing(np.array(typed)[found])}.")
        if not matrix.paired:
            matrix = matrix.with_columns(_others(len(matrix.columns), columns))
        matrix = matrix.with_rows(_others(len(matrix.rows), rows))
    return matrix, [name for name, hit in zip(typed, found, strict=True) if not hit]


def _others(count: int, found: list[list[int]]) -> list[int]:
    return sorted(set(range(count)).difference(*found))


def _numbers_of(sheet: Sheet, transpose: bool, row_labels: Sequence[str]) -> Matrix:
    """Set text and totals aside, insist that the rest are numbers, and turn the table if asked."""
    wordy = text_columns(sheet)
    titles = distinct([sheet.columns[column] for column in wordy])
    text = {title: sheet.text(column) for title, column in zip(titles, wordy, strict=True)}
    if len(wordy) == len(sheet.columns):
        _refuse_without_numbers(sheet, text)
    if text:
        sheet.notes.append(f"Not read as data, being text or labels: {listing(text)}.")
    sheet = _without_total_column(sheet.without_columns(wordy))
    if transpose:
        sheet, text = _split_off_text_rows(sheet, row_labels)
    require_numbers(sheet)
    sheet.notes += spelling_notes(sheet)
    sides = [(sheet.row_names(), sheet.rows is not None), (sheet.columns, sheet.headed)]
    (rows, rows_named), (columns, columns_named) = sides[::-1] if transpose else sides
    return Matrix(
        name=sheet.name,
        values=sheet.numbers.T if transpose else sheet.numbers,
        rows=rows,
        columns=columns,
        rows_named=rows_named,
        columns_named=columns_named,
        title=sheet.row_title,
        text=text,
        notes=sheet.notes,
    )


def _refuse_without_numbers(sheet: Sheet, text: dict[str, list[str]]) -> None:
    if not text:
        raise InputError(f"{sheet.name} has no column of numbers beside its names.")
    column = next(iter(sheet.words))
    row = int(sheet.words[column].argmax())
    raise InputError(
        f"There is no column of numbers: {sheet.place(row, column)} holds "
        f"{listing([sheet.cells[column][row]])}. Features must be numbers, or yes and no."
    )


def _without_total_column(sheet: Sheet) -> Sheet:
    while sheet.headed and len(sheet.columns) > 2:
        title, numbers = sheet.columns[-1], sheet.numbers
        if title in (sheet.rows or ()) or not is_summary(title, numbers[:, -1], numbers[:, :-1].T):
            break
        sheet.notes.append(f"Left out column {title!r}, which sums up the others.")
        sheet = sheet.without_columns([len(sheet.columns) - 1])
    return sheet


def _split_off_text_rows(sheet: Sheet, labels: Sequence[str]) -> tuple[Sheet, dict[str, list[str]]]:
    """With objects in columns, a row of words describes them."""
    has_words = np.zeros(len(sheet.lines), dtype=bool)
    for words in sheet.words.values():
        has_words |= words
    names = sheet.row_names()
    wordy = np.flatnonzero(has_words & np.isnan(sheet.numbers).all(axis=1)).tolist()
    rows = sorted({*wordy, *locate(labels, names, "row")})
    if not rows:
        return sheet, {}
    only = sheet.without_rows(np.delete(np.arange(len(names)), rows))
    by_object = [only.text(column) for column in range(len(sheet.columns))]
    text = {names[row]: [words[index] for words in by_object] for index, row in enumerate(rows)}
    sheet.notes.append(f"Not read as data, being text or labels: {listing(text)}.")
    return replace(sheet, rows=names if sheet.rows else None).without_rows(rows), text
