"""The options of the verdict, which `forms` and `layers` share."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

_NAMES = "Give the names with commas between them, or a file with one to a line."

Hypothesis = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Test your own Newick or NEXUS tree, edge list or GraphML."),
]
Order = Annotated[
    list[str] | None,
    typer.Option(metavar="NAMES", help=f"Test an order of the objects. {_NAMES}"),
]
Cycle = Annotated[
    list[str] | None,
    typer.Option(metavar="NAMES", help=f"Test a cycle of the objects. {_NAMES}"),
]
Holdout = Annotated[bool, typer.Option(help="Check whether any form fits at all.")]
NumFeatures = Annotated[
    float | None,
    typer.Option(
        help="How many features a similarity matrix is worth.",
        show_default="from the raters' disagreement, or else 1000",
    ),
]
Scale = Annotated[
    bool | None,
    typer.Option(
        "--scale/--no-scale",
        help="Give each feature or unit the same size, without centring it.",
        show_default="if a few would dominate",
    ),
]


def load_hypotheses(
    files: list[Path] | None, orders: list[str] | None, cycles: list[str] | None
) -> dict[str, Any]:
    """Each hypothesis by the name of its file, or else as "order", "cycle", "cycle 2" and so on."""
    from priorscope.io.hypotheses import read_hypothesis, read_names

    found = {str(path): read_hypothesis(path) for path in files or ()}
    for shape, given in (("order", orders), ("cycle", cycles)):
        for number, typed in enumerate(given or (), 1):
            if os.path.isfile(typed) or "," not in typed:
                found[f"{typed} as {'an' if shape == 'order' else 'a'} {shape}"] = {
                    shape: read_names(Path(typed))
                }
            else:
                found[shape if number == 1 else f"{shape} {number}"] = {shape: typed}
    return found
