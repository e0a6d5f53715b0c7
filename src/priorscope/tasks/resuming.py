"""Opening a store of finished tasks, and deciding which of them may be reused."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError, Option
from priorscope.tasks.progress import tell
from priorscope.tasks.runner import Key, Store
from priorscope.tasks.user_code import UserCode, files_digest, users_modules


@contextmanager
def opened(store: Store | str | PathLike[str] | None, resume: bool) -> Iterator[Store | None]:
    """`store`, or the store in that folder. Work of a user's code is reused only on `resume`."""
    if store is None and resume:
        raise InputError(
            Option("resume"), " needs ", Option("store"), ": the folder of the run that stopped."
        )
    if isinstance(store, str | PathLike):
        from priorscope.storage.store import open_store

        with open_store(store) as kept:
            yield _ByRun(kept, resume)
    else:
        yield None if store is None else _ByRun(store, resume)


class _ByRun:
    """A store that keeps each run of a user's code apart, so that resuming never mixes two."""

    def __init__(self, store: Store, resume: bool) -> None:
        self._store = store
        self._resume = resume
        self._runs: dict[str, str] = {}

    def get(self, key: Key) -> Any | None:
        return self._store.get(self._within_run(key))

    def put(self, key: Key, value: Any) -> None:
        self._store.put(self._within_run(key), value)

    def _within_run(self, key: Key) -> Key:
        return tuple(self._run_of(part) if isinstance(part, UserCode) else part for part in key)

    def _run_of(self, code: UserCode) -> str:
        if code not in self._runs:
            self._runs[code] = self._resumed_run(code) or self._new_run(code)
        return self._runs[code]

    def _resumed_run(self, code: UserCode) -> str | None:
        """The latest run, if that was asked for and the modules that it imported are unchanged."""
        latest = self._store.get(("latest run", code)) if self._resume else None
        if latest is None or files_digest(map(Path, latest["modules"])) != latest["digest"]:
            return None
        return str(latest["run"])

    def _new_run(self, code: UserCode) -> str:
        self._say_why_afresh()
        run, modules = uuid.uuid4().hex[:16], users_modules()
        record = {"run": run, "modules": [*map(str, modules)], "digest": files_digest(modules)}
        self._store.put(("latest run", code), record)
        return run

    def _say_why_afresh(self) -> None:
        if self._resume:
            tell("One of your learners or priors is new here, or has changed. It starts afresh.")
        elif not self._runs:
            tell(
                "Your own learners and priors start afresh in each run, as they may have changed. "
                "If this run is stopped, use the resume option to go on with it."
            )
