"""Finished tasks on disk, so that a run that was stopped can go on.

The `tasks` folder inside an output folder holds `settings.json`, a lock, and `finished.log`, which
is only ever appended to. Each line of it is one task: a checksum, the key as JSON, and the value as
a base64 npz archive, separated by tabs. The checksum also covers the settings. A line that fails it
is ignored, so damage costs only the tasks that it touches.
"""

import json
import os
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.storage.atomic import write_atomically
from priorscope.storage.codec import pack, plain, unpack
from priorscope.storage.lock import LOG, TASKS, locked
from priorscope.tasks.runner import Key
from priorscope.version import __version__

# A killed process loses nothing. A power cut loses about this much.
_SYNC_SECONDS = 5.0


@contextmanager
def open_store(folder: str | PathLike[str], settings: Mapping[str, Any]) -> Iterator["TaskLog"]:
    """The store under `folder`, for this process alone, provided that it has the same settings."""
    home = Path(folder) / TASKS
    wanted = json.dumps(plain({**settings, "version": __version__}), indent=1, sort_keys=True)
    with ExitStack() as stack:
        try:
            home.mkdir(parents=True, exist_ok=True)
            _require_ours(home)
            stack.enter_context(locked(Path(folder)))
            log = TaskLog(stack.enter_context(FileIO(home / LOG, "a+")), wanted)
            stack.callback(log.sync)
            _adopt_settings(home / "settings.json", wanted, log)
        except OSError as error:
            raise InputError(f"Can't store work in {home}: {error.strerror or error}.") from error
        yield log


class TaskLog:
    """A `Store` that holds in memory only where each task's line is."""

    def __init__(self, file: FileIO, settings: str) -> None:
        self._file = file
        self._salt = zlib.crc32(settings.encode())
        self._spans: dict[bytes, tuple[int, int]] = {}
        self._synced_at = time.monotonic()
        self.unreadable = 0
        self._torn = False
        with open(file.name, "rb") as lines:
            end = 0
            for line in lines:
                end += len(line)
                self._torn = not line.endswith(b"\n")
                checksum, _, record = line.partition(b"\t")
                if checksum == self._checksum(record):
                    self._index(record, end)
                elif not self._torn:
                    self.unreadable += 1

    def __len__(self) -> int:
        return len(self._spans)

    def __bool__(self) -> bool:
        return True

    def get(self, key: Key) -> Any | None:
        if (span := self._spans.get(_spell(key))) is None:
            return None
        self._file.seek(span[0])
        return unpack(b64decode(self._file.read(span[1])))

    def put(self, key: Key, value: Any) -> None:
        record = b"%b\t%b\n" % (_spell(key), b64encode(pack(value)))
        unwritten = b"\n" * self._torn + self._checksum(record) + b"\t" + record
        self._torn = True
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise InputError(
                f"Can't write {self._file.name}: {error.strerror or error}. Finished work is kept: "
                "make room, and run the same command to go on."
            ) from error
        self._torn = False
        self._index(record, self._file.tell())
        if time.monotonic() - self._synced_at > _SYNC_SECONDS:
            self.sync()

    def sync(self) -> None:
        with suppress(OSError):  # What did not reach the disk fails its checksum and is run again.
            os.fsync(self._file.fileno())
        self._synced_at = time.monotonic()

    def _checksum(self, record: bytes) -> bytes:
        return b"%08x" % zlib.crc32(record, self._salt)

    def _index(self, record: bytes, end: int) -> None:
        key, _, value = record.partition(b"\t")
        self._spans[key] = (end - len(value), len(value))


def _spell(key: Key) -> bytes:
    return json.dumps(plain(key)).encode()


def _require_ours(home: Path) -> None:
    """A user may have a `tasks` folder too, with files of the names that a store would replace."""
    if (home / LOG).exists():
        return
    for path in (home / "lock", home / "settings.json"):
        if path.exists() and path.stat().st_size:
            raise InputError(
                f"{path} would be replaced, and it is not part of any stored work. Move it, or "
                "choose another --out."
            )


def _adopt_settings(path: Path, wanted: str, log: TaskLog) -> None:
    """Record the settings, unless the folder holds work that was done under others."""
    try:
        stored = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        stored = None
    if stored == json.loads(wanted):
        return
    if log.unreadable and not len(log):
        reason = "; ".join(_differences(stored, json.loads(wanted))) if stored else None
        raise InputError(
            f"{path.parent.parent} holds work done with other settings "
            f"({reason or f'{path.name} is damaged or missing'}). Repeat those settings to go on, "
            "or choose another --out, or delete that folder to start again."
        )
    write_atomically(path, wanted + "\n")


def _differences(stored: dict[str, Any], wanted: dict[str, Any]) -> Iterator[str]:
    for name in sorted(stored.keys() | wanted.keys()):
        there, here = stored.get(name), wanted.get(name)
        if isinstance(there, dict) and isinstance(here, dict):
            yield from (f"{name}.{inner}" for inner in _differences(there, here))
        elif there != here:
            yield f"{name} was {json.dumps(there)} and is now {json.dumps(here)}"
