"""How one sampler is compiled for every kind of component, at the speed of one written for it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from numba import types
from numba.extending import overload_method

from priorscope.numerics.jit import NO_RUNTIME, SUBROUTINE, F


def kernel_method(method: F) -> F:
    """Let kernels call this method of a named tuple. Each subclass's own version is compiled in."""

    @wraps(method)
    def pick(self: Any, *arguments: Any, **keywords: Any) -> Callable[..., Any] | None:
        return getattr(self.instance_class, method.__name__, None)

    options = SUBROUTINE | {"forceinline": True}
    how: dict[str, Any] = {"strict": False, "jit_options": options | NO_RUNTIME}
    overload_method(types.NamedTuple, method.__name__, **how)(pick)
    return method
