"""Worker processes on this machine: kept between stages, but never outliving their parent."""

import atexit
import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, resource_tracker
from typing import Any, ClassVar

from joblib.externals.loky.process_executor import ProcessPoolExecutor, TerminatedWorkerError

from priorscope.errors import PriorscopeWarning
from priorscope.tasks.batches import Batch, Outcome, run_batch
from priorscope.tasks.memory import keep_heap
from priorscope.tasks.user_code import files_digest, users_modules

_IDLE_SECONDS = 300
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Processes:
    """A pool of `count` workers."""

    lost_worker: ClassVar[type[Exception]] = TerminatedWorkerError
    backlog: ClassVar[int] = 2
    inside_worker: ClassVar[bool] = False
    _spare: ClassVar[list["Processes"]] = []

    def __init__(self, count: int) -> None:
        self._count = count
        self._environment = _environment()
        # Only this process holds the writing end, so workers see it close however we die.
        lifeline, self._held_end = Pipe(duplex=False)
        # Loky replaces a worker that has grown, as one does by compiling. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
        self._executor = ProcessPoolExecutor(
            count,
            timeout=_IDLE_SECONDS,
            initializer=_start_worker,
            initargs=(lifeline,),
            env=_ONE_THREAD,
        )

    @classmethod
    def borrow(cls, least: int, most: int) -> "Processes":
        """The last pool, if it still suits: starting a worker and its imports takes a second."""
        with suppress(IndexError):
            pool = cls._spare.pop()
            suits = least <= pool._count <= most and pool._environment == _environment()
            if suits and pool._answers():
                return pool
            pool.abandon(())
        return cls(least)

    def count(self) -> int:
        return self._count

    def submit(self, batch: Batch) -> Future[Outcome]:
        with _interrupts_held():
            return self._executor.submit(run_batch, batch)

    def release(self) -> None:
        self._spare.append(self)

    def abandon(self, running: Iterable[Future[Outcome]]) -> None:
        # Loky's own thread fails with a traceback if it is shut down before queueing a new batch.
        deadline = time.monotonic() + 0.3
        for future in running:
            while not (future.running() or future.done()) and time.monotonic() < deadline:
                time.sleep(0.002)
        self._executor.shutdown(kill_workers=True)
        self._held_end.close()

    def _answers(self) -> bool:
        """False if a worker was killed while the pool lay idle."""
        try:
            self.submit(Batch(int, [])).result()
        except BrokenExecutor:
            return False
        except BaseException:
            self.abandon(())
            raise
        return True


def _environment() -> tuple[str, ...]:
    """What a worker copies as it starts, and needs in order to import the same modules."""
    return (str(os.getpid()), os.getcwd(), *sys.path, files_digest(users_modules()))


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers started in here inherit deafness to Ctrl-C, which reaches the whole process group."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(lifeline: Any) -> None:
    Processes.inside_worker = True
    keep_heap()
    gc.set_threshold(50_000)  # Tasks make many short-lived objects, and few cycles.
    atexit.register(gc.freeze)  # Or the parent would wait on a last, long collection.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        os.dup2(2, 1)  # Standard output is for the parent's results.
    warnings.simplefilter("ignore", PriorscopeWarning)  # Results carry these as notes.
    threading.Thread(target=_die_with_parent, args=(lifeline,), daemon=True).start()


def _die_with_parent(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
