"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from priorscope.errors import InputError
from priorscope.io.grid import Body, Grid, extent, padded
from priorscope.io.separators import NOTHING, SPACES, find_separator, split
from priorscope.names import counted
from priorscope.tables.cells import sort_of
from priorscope.tables.sheet import Cells, require_cells

_DECLARED = re.compile(r'"?sep=([,;\t|: ])"?[,;\t]*\s*', re.IGNORECASE)
_COMMENT_MARKS = ("#", "%", "//")
# Code fences, ruled lines, and the declarations that open an ARFF file.
_RULE = re.compile(r"```.*|[-=|:+ ]*(---|===)[-=|:+ ]*|(?i:@relation .*|@attribute .*|@data)")
_PLAIN_NUMBER = re.compile(r"\s*(-?(?:0|[1-9]\d*)?\.?\d*(?<=\d)(?:[eE][-+]?\d+)?|nan|NaN)\s*")
_BLANKS = frozenset(["", "NA", "?"])
_BULK_FROM = 20_000


def read_delimited(text: str, name: str, decimal: str | None) -> Grid:
    """The rows of a text, without its comments and empty lines."""
    lines = text.split("\n")
    if declared := _DECLARED.fullmatch(lines[0]):
        separator, lines[0] = declared[1], ""
    else:
        separator = find_separator(lines, decimal)
    if '"' in text and separator != SPACES:
        _join_quoted_lines(lines, separator, name)
    blank = f'{separator} \t\n"\xa0\u3000'
    kept = [index for index, line in enumerate(lines) if line.strip(blank)]
    comments = _comments(lines, kept, separator)
    kept = [index for index in kept if index not in comments] if comments else kept
    if not kept:
        raise InputError(f"{name} is empty.")
    records = [lines[index] for index in kept]
    above = lines[kept[0] - 1].lstrip("#%/ ") if kept[0] - 1 in comments else ""
    remarks = sum(not _RULE.fullmatch(lines[index].strip()) for index in comments)
    return _TextGrid(
        name=name,
        rows=_Rows(records, separator),
        records=records,
        lines=[index + 1 for index in kept],
        line_word="line",
        separator=separator,
        comment=next(iter(split([above], separator))) if above else None,
        notes=[f"Skipped {counted(remarks, 'comment line')}."] if remarks else [],
    )


def _join_quoted_lines(lines: list[str], separator: str, name: str) -> None:
    """Move the rest of a quoted cell up to the line on which it opens."""
    cell = rf'(?: *"(?:[^"]++|"")*+"[^{separator}]*+|(?! *")[^{separator}]*+)'
    closed = re.compile(rf"{cell}(?:[{separator}]{cell})*+")
    end = 0
    for start in [index for index, line in enumerate(lines) if '"' in line]:
        if start < end or lines[start].startswith("# ") or closed.fullmatch(lines[start]):
            continue
        rest = (lines[index] + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            next(reader)
        except csv.Error:
            raise InputError(
                f"A quotation mark opens a cell on line {start + 1} of {name}, and none closes it."
            ) from None
        end = start + reader.line_num
        lines[start:end] = ["\n".join(lines[start:end]), *[""] * (reader.line_num - 1)]


def _comments(lines: list[str], kept: list[int], separator: str) -> set[int]:
    """Rules and remarks. A full row that starts like one, as "#1 seed,3,4" does, is data."""
    marked = [index for index in kept if lines[index].lstrip()[:1] in "#%/`-=|:+@"]
    comments = {index for index in marked if _RULE.fullmatch(lines[index].strip())}
    remarks = {index for index in marked if lines[index].lstrip().startswith(_COMMENT_MARKS)}
    if not remarks:
        return comments
    others = [index for index in kept[: len(remarks) + 20] if index not in remarks] or kept
    widths = {len(row) for row in split((lines[index] for index in others[:20]), separator)}
    for index in remarks:
        [row] = split([lines[index]], separator)
        spaced = re.match(r"\s*(#+|%+|//)( |$)", lines[index])
        heads_numbers = (
            index == kept[0] and sort_of(lines[others[0]].split(separator)[-1]) != "word"
        )
        # A header may begin with "% correct".
        is_header = heads_numbers and lines[index].startswith("% ")
        if len(row) not in widths or extent(row) == 1 < len(row) or (spaced and not is_header):
            comments.add(index)
    return comments


class _Rows(Sequence[list[str]]):
    """Lines that are split only when asked for: finding a header needs few of a million."""

    def __init__(self, records: list[str], separator: str) -> None:
        self.records, self.separator = records, separator

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return next(iter(split([self.records[index]], self.separator)))
        rows = list(split(self.records[index], self.separator))
        return _with_spaced_names(rows) if self.separator == SPACES else rows


def _with_spaced_names(rows: list[list[str]]) -> list[list[str]]:
    """Join the words that open a row of numbers, as in `grizzly bear 1 0`, if others have one."""
    shortest = min(
        (len(row) for row in rows if len(row) > 1 and _leading_words(row) == 1), default=0
    )
    for index, row in enumerate(rows):
        words = _leading_words(row) if len(row) > shortest > 0 else 0
        if 1 < words < len(row) and len(row) - words == shortest - 1:
            rows[index] = [" ".join(row[:words]), *row[words:]]
    return rows


def _leading_words(row: list[str]) -> int:
    return next((index for index, cell in enumerate(row) if sort_of(cell) != "word"), len(row))


@dataclass(kw_only=True, eq=False)
class _TextGrid(Grid):
    records: list[str]

    def body(self, start: int, stop: int, named: int) -> Body:
        sample = [*self.rows[start : min(start + 3, stop)], self.rows[stop - 1]]
        width = max(map(len, sample))
        require_cells((stop - start) * width, self.name)
        if (stop - start) * width >= _BULK_FROM and named in (0, width):
            with suppress(ValueError):
                return self._in_bulk(self.records[start:stop], sample)
        rows = self.rows[start:stop]
        self._require_even(rows, start, named)
        return padded(rows, named)

    def starting_at(self, row: int) -> Grid:
        records = self.records[row:]
        rows = _Rows(records, self.separator or NOTHING)
        return replace(self, rows=rows, records=records, lines=self.lines[row:])

    def _in_bulk(self, records: list[str], sample: list[list[str]]) -> Body:
        """Let NumPy read rows of one length: first with columns of plain numbers, then as text."""
        if any(f'{self.separator} "' in record for record in records):
            raise ValueError
        columns = list(zip(*sample, strict=True))
        # A comma inside a cell may be a decimal mark, which would change what 1.234 means.
        commas = self.separator == ";" or any("," in cell for row in sample for cell in row)
        given = [set(cells) - _BLANKS for cells in columns]
        plain = [
            bool(cells) and not commas and all(map(_PLAIN_NUMBER.fullmatch, cells))
            for cells in given
        ]
        # Whole numbers in the first column may be names, which must stay as written.
        plain[0] &= not all(cell.strip().isdecimal() for cell in columns[0])
        forgiving = dict.fromkeys(np.flatnonzero(plain).tolist(), _number_or_blank)
        for converters in (None, forgiving):
            with suppress(ValueError):
                return self._loaded(records, plain, converters)
        return self._loaded(records, [False] * len(plain))

    def _loaded(self, records: list[str], plain: list[bool], converters: Any = None) -> Body:
        runs = list(_runs(plain))
        table = np.loadtxt(
            records,
            dtype=[(str(at), float if numeric else object, (size,)) for at, size, numeric in runs],
            delimiter=None if self.separator == SPACES else self.separator,
            quotechar='"',
            comments=None,
            converters=converters,
            ndmin=1,
        )
        numbers = np.full((len(records), len(plain)), np.nan)
        cells: dict[int, Cells] = {}
        for at, size, numeric in runs:
            if numeric:
                numbers[:, at : at + size] = table[str(at)]
            else:
                cells.update(enumerate(table[str(at)].T.copy(), at))
        return numbers, cells

    def _require_even(self, rows: Sequence[list[str]], start: int, named: int) -> None:
        """Refuse a row with a cell too many or too few, whose values may have shifted."""
        lengths = np.array([len(row) for row in rows])
        require_cells(len(rows) * int(lengths.max()), self.name)
        if len(rows) > 2 and set(np.diff(lengths)) in ({1}, {-1}):
            return
        usual = Counter(lengths.tolist()).most_common(1)[0][0]
        expected = named or usual
        for index in np.flatnonzero(lengths != expected).tolist():
            row = rows[index]
            # Editors strip tabs from line ends, and a column of remarks is often left off.
            trimmed = self.separator == "\t" or (self.separator != SPACES and len(row) >= usual)
            if extent(row) > expected or (len(row) < expected and not trimmed and extent(row) > 1):
                raise InputError(self._uneven(start + index, len(row), expected, named))

    def _uneven(self, row: int, length: int, expected: int, named: int) -> str:
        if length > expected:
            cure = "Put quotation marks around a cell that holds the separator"
        else:
            cure = "Write NA for each missing value"
        return (
            f"Line {self.lines[row]} of {self.name} has {counted(length, 'cell')}, but "
            f"{'the header has' if named else 'most lines have'} {expected:,}. {cure}, or use "
            "--header if the table starts on another line."
        )


def _number_or_blank(cell: str) -> float:
    # Python would read 1_000 as a number.
    return np.nan if cell in _BLANKS else float(cell.replace("_", " "))


def _runs(flags: list[bool]) -> Iterator[tuple[int, int, bool]]:
    """The start, length and value of each run of equal flags."""
    start = 0
    for flag, run in groupby(flags):
        size = len(list(run))
        yield start, size, flag
        start += size
