"""Memory that would be handed back to the system, only to be asked for again at once."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_M_TOP_PAD = -2  # From glibc's malloc.h.


def keep_heap() -> None:
    """Have glibc keep 32 MB for the next arrays. It is only for processes that are our own."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Another C library.
            ctypes.CDLL(None).mallopt(_M_TOP_PAD, 2**25)


def roomy(function: F) -> F:
    """For a function whose callees go deep, as compilers and imports do.

    CPython keeps frames in chunks of 16 kB, and maps and unmaps one at each call that crosses the
    end of a chunk. A very large frame gets a chunk of twice its size, and its callees use the rest.
    """
    function.__code__ = function.__code__.replace(co_stacksize=2**16)
    return function
