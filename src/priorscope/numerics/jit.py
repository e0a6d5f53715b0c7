"""The one way that kernels are compiled."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import event
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and so vectorised; NaN and infinity keep their meaning.
ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}

# How long to wait for another process to compile a kernel, before doing it here too.
_PATIENCE_SECONDS = 60


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code for later runs.

    Division by zero gives infinity or NaN, as in NumPy. `function.py_func` is the plain version.
    """
    options: dict[str, Any] = ARITHMETIC | {"nogil": True}
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither the package's folder nor the user's cache folder can be written.
        return cast(F, numba.njit(**options)(function))
    if dispatcher is not function:  # They are the same under NUMBA_DISABLE_JIT.
        _compile_in_turn(dispatcher)
    return cast(F, dispatcher)


def _compile_in_turn(dispatcher: Any) -> None:
    """Let one process compile a kernel while the others wait, and then load it from the cache."""
    compile_or_load = dispatcher.compile
    name = f"{dispatcher.py_func.__module__}.{dispatcher.py_func.__name__}"
    lock_path = Path(dispatcher.stats.cache_path, f"{name}.lock")

    def compile_in_turn(signature: Any) -> Any:
        # Locks are taken in one order (Numba's, a caller's, its callees'), so none can deadlock.
        with global_compiler_lock, ExitStack() as held:
            if not dispatcher.is_compiling:
                with suppress(OSError):
                    held.enter_context(FileLock(lock_path, timeout=_PATIENCE_SECONDS))
            try:
                return compile_or_load(signature)
            except OSError:  # A full disk should cost only the cache.
                dispatcher._cache = NullCache()
                return compile_or_load(signature)

    dispatcher.compile = compile_in_turn


class _Announcer(event.Listener):
    """Explains the pause of a first run. Loading from the cache raises no event."""

    def __init__(self) -> None:
        self._announced: set[str] = set()

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        package, _, module = str(dispatcher.py_func.__module__).partition(".")
        part = module.partition(".")[0]
        if package != "priorscope" or part in self._announced:
            return
        self._announced.add(part)
        if dispatcher.stats.cache_path:
            when = "first run only"
        else:
            when = "set NUMBA_CACHE_DIR to a writable folder to keep it"
        with suppress(OSError):
            print(f"Compiling the {part} code for this machine ({when})...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
