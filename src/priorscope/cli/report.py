"""`priorscope report`."""

from pathlib import Path
from typing import Annotated

import typer

from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.terminal import begin, finish, say


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder written by --out.")],
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Redraw a saved result's report, without computing it again.

    With --out, the result is copied there and drawn there. --seed and --jobs have no effect.

    Example: priorscope report results
    """
    from priorscope.report.folder import write_report
    from priorscope.storage.lock import require_no_run, saving_in
    from priorscope.storage.saved import load, result_folder

    home = result_folder(folder)
    in_place = out is None or out.resolve() == home.resolve()
    begin(None if in_place else out, jobs)
    result = load(home)
    if in_place:
        require_no_run(home)
        with saving_in(home):
            # Loaded again, in case another result was saved while we waited.
            say(f"Wrote {write_report(load(home), home)}")
    finish(result, None if in_place else out, as_json)
