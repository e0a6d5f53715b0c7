"""Splitting lines of text into cells, and finding what separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from priorscope.tables.cells import sort_of

SPACES = " "
# No text holds this, so a line split by it is one cell.
NOTHING = "\0"

_CANDIDATES = ("\t", ";", "|", ",", SPACES)
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"|([^ \t]+)')
_SAMPLED_LINES = 60
_SAMPLED_CELLS = 40

# A document can be one cell, and the default limit is 128 KiB.
csv.field_size_limit(max(csv.field_size_limit(), 2**30))


def split(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    """The cells of each line."""
    if separator == SPACES:
        return map(_split_at_spaces, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that gives rows of one length, and most cells that are numbers."""
    filled = (line for line in lines if line.strip() and not line.startswith(("# ", "% ", "```")))
    sample = list(islice(filled, _SAMPLED_LINES))
    if not sample:
        return ","
    if len(sample[-1]) > 10_000:
        sample = sample[:12]
    if decimal != "." and _is_one_column_of_numbers(sample, decimal):
        return NOTHING
    merits = {}
    for separator in _CANDIDATES:
        if any(separator in line for line in sample):
            with suppress(csv.Error):
                merits[separator] = _merit(list(split(sample, separator)), separator)
    best = max(merits, key=merits.__getitem__, default=NOTHING)
    return best if merits.get(best, 0) > 0 else NOTHING


def _split_at_spaces(line: str) -> list[str]:
    if line.isascii() and '"' not in line:
        return line.split()
    return [bare or quoted.replace('""', '"') for quoted, bare in _SPACED_CELL.findall(line)]


def _is_one_column_of_numbers(sample: list[str], decimal: str | None) -> bool:
    """Lines such as 3,5 or 12 kg are one number, if the header above them is one cell."""
    sorts = [sort_of(line) for line in sample]
    numeric = [index for index, sort in enumerate(sorts) if sort in ("number", "measure")]
    if not numeric or "word" in sorts[numeric[0] : numeric[-1]] or len(sample) - numeric[-1] > 3:
        return False
    first, sample = numeric[0], sample[: numeric[-1] + 1]
    if first:
        spaced = any(re.search(r"\d[ \t]+[-.\d]", line) for line in sample[first - 1 :])
        return not spaced and not re.search("[,;\t|]", sample[0] + sample[first - 1])
    return decimal == "," and not any(re.search(r"\s", line.strip()) for line in sample)


def _merit(rows: list[list[str]], separator: str) -> float:
    """Above zero if these rows look like a table. Rarer separators win ties."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    [(width, uses)] = widths.most_common(1)
    regular = uses / len(rows)
    lower = [row for row in rows[len(rows) // 3 :] if len(row) > 1]
    cells = [cell for row in lower for cell in row[:_SAMPLED_CELLS] if cell.strip()]
    numeric = sum(sort_of(cell) != "word" for cell in cells) / max(len(cells), 1)
    # By characters, so that cutting 0,105 in two gains nothing.
    in_numbers = sum(len(cell) for cell in cells if sort_of(cell) != "word")
    coverage = in_numbers / max(sum(map(len, cells)), 1)
    headed = len(rows[0]) == width
    if separator == SPACES:
        plausible = (numeric >= 0.3 and len(lower) > len(rows) / 2) or (
            regular == 1 and numeric > 0
        )
    else:
        plausible = headed or (numeric >= 0.3 and len(lower) >= len(rows) / 4) or regular > 0.5
        plausible &= not _is_prose(rows, separator, numeric)
    return plausible * (regular + coverage + 0.5 - 0.06 * _CANDIDATES.index(separator))


def _is_prose(rows: list[list[str]], separator: str, numeric: float) -> bool:
    """Sentences have commas too, but not the same number in each."""
    lengths = Counter(len(row) for row in rows[len(rows) // 3 :])
    return separator == "," and numeric < 0.1 and len(rows[0]) == 1 and len(lengths) > 2
