"""PHYLIP's distance matrices: the number of objects, then a name and its distances for each."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from priorscope.arrays import Flags
from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import Sheet, as_sheet
from priorscope.tables.squares import require_pairable

_OPENING = re.compile(r"\s*(\d{1,6})[ \t]*\n\s*(\S+\s+)?\S+[ \t]+\S")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\?|NA|nan")
_TOUCHING = re.compile(r"^[^\W\d].{8}\S(?=\d\.)")


def recognises(file: File) -> bool:
    opening = _OPENING.match(file.opening)
    return bool(opening and (file.suffix in (".phy", ".phylip") or _parsed(file)))


def parse(file: File, choices: Choices) -> Sheet:
    found = _parsed(file)
    if not found:
        raise InputError(
            f"{file.name} starts as a PHYLIP distance matrix does, but its rows are not a square "
            f"or a triangle for {file.text.split(maxsplit=1)[0]} objects."
        )
    return distance_sheet(*found, file.name, "PHYLIP")


def distance_sheet(
    names: Sequence[str], cells: Sequence[str], given: Flags, name: str, format_name: str
) -> Sheet:
    """A square with `cells` in the places `given`, row by row."""
    values = np.full(given.shape, np.nan)
    values[given] = [np.nan if cell in ("?", "NA") else float(cell) for cell in cells]
    sheet = as_sheet(pd.DataFrame(values, names, names), name, first=1)
    sheet.kind = "distance"
    sheet.notes.append(f"{name} is a {format_name} matrix.")
    return sheet


def _parsed(file: File) -> tuple[list[str], list[str], Flags] | None:
    """The names, the cells, and the shape that they fill; None if they fill none."""
    first, *lines = (line for line in file.text.split("\n") if line.strip())
    count = int(first)
    stop = lines.index(first, count) if first in lines[count:] else len(lines)
    # In the strict format, a name of ten letters touches its first distance.
    spaced = [_TOUCHING.sub(r"\g<0> ", line) for line in lines[:stop]]
    found = _matrix(lines[:stop], count, file.name) or _matrix(spaced, count, file.name)
    if found and stop < len(lines):
        raise InputError(
            f"{file.name} holds several PHYLIP matrices. Save one, or each as a file in a folder."
        )
    return found


def _matrix(lines: list[str], count: int, name: str) -> tuple[list[str], list[str], Flags] | None:
    rows = _unwrapped(lines, count)
    if len(rows) < 2 or len(rows[0]) + len(rows[-1]) <= count:
        return None
    require_pairable(count, name)
    # A triangle with no names ends each row in its diagonal.
    if all(_NUMBER.fullmatch(row[0]) and row[-1] == rows[0][0] for row in rows):
        return None
    lower, strict = (np.tri(count, k=k, dtype=bool) for k in (0, -1))
    for given in (lower | lower.T, lower, strict, lower.T, strict.T):
        cuts = [max(len(row) - size, 0) for row, size in zip(rows, given.sum(axis=1), strict=True)]
        heads = [row[:cut] for row, cut in zip(rows, cuts, strict=True)]
        if _are_names(heads):
            cells = [cell for row, cut in zip(rows, cuts, strict=True) for cell in row[cut:]]
            if all(map(_NUMBER.fullmatch, cells)):
                return [" ".join(head).strip("'\"") for head in heads], cells, given
    return None


def _unwrapped(lines: list[str], count: int) -> list[list[str]]:
    """The words of each row. It runs on in lines with no name, or else in indented ones."""
    named = [not all(map(_NUMBER.fullmatch, line.split()[:4])) for line in lines]
    flush = [not line[0].isspace() for line in lines]
    starts = next((s for s in ([True] * len(lines), named, flush) if sum(s) == count and s[0]), [])
    bounds = pairwise([*np.flatnonzero(starts), len(lines)])
    return [" ".join(lines[start:stop]).split() for start, stop in bounds]


def _are_names(heads: list[list[str]]) -> bool:
    """A name may end in one whole number, as "Pop 1" does, but not in a distance."""
    if not all(heads) or len(set(map(tuple, heads))) <= len(heads) / 2:
        return False
    numbered = [head for head in heads if len(head) > 1 and _NUMBER.fullmatch(head[-1])]
    needless = len(numbered) == len(heads) == len({head[0] for head in heads})
    return not needless and all(
        h[-1].isdecimal() and not _NUMBER.fullmatch(h[-2]) for h in numbered
    )
