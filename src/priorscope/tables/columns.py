"""Giving each column a type, and reading its cells as numbers if they are."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import compress, groupby
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, Option
from priorscope.names import counted, listing, tidy
from priorscope.tables import cells as spelling
from priorscope.tables.cells import Cell, Quantity, keyword, proven_marks, quantity, written
from priorscope.tables.choices import NO_SEPARATOR, Choices, ColumnType, ask
from priorscope.tables.dates import DATE, day_comes_first, days_since_1970
from priorscope.tables.sheet import Sheet

TEXT = ColumnType("text")

_NUMBERS, _POINTED = ColumnType(), ColumnType(decimal=".")
_SAMPLED_CELLS = 2_000
_PLAIN_NUMBERS = re.compile("[-+0-9.eE]*")
_MOST_POINTS = 11  # Of a scale with labels.
_DEGREE = re.compile(
    r"(?i)\b(very|strongly|extremely|somewhat|not at all|never|always)\b|agree|similar|identical"
)


def type_columns(sheet: Sheet, choices: Choices) -> None:
    """Fill in the sheet's `numbers` and `types`, and what is wrong with any column."""
    known = choices.trained(sheet.columns) | dict.fromkeys(sheet.labels, TEXT)
    special = {name for name, own in known.items() if own.unit or own.kind not in ("number", "")}
    to_read = [name for name, own in sheet.cells.items() if own.dtype.hasobject or name in special]
    sheet.types = dict.fromkeys(sheet.cells, ColumnType(decimal="," * (sheet.decimal == ",")))
    sheet.unread, sheet.doubts, sheet.remarks, numbers = {}, {}, {}, sheet.cells.copy()
    depth = max(_SAMPLED_CELLS // max(len(to_read), 1), 1)
    sample = [cell for name in to_read for cell in sheet.cells[name][:depth].tolist()]
    marks = proven_marks(sample) + sheet.decimal
    sheet.decimal = "".join(mark for mark in ".," if mark in marks)
    for name in to_read:
        plain = None if name in special else _plain_numbers(sheet, name, choices)
        sheet.types[name], numbers[name] = plain or _read_column(
            sheet, name, known.get(name), choices
        )
    # One column of NO and SI may as well hold Norway and Slovenia.
    unsure = [name for name in to_read if "SI" in sheet.types[name].words and name not in known]
    if len(unsure) == 1 and not choices.keeps(unsure[0]):
        sheet.types[unsure[0]] = TEXT

    numeric = [name for name, own in sheet.types.items() if own.kind != "text"]
    values = np.array([numbers[name] for name in numeric], float).reshape(-1, sheet.height).T
    codes = [code for code in map(spelling.value_of, choices.missing) if not np.isnan(code)]
    if codes:
        values[np.isin(values, codes)] = np.nan
    # Infinity marks a missing cell in Kemp's files, and no model here can use it as a value.
    infinite = np.isinf(values)
    if infinite.any():
        values[infinite] = np.nan
        remark = f"Infinity was read as missing in {counted(int(infinite.sum()), 'cell')}."
        sheet.remarks |= dict.fromkeys(compress(numeric, infinite.any(axis=0)), remark)
    sheet.set_numbers(numeric, values)


def drop_rows(sheet: Sheet, gone: Flags, choices: Choices) -> None:
    """Leave out rows that are not data. Their cells may have decided a column's type."""
    if gone.all():
        raise InputError(f"No rows of {sheet.name} are left to read.")
    if gone.any():
        kept = np.flatnonzero(~gone)
        sheet.cells = {name: cells[kept] for name, cells in sheet.cells.items()}
        sheet.lines = sheet.lines[kept]
        sheet.names = None if sheet.names is None else sheet.names[kept]
        type_columns(sheet, choices)


def require_numbers(sheet: Sheet, choices: Choices) -> None:
    """Refuse what is wrong with the columns that are left, and say how they were read."""
    for name, doubt in sheet.doubts.items():
        if name in sheet.cells:
            raise doubt
    unread = {name: words for name, words in sheet.unread.items() if name in sheet.numbers}
    if unread:
        raise not_numbers(sheet, unread, choices)
    sheet.notes += [remark for name, remark in sheet.remarks.items() if name in sheet.cells]
    concerned = defaultdict[str, list[str]](list)
    for own, names in groupby(sheet.numbers, sheet.types.__getitem__):
        run = list(names)
        for note in _spelling_notes(own):
            concerned[note] += run
    sheet.notes += [f"{note} in {listing(names, most=3)}." for note, names in concerned.items()]


def not_numbers(sheet: Sheet, unread: dict[str, Flags], choices: Choices) -> InputError:
    """The refusal of words among numbers, which names the first."""
    row, name = min((int(words.argmax()), name) for name, words in unread.items())
    word, count = written(sheet.cells[name][row]).strip(), int(np.sum([*unread.values()]))
    cell = f"{listing([word])} in {sheet.place(row, name)}"
    also = f", like {counted(count - 1, 'other cell')}" if count > 1 else ""
    answers = {Option("missing", word[:60]): "if it means missing"}
    trained = choices.trained([name]).get(name)
    if trained and trained.kind:
        fault = f"doesn't fit the training file{also}: there, the column held {trained}"
        return ask(f"{cell} {fault}.", answers)
    answers[Option("drop", name)] = "to leave the column out"
    if row == 0 and not sheet.headed:
        answers[Option("header", int(sheet.lines[0]))] = "if that row names the columns"
    elif name == sheet.columns[0] and sheet.names is None:
        answers[Option("names", name)] = "if the column names the rows"
    return ask(f"{cell} is not a number{also}.", answers)


def _spelling_notes(own: ColumnType) -> list[str]:
    converted = {"%": "Percentages were read as fractions"}
    converted[spelling.CLOCK_UNIT] = "Times were read as seconds"
    notes = {
        "Yes and no were read as 1 and 0": own.kind == "answer",
        "A tick was read as 1 and a blank as 0": own.kind == "tick",
        f"{str(own).capitalize()} were read as days since 1970": own.kind == "date",
        "The comma was read as the decimal mark": own.decimal == "," and not own.thousands,
        "Marks between thousands were skipped": own.thousands,
        converted.get(own.unit, f"The unit {own.unit!r} was left off the numbers"): own.unit,
    }
    return [note for note, applies in notes.items() if applies]


def _plain_numbers(sheet: Sheet, name: str, choices: Choices) -> tuple[ColumnType, Floats] | None:
    """A column of blanks and of numbers that Python reads, unless a point may mark thousands."""
    cells = sheet.cells[name]
    if not _PLAIN_NUMBERS.fullmatch(str(cells[0])):
        return None
    text = "".join([cell for cell in cells.tolist() if isinstance(cell, str)])
    european = sheet.separator == ";" or "," in f"{sheet.decimal}{choices.decimal}"
    if _PLAIN_NUMBERS.fullmatch(text) and not ("." in text and (european or choices.like)):
        with suppress(ValueError):
            values = np.where(cells == "", np.nan, cells).astype(float)
            return _POINTED if "." in text else _NUMBERS, values
    return None


def _read_column(
    sheet: Sheet, name: str, trained: ColumnType | None, choices: Choices
) -> tuple[ColumnType, Any]:
    """A column's type and its numbers. Each distinct cell is read once."""
    trained = trained if trained and trained.kind else None
    column, missing = sheet.cells[name], spelling.MISSING | set(map(keyword, choices.missing))
    if trained.kind == "text" if trained else _is_plainly_text(column, missing):
        return trained or TEXT, None
    codes, found = pd.factorize(column.astype(object), use_na_sentinel=False)
    keys = np.array([keyword(cell) for cell in found], object)
    given = np.array([key not in missing for key in keys])
    cells, values = [*map(spelling.as_cell, found[given])], np.full(len(found), np.nan)
    if trained.kind == "date" if trained else _are_dates(cells):
        own, values[given] = _dates(cells, trained)
        unclear = np.isnan(values[given])
        if unclear.any() and not trained:
            sheet.remarks[name] = _date_remark(written(cells[unclear.argmax()]), name, own)
            return TEXT, None
    else:
        points = _scale_points(cells, trained) if trained or len(found) < len(column) else None
        if points:
            cells, sheet.remarks[name] = (
                points,
                "The labels of a rating scale were left off its numbers.",
            )
        answers = _answers(cells, keys[given].tolist(), trained)
        own, values[given] = answers or _numbers(sheet, name, cells, trained, choices)
        values[(keys == "") & (own.kind == "tick")] = 0

    words, uses = given & np.isnan(values), np.bincount(codes)
    if not words.any():
        return own, values[codes]
    if not trained and _is_text(values, words, uses, found):
        return TEXT, None
    sheet.unread[name] = words[codes]
    if trained or not _is_categorical(values, words, uses, own):
        return own, values[codes]
    if own.kind == "number":
        example = listing(found[words][:1])
        sheet.remarks[name] = f"Column {name!r} is text, since it has words such as {example}."
    return TEXT, None


def _is_plainly_text(column: Any, missing: frozenset[str]) -> bool:
    """Names or sentences need no closer look. Of a million, a sample is enough."""
    sample = set(column[:: len(column) // 1_000 + 1].tolist())
    given = [cell for cell in sample if keyword(cell) not in missing]
    are_words = set(map(spelling.cell_type, given)) == {"word"}
    return are_words and all(spelling.scale_point(cell) is None for cell in given)


def _scale_points(cells: list[Cell], trained: ColumnType | None) -> list[Cell] | None:
    """The numbers of a rating scale on which some points have labels, as "7 - Very similar" has.

    If all have, they may be numbered categories, unless a label names a degree.
    """
    points = {cell: spelling.scale_point(cell) for cell in cells[: _MOST_POINTS + 1]}
    labels = [str(cell) for cell, point in points.items() if point is not None]
    if not labels or len(cells) > _MOST_POINTS:
        return None
    numbers = [
        spelling.value_of(cell) if point is None else point for cell, point in points.items()
    ]
    if len(set(numbers)) < len(numbers) or not all(number.is_integer() for number in numbers):
        return None
    # Without a mark between them, the word may be the number's unit.
    marked = all(re.search(r".[-–=:.()]", label) for label in labels)
    is_scale = any(map(_DEGREE.search, labels)) or (
        marked and (trained or len(labels) < len(cells))
    )
    return [*numbers] if is_scale else None


def _is_text(values: Floats, is_word: Flags, uses: Integers, cells: Any) -> bool:
    """Whether a column is of words, among which some happen to look like numbers."""
    is_number = ~np.isnan(values)
    words, numbers = uses[is_word].sum(), uses[is_number].sum()
    if not numbers or (words > numbers and len(np.unique(values[is_number])) <= 3 * is_word.sum()):
        return True
    # Beside a word such as SEPT2, 1E5 and 2E3 are symbols too.
    return all(re.fullmatch(r"\d+E\d+", written(cell).strip()) for cell in cells[is_number])


def _is_categorical(values: Floats, is_word: Flags, uses: Integers, own: ColumnType) -> bool:
    """Whether words belong among the numbers: yes, no and maybe; or 2, 4 and "more"."""
    is_number = ~np.isnan(values)
    common = uses[is_word].sum() >= max(5, uses[is_number].sum() / 9)
    few = len(np.unique(values[is_number])) <= 10
    return bool(own.kind == "answer" or (common and (few or is_word.sum() >= 5)))


def _are_dates(cells: list[Cell]) -> bool:
    dated = sum(isinstance(cell, str) and bool(DATE.fullmatch(tidy(cell))) for cell in cells[:200])
    return dated > len(cells[:200]) / 2


def _dates(cells: list[Cell], trained: ColumnType | None) -> tuple[ColumnType, Floats]:
    texts = [tidy(written(cell)) for cell in cells]
    settled = trained and trained.day_first is not None
    day_first = trained.day_first if trained and settled else day_comes_first(texts)
    return ColumnType("date", day_first=day_first), days_since_1970(texts, day_first)


def _date_remark(cell: str, name: str, own: ColumnType) -> str:
    unclear = own.day_first is None and not np.isnan(days_since_1970([tidy(cell)], True)[0])
    fault = "could have the day or the month first" if unclear else "is not a full date"
    return (
        f"The dates in column {name!r} were left as text, since {cell!r} {fault}. "
        "For numbers, write them as 2024-01-31."
    )


def _answers(
    cells: list[Cell], keys: list[str], trained: ColumnType | None
) -> tuple[ColumnType, Floats] | None:
    """A column of yes and no, or of ticks, in which 1 and 0 may stand for them."""
    said, kind = set(keys), "answer"
    meanings = {key: float(key in spelling.YES) for key in said & (spelling.YES | spelling.NO)}
    for no, yes in spelling.LETTER_PAIRS:
        meanings |= {no: 0.0, yes: 1.0} if said and said <= {no, yes} else {}
    if trained.kind == "tick" if trained else len(said) == 1 and said <= spelling.TICKS:
        kind, meanings = "tick", meanings | dict.fromkeys(spelling.TICKS, 1.0)
    expected = trained and trained.kind != "number"
    if not meanings and not expected:
        return None
    pairs = list(zip(keys, cells, strict=True))
    values = np.array([meanings.get(key, spelling.value_of(cell)) for key, cell in pairs], float)
    other = ~np.isin(values, (0, 1))
    if not expected and not np.isnan(values[other]).all():
        return None
    own = {meanings[key]: tidy(cell) for key, cell in reversed(pairs) if key in meanings}
    words = (own.get(0, "no"), own.get(1, "yes"))
    return ColumnType(kind, words=words), np.where(other, np.nan, values)


def _numbers(
    sheet: Sheet, name: str, cells: list[Cell], trained: ColumnType | None, choices: Choices
) -> tuple[ColumnType, Floats]:
    """The cells as numbers in one unit."""
    found = [quantity(cell) for cell in cells]
    units = Counter(number.unit for number in found if number and number.point != 0)
    if not trained and len(units) > 1 and all(unit.isalpha() for unit in units):
        sheet.remarks[name] = f"Column {name!r} mixes the units {listing(units)}, so it is text."
        return TEXT, np.full(len(cells), np.nan)
    unit = trained.unit if trained else max(units, key=units.__getitem__, default="")

    def fits(number: Quantity) -> bool:
        # In new rows, a bare 45 under percentages could be 45% or 4500%.
        bare = bool(trained) and not number.unit and not (unit == "%" and abs(number.point) > 1)
        return number.unit == unit or number.point == 0 or bare

    none = Quantity(np.nan, np.nan)
    readings = np.array([(n if n and fits(n) else none)[:2] for n in found], float).reshape(-1, 2)
    point, comma = readings[:, 0], readings[:, 1]
    values = np.where(np.isnan(point), comma, point)
    marks = proven_marks(compress(cells, ~np.isnan(values)))
    own = ColumnType(unit=unit, decimal=marks if len(marks) == 1 else "")
    unclear = (point != comma) & ~np.isnan(readings).any(axis=1)
    if unclear.any():
        example, whole = str(cells[unclear.argmax()]), bool((point == comma).any())
        mark = choices.decimal or _mark(sheet, name, example, marks, whole, choices)
        values[unclear] = (comma if mark == "," else point)[unclear]
        own = replace(own, decimal=mark, thousands=mark not in spelling.plain(example))
    return own, values


def _mark(sheet: Sheet, name: str, cell: str, proven: str, whole: bool, choices: Choices) -> str:
    """The decimal mark for a cell such as 1,234: as its column proves, or else as its table does.

    `whole` says that the column has whole numbers too, so that 1.234 may be one.
    """
    mark, like = proven or sheet.decimal, choices.like
    # Semicolons separate cells in the countries where the comma is the decimal mark.
    european = sheet.separator == ";"
    usual = ("," if european else "") if "," in cell else ("" if european and whole else ".")
    trained = like and (choices.trained([name]).get(name, _NUMBERS).decimal or like.decimal)
    if like and trained:
        # New rows must agree with the training file, unless they are plainly in another dialect.
        if len({sheet.separator, like.separator} - {None, NO_SEPARATOR}) < 2:
            mark = trained if mark in ("", trained) else ".,"
        elif not mark:
            mark = trained if usual == trained else ".,"
    mark = mark or usual
    if len(mark) != 1:
        row = np.argmax(sheet.cells[name] == cell)
        differs = ", and the file is not written as the training file was" if trained else ""
        sheet.doubts[name] = ask(
            f"{cell.strip()!r} in {sheet.place(row, name)} could have a decimal mark or a mark "
            f"between thousands{differs}.",
            {Option("decimal", "."): "for a decimal point", Option("decimal", ","): "for a comma"},
        )
    return mark[:1] or "."
