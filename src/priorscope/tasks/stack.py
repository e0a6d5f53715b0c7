"""Room on Python's stack of frames, for code that calls deeply, as compilers and imports do.

CPython keeps frames in chunks of 16 kB, and maps and unmaps one at each call that crosses the end
of a chunk. That took a fifth of the time of compiling.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def roomy(function: F) -> F:
    """Give `function` a large frame. Its chunk is twice as large, and its callees use the rest."""
    function.__code__ = function.__code__.replace(co_stacksize=2**16)
    return function
