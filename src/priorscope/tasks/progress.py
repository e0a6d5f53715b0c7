"""How models report progress without printing."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done, and the steps in all."""

# Kernels compiled by this process and its workers. A forecast leaves out the time that they took.
COMPILED = SimpleNamespace(count=0)


def silent(stage: str, done: int, total: int) -> None:
    """Ignore progress."""


def duration(seconds: float) -> str:
    """Rounded as a forecast should be: "40 seconds", "12 minutes" or "3 hours"."""
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{round(seconds, -1):.0f} seconds"


def tell(message: str) -> None:
    """Say what was done with a user's folder. That is no part of any result, so it is no note."""
    with suppress(OSError):
        print(message, file=sys.stderr)
