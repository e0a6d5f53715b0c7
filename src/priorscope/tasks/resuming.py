"""Turning a folder that a user names into a store of finished tasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

from priorscope.tasks.runner import Store


@contextmanager
def opened(
    store: Store | str | PathLike[str] | None, settings: dict[str, Any]
) -> Iterator[Store | None]:
    """`store` itself, or the store in that folder, which must have been made with `settings`."""
    if isinstance(store, str | PathLike):
        from priorscope.storage.store import open_store

        with open_store(store, settings) as kept:
            yield kept
    else:
        yield store
