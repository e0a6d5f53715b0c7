"""The steps that objects and records share: named columns, numbers, and rows that aren't data."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import counted, fold, listing, locate, matches
from priorscope.tables.columns import read_columns, text_columns
from priorscope.tables.options import Options
from priorscope.tables.sheet import Sheet

_TOTALS = re.compile(r"(grand|column|row)?(totals?|totaal|totale)|gesamt|summe|合计|合計|итого")
_SUMMARIES = re.compile(
    r"(column|row)?(sums?|means?|average|avg|median|sd|std|stdev|min|max|all|overall|count|n|)"
)
_MISSING_CODES = (-1, -9, -99, -999, -9999, 99, 999, 9999)


def prepared(sheet: Sheet, options: Options) -> tuple[Sheet, list[str]]:
    """Apply --names, --drop and `labels` to the columns, and read the numbers in the rest.

    Also returns the names in --drop that match no column, and so should match a row.
    """
    naming_columns = _naming_columns(sheet, options.names)
    labels = _require_columns(options.labels, sheet)
    drop = split_lists(options.drop, [*sheet.columns, *(sheet.rows or ())])
    found = _find_columns(drop, sheet, by_position=False)
    dropped = sorted({column for columns in found for column in columns} - {*naming_columns})
    read_columns(sheet, options, as_text={*labels, *dropped, *naming_columns})
    if dropped:
        sheet.notes.append(f"Left out, as asked: {listing(sheet.columns[c] for c in dropped)}.")
    for column in naming_columns:
        sheet = replace(sheet, rows=sheet.text(column), row_title=sheet.columns[column])
    sheet = sheet.without_columns([*dropped, *naming_columns])
    sheet = _without_summary_rows(_without_repeated_header(sheet))
    return sheet, [name for name, columns in zip(drop, found, strict=True) if not columns]


def without_named_rows(sheet: Sheet, typed: Sequence[str]) -> tuple[Sheet, list[str]]:
    """Apply --drop to the rows. Also returns the names that match none."""
    if not typed:
        return sheet, []
    names = sheet.row_names()
    typed = split_lists(typed, names)
    found = matches(typed, names)
    if rows := sorted({row for rows in found for row in rows}):
        sheet.notes.append(f"Left out, as asked: {listing(names[row] for row in rows)}.")
        sheet = replace(sheet, rows=names).without_rows(rows)
    return sheet, [name for name, rows in zip(typed, found, strict=True) if not rows]


def require_dropped(unmatched: Sequence[str], known: Sequence[str]) -> None:
    """Refuse names in --drop that matched nothing."""
    locate(unmatched, known, "column or row in --drop")


def split_lists(typed: Sequence[str], known: Sequence[str]) -> list[str]:
    """Read "a,b" as two names, unless it is one."""
    found = matches(typed, known)
    return [
        part
        for name, places in zip(typed, found, strict=True)
        for part in ([name] if places else name.split(","))
        if part.strip()
    ]


def blank_infinities(values: Floats, notes: list[str]) -> None:
    """Infinity marks a missing cell in Kemp's files, and no model here can use it as a value."""
    if count := np.count_nonzero(infinite := np.isinf(values)):
        values[infinite] = np.nan
        notes.append(f"Infinity was read as missing in {counted(int(count), 'cell')}.")


def missing_code_notes(values: Floats, where: str = "") -> list[str]:
    """Point out a value such as −1 or 999 that lies apart from all others."""
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    for code in {low, high}.intersection(_MISSING_CODES):
        coded = values == code
        rest = values[~coded & ~np.isnan(values)]
        if not len(rest) or rest.min() == rest.max():
            continue
        if rest.min() >= 0 > code or abs(code) > 5 * np.abs(rest).max():
            return [
                f"{code:g} is in {counted(int(coded.sum()), 'cell')}{where}, and all other values "
                f"run from {rest.min():g} to {rest.max():g}. It was read as a number: if it means "
                f"missing, use --missing={code:g}."
            ]
    return []


def is_summary(label: str, values: Floats, others: Floats) -> bool:
    """Whether `values`, (C,), sum up the columns of `others`, (R, C), as their label suggests.

    "Mean" may also be an object, so all labels but "Total" need the numbers to agree.
    """
    key = fold(label).strip(":.")
    if _TOTALS.fullmatch(key):
        return True
    if not _SUMMARIES.fullmatch(key):
        return False
    usable = np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1)
    if usable.sum() < (1 if key else 2):
        return False
    values, others = values[usable], np.where(np.isinf(others), np.nan, others)[:, usable]
    spread = np.nanstd(others, axis=0, ddof=1)
    summaries = [np.nansum(others, axis=0)]
    if key:
        statistics = (np.nanmean, np.nanmedian, np.nanstd, np.nanmin, np.nanmax)
        summaries += [statistic(others, axis=0) for statistic in statistics]
        summaries += [spread, np.isfinite(others).sum(axis=0)]
    elif not (np.abs(values) > np.nanmax(np.abs(others), axis=0)).any():
        return False
    return any((np.abs(values - summary) <= 0.02 * spread).all() for summary in summaries)


def _naming_columns(sheet: Sheet, typed: str | None) -> list[int]:
    """The column in --names, unless it asks for no names or for those that the rows have."""
    if typed is None:
        return []
    settled = fold(typed) == "none" or (sheet.rows and fold(typed) == fold(sheet.row_title))
    return (
        []
        if settled and not matches([typed], sheet.columns)[0]
        else _require_columns([typed], sheet)
    )


def _find_columns(typed: Sequence[str], sheet: Sheet, by_position: bool = True) -> list[list[int]]:
    """The columns that each name matches. A number that is no column's name is a position."""
    found = matches(typed, sheet.columns)
    for name, columns in zip(typed, found, strict=True):
        if by_position and not columns and name.isdecimal() and 0 < int(name) <= len(sheet.columns):
            columns.append(int(name) - 1)
    return found


def _require_columns(typed: Sequence[str], sheet: Sheet) -> list[int]:
    found = _find_columns(typed, sheet)
    unknown = [name for name, columns in zip(typed, found, strict=True) if not columns]
    locate(unknown, sheet.columns, "column")
    return [columns[0] for columns in found]


def _without_repeated_header(sheet: Sheet) -> Sheet:
    """Files that were joined end to end repeat their header."""
    if not sheet.headed or len(sheet.cells) < len(sheet.columns) or not sheet.words:
        return sheet
    rows = np.arange(len(sheet.lines))
    for column, cells in sheet.cells.items():
        name = sheet.columns[column]
        rows = rows[cells[rows] == ("" if name in sheet.unnamed else name)]
    if len(rows) and len(text_columns(sheet)) < len(sheet.columns):
        sheet.notes.append(f"Skipped the repeated header in {_lines(sheet, rows.tolist())}.")
        return sheet.without_rows(rows)
    return sheet


def _without_summary_rows(sheet: Sheet) -> Sheet:
    """Leave out totals and means at the foot of a table."""
    count = len(sheet.lines)
    if sheet.bare or not (sheet.rows or sheet.cells):
        return sheet
    for first in range(max(count - 6, 2), count):
        labels = [_label(sheet, row) for row in range(first, count)]
        if all(
            label is not None and is_summary(label, sheet.numbers[row], sheet.numbers[:first])
            for row, label in enumerate(labels, first)
        ):
            rows = list(range(first, count))
            named = f" ({listing(labels)})" if any(labels) else ""
            sheet.notes.append(
                f"Left out the totals or statistics in {_lines(sheet, rows)}{named}."
            )
            return sheet.without_rows(rows)
    return sheet


def _label(sheet: Sheet, row: int) -> str | None:
    """A row's name or first word; None if it can't be a summary's."""
    words = [sheet.cells[c][row] for c in sorted(sheet.words) if sheet.words[c][row]]
    label = sheet.rows[row] if sheet.rows else words[0] if words else ""
    has_labels = bool(sheet.rows or sheet.words)
    names_a_column = len(sheet.columns) - len(sheet.lines) in (0, 1) and label in sheet.columns
    has_numbers = not np.isnan(sheet.numbers[row]).all()
    return label if has_labels and has_numbers and not names_a_column else None


def _lines(sheet: Sheet, rows: list[int]) -> str:
    numbers = ", ".join(str(sheet.lines[row]) for row in rows[:6])
    return f"{sheet.line_word}{'s' * (len(rows) > 1)} {numbers}{'...' * (len(rows) > 6)}"
