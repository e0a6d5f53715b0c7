"""How far a run has got, and how long it has to go, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from priorscope.cli.terminal import say
from priorscope.tasks.progress import Progress, duration

# The first steps are slow, while workers start. A short wait needs no forecast.
_FIRST_FORECAST = 10.0
_LEAST_WAIT = 20.0


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal, and lines anywhere else."""
    if not sys.stderr.isatty():
        yield ProgressLines()
        return

    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
        rich.TextColumn("left"),
    )
    stages: dict[str, Any] = {}
    # One task can take minutes, and the speed is unknown unless two end within the period.
    options: dict[str, Any] = {"transient": True, "speed_estimate_period": 3600}
    with rich.Progress(*columns, console=Console(stderr=True), **options) as bars:

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, completed=done, total=total)
            bars.update(stages[stage], completed=done, total=total)

        yield advance


class ProgressLines:
    """Names each stage, and says how long it has left whenever its running time has doubled."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._starts: dict[str, tuple[float, int]] = {}
        self._due: dict[str, float] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        say(f"{stage}...")
        # Steps that an earlier run stored took no time in this one.
        if stage not in self._starts or done <= self._starts[stage][1]:
            self._starts[stage], self._due[stage] = (self._clock(), done), _FIRST_FORECAST
            return
        began, stored = self._starts[stage]
        elapsed = self._clock() - began
        left = elapsed * (total - done) / (done - stored)
        if elapsed >= self._due[stage] and left >= _LEAST_WAIT:
            self._due[stage] = 2 * elapsed
            say(f"{stage}: {done:,} of {total:,} done, about {duration(left)} left.")
