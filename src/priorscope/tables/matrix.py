"""Numbers with names on both sides, before it is settled what kind of data they are."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError

MAX_PAIRED_OBJECTS = 5_000


@dataclass(kw_only=True, eq=False)
class Matrix:
    """If `paired`, the columns are the objects again. `title` is what the file calls the values."""

    name: str
    values: Floats
    rows: list[str]
    columns: list[str]
    rows_named: bool = True
    columns_named: bool = True
    paired: bool = False
    title: str = ""
    text: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def with_rows(self, kept: Any) -> "Matrix":
        """Only these objects, in this order."""
        rows = [self.rows[row] for row in kept]
        return replace(
            self,
            values=self.values[np.ix_(kept, kept)] if self.paired else self.values[kept],
            rows=rows,
            columns=rows if self.paired else self.columns,
            text={title: [words[row] for row in kept] for title, words in self.text.items()},
        )

    def with_columns(self, kept: Any) -> "Matrix":
        return replace(self, values=self.values[:, kept], columns=[self.columns[c] for c in kept])


def require_pairable(count: int, name: str) -> None:
    """Refuse to build a square matrix over too many objects."""
    if count > MAX_PAIRED_OBJECTS:
        raise InputError(
            f"There are {count:,} objects in {name}, and the limit for similarities or distances "
            f"is {MAX_PAIRED_OBJECTS:,}. Save a part of it."
        )
