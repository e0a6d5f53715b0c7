"""The variables in a MATLAB file, as arrays of numbers or of Python values."""

import math
import warnings
from io import BytesIO
from typing import Any

import numpy as np

from priorscope.errors import InputError
from priorscope.tables.sheet import require_cells


def read_matlab(content: bytes, name: str) -> dict[str, Any]:
    """Each variable by name, with a struct's fields as "struct.field"; None if it can't be read."""
    if content.startswith(b"MATLAB 7.3"):
        return _read_hdf5(content, name)
    from scipy.io import loadmat, whosmat

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            shapes = [shape for _, shape, _ in whosmat(BytesIO(content))]
        except TypeError:
            raise InputError(
                f"{name} holds a MATLAB table or string array, which only MATLAB can read. "
                "Use writetable, or save a matrix `data` and a cell array `names`."
            ) from None
        require_cells(sum(map(math.prod, shapes)), name)
        stored = loadmat(BytesIO(content))
    variables: dict[str, Any] = {}
    for key, value in stored.items():
        if not key.startswith("__"):
            _collect(variables, key, value)
    return variables


def _collect(variables: dict[str, Any], key: str, value: Any) -> None:
    if hasattr(value, "toarray"):
        variables[key] = value.toarray()
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            _collect(variables, f"{key}.{field}", np.asarray(value[field].item()))
    elif value.dtype.names:
        variables[key] = None
    else:
        variables[key] = _unwrapped(value) if value.dtype == object else value


def _unwrapped(cells: Any) -> Any:
    """A cell array of words and numbers as such, and one of equal matrices as a stack."""
    items = [np.asarray(item) for item in cells.flat]
    if all(item.size <= 1 for item in items):
        values = (item.item() if item.size else None for item in items)
        return np.fromiter(values, dtype=object).reshape(cells.shape)
    return np.stack(items) if len({item.shape for item in items}) == 1 else None


def _read_hdf5(content: bytes, name: str) -> dict[str, Any]:
    import h5py

    variables: dict[str, Any] = {}
    cells = 0

    def value_of(dataset: Any) -> Any:
        nonlocal cells
        require_cells(cells := cells + dataset.size, name)
        matlab_class = dataset.attrs.get("MATLAB_class", b"double")
        if dataset.attrs.get("MATLAB_empty"):
            return np.empty(0)
        if "MATLAB_object_decode" in dataset.attrs and matlab_class not in (b"char", b"logical"):
            return None
        # MATLAB stores columns first.
        stored = dataset[()].T
        if matlab_class == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
        if matlab_class == b"cell":
            items = (value_of(file[reference]) for reference in stored.flat)
            return _unwrapped(np.fromiter(items, dtype=object).reshape(stored.shape))
        return stored

    def visit(path: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and not path.startswith("#"):
            sparse = "MATLAB_sparse" in node.parent.attrs
            variables[path.replace("/", ".")] = None if sparse else value_of(node)

    with h5py.File(BytesIO(content)) as file:
        file.visititems(visit)
    return variables
