"""A user's file as bytes or as text, whatever its encoding and line ends."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from difflib import get_close_matches
from io import BytesIO
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError

MAX_BYTES = 2**30

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ\x00": lzma}
_WESTERN = ("cp1252", "mac_roman")
_OTHERS = ("cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5")
_SAMPLE = 2**16
_WORD_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def read_text(path: str | PathLike[str], *, encoding: str | None = None) -> str:
    """The text of a file, with "\\n" line ends and no byte-order mark."""
    return decode(read_bytes(path), Path(path).name, encoding)[0]


def read_bytes(path: str | PathLike[str]) -> bytes:
    """The content of a file, unpacked if it was compressed with gzip, bzip2 or xz."""
    file = Path(path).expanduser()
    try:
        require_small(file.stat().st_size, file.name)
        with file.open("rb") as stream:
            content = _read_to_limit(stream, file.name)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.{_similar_file(file)}") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give one of the files in it.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    for magic, module in _COMPRESSED.items():
        if content.startswith(magic):
            try:
                return _read_to_limit(module.open(BytesIO(content)), file.name)
            except (OSError, EOFError, zlib.error, lzma.LZMAError):
                raise InputError(f"{file.name} is damaged: it can't be unpacked.") from None
    return content


def require_small(size: int, name: str) -> None:
    """Refuse content of more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 2**30:g} GiB. Save a part of it."
        )


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text in `content`, and a note if its encoding had to be inferred."""
    notes = []
    encoding = encoding or _evident_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"Unknown --encoding {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        start = getattr(error, "start", 0)
        line = content.count(b"\n", 0, start) + 1
        if encoding:
            raise InputError(
                f"Line {line} of {name} is not valid {encoding}. Name its encoding with --encoding."
            ) from None
        _require_text(content[:_SAMPLE].decode("latin-1"), name)
        encoding, example = _western_encoding(content, start, f"Line {line} of {name}")
        text = content.decode(encoding)
        notes.append(
            f"{name} is not UTF-8, so it was read as {encoding}, which gives {example!r}. "
            "If that is wrong, use --encoding."
        )
    _require_text(text[:_SAMPLE], name)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").replace("\0", "").removesuffix("\x1a"), notes


def _read_to_limit(stream: Any, name: str) -> bytes:
    content = BytesIO()
    while chunk := stream.read(2**24):
        content.write(chunk)
        require_small(content.tell(), name)
    return content.getvalue()


def _similar_file(file: Path) -> str:
    try:
        others = [other.name for other in file.parent.iterdir()]
    except OSError:
        return ""
    near = get_close_matches(file.name, others, n=1, cutoff=0.8)
    return "".join(f" Did you mean {file.with_name(name)}?" for name in near)


def _evident_encoding(content: bytes) -> str | None:
    """The encoding shown by a byte-order mark, or by the zero in every other byte of UTF-16."""
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    sample = content[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 + 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _require_text(sample: str, name: str) -> None:
    if sample.startswith("%PDF") or len(_CONTROL.findall(sample)) > 1 + len(sample) / 100:
        raise InputError(f"{name} is not a text file. Save it as CSV or plain text.")


def _western_encoding(content: bytes, start: int, place: str) -> tuple[str, str]:
    """The Windows or Mac encoding that makes the text read as Western words, and one such word."""
    words = _WORD_BEYOND_ASCII.findall(content[max(start - 40, 0) : start + _SAMPLE])
    oddities = {
        encoding: sum(_is_odd(word.decode(encoding, "replace")) for word in words)
        for encoding in _WESTERN
        if _decodes(content, encoding)
    }
    best = min(oddities, key=oddities.__getitem__)
    if oddities[best] <= len(words) / 4:
        return best, words[0].decode(best)
    word = content[start : start + 12].splitlines()[0]
    readings = ", ".join(
        f"{encoding} gives {word.decode(encoding, 'ignore')!r}"
        for encoding in (*_WESTERN, *_OTHERS)
        if _decodes(content, encoding)
    )
    raise InputError(
        f"{place} is not UTF-8, and its encoding is unclear: {readings}. "
        "Choose with --encoding, or save the file as UTF-8."
    )


def _is_odd(word: str) -> bool:
    """Whether a word has what Western words lack: runs of accents, or a capital or sign inside."""
    letters = re.sub("[‘’´“”„«»–—…°±µ²³×·\xa0]", " ", word)
    inner_capital = any(
        before.islower() and after.isupper() and not (before + after).isascii()
        for before, after in pairwise(letters)
    )
    inner_sign = re.search(r"\w[^\w ]|[^\w ]\w|[ŽŸƒ][a-z]|^[À-ÿ]{2}$", letters)
    return inner_capital or bool(inner_sign or re.search(r"[^\0-\x7f]{3}", letters))


def _decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
