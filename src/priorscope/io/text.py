"""A user's file as bytes, and as text whatever its encoding and line ends."""

import bz2
import gzip
import lzma
import re
import zlib
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import chardet
import numpy as np

from priorscope.errors import InputError, Option
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import require_cells

MAX_BYTES = 2**30
MAX_LINES = 5_000_000

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ\x00": lzma}
_UNICODE = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
# Among more than these, a few Western accents are often taken for another encoding.
_WESTERN = ["cp1252", "mac_roman"]
# Examining all of a million rows would take half as long as parsing them.
_EXAMINED = 2**24


@dataclass(eq=False)
class File:
    """`encoding` is the user's for this file, and `trained_encoding` for the training file."""

    name: str
    content: bytes
    encoding: str | None = None
    trained_encoding: str | None = None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def utf8(self) -> bytes:
        """The content as UTF-8, in which every line ends with "\\n" or "\\r\\n"."""
        encoding = (
            self.encoding
            or chardet.detect(
                self.content,
                max_bytes=_EXAMINED,
                include_encodings=_UNICODE
                + ([self.trained_encoding] if self.trained_encoding else _WESTERN),
                compat_names=False,
                no_match_encoding=None,
            )["encoding"]
        )
        if encoding is None:
            raise ask(f"{self.name} is not a text file.", {Option("encoding"): "if it is one"})
        # Copying a long file is slow, and ASCII is UTF-8 as it stands.
        is_plain = encoding == "ascii" and self.content.isascii()
        data = self.content if is_plain else self._decoded(encoding).replace("\ufeff", "").encode()
        data = data.replace(b"\0", b"").removesuffix(b"\x1a")
        old_mac = re.search(rb"\r(?!\n)", data[: 2**22].removesuffix(b"\r"))
        return re.sub(rb"\r\r?\n|\r", b"\n", data) if old_mac else data

    def _decoded(self, encoding: str) -> str:
        try:
            text = self.content.decode("utf-8" if encoding == "ascii" else encoding)
        except LookupError:
            raise InputError("Unknown ", Option("encoding", encoding), ". Try cp1252.") from None
        except UnicodeError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            fault = f"Line {line} of {self.name} is not valid {encoding}."
            raise ask(fault, {Option("encoding"): "to name its encoding"}) from None
        if not self.encoding and not encoding.startswith(("ascii", "utf-8")):
            word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text[: 2**20]) or [text[:20]]
            self.notes.append(f"{self.name} has the encoding {encoding}, which gives {word[0]!r}.")
        return text

    @cached_property
    def line_count(self) -> int:
        return occurrences(self.utf8, "\n") + 1

    @cached_property
    def text(self) -> str:
        """The text, with "\\n" line ends and no byte-order mark."""
        return as_text(self.utf8)

    @cached_property
    def opening(self) -> str:
        """The first lines of `text`."""
        return as_text(leading_lines(self.utf8))

    @cached_property
    def members(self) -> list[str]:
        """The names in a zip archive; none for other files."""
        if not self.content.startswith(b"PK\x03\x04"):
            return []
        with ZipFile(BytesIO(self.content)) as archive:
            require_small(sum(member.file_size for member in archive.infolist()), self.name)
            return archive.namelist()

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)


def open_file(source: Any, choices: Choices | None = None) -> File:
    """A path or an open file, unpacked if it was compressed with gzip, bzip2 or xz."""
    if isinstance(source, File):
        return source
    if isinstance(source, str | PathLike):
        name, content = Path(source).name, _read_path(source)
    else:
        name, content = "the file", source.read()
    if isinstance(content, str):
        return File(name, content.encode(), "utf-8")
    for magic, module in _COMPRESSED.items():
        if content.startswith(magic):
            content = _unpacked(module.open(BytesIO(content)), name)
    require_small(len(content), name)
    choices = choices or Choices()
    return File(name, content, choices.encoding, choices.like.encoding if choices.like else None)


def _unpacked(stream: Any, name: str) -> bytes:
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
    pieces = np.array_split(np.frombuffer(data, np.uint8)[start:], len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def as_text(utf8: bytes) -> str:
    return utf8.decode().replace("\r\n", "\n").replace("\r", "\n")


def leading_lines(data: bytes, more: int = 12) -> bytes:
    """The lines in the first 32 KiB, and some more in case those are few."""
    stop = 2**15
    for _ in range(more):
        stop = data.find(b"\n", stop) + 1 or len(data)
    return data[:stop]


def read_text(path: str | PathLike[str], *, encoding: str | None = None) -> str:
    return open_file(path, Choices(encoding=encoding)).text


def suffix_of(name: str) -> str:
    """A file's extension, under any for compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix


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


def _read_path(path: str | PathLike[str]) -> bytes:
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
