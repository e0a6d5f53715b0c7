"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and so vectorised; NaN and infinity keep their meaning.
_SAFE_FASTMATH = {"reassoc", "contract"}


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code for later runs.

    Division by zero gives infinity or NaN, as in NumPy. `function.py_func` is the plain version.
    """
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": _SAFE_FASTMATH, "nogil": True}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # Neither the package's folder nor the user's cache folder can be written.
        return cast(F, numba.njit(**options)(function))
