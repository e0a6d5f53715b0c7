"""Options shared by the commands that set learners against priors."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from priorscope.cli.choices import names_in

Learners = Annotated[
    list[str] | None,
    typer.Option(
        help=f"{names_in('learners.table:NAMED_LEARNERS')}; one with settings (tanh,hidden=20); "
        "module:function; module:Class,setting=value; or a saved network. Repeat it for several.",
        show_default="linear",
    ),
]
Priors = Annotated[
    list[str] | None,
    typer.Option(
        help=f"{names_in('priors.table:PRIOR_NAMES')}; erdos-renyi-P for any P; or module:object "
        "for your own. Repeat it for several.",
        show_default="the paper's eight",
    ),
]
Dof = Annotated[float, typer.Option(help="The Wishart prior's degrees of freedom.")]
Ridge = Annotated[
    float | None,
    typer.Option(
        help="Add this share of its mean variance to each side of a distance.",
        show_default="0.001 if either is singular",
    ),
]
Resume = Annotated[
    bool,
    typer.Option(
        "--resume",
        help="Also reuse the work that your own learners and priors left in --out. Give it only "
        "if they, and all that they read, are unchanged.",
        rich_help_panel="Running and output",
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Run the tasks on this Dask scheduler.",
        rich_help_panel="Running and output",
    ),
]


@contextmanager
def client_for(scheduler: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at this address, or None to work on this machine."""
    if scheduler is None:
        yield None
        return

    from priorscope.tasks.cluster import connect

    with connect(scheduler) as client:
        if not client.nthreads():
            start = f"dask worker {scheduler} --nthreads 1"
            print(f"Waiting for a Dask worker. To start one: {start}", file=sys.stderr)
        yield client
