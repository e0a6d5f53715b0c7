"""A small table to try things on."""

from dataclasses import replace
from importlib.resources import files

from priorscope.io.objects import read_objects
from priorscope.tables.objects import ObjectTable


def example_objects() -> ObjectTable:
    """Fourteen living things, their yes-or-no features, and each one's "category".

    The table was made for this package and is model-labelled. It is not people's judgements.

    Returns
    -------
    ObjectTable
        As from `read_objects`, with `values` of shape (14, 57).
    """
    with (files("priorscope.io") / "living_things.csv").open(encoding="utf-8") as file:
        table = read_objects(file)
    note = (
        f"Using the bundled example: {len(table.objects)} living things and {len(table.features)} "
        "yes-or-no features. It is model-labelled, and meant only for trying things out."
    )
    return replace(table, notes=(note,), choices=None)
