"""NumPy's .npy and .npz files, and SciPy's sparse .npz."""

import math
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from priorscope.io.arrays import Arrays
from priorscope.io.text import File
from priorscope.io.unpacking import require_small
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import require_cells


def recognises(file: File) -> bool:
    return file.content.startswith(b"\x93NUMPY") or any(m.endswith(".npy") for m in file.members)


def parse(file: File, choices: Choices) -> Arrays:
    """The arrays by name; None for one that is a pickle."""
    if not file.members:
        return {"data": _array(file.content, file.name)}
    with ZipFile(BytesIO(file.content)) as archive:
        members = [member for member in file.members if member.endswith(".npy")]
        arrays = {member[:-4]: _array(archive.read(member), file.name) for member in members}
    if arrays.keys() >= {"format", "shape", "data"}:
        matrix = sparse.load_npz(BytesIO(file.content))
    elif arrays.keys() >= {"indptr", "indices", "shape", "data"}:
        # Before SciPy had save_npz, this is how its rows were saved.
        parts = (arrays["data"], arrays["indices"], arrays["indptr"])
        matrix = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
    else:
        return arrays
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return {"data": matrix}


def _array(content: bytes, name: str) -> Any:
    stream, layout = BytesIO(content), np.lib.format
    old = layout.read_magic(stream) == (1, 0)
    read_header = layout.read_array_header_1_0 if old else layout.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    require_cells(math.prod(shape), name)
    require_small(math.prod(shape) * dtype.itemsize, name)
    return None if dtype.hasobject else np.load(BytesIO(content), allow_pickle=False)
