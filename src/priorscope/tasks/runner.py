"""Running independent tasks on one core, many cores or a cluster."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from priorscope.tasks.progress import Progress, silent

T = TypeVar("T")
Key = tuple[str | int, ...]


class Store(Protocol):
    """Keeps finished tasks. Values are nested dicts and lists of arrays, numbers and text."""

    def get(self, key: Key) -> Any | None: ...

    def put(self, key: Key, value: Any) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Where tasks run. `jobs=None` uses every core; `client` is a Dask client."""

    jobs: int | None = 1
    client: Any = None
    store: Store | None = None
    progress: Progress = silent

    def map(
        self, stage: str, function: Callable[..., T], tasks: Mapping[Key, tuple[Any, ...]]
    ) -> dict[Key, T]:
        """`function(*arguments)` for each task, by key, in the order of `tasks`.

        Each task has one BLAS thread. Tasks found in the store are not run again.
        """
        done: dict[Key, T] = {}
        if self.store is not None:
            done = {key: value for key in tasks if (value := self.store.get(key)) is not None}
        self.progress(stage, len(done), len(tasks))
        calls = [delayed(_run)(function, key, tasks[key]) for key in tasks if key not in done]
        for key, value in Parallel(self.jobs or -1, return_as="generator_unordered")(calls):
            done[key] = value
            if self.store is not None:
                self.store.put(key, value)
            self.progress(stage, len(done), len(tasks))
        return {key: done[key] for key in tasks}


def _run(function: Callable[..., T], key: Key, arguments: tuple[Any, ...]) -> tuple[Key, T]:
    with threadpool_limits(1):
        return key, function(*arguments)
