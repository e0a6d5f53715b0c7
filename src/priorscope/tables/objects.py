"""A labelled table whose rows are objects."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class ObjectTable:
    """Objects by features, or objects by objects, with NaN for a missing cell.

    `kind` is "features", "similarity" or "distance". Names are distinct. `notes` say what was read
    and left out. `text` holds columns of words, such as a category, with one entry per object.
    """

    values: Floats
    objects: tuple[str, ...]
    features: tuple[str, ...]
    kind: str = "features"
    notes: tuple[str, ...] = ()
    text: dict[str, tuple[str, ...]] | None = None


def as_objects(data: Any, *, kind: str | None = None) -> ObjectTable:
    """An `ObjectTable` from a table, DataFrame or array. Objects with no data are dropped."""
    if isinstance(data, ObjectTable):
        return data
    frame = pd.DataFrame(data)
    return ObjectTable(
        values=frame.to_numpy(np.float64),
        objects=tuple(map(str, frame.index)),
        features=tuple(map(str, frame.columns)),
        kind=kind or "features",
    )
