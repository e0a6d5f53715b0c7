"""A user's file as text, whatever its encoding and line ends."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import chardet

from priorscope.errors import InputError, Option
from priorscope.io.unpacking import occurrences, read_path, require_small, unpacked
from priorscope.tables.choices import Choices, ask

_UNICODE = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
# Among more than these, a few Western accents are often taken for another encoding.
_WESTERN = ["cp1252", "mac_roman"]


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
        legacy = [self.trained_encoding] if self.trained_encoding else _WESTERN
        encoding = self.encoding or _detected(self.content, _UNICODE + legacy)
        if encoding is None:
            raise ask(f"{self.name} is not a text file.", {Option("encoding"): "if it is one"})
        # Copying a long file is slow.
        is_same = encoding == "utf-8" and self.content.isascii()
        data = self.content if is_same else self._decoded(encoding).replace("\ufeff", "").encode()
        data = data.replace(b"\0", b"").removesuffix(b"\x1a")
        old_mac = re.search(rb"\r(?!\n)", data[: 2**22].removesuffix(b"\r"))
        return re.sub(rb"\r\r?\n|\r", b"\n", data) if old_mac else data

    def _decoded(self, encoding: str) -> str:
        try:
            text = self.content.decode(encoding)
        except LookupError:
            raise InputError("Unknown ", Option("encoding", encoding), ". Try cp1252.") from None
        except UnicodeError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            fault = f"Line {line} of {self.name} is not valid {encoding}."
            raise ask(fault, {Option("encoding"): "to name its encoding"}) from None
        if not self.encoding and not encoding.startswith("utf-8"):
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
        name, content = Path(source).name, read_path(source)
    else:
        name, content = "the file", source.read()
    if isinstance(content, str):
        return File(name, content.encode(), "utf-8")
    choices = choices or Choices()
    trained = choices.like.encoding if choices.like else None
    return File(name, unpacked(content, name), choices.encoding, trained)


def _detected(content: bytes, candidates: list[str]) -> str | None:
    """The encoding of the first 16 MiB. ASCII goes by the name of UTF-8, which includes it."""
    found = chardet.detect(
        content,
        max_bytes=2**24,
        include_encodings=candidates,
        compat_names=False,
        no_match_encoding=None,
    )
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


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
