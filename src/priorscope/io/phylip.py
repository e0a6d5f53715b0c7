"""PHYLIP's distance matrices: the number of objects, then a name and its distances for each."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from priorscope.arrays import Flags
from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.matrix import require_pairable
from priorscope.tables.sheet import Sheet, as_sheet

_OPENING = re.compile(r"\s*(\d{1,6})[ \t]*\n\s*(\S+\s+)?\S+[ \t]+\S")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\?|NA|nan")


def recognises(file: File) -> bool:
    opening = _OPENING.match(file.opening)
    return bool(opening and (file.suffix in (".phy", ".phylip") or _parsed(file)))


def read(file: File, choices: Choices) -> list[Sheet]:
    if not (found := _parsed(file)):
        raise InputError(
            f"{file.name} starts as a PHYLIP distance matrix does, but its rows are not a square "
            f"or a triangle for {file.text.split(maxsplit=1)[0]} objects."
        )
    return [distance_sheet(*found, file.name, "PHYLIP")]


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
    records: list[list[str]] = []
    # A long row is wrapped onto lines with no name. If names are numbers, those lines are indented.
    named = [not all(map(_NUMBER.fullmatch, line.split()[:4])) for line in lines]
    flush = [not line[0].isspace() for line in lines]
    starts = next((s for s in ([True] * len(lines), named, flush) if sum(s) == count and s[0]), [])
    for line, is_start in zip(lines, starts, strict=False):
        records += [[]] if is_start else []
        records[-1] += line.split()
    if len(records) < 2 or len(records[0]) + len(records[-1]) <= count:
        return None
    require_pairable(count, file.name)
    lower, strict = (np.tri(count, k=k, dtype=bool) for k in (0, -1))
    for given in (lower | lower.T, lower, strict, lower.T, strict.T):
        cuts = [len(record) - size for record, size in zip(records, given.sum(axis=1), strict=True)]
        heads = [record[:cut] for record, cut in zip(records, cuts, strict=True)]
        names = [" ".join(head).strip("'\"") for head in heads]
        # A name may end in a number, as "Pop 1" does, if it needs that to differ from the others.
        spilt = any(len(head) > 1 and _NUMBER.fullmatch(head[-1]) for head in heads)
        spilt &= len({tuple(head[:1]) for head in heads}) == count and min(cuts) > 1
        if min(cuts) > 0 and not spilt and len(set(names)) > count / 2:
            cells = [cell for r, cut in zip(records, cuts, strict=True) for cell in r[cut:]]
            if all(map(_NUMBER.fullmatch, cells)) and not any(map(_ends_in_distance, heads)):
                return names, cells, given
    return None


def _ends_in_distance(head: list[str]) -> bool:
    return len(head) > 1 and "." in head[-1] and bool(_NUMBER.fullmatch(head[-1]))
