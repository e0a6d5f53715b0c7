"""What commands show: notes on standard error, findings on standard output."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from priorscope.errors import InputError
from priorscope.storage.atomic import require_writable

if TYPE_CHECKING:
    import pandas as pd

    from priorscope.results import Result

_MAX_ROWS = 50
_said: set[str] = set()


def prepare_streams() -> None:
    """A name that the terminal's encoding lacks is shown as an escape, and ends nothing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(note: str) -> None:
    """Tell the user something, once. The run goes on even if no one is listening."""
    if note not in _said:
        _said.add(note)
        with suppress(OSError):
            _write(sys.stderr, f"{note}\n")


def begin(out: Path | None, jobs: int | None, *inputs: Path | None) -> None:
    """Check the shared options, before anything is read or computed.

    `inputs` are the files and saved results that the command reads, which `out` must not replace.
    """
    _said.clear()
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs must be at least 1, or -1 for all cores, not {jobs}.")
    if out is None:
        return
    require_writable(out)
    if not out.is_dir():
        return

    from priorscope.storage.ledger import disown
    from priorscope.storage.lock import require_no_run
    from priorscope.storage.saved import result_folder, saved_kind

    require_no_run(out)
    kind = saved_kind(out)
    for path in (path.resolve() for path in inputs if path and path.exists()):
        if kind and out.samefile(result_folder(path)):
            raise InputError(
                f"--out would move aside the {kind} result in {out}, which this command reads. "
                "Choose another --out."
            )
        if out.samefile(path.parent):
            disown(path)


def finish(result: Result, out: Path | None, as_json: bool, *details: pd.DataFrame) -> None:
    """Save a result, and then show it, with any further tables. If one fails, the other is done."""
    from priorscope.storage.saved import to_json

    for note in result.notes:
        say(note)
    try:
        if out is not None:
            _save(result, out)
    finally:
        _show(to_json(result) if as_json else _finding(result, *details))


def _save(result: Result, out: Path) -> None:
    from priorscope.report.folder import write_folder

    say(f"Wrote {write_folder(result, out)}")


def _show(text: str) -> None:
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        pass  # The reader, such as `head`, has all that it wants.
    except OSError as error:
        raise InputError(f"Can't write to standard output: {error.strerror or error}.") from error


def _write(stream: TextIO, text: str) -> None:
    try:
        print(text, end="", file=stream, flush=True)
    except OSError:
        # What is left in the buffer would fail again at exit, and so would any later writer.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _finding(result: Result, *details: pd.DataFrame) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from priorscope.report.cells import flat, show

    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    with console.capture() as shown:
        console.print(result.summary(), style="bold", soft_wrap=True)
        for frame in map(flat, (result.overview(), *details)):
            table = Table(box=box.SIMPLE_HEAD)
            for name, dtype in frame.dtypes.items():
                table.add_column(
                    str(name), justify="right" if dtype.kind in "iuf" else "left", overflow="fold"
                )
            for row in frame.head(_MAX_ROWS).itertuples(index=False, name=None):
                table.add_row(*map(show, row))
            console.print(table)
            more = len(frame) - _MAX_ROWS
            if more > 0:
                console.print(f"{more:,} more rows: use --out or --json to get them all.")
    return shown.get()
