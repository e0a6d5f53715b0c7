"""Finding a row or column that sums up the others, where its numbers prove that it does."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from priorscope.arrays import Flags, Floats, Texts
from priorscope.errors import Option
from priorscope.names import fold, listing, matches, split_lists
from priorscope.tables.cells import written
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import Sheet

_TOTALS = (
    "total",
    "totals",
    "sum",
    "sums",
    "totaal",
    "totale",
    "gesamt",
    "summe",
    "合计",
    "合計",
    "итого",
)
_STATISTICS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys([*_TOTALS, "all", "overall"], (np.nansum, np.nanmean)),
    **dict.fromkeys(["mean", "means", "average", "avg"], (np.nanmean,)),
    **dict.fromkeys(["sd", "std", "stdev"], (np.nanstd, partial(np.nanstd, ddof=1))),
    **dict.fromkeys(["count", "n"], (lambda values, axis: np.isfinite(values).sum(axis),)),
    "median": (np.nanmedian,),
    "min": (np.nanmin,),
    "max": (np.nanmax,),
}
_SEARCHED = 6  # Rows or columns, from the end.
_COMPARED = 100  # Rows or columns that are enough for a first look.
_MOST_AVERAGED = 1_000  # Rows, for a mean under any name.


def total_rows(sheet: Sheet, choices: Choices) -> Flags:
    """Which rows are totals or means, at the foot or head of a table."""
    totals, texts = np.zeros(sheet.height, bool), _texts(sheet)
    if sheet.is_array or sheet.is_network or sheet.height < 3 or not (texts or sheet.unread):
        return totals
    labels = {row: _label(sheet, row, texts) for row in _ends(sheet.height)}
    labels = {row: own for row, own in _suspects(labels).items() if not _is_category(sheet, own)}
    totals[_summaries(sheet.values, labels, sheet, choices)] = True
    for row, label in labels.items():
        place = f"{sheet.row_word} {sheet.lines[row]}"
        if totals[row]:
            sheet.notes.append(f"Left out the totals or statistics in {place} ({label!r}).")
        elif _key(label) in _TOTALS and any(label in c and len(set(c)) == len(c) for c in texts):
            # Among categories, "total" may be one more.
            _require_settled(label, f"in {place} of {sheet.name} is not the sum", choices)
    return totals


def drop_total_columns(sheet: Sheet, choices: Choices) -> None:
    """Leave out totals and means of the other columns."""
    names = list(sheet.numbers)
    if sheet.headed and not sheet.is_network and len(names) > 2:
        labels = _suspects({at: names[at] for at in _ends(len(names))})
        labels = {at: name for at, name in labels.items() if _key(name) not in ("count", "n")}
        proven = [names[at] for at in _summaries(sheet.values.T, labels, sheet, choices)]
        if proven:
            sheet.notes.append(f"Left out column {listing(proven)}, which sums up the others.")
        sheet.drop_columns(proven)


def _summaries(values: Floats, labels: dict[int, str], sheet: Sheet, choices: Choices) -> list[int]:
    """Which of the labelled rows are the statistic that they name, or the sum under any name."""
    labels = {row: label for row, label in labels.items() if not choices.keeps(label)}
    titled = [row for row, label in labels.items() if _statistics(label)]
    body = np.delete(values, titled, axis=0) if titled else values
    proven = [
        row
        for row in titled
        if any(_is_statistic(labels[row], values[row], own) for own in _readings(body))
    ]
    last = max(set(_ends(len(values))).difference(titled), default=0)
    if last not in labels or len(body) < 3:
        return proven
    if any(_is_sum(body[-1], own, bool(labels[last])) for own in _readings(body[:-1])):
        return [*proven, last]
    if labels[last] and _is_mean(body[-1, :_COMPARED], body[:-1, :_COMPARED]):
        # It may as well be a prototype.
        _require_settled(labels[last], f"in {sheet.name} is the mean", choices)
    return proven


def _readings(others: Floats) -> list[Floats]:
    """The margin of a square may leave out its diagonal."""
    is_square = abs(len(others) - others.shape[1]) < 2
    return [others, np.where(np.eye(*others.shape), np.nan, others)] if is_square else [others]


def _is_statistic(label: str, values: Floats, others: Floats) -> bool:
    """Whether `values`, (C,), are the statistic of `others`, (R, C), that their label names."""
    count = np.count_nonzero(np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1))
    # Someone called Max may have the top score, so one agreement proves only a total or a mean.
    sure = count > (_key(label) not in (*_TOTALS, "mean", "average"))
    return bool(sure and _agrees(values, others, _statistics(label)))


def _is_sum(values: Floats, others: Floats, named: bool) -> bool:
    """Whether `values` are the sums of `others`, and that is too unlikely to be chance."""
    # A first look at a part rules out nearly every row.
    width = 2 + _COMPARED**2 // len(others)
    own, above = values[:width], others[:, :width]
    gaps = np.abs(own - np.nansum(above, axis=0)) - 1e-9 * np.abs(own)
    if (gaps > 0.03 * np.fmax.reduce(np.abs(above)))[np.isfinite(above).sum(axis=0) > 1].any():
        return False
    beyond = np.count_nonzero(np.abs(values) > np.fmax.reduce(np.abs(others)))
    unlikely = not named or (beyond + np.isfinite(values).sum() > 5 and len(others) > 3)
    return bool(beyond and unlikely and _agrees(values, others, [np.nansum], rounded=False))


def _is_mean(values: Floats, others: Floats) -> bool:
    """Only fractions that stand nowhere else tell, in columns that vary more than rounding does."""
    if not 3 < len(others) <= _MOST_AVERAGED:
        return False
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    if ((values < low - 0.05) | (values > high + 0.05))[low < high].any():
        return False
    varied = high >= low + 1
    telling = varied & (values > np.floor(values)) & (values != others).all(axis=0)
    return bool(telling.sum() >= 5 and _agrees(values, others, [np.nanmean]))


def _agrees(values: Floats, others: Floats, finders: Sequence[Any], rounded: bool = True) -> bool:
    """Whether each value is what one of the `finders` gives for its column."""
    usable = np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1)
    values, others = np.where(usable, values, 0), np.where(usable, others, 0)
    slack = 0.02 * np.nanstd(others, axis=0, ddof=1) + 1e-9 * np.abs(values)
    if rounded:
        slack += next((0.5 / 10**d for d in (1, 2, 3) if (values.round(d) == values).all()), 0)
    agrees = np.any([np.abs(values - find(others, axis=0)) <= slack for find in finders], axis=0)
    return bool(usable.any() and agrees[usable].all())


def _require_settled(label: str, finding: str, choices: Choices) -> None:
    if not choices.keeps(label) and not any(matches(split_lists(choices.drop, [label]), [label])):
        raise ask(
            f"{label!r} {finding} of the others.",
            {Option("drop", label): "to leave it out", Option("keep", label): "if it is data"},
        )


def _suspects(labels: dict[int, str]) -> dict[int, str]:
    """Those that name a statistic, and the last of the others."""
    last = max((at for at, label in labels.items() if not _statistics(label)), default=None)
    return {at: label for at, label in labels.items() if at == last or _statistics(label)}


def _ends(count: int) -> list[int]:
    return [0, *range(max(count - _SEARCHED, 2), count)]


def _texts(sheet: Sheet) -> list[Texts]:
    """The rows' names, and the first columns of text."""
    names = [] if sheet.names is None else [sheet.names]
    return names + [sheet.cells[column] for column in sheet.text_columns[:_SEARCHED]]


def _label(sheet: Sheet, row: int, texts: list[Texts]) -> str:
    """A row's name, or else its first word."""
    unread = [sheet.cells[column] for column, rows in sheet.unread.items() if rows[row]]
    columns = unread + texts if sheet.names is None else texts[:1] + unread + texts
    words = [*filter(None, (written(cells[row]).strip() for cells in columns))]
    return next(filter(_statistics, words), "".join(words[:1]))


def _is_category(sheet: Sheet, label: str) -> bool:
    """Whether other rows have this label too, here or in the training file."""
    trained = any(label in own.words for own in sheet.types.values())
    repeated = any(np.count_nonzero(own == label) > 1 for own in _texts(sheet))
    return bool(label) and (trained or repeated)


def _key(label: str) -> str:
    return re.sub(r"\W|^(grand|column|row)", "", fold(label))


def _statistics(label: str) -> tuple[Any, ...]:
    return _STATISTICS.get(_key(label), ())
