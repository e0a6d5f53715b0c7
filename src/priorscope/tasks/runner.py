"""Running independent tasks on one core, many cores or a cluster."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from multiprocessing import current_process
from numbers import Integral
from pickle import PicklingError
from typing import Any, Protocol, TypeVar

from priorscope.errors import InputError
from priorscope.tasks.batches import BATCH_SECONDS, Batch, Outcome, one_thread
from priorscope.tasks.cluster import Cluster
from priorscope.tasks.progress import COMPILED, Progress, silent

T = TypeVar("T")
Key = tuple[str | int, ...]

MOST_JOBS = 1024
_LARGEST_BATCH = 256


class Store(Protocol):
    """Keeps finished tasks. Values are nested dicts and lists of arrays, numbers and text."""

    def get(self, key: Key) -> Any | None: ...

    def put(self, key: Key, value: Any) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Where tasks run. `jobs=None` or -1 uses every core; `client` is a Dask client.

    With `joins`, this process takes the place of one worker. It needs no time to start, which
    suits a few tasks of some seconds. With many, workers would wait on it for their next.
    """

    jobs: int | None = 1
    client: Any = None
    store: Store | None = None
    progress: Progress = silent
    joins: bool = False

    def __post_init__(self) -> None:
        jobs = -1 if self.jobs is None else self.jobs
        whole = isinstance(jobs, Integral) and not isinstance(jobs, bool)
        if not whole or not (jobs == -1 or 1 <= jobs <= MOST_JOBS):
            raise InputError(
                f"jobs must be a whole number from 1 to {MOST_JOBS:,}, or -1 for all cores, "
                f"not {self.jobs!r}."
            )

    def map(
        self, stage: str, function: Callable[..., T], tasks: Mapping[Key, tuple[Any, ...]]
    ) -> dict[Key, T]:
        """`function(*arguments)` for each task, by key, in the order of `tasks`.

        Each task has one BLAS thread. Tasks found in the store are not run again, and the rest
        are stored as they end, so an error or Ctrl-C loses only those that were under way.
        A task's arguments are looked up only when its turn comes.
        """
        done: dict[Key, T] = {}
        if self.store is not None:
            stored = {key: self.store.get(key) for key in tasks}
            done = {key: value for key, value in stored.items() if value is not None}
        waiting = deque(key for key in tasks if key not in done)
        total = len(done) + len(waiting)

        def finish(key: Key, value: T) -> None:
            done[key] = value
            if self.store is not None:
                self.store.put(key, value)
            self.progress(stage, len(done), total)

        self.progress(stage, len(done), total)

        def run_here(key: Key) -> None:
            with one_thread():
                value = function(*tasks[key])
            finish(key, value)

        workers = self._workers(len(waiting))
        if workers:
            joins = self.joins and self.client is None
            share = math.ceil(len(waiting) / (workers.count() + 1)) if joins else 0
            own = [waiting.pop() for _ in range(share)]
            _Dispatch(workers, function, tasks, waiting, finish, own, run_here).run()
        else:
            for key in waiting:
                run_here(key)
        return {key: done[key] for key in tasks}

    @contextmanager
    def alongside(self, most: int, function: Callable[..., Any], *arguments: Any) -> Iterator[None]:
        """Call a function on this machine's other cores, while this process runs the block.

        It is for work that only saves time, so its failures are ignored.
        """
        workers = replace(self, client=None, joins=True)._workers(most + 1)
        if workers is None:
            yield
            return
        batch = Batch(function, [arguments])
        running = [workers.submit(batch) for _ in range(workers.count())]
        try:
            yield
            wait(running)
        except BaseException:
            workers.abandon(running)
            raise
        workers.release()

    def for_work(self, *, brief: bool) -> "Runner":
        """Workers take seconds to start, so `brief` work has them only if they were asked for."""
        return replace(self, jobs=1) if brief and self.jobs in (None, -1) else self

    def _workers(self, num_tasks: int) -> "Workers | None":
        """None if this process should do the work itself. A daemon may not start processes."""
        if self.client is not None:
            return Cluster(self.client) if num_tasks else None
        if num_tasks < 2 or self.jobs == 1 or current_process().daemon:
            return None
        # Imported late, so that a short run on one core doesn't wait for joblib.
        from joblib import cpu_count

        from priorscope.tasks.processes import Processes

        if Processes.inside_worker:
            return None
        jobs = cpu_count() if self.jobs in (None, -1) else int(self.jobs)
        if jobs == 1:
            return None
        return Processes.borrow(min(jobs, num_tasks) - self.joins, jobs - self.joins)


class Workers(Protocol):
    """Somewhere to send batches. It is released after a stage, or abandoned if that fails."""

    @property
    def lost_worker(self) -> type[Exception]: ...

    @property
    def backlog(self) -> int:
        """How many batches to keep in flight for each worker."""

    def count(self) -> int: ...

    def submit(self, batch: Batch) -> Future[Outcome]: ...

    def release(self) -> None: ...

    def abandon(self, running: Iterable[Future[Outcome]]) -> None: ...


@dataclass
class _Dispatch:
    """Limits the batches in flight, so memory does not grow with the tasks."""

    workers: Workers
    function: Callable[..., Any]
    tasks: Mapping[Key, tuple[Any, ...]]
    waiting: deque[Key]
    finish: Callable[[Key, Any], None]
    own: list[Key]  # This process's share.
    run_here: Callable[[Key], None]
    batch_size: int = 1
    sized: bool = False  # Whether batches already last long enough to be worth sending.

    def run(self) -> None:
        running: dict[Future[Outcome], list[Key]] = {}
        try:
            while self.waiting or running or self.own:
                self._fill(running)
                if self.own:
                    self.run_here(self.own.pop())
                patience = 0 if self.own else 0.25
                ended = wait(running, timeout=patience, return_when=FIRST_COMPLETED).done
                self.sized |= not ended
                errors = [self._collect(future, running.pop(future)) for future in ended]
                for error in errors:
                    if error is not None:
                        raise error
        except BaseException as error:
            self.workers.abandon(running)
            advice = self._explain(error)
            if advice:
                raise InputError(advice) from error
            raise
        self.workers.release()

    def _fill(self, running: dict[Future[Outcome], list[Key]]) -> None:
        count = self.workers.count()
        slots = count * (self.workers.backlog if self.sized else 2)
        while self.waiting and len(running) < slots:
            size = max(1, min(self.batch_size, len(self.waiting) // (2 * count)))
            keys = [self.waiting.popleft() for _ in range(size)]
            batch = Batch(self.function, [self.tasks[key] for key in keys])
            running[self.workers.submit(batch)] = keys

    def _collect(self, future: Future[Outcome], keys: list[Key]) -> BaseException | None:
        """Keep what a batch finished, queue again what it had no time for, and return its error."""
        try:
            outcome = future.result()
        except Exception as error:
            return error
        COMPILED.count += outcome.compiled
        for key, value in zip(keys, outcome.values, strict=False):
            self.finish(key, value)
        self.waiting.extendleft(reversed(keys[len(outcome.values) :]))
        half_full = int(len(outcome.values) * BATCH_SECONDS / 2 / max(outcome.seconds, 1e-6))
        self.sized = half_full <= 2 * self.batch_size
        self.batch_size = max(1, min(half_full, 2 * self.batch_size, _LARGEST_BATCH))
        return outcome.error

    def _explain(self, error: BaseException) -> str | None:
        if isinstance(error, self.workers.lost_worker):
            return (
                "A worker died: it was killed, ran out of memory, or crashed in a learner's code. "
                "Try again, perhaps with fewer jobs."
            )
        if isinstance(error, PicklingError | BrokenExecutor):
            return (
                "The work can't be sent to other processes, as it holds something that can't be "
                "pickled or imported there. Give a learner as module:function, or use one job."
            )
        if isinstance(error, ImportError) and error.name == "priorscope":
            return str(error)
        if isinstance(error, CancelledError):
            return "The Dask scheduler stopped or cancelled the work. Connect and repeat the run."
        return None
