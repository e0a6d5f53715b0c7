"""Which files in a folder priorscope wrote, so that it replaces those and no others.

The ledger has a line for each file: its name and, after a tab, its SHA-256. A file that no longer
matches is the user's, whoever began it. A line with no checksum claims the name alone.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, count
from os.path import lexists
from pathlib import Path

from priorscope.storage.atomic import write_atomically

_LEDGER = ".priorscope-files"
PAGE = "report.html"
_SIGNATURE = b"<summary>Made by priorscope "


def report_files(folder: Path) -> set[str]:
    """The ledger, and the files that it lists, whether or not the user has edited them since."""
    return {_LEDGER, *(name for name, _ in _entries(folder))}


def replace_own_files(folder: Path, files: Mapping[str, bytes]) -> dict[str, Path]:
    """Make `files` all that is ours in `folder`, and say where each went.

    One whose name the user has taken gets a prefix.
    """
    entries = _entries(folder)
    ours = {name for name, digest in entries if _matches(folder / name, digest)}
    places = {name: _free_name(folder, name, ours) for name in files}
    fresh = {(places[name], _digest(content)) for name, content in files.items()}
    # Old and new are both listed until the end, so that a crash disowns neither.
    _write(folder, entries | fresh)
    for name, content in files.items():
        write_atomically(folder / places[name], content)
    for name in ours - set(places.values()):
        with suppress(OSError):
            (folder / name).unlink()
    _write(folder, fresh)
    return {name: folder / place for name, place in places.items()}


def disown(path: Path) -> None:
    """Keep a file that we wrote from now on, as if the user had."""
    entries = _entries(path.parent)
    kept = {entry for entry in entries if entry[0] != path.name}
    if kept != entries:
        _write(path.parent, kept)


def _entries(folder: Path) -> set[tuple[str, str]]:
    ledger = folder / _LEDGER
    lines = ledger.read_text("utf-8", "replace").splitlines() if ledger.is_file() else []
    # A ledger may come with a folder from elsewhere, and must not reach outside it.
    present = {path.name for path in folder.glob("*")}
    parts = [line.partition("\t") for line in lines]
    entries = {(name, digest) for name, _, digest in parts if name in present}
    # The first release wrote no checksums, and did not list its page.
    is_current = ledger.is_file() and all(digest for _, _, digest in parts)
    if not is_current and _is_signed(folder / PAGE):
        entries.add((PAGE, ""))
    return entries


def _is_signed(page: Path) -> bool:
    try:
        return _SIGNATURE in page.read_bytes()
    except OSError:
        return False


def _write(folder: Path, entries: set[tuple[str, str]]) -> None:
    lines = (f"{name}\t{digest}\n" for name, digest in sorted(entries))
    write_atomically(folder / _LEDGER, "".join(lines))


def _matches(path: Path, digest: str) -> bool:
    try:
        return not path.is_symlink() and digest in ("", _digest(path.read_bytes()))
    except OSError:
        return False


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _free_name(folder: Path, name: str, ours: set[str]) -> str:
    prefixes = chain(["", "priorscope-"], (f"priorscope-{number}-" for number in count(2)))
    names = (prefix + name for prefix in prefixes)
    return next(name for name in names if name in ours or not lexists(folder / name))
