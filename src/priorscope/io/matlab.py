"""MATLAB's .mat files, of any version."""

import math
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from priorscope.errors import InputError
from priorscope.io.arrays import Arrays
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import require_cells


def recognises(file: File) -> bool:
    # Version 4 has no signature.
    oldest = file.suffix == ".mat" and b"\0\0" in file.content[:4]
    return oldest or file.content[124:128] in (b"\0\1IM", b"\1\0MI", b"\0\2IM")


def parse(file: File, choices: Choices) -> Arrays:
    from pymatreader import read_mat, whosmat

    # pymatreader takes only a path, and warns of each object that it can't read.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "copy.mat")
        path.write_bytes(file.content)
        try:
            shapes = {key: shape for key, shape, own in whosmat(path) if own != "sparse"}
        except TypeError:
            raise InputError(
                f"{file.name} holds a MATLAB table or string array, which only MATLAB can read. "
                "Use writetable, or save a matrix `data` and a cell array `names`."
            ) from None
        require_cells(sum(map(math.prod, shapes.values())), file.name)
        stored = {
            key: own for key, own in read_mat(path).items() if not key.startswith(("__", "#"))
        }
    arrays = _flattened(stored)
    for key, array in arrays.items():
        if array is not None and array.ndim == 1 and min(shapes.get(key, (1,))) > 1:
            # A cell array of version 7.3 comes as one list, column after column.
            fits = array.size == math.prod(shapes[key])
            arrays[key] = array.reshape(shapes[key], order="F") if fits else array
    return arrays


def _flattened(struct: dict[str, Any]) -> Arrays:
    found: Arrays = {}
    for key, value in struct.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = {field: [item.get(field) for item in value] for field in value[0]}
        if isinstance(value, dict):
            found |= {f"{key}.{field}": own for field, own in _flattened(value).items()}
        else:
            found[key] = _as_array(value)
    return found


def _as_array(value: Any) -> Any:
    """Cells of words and numbers as such, and equal matrices as a stack; None for the rest."""
    if hasattr(value, "check_format"):
        value.check_format()
        return value
    if not isinstance(value, list):
        return None if value is None or isinstance(value, dict) else np.asarray(value)
    items = [_as_array(item) for item in value]
    if not all(isinstance(item, np.ndarray) for item in items):
        return None
    if all(item.size <= 1 for item in items):
        return np.fromiter((item.item() if item.size else None for item in items), dtype=object)
    if len({item.shape for item in items}) > 1:
        return None
    # In a struct array, each rater may have the same list of names.
    same_names = items[0].dtype.kind in "OU" and all(np.array_equal(i, items[0]) for i in items)
    return items[0] if same_names else np.stack(items)
