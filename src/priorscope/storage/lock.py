"""The locks on a folder: one for a run that stores tasks there, and one for saving a result."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from errno import ENOLCK, ENOSYS, ENOTSUP, EOPNOTSUPP
from pathlib import Path

from filelock import FileLock, SoftFileLease, Timeout

from priorscope.errors import InputError

TASKS, LOG = "tasks", "finished.log"

_NO_FLOCK = {ENOSYS, ENOLCK, ENOTSUP, EOPNOTSUPP}
_LEASE_SECONDS = 10.0
_LONGEST_SAVE_SECONDS = 600.0


def running_in(folder: Path) -> AbstractContextManager[None]:
    """Keep other runs out of a folder, or refuse at once if one is there."""
    return _locked(folder, folder / TASKS / "finished.lock", patience=0)


def require_no_run(folder: Path) -> None:
    if (folder / TASKS / LOG).is_file():
        with running_in(folder):
            pass


def saving_in(folder: Path) -> AbstractContextManager[None]:
    """Take turns to save, so that two results that end together are not mixed."""
    return _locked(folder, folder / ".priorscope-lock", patience=_LONGEST_SAVE_SECONDS)


@contextmanager
def _locked(folder: Path, path: Path, patience: float) -> Iterator[None]:
    with ExitStack() as held:
        try:
            _acquire(path, patience, held)
        except Timeout:
            raise InputError(
                f"Another run is using {folder}. Wait for it to end, or choose another folder."
            ) from None
        except OSError as error:
            raise InputError(f"Can't write to {folder}: {error.strerror or error}.") from error
        yield


def _acquire(path: Path, patience: float, held: ExitStack) -> None:
    """Take a lock that ends with this process, however that happens."""
    try:
        held.enter_context(FileLock(path, timeout=patience, fallback_to_soft=False))
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        # A plain marker file would outlast a run that was killed on another machine. A lease
        # lapses unless it is renewed, and we wait long enough to see that happen.
        wait = patience + 1.5 * _LEASE_SECONDS
        lease = SoftFileLease(f"{path}.lease", lease_duration=_LEASE_SECONDS, timeout=wait)
        held.enter_context(lease)
