"""How models report progress without printing."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done, and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Ignore progress."""
