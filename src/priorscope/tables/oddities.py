"""Pointing out numbers that may not be data."""

import re
from collections.abc import Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.names import counted, listing

_MISSING_CODES = (-1, -7, -8, -9, -99, -999, -9999, 77, 88, 98, 99, 888, 999, 9999, 99999)
_TIMES_TYPICAL = 10
_LEAST_SHARE = 0.1
_TIMES_FURTHER = 5
_FEWEST_CELLS = 8
_MOST_CELLS_NAMED = 3


def without_infinities(values: Floats, notes: list[str]) -> Floats:
    """Infinity marks a missing cell in Kemp's files, and no model here can use it as a value."""
    if count := np.count_nonzero(infinite := np.isinf(values)):
        notes.append(f"Infinity was read as missing in {counted(int(count), 'cell')}.")
        return np.where(infinite, np.nan, values)
    return values


def missing_code_notes(values: Floats, columns: Sequence[str], *, alike: bool) -> list[str]:
    """Point out a value such as −1 or 99 that lies apart from the rest of its column.

    If the columns are `alike`, a negative value is odd only in a table that has no other.
    """
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    notes = []
    for code in _MISSING_CODES:
        if not len(places := np.flatnonzero((low if code < 0 else high) == code)):
            continue
        coded = values[:, places] == code
        # Surveys use several codes side by side, as 98 and 99.
        others = [other for other in _MISSING_CODES if other * code > 0 and other != -1]
        rest = np.where(coded | np.isin(values[:, places], others), np.nan, values[:, places])
        least, most = np.fmin.reduce(rest), np.fmax.reduce(rest)
        odd = abs(code) > 5 * np.maximum(-least, most)
        if code < 0 and not (alike and ((values < 0) & (values != code)).any()):
            odd |= least >= 0
        # With one other value, as in a table of 1 and −1, the code is just the second level.
        if odd.any() and least[odd].min() < most[odd].max():
            notes.append(
                f"{code} is in {counted(int(coded[:, odd].sum()), 'cell')} of "
                f"{listing(columns[place] for place in places[odd])}, where the other values run "
                f"from {least[odd].min():g} to {most[odd].max():g}. It was read as a number: if it "
                f"means missing, use --missing={code}."
            )
    return notes


def serial_date_notes(values: Floats, columns: Sequence[str]) -> list[str]:
    """A spreadsheet that loses a date's format shows its count of days since 1900."""
    return [
        f"Column {name!r} may hold a spreadsheet's serial dates. They were read as numbers."
        for name, own in zip(columns, values.T, strict=True)
        if re.search(r"(?i)(\b|_)(date|datum)(\b|_)", name)
        if 20_000 < np.fmin.reduce(own) <= np.fmax.reduce(own) < 60_000
    ]


def dominance_notes(values: Floats, objects: Sequence[str], features: Sequence[str]) -> list[str]:
    """Name columns, or else rows, with over a tenth of the variance and ten times the usual part.

    Variance is taken about one typical value for the whole table, as the models take it: a column
    of years dominates even if it barely varies.
    """
    squares = _squares(values)
    # One odd row inflates every column a little, and the reverse: blame the side that stands out.
    by_column, by_row = _dominant(squares), _dominant(squares.T)
    if not by_column and not by_row:
        return []
    if max(by_column.values(), default=0) >= max(by_row.values(), default=0):
        side, names, shares = "Column", features, by_column
        cure = "If that is a count or a code, use --drop."
    else:
        side, names, shares = "Row", objects, by_row
        cure = "If that is a total or a code and not an object, use --drop."
    listed = listing(names[index] for index in shares)
    subject = f"{side} {listed} holds" if len(shares) == 1 else f"{side}s {listed} hold"
    return [
        f"{subject} {sum(shares.values()):.0%} of the variance, and may decide the result. {cure}"
    ]


def dominant_cell_notes(values: Floats, rows: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Name each cell of `values` (rows, columns) that holds most of its column's variance.

    It must also be five times as far from the median as any other cell, which the tail of a
    skewed column seldom is. NaN is a missing cell.
    """
    notes = []
    for name, own in zip(columns, values.T, strict=True):
        if (row := _dominant_cell(own)) is not None:
            rest = np.delete(own, row)
            notes.append(
                f"Row {rows[row]}, column {name!r} holds {own[row]:g}, where the other values run "
                f"from {np.nanmin(rest):g} to {np.nanmax(rest):g}. That one cell has most of the "
                "column's variance, and may decide the result: check it."
            )
    if more := len(notes[_MOST_CELLS_NAMED:]):
        notes[_MOST_CELLS_NAMED:] = [f"One cell also dominates in {counted(more, 'more column')}."]
    return notes


def _dominant_cell(column: Floats) -> int | None:
    known = np.flatnonzero(np.isfinite(column))
    if len(known) < _FEWEST_CELLS:
        return None
    distances = np.abs(column[known] - np.median(column[known]))
    furthest = distances.argmax()
    rest = np.delete(distances, furthest)
    # Where the rest are all alike, the cell is a rare answer, and there is no spread to swamp.
    apart = 0 < rest.max() < distances[furthest] / _TIMES_FURTHER
    return int(known[furthest]) if apart and distances[furthest] > np.hypot.reduce(rest) else None


def has_dominant_column(values: Floats) -> bool:
    return bool(_dominant(_squares(values)))


def _squares(values: Floats) -> Floats:
    squares = values / (np.nanmax(np.abs(values)) or 1)
    squares -= np.median(np.nanmean(squares, axis=0))
    return np.nan_to_num(np.square(squares, out=squares), copy=False)


def _dominant(squares: Floats) -> dict[int, float]:
    """The share of each dominant column. It must also reach beyond all the other columns."""
    parts, reach = squares.sum(axis=0), squares.max(axis=0)
    if np.count_nonzero(parts) < 2:
        return {}
    typical = np.quantile(parts[parts > 0], 0.5, method="lower")
    large = (parts > _TIMES_TYPICAL * typical) & (parts > _LEAST_SHARE * parts.sum())
    large &= reach > 1.5 * reach[~large].max()
    return {int(column): parts[column] / parts.sum() for column in np.flatnonzero(large)}
