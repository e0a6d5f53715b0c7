"""Saved results: `result.json` for scripts, and `result.npz` with everything needed to reopen."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.results import Result
from priorscope.storage.atomic import remove, write_atomically
from priorscope.storage.codec import is_intact, pack, plain, unpack
from priorscope.storage.earlier import copy_aside, latest_earlier
from priorscope.storage.ledger import replace_own_files, report_files
from priorscope.storage.migration import migrate
from priorscope.storage.records import from_tree, to_tree
from priorscope.storage.schema import KINDS
from priorscope.tasks.progress import tell
from priorscope.version import __version__

FORMAT_VERSION = 2

_FILES = ("result.json", "result.npz")
_START = re.compile(rb'{\s*"format_version": \d+,\s*"version": "[^"]*",\s*"kind"')


def to_json(result: Result) -> str:
    """The text of `result.json`."""
    about = {"seed": result.seed, "settings": result.settings, "notes": result.notes}
    document = {**_header(result), "summary": result.summary(), **result.to_dict(), **about}
    return json.dumps(plain(document), indent=1, allow_nan=False) + "\n"


def to_archive(result: Result) -> bytes:
    """The content of `result.npz`."""
    return pack({**_header(result), "result": to_tree(result, result.kind)})


def save(result: Result, folder: Path) -> None:
    """Write the result's two files. Any other result in the folder is moved aside first."""
    files = {"result.npz": to_archive(result), "result.json": to_json(result).encode()}
    kind = saved_kind(folder)
    if kind is None:
        replace_own_files(folder, {})
    elif not _already_holds(folder, files):
        place = copy_aside(folder, kind, {*_FILES, *report_files(folder)})
        tell(f"Moved the earlier {kind} result to {place}")
        # The old report and summary go before anything new comes, so that wherever we are
        # stopped, the folder never shows parts of two results.
        replace_own_files(folder, {})
        remove(folder / "result.json")
    for name, content in files.items():
        write_atomically(folder / name, content)


def _already_holds(folder: Path, files: dict[str, bytes]) -> bool:
    """Whether this is a rerun that gave the very same result, so that nothing can be lost."""
    present = [name for name in files if (folder / name).exists()]
    return all((folder / name).read_bytes() == files[name] for name in present)


def saved_kind(folder: Path) -> str | None:
    """The kind of result in `folder`, if it has one. The user's files are refused."""
    document, archive = (folder / name for name in _FILES)
    kind = None
    if document.exists():
        with _reading(document):
            text = document.read_bytes()
        # Ours is known by how it starts, so that a damaged one is no obstacle.
        if text and not _START.match(text):
            raise _not_ours(document)
        kind = "damaged"
    if archive.exists():
        try:
            with _reading(archive):
                found = unpack(archive.read_bytes())["kind"]
            return found if found in KINDS else "unknown"
        except InputError:
            if kind is None or is_intact(archive):
                raise _not_ours(archive) from None
    return kind


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path} was not written by priorscope. Move it, or choose another folder.")


def result_folder(path: str | PathLike[str]) -> Path:
    """A result may be named by its folder, or by either of its files."""
    return Path(path).parent if Path(path).name in _FILES else Path(path)


def load(folder: str | PathLike[str]) -> Any:
    """Open the result that `save`, or a command, wrote to a folder.

    Parameters
    ----------
    folder : path
        Of any released format version. No pickle is ever loaded.

    Returns
    -------
    Result
        Of the kind that was saved.
    """
    document, archive = (result_folder(folder) / name for name in _FILES)
    if document.exists():
        with _reading(document):
            # The archive says which result it is. Here `kind` may be that of a relation's data.
            _require_known_format(json.loads(document.read_bytes()), document, check_kind=False)
    with _reading(archive):
        saved = unpack(archive.read_bytes())
        _require_known_format(saved, archive)
        tree, kind = saved["result"], saved["kind"]
        return from_tree(migrate(tree, kind) if saved["format_version"] == 1 else tree, kind)


def load_latest(folder: str | PathLike[str], *kinds: str) -> Any:
    """As `load`; but if a result of another kind has displaced one of `kinds`, that one."""
    result, home = load(folder), result_folder(folder)
    place = None if result.kind in kinds else latest_earlier(home, kinds)
    if place is None:
        return result
    tell(f"Using {place}, since {home} now holds a result of kind {result.kind!r}.")
    return load(place)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path.parent} holds no saved result: {path.name} is missing.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    except ImportError:
        raise
    except Exception as error:
        # One flipped bit in an archive can raise almost anything.
        raise InputError(f"{path} is damaged, or was not written by priorscope.") from error


def _header(result: Result) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "version": __version__, "kind": result.kind}


def _require_known_format(saved: dict[str, Any], path: Path, check_kind: bool = True) -> None:
    if saved["format_version"] > FORMAT_VERSION or (check_kind and saved["kind"] not in KINDS):
        raise InputError(
            f"{path} holds a {saved['kind']!r} result in format version {saved['format_version']}, "
            f"which is newer than this priorscope can read (format version {FORMAT_VERSION}). "
            "Upgrade priorscope to open it."
        )
