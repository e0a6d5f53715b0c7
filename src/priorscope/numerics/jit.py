"""The one way that kernels are compiled.

Numba's documentation does not cover the `_nrt` option, wrapping a dispatcher's `compile` and its
cache, or what `pipelines.py` overrides. They are the reason for the upper bound on its version.
"""

import gc
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import event
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from priorscope.numerics.pipelines import KernelCompiler, SubroutineCompiler
from priorscope.numerics.sources import sources_digest
from priorscope.tasks.memory import roomy
from priorscope.tasks.progress import COMPILED, tell

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and so vectorised; NaN and infinity keep their meaning.
ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}
SUBROUTINE: dict[str, Any] = {
    **ARITHMETIC,
    "no_cfunc_wrapper": True,
    "pipeline_class": SubroutineCompiler,
}
_KERNEL: dict[str, Any] = {**SUBROUTINE, "nogil": True, "pipeline_class": KernelCompiler}

# No counting of references to arrays, and so no allocating. Gibbs sweeps are 1.3 to 2 times as
# fast with it (`benchmarks/mixtures.py sweep`), and the form search's inner loops use it too.
NO_RUNTIME: dict[str, Any] = {"_nrt": False}

# How long to wait for another process to compile a kernel, before doing it here too.
_PATIENCE_SECONDS = 60

_thread_lock = threading.RLock()
_held_locks: set[Path] = set()


def kernel(function: F, **options: Any) -> F:
    """Compile on first use, and keep the machine code until a source that it depends on changes.

    Division by zero gives infinity or NaN, as in NumPy. `function.py_func` is the plain version.
    `options` go to `numba.njit`.
    """
    options = _KERNEL | options
    source, name = Path(function.__code__.co_filename), function.__qualname__
    if numba.config.DISABLE_JIT or not source.is_file():  # type: ignore[attr-defined]
        return cast(F, numba.njit(**options)(function))
    try:
        # Numba names cache files after the function, and watches only the function's own file.
        digest = sources_digest(source.parent)
        function.__qualname__ = f"{name}@{digest}"
        dispatcher: Any = numba.njit(cache=True, **options)(function)
    except (RuntimeError, OSError):
        # Neither the package's folder nor the user's cache folder can be written.
        function.__qualname__ = name
        return cast(F, numba.njit(**options)(function))
    function.__qualname__ = dispatcher.__qualname__ = name
    folder = Path(dispatcher.stats.cache_path)
    _delete_outdated(folder, digest)
    dispatcher.compile = _guarded(dispatcher.compile, folder, f"{source.stem}.{name}")
    dispatcher._cache.load_overload = partial(_load, dispatcher._cache)
    return cast(F, dispatcher)


def subroutine(function: F) -> F:
    """For code that only kernels call. With no entry from Python, it compiles much sooner."""
    return register_jitable(**SUBROUTINE)(function)


def lean_kernel(function: F) -> F:
    """A `kernel` that allocates no arrays."""
    return kernel(function, **NO_RUNTIME)


def lean_subroutine(function: F) -> F:
    """A `subroutine` that allocates no arrays."""
    return register_jitable(**SUBROUTINE, **NO_RUNTIME)(function)


def inlined(function: F) -> F:
    """A `lean_subroutine` so short that passing its arrays would cost more than running it."""
    return register_jitable(**SUBROUTINE, **NO_RUNTIME, forceinline=True)(function)


def is_compiled(function: Any) -> bool:
    """Whether a kernel is ready, or else can be loaded. One that can't be kept counts as ready."""
    folder = getattr(function, "stats", None) and function.stats.cache_path
    if not folder or function.signatures:
        return True
    source = Path(function.py_func.__code__.co_filename)
    name = f"{source.stem}.{function.__qualname__}@{sources_digest(source.parent)}"
    return any(Path(folder).glob(f"{name}*.nbi"))


def compile_for(function: Any, *examples: Any) -> None:
    """Compile a kernel for arguments like these, without calling it, and without a word."""
    _ANNOUNCER.announced = True
    function.compile(tuple(map(numba.typeof, examples)))


def _load(store: Any, signature: Any, context: Any) -> Any:
    """Numba would first import the rest of its compiler, which only compiling needs."""
    rtsys.initialize(context)
    return store._load_overload(signature, context)


def _guarded(compile_or_load: Callable[[Any], Any], folder: Path, name: str) -> Callable[..., Any]:
    """One process compiles while the others wait to load, and a bad cache costs only time."""
    name = name.replace("<locals>", "locals")  # As in the names of the cache files.

    @roomy
    def compile_in_turn(signature: Any) -> Any:
        with _locked(folder / f"{name}.lock"), _collector_paused():
            try:
                return compile_or_load(signature)
            except numba.NumbaError:
                raise
            except Exception:  # A full disk, or a damaged pickle, which can raise anything.
                _delete(folder.glob(f"{name}@*"))
            with suppress(OSError):
                return compile_or_load(signature)
            return compile_or_load(signature)  # Only saving failed, so this finds it in memory.

    return compile_in_turn


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The compiler makes millions of objects, and searching them for garbage is slow."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    # Locks are taken in one order (the thread's, a caller's, its callees'), so none can deadlock.
    with _thread_lock, ExitStack() as held:
        if path not in _held_locks:  # A recursive kernel comes here twice.
            _held_locks.add(path)
            held.callback(_held_locks.remove, path)
            with suppress(OSError):
                # Without flock, go unlocked: a marker file could outlast a killed process.
                lock = FileLock(path, timeout=_PATIENCE_SECONDS, fallback_to_soft=False)
                held.enter_context(lock)
        yield


@cache
def _delete_outdated(folder: Path, digest: str) -> None:
    """Numba gives each source folder its own cache folder, so other installs are left alone."""
    _delete(path for path in folder.glob("*@*.nb[ic]*") if f"@{digest}" not in path.name)


def _delete(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError):
            path.unlink()


class _Announcer(event.Listener):
    """Explains the pause of a first run, once. Loading from the cache raises no event."""

    depth, announced = 0, False

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        self.depth += 1
        # A subroutine has no cache of its own: it is kept with the kernel that calls it.
        if self.depth > 1 or not str(dispatcher.py_func.__module__).startswith("priorscope."):
            return
        COMPILED.count += 1
        if not self.announced:
            self.announced, kept = True, dispatcher.stats.cache_path
            when = (
                "first run only" if kept else "set NUMBA_CACHE_DIR to a writable folder to keep it"
            )
            tell(f"Compiling for this machine ({when})...")

    def on_end(self, ended: Any) -> None:
        self.depth -= 1


_ANNOUNCER = _Announcer()
event.register("numba:compile", _ANNOUNCER)
