"""Leaving out a row or column that sums up the others, where its numbers prove that it does."""

import re
from functools import partial
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import fold, listing
from priorscope.tables.cells import written
from priorscope.tables.sheet import Sheet

_TOTAL = r"totals?|totaal|totale|gesamt|summe|sums?|合计|合計|итого"
_STATISTICS: dict[str, tuple[Any, ...]] = {
    f"{_TOTAL}|all|overall": (np.nansum, np.nanmean),
    "means?|average|avg": (np.nanmean,),
    "median": (np.nanmedian,),
    "sd|std|stdev": (np.nanstd, partial(np.nanstd, ddof=1)),
    "min": (np.nanmin,),
    "max": (np.nanmax,),
    "count|n": (lambda values, axis: np.isfinite(values).sum(axis),),
}
_MOST_ROWS = 6


def drop_total_rows(sheet: Sheet) -> bool:
    """Leave out totals and means at the foot or head of a table. Says whether there were any."""
    lines, texts = sheet.frame.index, sheet.text_columns
    if sheet.is_array or len(lines) < 3 or not (texts or sheet.slips or sheet.names is not None):
        return False
    ends = sorted({0, *range(max(len(lines) - _MOST_ROWS, 2), len(lines))})
    labels = {row: _label(sheet, lines[row], texts) for row in ends}
    titled = {row: label for row, label in labels.items() if _statistics(label)}
    titled = {row: label for row, label in titled.items() if not _is_category(sheet, label)}
    if not labels[len(lines) - 1]:
        titled[len(lines) - 1] = ""
    if not titled:
        return False
    values = sheet.numbers.to_numpy()
    others = np.delete(values, list(titled), axis=0)
    proven = [row for row, label in titled.items() if _sums_up(label, values[row], others)]
    for row, label in titled.items():
        if row not in proven and titles_total(label):
            sheet.notes.append(
                f"Kept {label!r} in {sheet.row_word} {lines[row]}, which is not the sum of the "
                "other rows. If it is not data, remove it."
            )
    if proven:
        places = (f"{sheet.row_word} {lines[row]} ({titled[row] or 'unnamed'!r})" for row in proven)
        sheet.notes.append(f"Left out the totals or statistics in {', '.join(places)}.")
        sheet.drop_rows(lines[proven])
    return bool(proven)


def drop_total_columns(sheet: Sheet) -> None:
    """Leave out totals and means of the other columns."""
    names = sheet.numbers.columns.tolist()
    ends = dict.fromkeys([*names[:1], *names[-_MOST_ROWS:]]) if sheet.headed else {}
    titled = [name for name in ends if _statistics(name) and _key(name) not in ("count", "n")]
    if titled and len(names) - len(titled) > 1:
        others = sheet.numbers.drop(columns=titled).to_numpy().T
        proven = [name for name in titled if _sums_up(name, sheet.numbers[name].to_numpy(), others)]
        if proven:
            sheet.notes.append(f"Left out column {listing(proven)}, which sums up the others.")
        sheet.drop_columns(proven)


def _label(sheet: Sheet, line: int, texts: list[str]) -> str:
    """A row's name, or else its first word."""
    words = [] if sheet.names is None else [sheet.names[line]]
    words += [slips[line] for slips in sheet.slips.values() if line in slips.index]
    words += [sheet.frame.at[line, column] for column in texts[:_MOST_ROWS]]
    words = [word for word in map(written, words) if word.strip()]
    return next((word for word in words if _statistics(word)), "".join(words[:1]))


def titles_total(label: str) -> bool:
    """Whether a label such as "Grand total" announces a sum."""
    return bool(re.fullmatch(_TOTAL, _key(label)))


def _is_category(sheet: Sheet, label: str) -> bool:
    """Whether other rows have this label too, here or in the training file."""
    columns = [sheet.frame[column] for column in sheet.text_columns]
    columns += [] if sheet.names is None else [sheet.names]
    trained = any(label in own.words for own in sheet.types.values())
    return trained or any(column.eq(label).sum() > 1 for column in columns)


def _key(label: str) -> str:
    return re.sub("^(grand|column|row)", "", fold(label).strip(":."))


def _statistics(label: str) -> tuple[Any, ...]:
    key = _key(label)
    return next((found for words, found in _STATISTICS.items() if re.fullmatch(words, key)), ())


def _sums_up(label: str, values: Floats, others: Floats) -> bool:
    """Whether `values`, (C,), are the statistic of `others`, (R, C), that their label names."""
    usable = np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1)
    values, others = values[usable], np.where(np.isinf(others), np.nan, others)[:, usable]
    if not len(values):
        return False
    slack = 0.02 * np.nanstd(others, axis=0, ddof=1) + 1e-9 * np.abs(values)
    statistics = _statistics(label) or (np.nansum,)
    agrees = np.array([np.abs(values - find(others, axis=0)) <= slack for find in statistics])
    # Someone called Max may have the top score, so one agreement proves only a total or a mean.
    beyond = (np.abs(values) > np.nanmax(np.abs(others), axis=0)).any()
    sure = len(values) > 1 or re.fullmatch(f"{_TOTAL}|mean|average", _key(label))
    return bool(agrees.any(axis=0).all() and sure and (label or beyond))
