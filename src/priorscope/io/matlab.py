"""MATLAB's .mat files, of any version."""

import math
import warnings
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse

from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.io.variables import Variables
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import require_cells


def recognises(file: File) -> bool:
    # Version 4 has no signature.
    oldest = file.suffix == ".mat" and b"\0\0" in file.content[:4]
    return oldest or file.content[124:128] in (b"\0\1IM", b"\1\0MI", b"\0\2IM")


def read(file: File, choices: Choices) -> Variables:
    stored = _load_hdf5(file) if file.content.startswith(b"MATLAB 7.3") else _load(file)
    return _flattened(stored)


def _flattened(struct: dict[str, Any]) -> Variables:
    found: Variables = {}
    for key, value in struct.items():
        if isinstance(value, dict):
            found |= {f"{key}.{field}": own for field, own in _flattened(value).items()}
        else:
            found[key] = value
    return found


def _gathered(items: list[Any], shape: tuple[int, ...]) -> Any:
    """Cells of words and numbers as such, equal matrices as a stack, and structs field by field."""
    if all(isinstance(item, dict) for item in items) and items:
        fields = [field for field in items[0] if all(field in item for item in items)]
        return {f: _gathered([item[f] for item in items], shape) for f in fields}
    if not all(isinstance(item, np.ndarray) for item in items):
        return items[0] if len(items) == 1 else None
    if all(item.size <= 1 for item in items):
        values = (item.item() if item.size else None for item in items)
        return np.fromiter(values, dtype=object).reshape(shape)
    same = len({item.shape for item in items}) == 1
    if same and items[0].dtype.kind in "OU" and all(np.array_equal(i, items[0]) for i in items):
        return items[0]
    return np.squeeze(np.stack(items)) if same else None


def _load(file: File) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    def value_of(stored: Any) -> Any:
        if sparse.issparse(stored) or not (stored.dtype.names or stored.dtype == object):
            return stored
        if not stored.dtype.names:
            return _gathered(
                [None if v is None else value_of(v) for v in stored.flat], stored.shape
            )
        fields = stored.dtype.names
        structs = [
            {f: value_of(np.asarray(s[f]) if np.isscalar(s[f]) else s[f]) for f in fields}
            for s in stored.flat
        ]
        return structs[0] if len(structs) == 1 else _gathered(structs, stored.shape)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            listed = whosmat(BytesIO(file.content))
        except TypeError:
            raise InputError(
                f"{file.name} holds a MATLAB table or string array, which only MATLAB can read. "
                "Use writetable, or save a matrix `data` and a cell array `names`."
            ) from None
        require_cells(
            sum(math.prod(shape) for _, shape, own in listed if own != "sparse"), file.name
        )
        stored = loadmat(BytesIO(file.content))
    return {key: value_of(value) for key, value in stored.items() if not key.startswith("__")}


def _load_hdf5(file: File) -> dict[str, Any]:
    import h5py

    cells = 0

    def value_of(node: Any) -> Any:
        nonlocal cells
        if isinstance(node, h5py.Group):
            fields = {key: value_of(node[key]) for key in node if not key.startswith("#")}
            if "MATLAB_sparse" not in node.attrs:
                return fields
            parts = (fields.get("data", []), fields.get("ir", []), fields["jc"])
            shape = (int(node.attrs["MATLAB_sparse"]), len(fields["jc"]) - 1)
            (matrix := sparse.csc_array(parts, shape=shape)).check_format()
            return matrix
        require_cells(cells := cells + node.size, file.name)
        matlab_class = node.attrs.get("MATLAB_class")
        if node.attrs.get("MATLAB_empty"):
            return np.empty(0)
        if "MATLAB_object_decode" in node.attrs and matlab_class not in (b"char", b"logical"):
            return None
        # MATLAB stores columns first.
        stored = np.asarray(node[()]).T
        if matlab_class == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
        # A cell array holds references, and so does each field of a struct array.
        if h5py.check_ref_dtype(node.dtype):
            return _gathered([value_of(node.file[ref]) for ref in stored.flat], stored.shape)
        return stored

    with h5py.File(BytesIO(file.content)) as archive:
        return value_of(archive)
