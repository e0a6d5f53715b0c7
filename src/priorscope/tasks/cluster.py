"""Workers on a Dask cluster, which share nothing with this machine but the scheduler."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager
from functools import partial
from pickle import PicklingError
from typing import Any

import cloudpickle

from priorscope.errors import InputError
from priorscope.tasks.batches import Batch, Outcome, run_batch
from priorscope.version import __version__

_RECOUNT_SECONDS = 2.0


@contextmanager
def connect(address: str, *, timeout: float = 5.0, patience: float | None = None) -> Iterator[Any]:
    """A client of the scheduler at `address`, such as "tcp://127.0.0.1:8786".

    Waits `timeout` seconds for the scheduler to answer. Given `patience`, it must have a worker
    within that many seconds. Otherwise tasks queue there, which makes an adaptive cluster grow.
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Running on a cluster needs Dask. Install priorscope with its `cluster` extra, or run: "
            'pip install "dask[distributed]"'
        ) from None
    if not address.strip():
        raise InputError("The scheduler's address is empty. Write it as tcp://HOST:PORT.")
    with _quiet_logs():
        try:
            client = Client(address.strip(), timeout=timeout, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"Can't reach a Dask scheduler at {address!r}: {str(error).rstrip('.')}. Start one "
                "with `dask scheduler`, and give the address that it prints, as tcp://HOST:PORT."
            ) from error
        with closing(client):
            try:
                if patience is not None:
                    client.wait_for_workers(1, timeout=patience)
            except TimeoutError:
                raise InputError(
                    f"The Dask scheduler at {address} has no workers. "
                    f"Start some with `dask worker {address} --nthreads 1`."
                ) from None
            yield client


class Cluster:
    """The workers behind a Dask client. The scheduler reruns the tasks of one that dies."""

    # An adaptive cluster grows only while each thread has over 5 s of work waiting, and quick
    # tasks are batched to last 0.05 s.
    backlog = 128

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "get_executor"):
            raise InputError(f"client must be a dask.distributed.Client, not {client!r}.")
        from distributed import KilledWorker

        self.lost_worker: type[Exception] = KilledWorker
        self._client = client
        self._run = _requiring(__version__)
        self._threads, self._counted_at = 1, -math.inf
        with self._connected():
            self._executor = client.get_executor(pure=False)

    def count(self) -> int:
        """Threads at work. Under a batch system such as SLURM they come and go."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            with self._connected():
                self._threads = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._threads

    def submit(self, batch: Batch) -> Future[Outcome]:
        try:
            work = cloudpickle.dumps(partial(run_batch, batch))
        except Exception as error:
            raise PicklingError(str(error)) from error
        with self._connected():
            return self._executor.submit(self._run, work)

    def release(self) -> None:
        """The client is the caller's to close."""

    def abandon(self, running: Iterable[Future[Outcome]]) -> None:
        for future in running:
            future.cancel()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise CancelledError
            yield
        except (OSError, CancelledError) as error:
            raise InputError(
                "The connection to the Dask scheduler is closed. Connect again and repeat the run."
            ) from error


def _requiring(version: str) -> Callable[[bytes], Outcome]:
    """Runs pickled work after checking the worker's version, as a worker can join at any time."""

    # Nested, so that it is sent whole to workers that lack priorscope.
    def priorscope_batch(work: bytes) -> Any:
        from distributed import get_worker

        try:
            found = f"priorscope {__import__('priorscope').__version__}"
        except (ImportError, AttributeError):
            found = "no priorscope"
        if found != f"priorscope {version}":
            raise ImportError(
                f"The Dask worker at {get_worker().address} has {found}. "
                f"Install priorscope {version} on every worker.",
                name="priorscope",
            )
        return cloudpickle.loads(work)()

    return priorscope_batch


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """Dask logs a traceback for failures that we report in a sentence."""
    # The event loop speaks up if the scheduler dies while a result is being fetched.
    names = ("distributed", "distributed.client", "tornado.application", "asyncio")
    loggers = [logging.getLogger(name) for name in names]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
