"""A file's bytes, unpacked if they were compressed, and refused if they are too many."""

import bz2
import gzip
import lzma
import zlib
from difflib import get_close_matches
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from priorscope.errors import InputError
from priorscope.tables.sheet import require_cells

MAX_BYTES = 2**30
MAX_LINES = 5_000_000

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ\x00": lzma}


def read_path(path: str | PathLike[str]) -> bytes:
    file = Path(path).expanduser()
    try:
        size = file.stat().st_size
        require_small(size, file.name)
        with file.open("rb") as stream:
            # A pipe has no size.
            return stream.read(size if size and file.is_file() else MAX_BYTES + 1)
    except FileNotFoundError:
        near = get_close_matches(file.name, [p.name for p in file.parent.glob("*")], 1, 0.8)
        hint = "".join(f" Did you mean {file.with_name(name)}?" for name in near)
        raise InputError(f"There is no file {path}.{hint}") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give one of the files in it.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


def unpacked(content: bytes, name: str) -> bytes:
    """The content without any compression by gzip, bzip2 or xz."""
    require_small(len(content), name)
    for magic, module in _COMPRESSED.items():
        if content.startswith(magic):
            return _streamed(module.open(BytesIO(content)), name)
    return content


def _streamed(stream: Any, name: str) -> bytes:
    """Unpacking is slow, so it stops as soon as a table is past a limit."""
    content, counts = BytesIO(), dict.fromkeys("\n,;\t", 0)
    try:
        for piece in iter(lambda: stream.read(2**23), b""):
            content.write(piece)
            require_small(content.tell(), name)
            if b"\0" not in piece:
                counts = {mark: count + occurrences(piece, mark) for mark, count in counts.items()}
            lines, *separators = counts.values()
            if max(separators) >= lines:
                require_lines(lines, name)
                require_cells(lines + max(separators), f"The first part of {name}")
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        raise InputError(f"{name} is damaged: it can't be unpacked.") from None
    return content.getvalue()


def occurrences(data: bytes, character: str, start: int = 0) -> int:
    """As `bytes.count`, which is ten times slower."""
    every = np.frombuffer(data, np.uint8)
    pieces = (every[at : at + 2**18] for at in range(start, len(data), 2**18))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def require_small(size: int, name: str) -> None:
    """Refuse content of more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 2**30:g} GiB. Save a part of it."
        )


def require_lines(count: int, name: str) -> None:
    if count > MAX_LINES:
        raise InputError(
            f"{name} has more than the limit of {MAX_LINES:,} lines. Save a part of it."
        )
