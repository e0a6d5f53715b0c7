"""Dataclasses to and from JSON plus arrays.

Decoding follows the classes' annotations, so a file never names code to run, and classes can move
or gain fields with defaults without breaking saved results.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints
from zipfile import ZipFile

import numpy as np

_ARRAY = "$array"
_TREE = "tree"


def pack(value: Any) -> bytes:
    """Encode nested dataclasses, dicts, sequences, numbers, text and arrays as an npz archive."""
    arrays: dict[str, Any] = {}
    tree = json.dumps(_encode(value, arrays)).encode()
    arrays[_TREE] = np.frombuffer(tree, dtype=np.uint8)
    archive = BytesIO()
    np.savez_compressed(archive, **arrays)
    return archive.getvalue()


def unpack(content: bytes) -> Any:
    """The dicts, lists and arrays in an archive made by `pack`."""
    with np.load(BytesIO(content), allow_pickle=False) as archive:
        # An array whose header is damaged may be read only in part, which skips its checksum.
        if damaged := archive.zip.testzip():
            raise ValueError(f"{damaged} fails its checksum.")
        return json.loads(
            archive[_TREE].tobytes(),
            object_hook=lambda node: archive[node[_ARRAY]] if set(node) == {_ARRAY} else node,
        )


def is_intact(path: str | PathLike[str]) -> bool:
    """Whether a file is a whole zip archive, whoever made it."""
    try:
        with ZipFile(path) as archive:
            return archive.testzip() is None
    except Exception:
        return False


def rebuild(tree: Any, annotation: Any) -> Any:
    """Give an unpacked tree the dataclasses and tuples that `annotation` declares."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if tree is None:
        return None
    if origin in (Union, UnionType):
        choices = [part for part in parts if part is not NoneType]
        return rebuild(tree, choices[0]) if len(choices) == 1 else tree
    if isinstance(annotation, type) and is_dataclass(annotation):
        hints = get_type_hints(annotation)
        return annotation(**{name: rebuild(value, hints[name]) for name, value in tree.items()})
    if origin is tuple:
        parts = parts[:1] * len(tree) if parts[-1] is Ellipsis else parts
        return tuple(rebuild(item, part) for item, part in zip(tree, parts, strict=True))
    if origin is list:
        return [rebuild(item, parts[0]) for item in tree]
    if origin in (dict, Mapping):
        key_type = int if parts[0] is int else str
        return {key_type(key): rebuild(value, parts[1]) for key, value in tree.items()}
    return tree


def plain(value: Any) -> Any:
    """`value` as strict JSON: arrays become lists, and a number that isn't finite becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return _map_children(value, plain)


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        raise TypeError("An array of Python objects can't be saved: use a tuple.")
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = value
        return {_ARRAY: name}
    if isinstance(value, np.generic):
        return value.item()
    return _map_children(value, lambda child: _encode(child, arrays))


def _map_children(value: Any, convert: Any) -> Any:
    if is_dataclass(value):
        return {
            part.name: convert(getattr(value, part.name)) for part in fields(value) if part.init
        }
    if isinstance(value, Mapping):
        return {str(key): convert(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [convert(item) for item in value]
    return str(value) if isinstance(value, PathLike) else value
