"""Trees of dicts, sequences, numbers, text and arrays, to and from a zip of JSON and `.npy` files.

docs/saved-format.md describes the archive. It never names code to run.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from os import PathLike
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

_TREE = "tree.json"
_FORMAT_1_TREE = "tree.npy"
_ARRAY, _NUMBER = "$array", "$number"


def pack(tree: Any) -> bytes:
    """The archive that holds `tree`. The same tree always gives the same bytes."""
    members: dict[str, bytes] = {}
    text = json.dumps(_encode(tree, members), allow_nan=False)
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, member in {_TREE: text.encode(), **members}.items():
            archive.writestr(ZipInfo(name), member, ZIP_DEFLATED)
    return content.getvalue()


def unpack(content: bytes) -> Any:
    """The tree in an archive of any format version."""
    with ZipFile(BytesIO(content)) as archive:
        if _FORMAT_1_TREE in archive.namelist():
            return _unpack_format_1(archive)
        return json.loads(archive.read(_TREE), object_hook=lambda node: _decode(node, archive))


def is_intact(path: str | PathLike[str]) -> bool:
    """Whether a file is a whole zip archive, whoever made it."""
    try:
        with ZipFile(path) as archive:
            return archive.testzip() is None
    except Exception:
        return False


def plain(value: Any) -> Any:
    """`value` as strict JSON: arrays become lists, and a number that isn't finite becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return _map_children(value, plain)


def _encode(value: Any, members: dict[str, bytes]) -> Any:
    if isinstance(value, np.ndarray):
        name, stream = f"{len(members)}.npy", BytesIO()
        np.save(stream, value, allow_pickle=False)
        members[name] = stream.getvalue()
        return {_ARRAY: name}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {_NUMBER: json.dumps(value)}
    encoded = _map_children(value, lambda child: _encode(child, members))
    if isinstance(encoded, dict):
        # A user's column may be called "$array" too.
        return {f"${key}" if key.startswith("$") else key: item for key, item in encoded.items()}
    return encoded


def _decode(node: dict[str, Any], archive: ZipFile) -> Any:
    if _ARRAY in node:
        return _read_array(archive, node[_ARRAY])
    if _NUMBER in node:
        return float(node[_NUMBER])
    return {key.removeprefix("$"): item for key, item in node.items()}


def _unpack_format_1(archive: ZipFile) -> Any:
    def decode(node: dict[str, Any]) -> Any:
        return _read_array(archive, f"{node[_ARRAY]}.npy") if set(node) == {_ARRAY} else node

    return json.loads(_read_array(archive, _FORMAT_1_TREE).tobytes(), object_hook=decode)


def _read_array(archive: ZipFile, name: str) -> Any:
    # Reading the whole member first is what checks its checksum.
    return np.load(BytesIO(archive.read(name)), allow_pickle=False)


def _map_children(value: Any, convert: Callable[[Any], Any]) -> Any:
    if is_dataclass(value):
        return {
            part.name: convert(getattr(value, part.name)) for part in fields(value) if part.init
        }
    if isinstance(value, Mapping):
        return {str(key): convert(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [convert(item) for item in value]
    return str(value) if isinstance(value, PathLike) else value
