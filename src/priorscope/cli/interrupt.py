"""Ctrl-C ends the program promptly and quietly, whatever it is doing."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import active_children
from typing import Any

INTERRUPTED = 130
_GRACE_SECONDS = 1.0
_SHOW_CURSOR = "\x1b[?25h"


@contextmanager
def ending_on_interrupt() -> Iterator[None]:
    """Unwind as usual if that is quick. If not, as inside the compiler or BLAS, just exit.

    Exiting is safe at any moment: files are written atomically, and workers follow their parent.
    This takes over the signal for good, so it is for the program, not for code that calls it.
    """
    pressed = threading.Event()

    def interrupt(number: int, frame: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second press must not break the tidying.
        pressed.set()
        # Raised inside a callback or a finaliser, the interrupt would be printed and dropped.
        sys.unraisablehook = lambda unraisable: None
        raise KeyboardInterrupt

    # Python's handlers wait for compiled code to return, but this socket is written at once.
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    signal.signal(signal.SIGINT, interrupt)
    signal.set_wakeup_fd(bell.fileno())
    threading.Thread(target=_exit_after_grace, args=(listener, bell), daemon=True).start()
    try:
        yield
    except BaseException:
        # Libraries turn an interrupt into all sorts of errors.
        if not pressed.is_set():
            raise
    if pressed.is_set():
        _say_interrupted()
        sys.exit(INTERRUPTED)


def _exit_after_grace(listener: socket.socket, bell: socket.socket) -> None:
    with listener, bell:
        while listener.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(_GRACE_SECONDS)
        _say_interrupted()
        for worker in active_children():  # One that is still starting can't yet notice our end.
            worker.terminate()
        os._exit(INTERRUPTED)


@cache
def _say_interrupted() -> None:
    """Once, by whichever way out comes first. A progress bar may have hidden the cursor."""
    with suppress(OSError):
        os.write(2, f"{_SHOW_CURSOR if os.isatty(2) else ''}\nInterrupted.\n".encode())
