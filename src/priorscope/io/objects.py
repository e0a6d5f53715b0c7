"""Reading a table of objects."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from priorscope.tables.objects import ObjectTable, as_objects


def read_objects(
    source: Any,
    *,
    kind: str | None = None,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    objects: Sequence[str] = (),
    drop: Sequence[str] = (),
    missing: Sequence[str] = (),
    standardize: bool = False,
    labels: Sequence[str] = (),
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> ObjectTable:
    """Read objects by features, or similarities or distances between objects."""
    frame = pd.read_csv(source, index_col=0)
    square = list(map(str, frame.index)) == list(frame.columns)
    return as_objects(
        frame.T if transpose else frame, kind=kind or ("similarity" if square else "features")
    )
