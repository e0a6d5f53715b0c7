"""Turning columns of cells into numbers, and telling columns of text from those with a slip."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats
from priorscope.errors import InputError
from priorscope.names import counted, listing
from priorscope.tables.cells import (
    LETTER_PAIRS,
    MISSING,
    NO,
    TICKS,
    YES,
    Quantity,
    keyword,
    plain,
    quantity,
    value_of,
)
from priorscope.tables.options import Options
from priorscope.tables.sheet import Cells, Sheet, as_cells

ANSWERS = "Yes and no were read as 1 and 0 in {}."
_TICKED = "A tick was read as 1 and a blank as 0 in {}."
_COMMAS = "The comma was read as the decimal mark in {}."
_THOUSANDS = "Marks between thousands were skipped in {}."
_PERCENT = "Percentages were read as fractions in {}."
UNIT = "The unit was left off the numbers in {}."

_COULD_BE_THOUSANDS = re.compile(r"\.\d{3}(?!\d)")
_SAMPLED_CELLS = 5_000


def read_columns(sheet: Sheet, options: Options, as_text: Collection[int] = ()) -> None:
    """Fill in the sheet's numbers from its cells, and blank the values said to mean missing."""
    reader = _ColumnReader(sheet, options)
    for column in as_text:
        sheet.cells[column] = as_cells(sheet.text(column))
    for column in sorted(sheet.cells.keys() - set(as_text)):
        reader.read(column)
    if codes := [value for value in map(value_of, options.missing) if not math.isnan(value)]:
        sheet.numbers[np.isin(sheet.numbers, codes)] = np.nan
    for column in as_text:
        sheet.numbers[:, column] = np.nan
        sheet.words[column] = np.ones(len(sheet.lines), dtype=bool)


def text_columns(sheet: Sheet, *, categories: bool = False) -> list[int]:
    """The columns whose words are meant. In the others, a word is a slip among numbers.

    With `categories`, a few numbers and a recurring word, such as 2, 4 and "more", are text too.
    """
    return [column for column in sorted(sheet.words) if _is_text(sheet, column, categories)]


def require_numbers(sheet: Sheet) -> None:
    """Refuse a word in any column of `sheet`."""
    slips = [
        (int(words.argmax()), column, int(words.sum()))
        for column, words in sheet.words.items()
        if words.any()
    ]
    if not slips:
        return
    row, column, _ = min(slips)
    cell = sheet.cells[column][row].strip()
    others = sum(count for *_, count in slips) - 1
    also = f", like {counted(others, 'other cell')}" if others else ""
    hint = ""
    if row == 0 and not sheet.headed:
        hint = " If that row names the columns, use --header."
    elif column == 0 and sheet.rows is None:
        hint = " If the column names the rows, use --names."
    raise InputError(
        f"{listing([cell])} in {sheet.place(row, column)} is not a number{also}. Correct it, "
        f"or use --missing {listing([cell])} if it means missing, or --drop "
        f"{sheet.columns[column]!r} to leave the column out.{hint}"
    )


def spelling_notes(sheet: Sheet) -> list[str]:
    """How the numbers in each column were spelled, where it was not plainly."""
    columns: dict[str, list[str]] = {}
    for column, style in sorted(sheet.styles.items()):
        columns.setdefault(style, []).append(sheet.columns[column])
    return [style.format(listing(names, most=3)) for style, names in columns.items()]


def _is_text(sheet: Sheet, column: int, categories: bool) -> bool:
    words = sheet.cells[column][sheet.words[column]]
    numbers = sheet.numbers[~np.isnan(sheet.numbers[:, column]), column]
    if not len(words) or not len(numbers):
        return bool(len(words))
    if categories and sheet.styles.get(column) == ANSWERS:
        return True
    distinct_words, distinct_numbers = len(pd.unique(words)), len(pd.unique(numbers))
    if len(words) > len(numbers) and distinct_numbers <= 3 * distinct_words:
        return True
    common = len(words) >= max(5, len(numbers) / 9)
    return common and (distinct_words >= 5 or (categories and distinct_numbers <= 10))


def _is_surely_a_word(cell: str) -> bool:
    return cell[:1].isalpha() and (cell[-1].isdigit() or len(cell.rstrip()) > 10)


def _evident_mark(numbers: Iterable[Quantity | None]) -> str | None:
    """The decimal mark that some of these numbers need: ".", ",", "both" or None."""
    readings = [number for number in numbers if number]
    comma = any(math.isnan(number.point) for number in readings)
    point = any(math.isnan(number.comma) for number in readings)
    return "both" if comma and point else "," if comma else "." if point else None


class _ColumnReader:
    """Reads each column. 1,234 and 1.234 follow the rest of their column, or else of the table."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet = sheet
        self.decimal = options.decimal
        self.missing = MISSING | {keyword(value) for value in options.missing}

    @cached_property
    def table_mark(self) -> str | None:
        if self.decimal:
            return self.decimal
        columns = list(self.sheet.cells.values())[:_SAMPLED_CELLS]
        depth = _SAMPLED_CELLS // len(columns)
        sample = {cell for cells in columns for cell in cells[:depth]}
        return _evident_mark(map(quantity, sample))

    def read(self, column: int) -> None:
        cells = self.sheet.cells[column]
        with suppress(ValueError):
            self.sheet.numbers[:, column] = self._read_quickly(column, cells)
            return
        codes, spellings = pd.factorize(cells)
        # A million names or sentences need no closer look, unless --missing could name them.
        words = np.array([_is_surely_a_word(cell) for cell in spellings.tolist()])
        words &= not any(map(_is_surely_a_word, self.missing))
        values, style = np.full(len(words), np.nan), ""
        if len(rest := np.flatnonzero(~words)):
            others = spellings[rest].tolist()
            values[rest], words[rest], style = self._read_spellings(
                column, others, bool(words.any())
            )
        self.sheet.numbers[:, column] = values[codes]
        if words.any():
            self.sheet.words[column] = words[codes]
        if style:
            self.sheet.styles[column] = style

    def _read_quickly(self, column: int, cells: Cells) -> Floats:
        """Read a column of bare numbers and blanks in bulk. Anything else is a `ValueError`."""
        cells = np.where((cells == "") | (cells == "NA"), "nan", cells)
        float(cells[0].replace(",", "."))
        joined = "\n".join(cells)
        if "," in joined and "." not in joined and "_" not in joined and self.table_mark == ",":
            numbers = as_cells(joined.replace(",", ".").split("\n")).astype(np.float64)
            self.sheet.styles[column] = _COMMAS
            return numbers
        numbers = cells.astype(np.float64)
        if "_" in joined or (_COULD_BE_THOUSANDS.search(joined) and self._points_are_in_doubt()):
            raise ValueError
        return numbers

    def _points_are_in_doubt(self) -> bool:
        mark = self.table_mark
        return mark in (",", "both") or (mark is None and self.sheet.separator == ";")

    def _read_spellings(
        self, column: int, cells: list[str], among_words: bool
    ) -> tuple[Floats, Flags, str]:
        """The value of each distinct cell, whether it is a word, and the column's style."""
        keys = list(map(keyword, cells))
        blank = np.array([key in self.missing for key in keys])
        numbers = [None if no else quantity(cell) for cell, no in zip(cells, blank, strict=True)]
        answers = _answers(
            {key for key, no in zip(keys, blank, strict=True) if not no}, among_words
        )
        if answers and all(number.point in (0, 1) for number in numbers if number):
            values = np.array(
                [
                    number.point if number else answers.get(key, np.nan)
                    for key, number in zip(keys, numbers, strict=True)
                ]
            )
            style = _TICKED if "" in answers else ANSWERS
        else:
            values, style = self._read_numbers(column, cells, _in_one_unit(numbers))
        return values, np.isnan(values) & ~blank, style

    def _read_numbers(
        self, column: int, cells: list[str], numbers: list[Quantity | None]
    ) -> tuple[Floats, str]:
        point = np.array([number.point if number else np.nan for number in numbers])
        comma = np.array([number.comma if number else np.nan for number in numbers])
        values = np.where(np.isnan(point), comma, point)
        unclear = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
        style = _COMMAS if (np.isnan(point) & ~np.isnan(comma)).any() else ""
        if unclear.any():
            example = cells[unclear.argmax()]
            mark = self._mark(column, example, numbers, (point == comma).any())
            values[unclear] = (comma if mark == "," else point)[unclear]
            style = _THOUSANDS if mark not in plain(example) else _COMMAS if mark == "," else style
        if unit := next((number.unit for number in numbers if number and number.unit), ""):
            style = _PERCENT if unit == "%" else UNIT
        return values, style

    def _mark(self, column: int, cell: str, numbers: list[Quantity | None], whole: bool) -> str:
        """The decimal mark for a cell such as 1,234. `whole` says its column has whole numbers."""
        mark = self.decimal or _evident_mark(numbers) or self.table_mark
        if mark in (".", ","):
            return mark
        # Semicolons separate cells in the countries where the comma is the decimal mark.
        european = self.sheet.separator == ";"
        if mark is None and european and "," in plain(cell):
            return ","
        if mark is None and "." in plain(cell) and not (european and whole):
            return "."
        row = int((self.sheet.cells[column] == cell).argmax())
        raise InputError(
            f"{cell.strip()!r} in {self.sheet.place(row, column)} could have a decimal mark or a "
            "mark between thousands. Name the decimal mark: --decimal . or --decimal ,"
        )


def _answers(keys: set[str], among_words: bool) -> dict[str, float]:
    """The value of each way in which a column says yes or no."""
    if len(keys) == 1 and keys <= TICKS and not among_words:
        return {"": 0.0, next(iter(keys)): 1.0}
    for no, yes in LETTER_PAIRS:
        if keys and keys <= {no, yes} and not among_words:
            return {no: 0.0, yes: 1.0}
    return {key: float(key in YES) for key in keys & (YES | NO)}


def _in_one_unit(numbers: list[Quantity | None]) -> list[Quantity | None]:
    """Numbers in another unit than most of their column are not numbers; a bare zero fits any."""
    units = Counter(number.unit for number in numbers if number and number.point != 0)
    if len(units) > 1 and all(unit.isalpha() for unit in units):
        # Codes, such as 1st and 2nd or 3a and 3b.
        return [None] * len(numbers)
    usual = max(units, key=units.__getitem__, default="")
    return [
        number if number and (number.unit == usual or number.point == 0) else None
        for number in numbers
    ]
