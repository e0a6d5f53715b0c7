"""The fast way through a long text: its two ends give the layout, and pandas reads the rest."""

import re
import warnings
from functools import partial
from io import BytesIO
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags
from priorscope.io.layout import Layout
from priorscope.io.text import File, as_text, leading_lines
from priorscope.io.unpacking import occurrences
from priorscope.names import matches
from priorscope.tables.cells import cell_type, proven_marks
from priorscope.tables.choices import NO_SEPARATOR, SPACES, Choices
from priorscope.tables.sheet import Sheet, columns_of, require_cells

_BLANKS = ("", "NA", "N/A", "NaN", "nan", "?")
_TALL = 10_000  # Rows. A shorter table is wide, and pandas needs other settings to be quick.
_HEAD_LINES = 300
# Before 3.1, pandas rounds the last digit unless it is asked not to.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACTLY = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def ends_of(file: File) -> dict[int, str]:
    """A text's two ends, each keyed by the line that it starts on."""
    data = file.utf8
    head = b"".join(islice(BytesIO(leading_lines(data)), _HEAD_LINES))
    start = len(data) - 2**10
    for _ in range(4):
        start = data.rfind(b"\n", 0, max(start, 0))
    tail = data[max(start + 1, len(head)) :]
    ends = {1: as_text(head)}
    if tail.strip():
        ends[file.line_count - tail.count(b"\n")] = as_text(tail)
    return ends


def read_in_bulk(file: File, layout: Layout, choices: Choices) -> Sheet | None:
    """The table whose two ends are in `layout`, if all of it is one full row to a line."""
    data, lines = file.utf8, np.arange(min(layout.body), max(layout.body) + 1)
    width, separator = len(layout.body[lines[0]]), str(layout.separator)
    require_cells(len(lines) * len(layout.titles()), file.name)
    mark, numeric = _column_types(layout, len(lines) > _TALL, data, choices)
    if not numeric or len(layout.header) not in (0, width):
        return None
    stream = BytesIO(data)
    start = sum(len(stream.readline()) for _ in range(lines[0] - 1))
    stop = len(data)
    for _ in range(file.line_count - lines[-1]):
        stop = data.rfind(b"\n", 0, stop)
    data = data if len(data) - stop < 2 else data[:stop]
    verbatim = sorted(set(range(width)).difference(numeric))
    parse, frame = partial(_parsed, data, start, separator, decimal=mark or "."), None
    if len(lines) <= _TALL:
        frame = parse(converters=dict.fromkeys(verbatim, str), na_values=_BLANKS, low_memory=False)
    # Settings for each column are slow on a wide table, but only they keep a name such as NA.
    if frame is None or frame.reindex(columns=verbatim).isna().any(axis=None):
        # pandas is quicker on words if it is not told of them.
        first_row = layout.body[lines[0]]
        told = [at for at in verbatim if cell_type(first_row[at]) != "word"]
        frame = parse(dtype=dict.fromkeys(told, object), na_values=dict.fromkeys(numeric, _BLANKS))
    if frame is None or frame.shape != (len(lines), width):
        return None
    columns = columns_of(frame)
    as_written = all(pd.api.types.is_string_dtype(frame[at]) for at in verbatim)
    empty = _empty_rows(columns, data, start, separator) if as_written else None
    if empty is None:
        return None
    return layout.sheet_of(
        [c[~empty] for c in columns] if empty.any() else columns, lines[~empty], mark
    )


def _column_types(
    layout: Layout, tall: bool, data: bytes, choices: Choices
) -> tuple[str, list[int]]:
    """The decimal mark, and the columns that pandas will rightly take for numbers."""
    titles, separator = layout.titles(), layout.separator
    rows = list(layout.body.values())[: max(2, 1_000 // len(titles))]
    mark = choices.decimal or proven_marks(cell for row in rows for cell in row[:200])
    if len(mark) > 1 or mark == separator:
        return "", []
    # With no proof of the mark, only whole numbers are safe wherever a comma could be one.
    commas = separator == ";" or (separator != "," and b"," in data)
    unsure = not mark and (commas or (choices.like and choices.like.decimal == ","))
    decimals = "" if unsure else rf"([{mark or '.'}]\d*)?"
    blanks = "|".join(map(re.escape, _BLANKS))
    plain = re.compile(rf"-?(0|[1-9]\d*){decimals}([eE][-+]?\d+)? *|{blanks}")
    # Names and labels must stay as they were written, and so must a column that may be them.
    asked = [*choices.labels, *(own.names for own in (choices, choices.like) if own and own.names)]
    asked += [name for name, own in choices.trained(titles).items() if own.kind == "text"]
    columns = list(enumerate(zip(*rows, strict=False)))
    shown = [at for at, cells in columns if titles[at] or any(cells)]
    places = [int(name) for name in (n.removeprefix("column ") for n in asked) if name.isdecimal()]
    kept = set().union(*matches(asked, titles), () if tall else [0])
    kept.update(at for place in places for at in shown[place - 1 : place])
    numeric = [at for at, cells in columns if at not in kept and all(map(plain.fullmatch, cells))]
    return mark, numeric


def _parsed(data: bytes, start: int, separator: str, **settings: Any) -> pd.DataFrame | None:
    stream = BytesIO(data)
    stream.seek(start)
    with warnings.catch_warnings():
        # A word late in a column of numbers is for `type_columns` to judge.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        try:
            return pd.read_csv(
                stream,
                sep={SPACES: r"\s+", NO_SEPARATOR: "\x1f"}.get(separator, separator),
                header=None,
                keep_default_na=False,
                skipinitialspace=b" " in data,
                skip_blank_lines=False,
                **settings,
                **_EXACTLY,
            )
        except ValueError:
            return None


def _empty_rows(columns: list[Any], data: bytes, start: int, separator: str) -> Flags | None:
    """None if pandas has let pass a repeated header, a comment or a short row."""
    worded = [cells for cells in columns if cells.dtype.hasobject]
    marks = [
        mark for mark in (b"#", b"%", b"//") if columns[0].dtype.hasobject and mark[:1] in data
    ]
    if len(worded) == len(columns) or any(data.find(b"\n" + mark, start) > 0 for mark in marks):
        return None
    # A short row ends in a blank.
    empty = _blanks(columns[-1])
    if not empty.any():
        return empty
    for cells in columns:
        empty[empty] = _blanks(cells[empty])
    if separator == SPACES:
        found = sum(max(len(line.split()) - 1, 0) for line in data[start:].split(b"\n"))
    else:
        quoted = "".join(map(str, chain(*worded))) if b'"' in data else ""
        found = occurrences(data, separator, start) - quoted.count(separator)
    full = [(len(columns) - 1) * rows for rows in (len(empty), np.count_nonzero(~empty))]
    return empty if found in full and separator != NO_SEPARATOR else None


def _blanks(cells: Any) -> Flags:
    return pd.isna(cells) | (cells == "") if cells.dtype.hasobject else np.isnan(cells)
