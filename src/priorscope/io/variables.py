"""Finding a table and its labels among named arrays, from NumPy or MATLAB."""

import math
from dataclasses import replace
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np

from priorscope.errors import InputError
from priorscope.io.grid import Grid
from priorscope.io.layout import find_table
from priorscope.io.text import require_small
from priorscope.names import fold, listing, locate, tidy
from priorscope.tables.cells import written
from priorscope.tables.options import Options
from priorscope.tables.sheet import Sheet, as_cells, as_sheet, require_cells

_DATA = ("data", "x")
_ROW_NAMES = ("names", "objects", "objectnames", "rownames", "rows", "items", "index", "labels")
_COLUMN_NAMES = ("features", "featurenames", "columns", "colnames", "columnnames", "variables")
_UNREADABLE = (
    "is stored as Python or MATLAB objects, which are not read because loading them can run code. "
    "Save numbers with .astype(float), and names with .astype(str) or MATLAB's cellstr"
)


def read_numpy(content: bytes, name: str) -> dict[str, Any]:
    """The arrays in a .npy or .npz file; None for one that is a pickle."""
    if content.startswith(b"\x93NUMPY"):
        return {"data": _array(content, name)}
    with ZipFile(BytesIO(content)) as archive:
        require_small(sum(member.file_size for member in archive.infolist()), name)
        members = [member for member in archive.namelist() if member.endswith(".npy")]
        return {member[:-4]: _array(archive.read(member), name) for member in members}


def _array(content: bytes, name: str) -> Any:
    stream, layout = BytesIO(content), np.lib.format
    old = layout.read_magic(stream) == (1, 0)
    shape, _, dtype = (layout.read_array_header_1_0 if old else layout.read_array_header_2_0)(
        stream
    )
    require_cells(math.prod(shape), name)
    require_small(math.prod(shape) * dtype.itemsize, name)
    return None if dtype.hasobject else np.load(BytesIO(content), allow_pickle=False)


def sheets_of(variables: dict[str, Any], name: str, options: Options) -> list[Sheet]:
    """The table among `variables`; one for each rater if it is a stack of matrices."""
    key = _choose(variables, name, options.sheet)
    array = variables[key]
    others = {other: value for other, value in variables.items() if other != key}
    if array.dtype.kind in "OUS" and array.ndim == 2:
        rows = [list(map(written, row)) for row in array.tolist()]
        lines = [line for line, row in enumerate(rows, 1) if any(map(str.strip, row))]
        grid = Grid(name=name, rows=[rows[line - 1] for line in lines], lines=lines)
        return [find_table(grid, options.header)]
    if array.ndim != 3:
        return [_labelled(array, others, name, key)]
    # The raters' axis is the one that a stack of squares has besides its two equal ones.
    if array.shape[1] != array.shape[2] and array.shape[0] != array.shape[1]:
        raise InputError(
            f"{key!r} in {name} has the shape {array.shape}. Save one matrix, a stack of square "
            "matrices, or a folder with a file for each rater."
        )
    stack = array if _stacked_first(array) else np.moveaxis(array, 2, 0)
    return [_labelled(layer, others, f"rater {at}", key) for at, layer in enumerate(stack, 1)]


def _stacked_first(array: Any) -> bool:
    if len(set(array.shape)) > 1:
        return bool(array.shape[1] == array.shape[2])
    return np.allclose(array, array.swapaxes(1, 2), equal_nan=True)


def _choose(variables: dict[str, Any], name: str, wanted: str | None) -> str:
    if wanted is not None:
        keys = [list(variables)[locate([wanted], list(variables), "array in --sheet")[0]]]
    else:
        keys = [key for key in variables if _role(key) in _DATA][:1]
        usable = {key: np.squeeze(value) for key, value in variables.items() if value is not None}
        tables = [key for key, value in usable.items() if value.ndim > 1 or value.dtype.names]
        vectors = [k for k, value in usable.items() if value.ndim and value.dtype.kind in "biuf"]
        keys = keys or tables or vectors or [key for key in variables if key not in usable][:1]
    if len(keys) > 1:
        raise InputError(f"{name} holds several arrays: {listing(keys, 12)}. Choose with --sheet.")
    if not keys:
        raise InputError(f"{name} holds no array of numbers.")
    if variables[keys[0]] is None:
        raise InputError(f"The array {keys[0]!r} in {name} {_UNREADABLE}.")
    return keys[0]


def _role(key: str) -> str:
    return fold(key.rpartition(".")[2])


def _labelled(array: Any, others: dict[str, Any], name: str, key: str) -> Sheet:
    """Give a matrix the names saved beside it. Other vectors of its length go `beside` it."""
    sheet = as_sheet(array.T if array.ndim == 2 and len(array) == 1 else array, name)
    count, width = sheet.numbers.shape
    if not sheet.headed:
        sheet = replace(sheet, columns=[f"f{column}" for column in range(1, width + 1)])
    sheet = replace(sheet, lines=sheet.lines + 1, row_title=key)
    vectors = {}
    for other, value in others.items():
        if value is None:
            sheet.notes.append(f"Left out {other!r}, which {_UNREADABLE}.")
        elif np.squeeze(value).ndim == 1:
            vectors[other] = [tidy(written(item)) for item in value.ravel().tolist()]
    by_role = {_role(other): other for other in vectors}
    rows = next((by_role[role] for role in _ROW_NAMES if role in by_role), None)
    columns = next((by_role[role] for role in _COLUMN_NAMES if role in by_role), None)
    if rows and len(vectors[rows]) == width != count:
        sheet.notes.append(f"{rows!r} has a name for each column, so the columns are the objects.")
        rows, columns, sheet = columns, rows, replace(sheet, objects_in_columns=True)
    for side, size in ((rows, count), (columns, width)):
        if side and len(vectors[side]) != size:
            raise InputError(
                f"{side!r} in {name} has {len(vectors[side]):,} names, but {key!r} has "
                f"{count:,} rows and {width:,} columns."
            )
    if rows and (_role(rows) != "labels" or len(set(vectors[rows])) == count):
        sheet = replace(sheet, rows=vectors.pop(rows))
    if columns:
        sheet = replace(sheet, columns=vectors.pop(columns), headed=True)
    return replace(sheet, beside={k: as_cells(v) for k, v in vectors.items() if len(v) == count})
