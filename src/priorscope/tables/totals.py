"""Finding a row or column that sums up the others, where its numbers prove that it does."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.names import fold, listing, matches, split_lists
from priorscope.tables.cells import written
from priorscope.tables.choices import Choices, ask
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
_SEARCHED = 6  # Rows or columns, from the end.
_MOST_AVERAGED = 1_000  # Rows, for a mean under any name.


def total_rows(sheet: Sheet, choices: Choices) -> list[int]:
    """The lines of totals and means at the foot or head of a table."""
    lines, texts = sheet.frame.index, sheet.text_columns
    if sheet.is_array or len(lines) < 3 or not (texts or sheet.unread or sheet.names is not None):
        return []
    last, values = len(lines) - 1, sheet.numbers.to_numpy()
    ends = sorted({0, *range(max(len(lines) - _SEARCHED, 2), len(lines))})
    labels = {row: _label(sheet, lines[row], texts) for row in ends}
    suspects = [row for row in ends if _statistics(labels[row])]
    body = max(set(range(last - _SEARCHED, last + 1)).difference(suspects))
    if len(lines) <= _MOST_AVERAGED and labels.get(body) and not _is_category(sheet, labels[body]):
        _require_no_mean(labels[body], values[: body + 1], sheet, choices)
    if last not in suspects and (np.abs(values[last]) > np.abs(values[:last][-100:])).all(0).any():
        suspects.append(last)
    suspects = [row for row in suspects if not choices.keeps(labels[row])]
    suspects = [row for row in suspects if not _is_category(sheet, labels[row])]
    if not suspects:
        return []
    others = np.delete(values, [row for row in suspects if _statistics(labels[row])] or last, 0)
    proven = []
    for row in suspects:
        label, place = labels[row], f"{sheet.row_word} {lines[row]}"
        if _sums_up(label, values[row], others):
            sheet.notes.append(f"Left out the totals or statistics in {place} ({label!r}).")
            proven.append(lines[row])
        elif label not in sheet.frame and any(own.is_unique for own in _holding(sheet, label)):
            # Among categories, "total" may be one more. A square's margin is judged with it.
            require_no_total(label, f"{place} of {sheet.name}", choices)
    return proven


def require_no_total(label: str, place: str, choices: Choices) -> None:
    """Refuse what is called a total and is not one, unless the user has said what it is."""
    if re.fullmatch(_TOTAL, _key(label)) and not _is_settled(label, choices):
        raise _is_it_data(f"{label!r} in {place} is not the sum of the others.", label)


def drop_total_columns(sheet: Sheet, choices: Choices) -> None:
    """Leave out totals and means of the other columns."""
    names = sheet.numbers.columns.tolist()
    ends = dict.fromkeys([*names[:1], *names[-_SEARCHED:]]) if sheet.headed else {}
    titled = [name for name in ends if _statistics(name) and _key(name) not in ("count", "n")]
    titled = [name for name in titled if not choices.keeps(name)]
    untitled = [name for name in names if name not in titled]
    if sheet.headed and 0 < len(untitled) <= _MOST_AVERAGED:
        _require_no_mean(untitled[-1], sheet.numbers[untitled].to_numpy().T, sheet, choices)
    if titled and len(untitled) > 1:
        others = sheet.numbers.drop(columns=titled).to_numpy().T
        proven = [name for name in titled if _sums_up(name, sheet.numbers[name].to_numpy(), others)]
        if proven:
            sheet.notes.append(f"Left out column {listing(proven)}, which sums up the others.")
        sheet.drop_columns(proven)


def _require_no_mean(label: str, values: Floats, sheet: Sheet, choices: Choices) -> None:
    """Refuse a last row of `values` that is the mean of the others: a summary, or a prototype."""
    last, others = values[-1, :50], values[:-1, :50]
    # Where the others hardly vary, any value is near their mean.
    varied = (np.fmax.reduce(others, initial=-np.inf) - np.fmin.reduce(others, initial=np.inf)) >= 1
    telling = varied & np.isfinite(last) & (last != np.round(last)) & (last != others).all(axis=0)
    is_mean = len(others) > 3 and telling.sum() >= 5 and _sums_up("mean", last, others)
    if is_mean and not _is_settled(label, choices):
        raise _is_it_data(f"{label!r} in {sheet.name} is the mean of the others.", label)


def _is_settled(label: str, choices: Choices) -> bool:
    return choices.keeps(label) or any(matches(split_lists(choices.drop, [label]), [label]))


def _is_it_data(doubt: str, label: str) -> InputError:
    answers = {Option("drop", label): "to leave it out", Option("keep", label): "if it is data"}
    return ask(doubt, answers)


def _label(sheet: Sheet, line: int, texts: list[str]) -> str:
    """A row's name, or else its first word."""
    words = [] if sheet.names is None else [sheet.names[line]]
    words += [unread[line] for unread in sheet.unread.values() if line in unread.index]
    words += [sheet.frame.at[line, column] for column in texts[:_SEARCHED]]
    words = [word.strip() for word in map(written, words) if word.strip()]
    return next((word for word in words if _statistics(word)), "".join(words[:1]))


def _is_category(sheet: Sheet, label: str) -> bool:
    """Whether other rows have this label too, here or in the training file."""
    trained = any(label in own.words for own in sheet.types.values())
    repeated = any(own.eq(label).sum() > 1 for own in _holding(sheet, label))
    return bool(label) and (trained or repeated)


def _holding(sheet: Sheet, label: str) -> list[pd.Series]:
    """The columns of names or text that have this label."""
    columns = [sheet.names, *(sheet.frame[column] for column in sheet.text_columns)]
    return [own for own in columns if own is not None and own.eq(label).any()]


def _key(label: str) -> str:
    return re.sub(r"\W|^(grand|column|row)", "", fold(label))


def _statistics(label: str) -> tuple[Any, ...]:
    key = _key(label)
    return next((found for words, found in _STATISTICS.items() if re.fullmatch(words, key)), ())


def _sums_up(label: str, values: Floats, others: Floats) -> bool:
    """Whether `values`, (C,), are the statistic of `others`, (R, C), that their label names.

    Under any other label they may be the sum, if that is too unlikely to be chance.
    """
    usable = np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1)
    values, others = values[usable], np.where(np.isinf(others), np.nan, others)[:, usable]
    if not len(values):
        return False
    slack = 0.02 * np.nanstd(others, axis=0, ddof=1) + 1e-9 * np.abs(values)
    if not _statistics(label):
        beyond = np.count_nonzero(np.abs(values) > np.nanmax(np.abs(others), axis=0))
        unlikely = beyond > 0 and (not label or (beyond + len(values) > 5 and len(others) > 3))
        return bool(unlikely and (np.abs(values - np.nansum(others, axis=0)) <= slack).all())
    # A statistic may have been rounded.
    slack += next((0.5 / 10**d for d in (1, 2, 3) if (values.round(d) == values).all()), 0)
    agrees = [np.abs(values - find(others, axis=0)) <= slack for find in _statistics(label)]
    # Someone called Max may have the top score, so one agreement proves only a total or a mean.
    sure = len(values) > 1 or re.fullmatch(f"{_TOTAL}|mean|average", _key(label))
    return bool(np.any(agrees, axis=0).all() and sure)
