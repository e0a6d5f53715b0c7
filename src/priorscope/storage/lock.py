"""The lock that a run holds on its folder while it stores finished tasks there."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from priorscope.errors import InputError

TASKS, LOG = "tasks", "finished.log"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system releases this lock when its process ends, however that happens."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / TASKS / "lock", timeout=0))
        except Timeout:
            raise InputError(
                f"Another run is using {folder}. Wait for it to end, or choose another --out."
            ) from None
        except OSError as error:
            raise InputError(f"Can't lock {folder}: {error.strerror or error}.") from error
        yield


def unless_in_use(folder: Path) -> AbstractContextManager[None]:
    """As `locked`, but it adds nothing to a folder in which no run has stored work."""
    return locked(folder) if (folder / TASKS / LOG).is_file() else nullcontext()
