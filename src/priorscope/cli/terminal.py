"""What commands show: progress and notes on standard error, findings on standard output."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from priorscope.errors import InputError
from priorscope.storage.atomic import require_writable
from priorscope.tasks.progress import Progress

if TYPE_CHECKING:
    from priorscope.results import Result

_MAX_ROWS = 50
_said: set[str] = set()


def say(note: str) -> None:
    """Tell the user something, once."""
    if note not in _said:
        _said.add(note)
        print(note, file=sys.stderr, flush=True)


def begin(out: Path | None, jobs: int | None) -> None:
    """Check the shared options, before anything is read or computed."""
    _said.clear()
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs must be at least 1, or -1 for all cores, not {jobs}.")
    if out is not None:
        require_writable(out)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal, and a line for each stage anywhere else."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: say(f"{stage}...")
        return

    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
    )
    stages: dict[str, Any] = {}
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage)
            bars.update(stages[stage], completed=done, total=total)

        yield advance


def finish(result: Result, out: Path | None, as_json: bool) -> None:
    """Show a result, then save it: if saving fails, the finding is not lost."""
    from priorscope.storage.saved import to_json

    for note in result.notes:
        say(note)
    if as_json:
        sys.stdout.write(to_json(result))
    else:
        _print_finding(result)
    if out is not None:
        result.save(out)
        say(f"Wrote {out / 'report.html'}")


def _print_finding(result: Result) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from priorscope.report.cells import flat, show

    frame = flat(result.to_frame())
    table = Table(box=box.SIMPLE_HEAD)
    for name, dtype in frame.dtypes.items():
        table.add_column(
            str(name), justify="right" if dtype.kind in "iuf" else "left", overflow="fold"
        )
    for row in frame.head(_MAX_ROWS).itertuples(index=False, name=None):
        table.add_row(*map(show, row))
    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    console.print(result.summary(), style="bold", soft_wrap=True)
    console.print(table)
    if len(frame) > _MAX_ROWS:
        console.print(f"{len(frame) - _MAX_ROWS:,} more rows: use --out or --json to get them all.")
