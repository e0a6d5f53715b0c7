"""How far a run has got, and how long it has to go, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from priorscope.cli.terminal import say
from priorscope.tasks.progress import COMPILED, Progress, duration

# Steps differ, and the first are slow while workers start. So a forecast waits for this many
# seconds, and for this many steps or else half of them. A short wait needs none.
_FIRST_FORECAST, _FEWEST_STEPS = 10.0, 8
_LEAST_WAIT = 20.0


class Forecast:
    """The time left in a stage, from its pace since it began or since anything was compiled."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._marks = clock, dict[str, tuple[float, int, int]]()

    def __call__(self, stage: str, done: int, total: int) -> tuple[float, str]:
        """The seconds that were timed, and the time left in words if that is worth saying."""
        began, before, compiled = self._marks.get(stage, (0.0, done, 0))
        # Steps that an earlier run stored took no time in this one.
        if done <= before or compiled != COMPILED.count:
            self._marks[stage] = self._clock(), done, COMPILED.count
            return 0.0, ""
        elapsed = self._clock() - began
        left = elapsed * (total - done) / (done - before)
        is_sound = elapsed >= _FIRST_FORECAST and done - before >= min(_FEWEST_STEPS, total / 2)
        return elapsed, f"about {duration(left)} left" if is_sound and left >= _LEAST_WAIT else ""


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
        rich.TextColumn("{task.fields[left]}"),
    )
    stages: dict[str, Any] = {}
    forecast = Forecast()
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, left="")
            _, left = forecast(stage, done, total)
            bars.update(stages[stage], completed=done, total=total, left=left)

        yield advance


class ProgressLines:
    """Names each stage, and says how long it has left whenever its running time has doubled."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._forecast, self._due = Forecast(clock), dict[str, float]()

    def __call__(self, stage: str, done: int, total: int) -> None:
        say(f"{stage}...")
        elapsed, left = self._forecast(stage, done, total)
        if not elapsed:
            self._due[stage] = 0.0
        elif left and elapsed >= self._due[stage]:
            self._due[stage] = 2 * elapsed
            say(f"{stage}: {done:,} of {total:,} done, {left}.")
