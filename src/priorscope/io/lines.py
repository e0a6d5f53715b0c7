"""Splitting text into rows of cells: finding the separator, and passing over comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from priorscope.errors import InputError
from priorscope.io.header import Rows, extent
from priorscope.io.unpacking import MAX_BYTES
from priorscope.names import counted
from priorscope.tables.cells import cell_type
from priorscope.tables.choices import NO_SEPARATOR, SPACES, Choices

_CANDIDATES = ("\t", ";", "|", ",", SPACES)
_DECLARED = re.compile(r'"?sep=([,;\t|: ])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"\s*(#+|%+|//)(?P<space> |$)?")
# Code fences, ruled lines, and the declarations that open an ARFF file.
_RULE = re.compile(r"```.*|[-=|:+ ]*(---|===)[-=|:+ ]*|(?i:@relation .*|@attribute .*|@data)")


@contextmanager
def _long_cells() -> Iterator[None]:
    """A document can be one cell, and the csv module's limit is 128 KiB."""
    limit = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


@_long_cells()
def find_separator(text: str, choices: Choices, otherwise: str = NO_SEPARATOR) -> str:
    """The separator that gives rows of one length, and puts most of the text in numbers."""
    declared, like = _DECLARED.match(text), choices.like
    if choices.separator:
        return choices.separator
    if declared:
        return declared[1]
    lines = (line for line in text.split("\n", 500)[:500] if line.strip())
    sample = list(islice((s for s in lines if not s.startswith(("# ", "% ", "```"))), 60))
    if like and like.separator:
        # New rows are split as the training file was, if that gives its columns' names.
        heads = (choices.trained(_cells(line, like.separator)) for line in sample[:10])
        unusual = like.separator not in _CANDIDATES and like.separator in text
        if unusual or any(len(head) > (len(like.columns) > 1) for head in heads):
            return like.separator
    if _is_one_column(sample, choices.decimal):
        return NO_SEPARATOR
    marks = [mark for mark in _CANDIDATES if mark in "".join(sample)]
    # A mark that splits every line alike, and is no decimal comma, beats any mark inside the cells.
    widths = {
        mark: {len(_cells(line, mark)) for line in sample} for mark in marks if mark != SPACES
    }
    even = [mark for mark, own in widths.items() if len(own) == 1 and own != {1}]
    if any(mark != "," or re.search(r"\D,|,\D", sample[0]) for mark in even):
        marks = even
    if len(marks) == 1 and marks == even:
        return marks[0]
    merits = {mark: _merit(sample, mark) for mark in marks}
    best = max(merits, key=merits.__getitem__, default=otherwise)
    if merits.get(best, 0) > 0:
        return best
    # Two words to a line are a list of links if the same names come at both ends.
    pairs = [line.split() for line in sample]
    are_pairs = all(len(pair) == 2 for pair in pairs)
    return SPACES if are_pairs and {p[0] for p in pairs} & {p[1] for p in pairs} else otherwise


@_long_cells()
def split_rows(
    text: str, separator: str, name: str, first: int = 1, header: int | None = None
) -> tuple[Rows, list[str]]:
    """The cells of each line that is not empty or a comment, and a note on the comments."""
    rows, marked, lines = {}, {}, enumerate(text.split("\n"), first)
    for number, line in lines:
        # pandas writes the empty cell of a table with one column as "".
        is_cell = line == '""' and separator == NO_SEPARATOR
        empty = not is_cell and not line.strip(f'{separator} \t"\xa0\u3000')
        if empty or _RULE.fullmatch(line.strip()) or (number == 1 and _DECLARED.match(line)):
            continue
        rows[number] = _cells(line, separator, ending="\n")
        comment = _COMMENT.match(line)
        if comment:
            marked[number] = comment
        if rows[number][-1].endswith("\n") and not (comment and comment["space"] is not None):
            rows[number] = _continued(line, lines, separator, f"line {number} of {name}")
    comments = _drop_comments(rows, marked, separator, may_head=header != 0)
    if not any(map(extent, rows.values())):
        raise InputError(f"{name} is empty.")
    return rows, [f"Skipped {counted(comments, 'comment line')}."] if comments else []


def _cells(line: str, separator: str, ending: str = "") -> list[str]:
    """The cells of one line. The last keeps the `ending` if its quotation marks are still open."""
    line = line.replace("\t", " ").strip() if separator == SPACES else line
    if '"' not in line and " " not in line:
        return line.split(separator)
    return next(csv.reader([line + ending], delimiter=separator, skipinitialspace=True)) or [""]


def _continued(line: str, rest: Iterator[tuple[int, str]], separator: str, place: str) -> list[str]:
    """A row with a quoted cell that runs on over the next lines."""
    lines = (f"{text}\n" for text in chain([line], (text for _, text in rest)))
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f"A quotation mark opens a cell on {place}, and none closes it.") from None


def _drop_comments(
    rows: Rows, marked: dict[int, re.Match[str]], separator: str, may_head: bool
) -> int:
    """A full row that starts like a comment, as "#1 seed,3,4" does, is data, as is a text."""
    others = list(islice((number for number in rows if number not in marked), 20))
    widths, before = {len(rows[number]) for number in others or rows}, len(rows)
    texts = widths == {1} and bool(others) and cell_type(rows[others[-1]][0]) == "word"
    for number, comment in marked.items():
        cells = rows[number]
        full = len(cells) in widths and not extent(cells) == 1 < len(cells)
        if (full and comment["space"] is None) or (texts and number > others[0]):
            continue
        # NumPy writes a header as a comment, and a header may begin with "% correct".
        own = comment[0] == "% " and separator != SPACES
        names = cells if own else _cells(comment.string[comment.end() :], separator)
        below = rows[others[0]] if others[:1] == [number + 1] else []
        heads = (
            may_head and len(names) == len(below) == max(widths) and cell_type(below[-1]) != "word"
        )
        if heads and {"word", "letter"} & set(map(cell_type, names[-1:])):
            rows[number] = names
        else:
            del rows[number]
    return before - len(rows)


def _is_one_column(sample: list[str], decimal: str | None) -> bool:
    """Lines such as 3,5 or 12 kg are one number, if the header above them is one cell."""
    types = [cell_type(line) for line in sample]
    numeric = [index for index, own in enumerate(types) if own in ("number", "measure")]
    if not numeric or "word" in types[numeric[0] : numeric[-1]] or len(sample) - numeric[-1] > 3:
        return False
    first, body = numeric[0], "\n".join(sample[numeric[0] : numeric[-1] + 1])
    if not first:
        return decimal == "," and not re.search(r"\S[ \t]+\S", body)
    head = sample[first - 1] if len(numeric) >= first else "".join(sample[:first])
    # Under a heading of several words, 4 red and 7 blue are two cells.
    units = set(re.findall(r"\d +([^\W\d]+)$", body, re.MULTILINE))
    spaced = " " in head.strip() and (len(units) > 1 or re.search(r"\d +[-.\d]", head + body))
    return not spaced and "\t" not in body and not re.search("[,;\t|]", head)


def _merit(sample: list[str], separator: str) -> float:
    """Above zero if the lines, so split, look like a table. Rarer separators win ties."""
    rows = [_cells(line, separator) for line in sample]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    [(width, uses)] = widths.most_common(1)
    lower = [row[:40] for row in rows[len(rows) // 3 :] if len(row) > 1]
    cells = [cell.strip() for row in lower for cell in row if cell.strip()]
    numbers = [cell for cell in cells if cell_type(cell) != "word"]
    regular, numeric = uses / len(rows), len(numbers) / max(len(cells), 1)
    if separator == SPACES:
        plausible = (numeric >= 0.3 and len(lower) > len(rows) / 2) or (
            regular == 1 and numeric > 0
        )
    else:
        plausible = (len(rows[0]) == width and len(lower) > 0) or regular > 0.5
        plausible |= numeric >= 0.3 and len(lower) >= len(rows) / 4
        # Sentences have commas too, but not the same number in each.
        ragged = len({len(row) for row in rows[len(rows) // 3 :]}) > 2
        plausible &= not (separator == "," and numeric < 0.1 and len(rows[0]) == 1 and ragged)
    # By characters, so that cutting 0,105 in two gains nothing.
    coverage = sum(map(len, numbers)) / max(sum(map(len, cells)), 1)
    # Cutting at a decimal comma leaves the true separator inside the cells, and in the header.
    rank = _CANDIDATES.index(separator)
    inside = [any(m in c.strip() for c in row[:40] for m in _CANDIDATES[:rank][:2]) for row in rows]
    return plausible * (regular + coverage + 1 - 0.06 * rank - (sum(inside) > 0.8 * len(rows)) / 2)
