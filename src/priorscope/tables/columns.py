"""Giving each column a type, and reading its cells as numbers if they are."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError
from priorscope.names import counted, listing, tidy
from priorscope.tables import cells as spelling
from priorscope.tables.cells import Cell, Quantity, keyword, proven_marks, quantity, written
from priorscope.tables.choices import NO_SEPARATOR, Choices, ColumnType
from priorscope.tables.dates import DATE, day_comes_first, days_since_1970
from priorscope.tables.sheet import Sheet

TEXT = ColumnType("text")

_NUMBERS = ColumnType()
_SAMPLED_CELLS = 2_000
_CODE = re.compile(r"\d+([^\W\d]\w?|[-+])")


def type_columns(sheet: Sheet, choices: Choices, *, records: bool = False) -> None:
    """Fill in the sheet's `numbers`, `types` and `slips`. Only `records` have dates."""
    frame = sheet.frame
    known = choices.trained(sheet.columns) | dict.fromkeys(sheet.labels, TEXT)
    special = {name for name, own in known.items() if own.unit or own.kind not in ("number", "")}
    dtypes = zip(sheet.columns, frame.dtypes.tolist(), strict=True)
    stored = [name for name, dtype in dtypes if dtype.kind in "biuf" and name not in special]
    sheet.types = dict.fromkeys(stored, ColumnType(decimal="," * (sheet.decimal == ",")))
    sheet.slips, read = {}, {}
    others = [name for name in sheet.columns if name not in sheet.types]
    if others:
        sample = frame[others[:_SAMPLED_CELLS]].head(max(_SAMPLED_CELLS // len(others), 1))
        marks = proven_marks(map(quantity, set(sample.to_numpy(object).ravel())))
        sheet.decimal = "".join(mark for mark in ".," if mark in marks + sheet.decimal)
    for name in others:
        sheet.types[name], values = _read_column(sheet, name, known.get(name), choices, records)
        if values is not None:
            read[name] = values
    numeric = pd.Index([name for name in sheet.columns if sheet.types[name].kind != "text"])
    numbers = (frame[stored] if others else frame).to_numpy(
        np.float64, na_value=np.nan, copy=not read
    )
    if read:
        order = pd.Index([*stored, *read]).get_indexer(numeric)
        numbers = np.vstack([numbers.T, *read.values()])[order].T
    if codes := [code for code in map(spelling.value_of, choices.missing) if not np.isnan(code)]:
        numbers[np.isin(numbers, codes)] = np.nan
    sheet.numbers = pd.DataFrame(numbers, frame.index, numeric, copy=False)


def require_numbers(sheet: Sheet, choices: Choices) -> None:
    """Refuse a word among the numbers that are left, and say how those were spelled."""
    left = {name: words for name, words in sheet.slips.items() if name in sheet.numbers}
    left = {name: words[words.index.isin(sheet.frame.index)] for name, words in left.items()}
    if count := sum(map(len, left.values())):
        line, name = min((words.index[0], name) for name, words in left.items() if len(words))
        cell = listing([written(left[name][line]).strip()])
        also = f", like {counted(count - 1, 'other cell')}" if count > 1 else ""
        if (trained := choices.trained([name]).get(name)) and trained.kind:
            raise InputError(
                f"{cell} in {sheet.place(line, name)} doesn't fit the training file{also}: there, "
                f"the column held {trained}. Write it that way, or use --missing {cell}."
            )
        hint = ""
        if line == sheet.frame.index[0] and not sheet.headed:
            hint = " If that row names the columns, use --header."
        elif name == sheet.columns[0] and sheet.names is None:
            hint = " If the column names the rows, use --names."
        raise InputError(
            f"{cell} in {sheet.place(line, name)} is not a number{also}. Correct it, or use "
            f"--missing {cell} if it means missing, or --drop {name!r} to leave the column "
            f"out.{hint}"
        )
    by_type, concerned = defaultdict(list), defaultdict[str, list[str]](list)
    for name in sheet.numbers.columns.tolist():
        by_type[sheet.types[name]].append(name)
    for own, names in by_type.items():
        for note in _spelling_notes(own):
            concerned[note] += names
    sheet.notes += [f"{note} in {listing(names, most=3)}." for note, names in concerned.items()]


def _spelling_notes(own: ColumnType) -> list[str]:
    notes = {
        "Yes and no were read as 1 and 0": own.kind == "answer",
        "A tick was read as 1 and a blank as 0": own.kind == "tick",
        f"{str(own).capitalize()} were read as days since 1970": own.kind == "date",
        "The comma was read as the decimal mark": own.decimal == "," and not own.thousands,
        "Marks between thousands were skipped": own.thousands,
        "Percentages were read as fractions": own.unit == "%",
        f"The unit {own.unit!r} was left off the numbers": own.unit not in ("", "%"),
    }
    return [note for note, applies in notes.items() if applies]


def _read_column(
    sheet: Sheet, name: str, trained: ColumnType | None, choices: Choices, records: bool
) -> tuple[ColumnType, Floats | None]:
    """A column's type and its numbers. Each distinct cell is read once."""
    trained = trained if trained and trained.kind else None
    column, missing = sheet.frame[name], spelling.MISSING | set(map(keyword, choices.missing))
    if trained.kind == "text" if trained else _is_plainly_text(column, missing):
        return trained or TEXT, None
    codes, found = pd.factorize(column.to_numpy(object), use_na_sentinel=False)
    keys = np.array([keyword(cell) for cell in found], object)
    given = np.array([key not in missing for key in keys])
    cells, values = [*map(spelling.as_cell, found[given])], np.full(len(found), np.nan)
    if trained.kind == "date" if trained else records and _are_dates(cells):
        own, values[given] = _dates(cells, trained)
        if not trained and (unread := np.isnan(values[given])).any():
            sheet.notes.append(_date_note(written(cells[unread.argmax()]), name, own))
            return TEXT, None
    elif answers := _answers(cells, keys[given].tolist(), trained):
        own, values[given] = answers
        values[(keys == "") & (own.kind == "tick")] = 0
    else:
        own, values[given] = _numbers(sheet, name, cells, trained, choices)
    if not (words := given & np.isnan(values)).any():
        return own, values[codes]
    if trained or not _is_text(values, words, np.bincount(codes), found, own, records):
        sheet.slips[name] = column[words[codes]]
        return own, values[codes]
    if own.kind == "number" and np.mean(~np.isnan(values[codes])) >= 0.1:
        sheet.notes.append(
            f"Column {name!r} mixes numbers with words such as {listing(found[words][:1])}, so it "
            "was read as text. If the words mean missing, use --missing."
        )
    return TEXT, None


def _is_plainly_text(column: pd.Series, missing: frozenset[str]) -> bool:
    """A million names or sentences need no closer look."""
    if len(column) < _SAMPLED_CELLS:
        return False
    sample = [cell for cell in column.iloc[:: len(column) // 400] if keyword(cell) not in missing]
    return len(sample) > 100 and set(map(spelling.sort_of, sample)) == {"word"}


def _is_text(
    values: Floats, is_word: Flags, uses: Integers, cells: Any, own: ColumnType, records: bool
) -> bool:
    """Whether a column's words are meant, and not slips among its numbers."""
    is_number = ~np.isnan(values)
    words, numbers = uses[is_word].sum(), uses[is_number].sum()
    different = len(np.unique(values[is_number]))
    if not numbers or (words > numbers and different <= 3 * is_word.sum()):
        return True
    # Beside a word such as SEPT2, 1E5 and 2E3 are symbols too.
    if all(re.fullmatch(r"\d+E\d+", written(cell).strip()) for cell in cells[is_number]):
        return True
    common = words >= max(5, numbers / 9)
    # Categories: yes, no and maybe; 2, 4 and "more"; 1, 2 and 2a.
    coded = all(_CODE.fullmatch(written(cell).strip()) for cell in cells[is_word])
    categories = own.kind == "answer" or (different <= 10 and (common or coded))
    return (records and categories) or (common and is_word.sum() >= 5)


def _are_dates(cells: list[Cell]) -> bool:
    dated = sum(isinstance(cell, str) and bool(DATE.fullmatch(tidy(cell))) for cell in cells[:200])
    return dated > len(cells[:200]) / 2


def _dates(cells: list[Cell], trained: ColumnType | None) -> tuple[ColumnType, Floats]:
    texts = [tidy(written(cell)) for cell in cells]
    settled = trained and trained.day_first is not None
    day_first = trained.day_first if trained and settled else day_comes_first(texts)
    return ColumnType("date", day_first=day_first), days_since_1970(texts, day_first)


def _date_note(cell: str, name: str, own: ColumnType) -> str:
    unclear = own.day_first is None and not np.isnan(days_since_1970([tidy(cell)], True)[0])
    fault = "could have the day or the month first" if unclear else "is not a full date"
    return (
        f"The dates in column {name!r} were left as text, since {cell!r} {fault}. "
        "Write them as 2024-01-31, or use --drop."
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
    pairs = zip(keys, cells, strict=True)
    values = np.array([meanings.get(key, spelling.value_of(cell)) for key, cell in pairs], float)
    other = ~np.isin(values, (0, 1))
    if not expected and not np.isnan(values[other]).all():
        return None
    own = {meanings[k]: tidy(c) for k, c in [*zip(keys, cells, strict=True)][::-1] if k in meanings}
    words = (own.get(0, "no"), own.get(1, "yes"))
    return ColumnType(kind, words=words), np.where(other, np.nan, values)


def _numbers(
    sheet: Sheet, name: str, cells: list[Cell], trained: ColumnType | None, choices: Choices
) -> tuple[ColumnType, Floats]:
    """The cells as numbers in one unit."""
    found = [quantity(cell) for cell in cells]
    units = Counter(number.unit for number in found if number and number.point != 0)
    if not trained and len(units) > 1 and all(unit.isalpha() for unit in units):
        sheet.notes.append(f"Column {name!r} mixes the units {listing(units)}, so it is text.")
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
    marks = proven_marks(number for number in found if number and fits(number))
    own = ColumnType(unit=unit, decimal=marks if len(marks) == 1 else "")
    if (unclear := (point != comma) & ~np.isnan(readings).any(axis=1)).any():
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
    if len(mark := mark or usual) == 1:
        return mark
    line = sheet.frame.index[sheet.frame[name] == cell][0]
    differs = ", and the file is not written as the training file was" if trained else ""
    raise InputError(
        f"{cell.strip()!r} in {sheet.place(line, name)} could have a decimal mark or a mark "
        f"between thousands{differs}. Name the decimal mark: --decimal . or --decimal ,"
    )
