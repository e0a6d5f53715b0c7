"""The `priorscope` program: its commands, and how it ends."""

import atexit
import gc
import os
import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

from priorscope.cli.choices import Command
from priorscope.cli.flags import as_flag
from priorscope.cli.interrupt import ending_on_interrupt
from priorscope.cli.terminal import prepare_streams
from priorscope.errors import InputError, PriorscopeWarning
from priorscope.tasks.memory import keep_heap, roomy
from priorscope.version import __version__

# Each names a module here with a `command`, which imports the models only when it runs.
COMMANDS = (
    "bias",
    "study",
    "compare",
    "layers",
    "sweep",
    "forms",
    "relations",
    "graph",
    "induce",
    "evidence",
    "bounds",
    "cluster",
    "topics",
    "report",
)

# These take several values at once, as in `--has horse cow`.
LIST_FLAGS = ("--has", "--lacks", "--drop", "--objects")


def build(chosen: tuple[str, ...] = ()) -> typer.Typer:
    """The program with these commands, or else with only each command's help, which is quicker."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_about)
    for name in chosen or COMMANDS:
        command = import_module(f"priorscope.cli.{name}").command
        # Typer would keep the docstring's line breaks, whatever the terminal's width.
        paragraphs = (" ".join(part.split()) for part in (command.__doc__ or "").split("\n\n"))
        register = app.command(name, cls=Command, help="\n\n".join(paragraphs))
        register(command if chosen else lambda: None)
    return app


@roomy
def main(arguments: list[str] | None = None) -> None:
    """Run the program; or, given `arguments`, run them and leave the process's settings alone."""
    if arguments is None:
        prepare_streams()
        keep_heap()
        # Importing the libraries makes a great many lasting objects, which need no collecting.
        gc.set_threshold(1_000_000)
        gc.callbacks.append(lambda *_: gc.set_threshold(100_000))
        atexit.register(gc.freeze)
        with ending_on_interrupt():
            return main(sys.argv[1:])
    chosen = tuple(word for word in arguments[:2] if word in COMMANDS)
    try:
        with warnings.catch_warnings():
            # Results carry the same warnings as notes.
            warnings.simplefilter("ignore", PriorscopeWarning)
            build(chosen)(_repeat_list_flags(arguments), prog_name="priorscope")
    except InputError as error:
        print(f"Error: {error.worded(as_flag)}", file=sys.stderr)
        sys.exit(2)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"priorscope {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """What does this learner assume, and how much structure do these data support?"""


def _repeat_list_flags(arguments: list[str]) -> list[str]:
    """Turn `--has a b` into `--has a --has b`. A list ends at the next option or existing file."""
    expanded: list[str] = []
    for word in arguments:
        listing = len(expanded) >= 2 and expanded[-2] in LIST_FLAGS
        if listing and not word.startswith("-") and not ("." in word and os.path.exists(word)):
            expanded.append(expanded[-2])
        expanded.append(word)
    return expanded
