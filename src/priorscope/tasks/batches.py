"""Tasks travel to workers in batches, so that quick ones don't cost more to send than to run."""

import pickle
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

from priorscope.errors import InputError
from priorscope.tasks.progress import COMPILED

# A batch hands back what it has after this long, so little is lost if the run is stopped.
# The batches of `joblib.Parallel` have no such limit when slow tasks follow quick ones.
BATCH_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    """The values of a batch's first tasks, the kernels `compiled`, and any error of the next."""

    values: list[Any]
    seconds: float
    compiled: int
    error: BaseException | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """Calls of one function."""

    function: Callable[..., Any]
    arguments: list[tuple[Any, ...]]


def run_batch(batch: Batch) -> Outcome:
    values: list[Any] = []
    start, before, failure = time.monotonic(), COMPILED.count, None
    try:
        with one_thread():
            for arguments in batch.arguments:
                values.append(batch.function(*arguments))
                if time.monotonic() - start > BATCH_SECONDS:
                    break
    except Exception as error:
        failure = _sendable(error)
    return Outcome(values, time.monotonic() - start, COMPILED.count - before, failure)


def one_thread() -> AbstractContextManager[Any]:
    """Limit BLAS and OpenMP to one thread, which is faster on small matrices, and repeatable."""
    import_module("scipy.linalg")  # It has its own BLAS, which can be limited only once loaded.
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(num_modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so look again only after an import."""
    return ThreadpoolController()


def _sendable(error: Exception) -> Exception:
    """An error that survives pickling, and still says where it came from."""
    origin = "In a worker:\n" + "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, InputError):
        error.add_note(origin)
    return error
