"""A small table to try things on."""

import csv
from importlib.resources import files

import numpy as np

from priorscope.tables.objects import ObjectTable


def example_objects() -> ObjectTable:
    """Fourteen living things, their yes-or-no features, and each one's "category".

    The table was made for this package and is model-labelled. It is not people's judgements.

    Returns
    -------
    ObjectTable
        As from `read_objects`, with `values` of shape (14, 57).
    """
    text = (files("priorscope.io") / "living_things.csv").read_text(encoding="utf-8")
    header, *rows = csv.reader(text.splitlines())
    names, categories, *features = zip(*rows, strict=True)
    note = (
        f"Using the bundled example: {len(names)} living things and {len(features)} yes-or-no "
        "features. It is model-labelled, and meant only for trying things out."
    )
    return ObjectTable(
        values=np.array(features, dtype=np.float64).T.copy(),
        objects=names,
        features=tuple(header[2:]),
        text={header[1]: categories},
        notes=(note,),
    )
