"""Finished tasks on disk, so that a run that was stopped can go on.

An output folder's `tasks/finished.log` is only appended to. Each line is one task: a checksum, the
key as JSON, and the value as a base64 archive, separated by tabs. A key names all that its task
depends on, so one log serves every command and setting. The checksum also covers our own source.
A line that fails it is ignored, so damage costs only the tasks that it touches.
"""

import json
import os
import re
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from io import FileIO
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.storage.codec import pack, plain, unpack
from priorscope.storage.lock import LOG, TASKS, running_in
from priorscope.tasks.runner import Key
from priorscope.tasks.user_code import files_digest

# A killed process loses nothing. A power cut loses about this much.
_SYNC_SECONDS = 5.0
_LINE = re.compile(rb"[0-9a-f]{8}\t\[")


@contextmanager
def open_store(folder: str | PathLike[str]) -> Iterator["TaskLog"]:
    """The store under `folder`, for this process alone."""
    home = Path(folder) / TASKS
    with ExitStack() as stack:
        try:
            home.mkdir(parents=True, exist_ok=True)
            stack.enter_context(running_in(Path(folder)))
            _require_ours(home / LOG)
            log = TaskLog(stack.enter_context(FileIO(home / LOG, "a+")))
            stack.callback(log.sync)
        except OSError as error:
            raise InputError(f"Can't store work in {home}: {error.strerror or error}.") from error
        yield log


class TaskLog:
    """A `Store` that holds in memory only where each task's line is."""

    def __init__(self, file: FileIO) -> None:
        self._file = file
        self._spans: dict[bytes, tuple[int, int]] = {}
        self._synced_at = time.monotonic()
        self._torn = False
        with open(file.name, "rb") as lines:
            end = 0
            for line in lines:
                end += len(line)
                self._torn = not line.endswith(b"\n")
                checksum, _, record = line.partition(b"\t")
                if checksum == _checksum(record):
                    self._index(line, end)

    def get(self, key: Key) -> Any | None:
        span = self._spans.get(_spell(key))
        if span is None:
            return None
        start, length = span
        self._file.seek(start)
        checksum, _, record = self._file.read(length).partition(b"\t")
        found, _, value = record.partition(b"\t")
        # If a lease lapsed, another run may have written where we think that we did.
        is_sound = checksum == _checksum(record) and found == _spell(key)
        return unpack(b64decode(value)) if is_sound else None

    def put(self, key: Key, value: Any) -> None:
        record = b"%b\t%b\n" % (_spell(key), b64encode(pack(value)))
        line = b"%b\t%b" % (_checksum(record), record)
        unwritten = b"\n" * self._torn + line
        self._torn = True
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise InputError(
                f"Can't write {self._file.name}: {error.strerror or error}. Finished work is kept: "
                "make room, and resume the run."
            ) from error
        self._torn = False
        self._index(line, self._file.tell())
        if time.monotonic() - self._synced_at > _SYNC_SECONDS:
            self.sync()

    def sync(self) -> None:
        with suppress(OSError):  # What did not reach the disk fails its checksum and is run again.
            os.fsync(self._file.fileno())
        self._synced_at = time.monotonic()

    def _index(self, line: bytes, end: int) -> None:
        key = line.split(b"\t", 2)[1]
        self._spans[key] = (end - len(line), len(line))


def _spell(key: Key) -> bytes:
    return json.dumps(plain(key)).encode()


def _checksum(record: bytes) -> bytes:
    return b"%08x" % zlib.crc32(record, _source_checksum())


@cache
def _source_checksum() -> int:
    """Work that another version of priorscope did is never reused."""
    return zlib.crc32(files_digest(Path(__file__).parents[1].rglob("*.py")).encode())


def _require_ours(log: Path) -> None:
    """A user may have a `tasks` folder too, with a log of the same name."""
    if not log.exists() or not log.stat().st_size:
        return
    with log.open("rb") as lines:
        if not any(map(_LINE.match, lines)):
            raise InputError(
                f"{log} was not written by priorscope. Move it, or choose another folder."
            )
