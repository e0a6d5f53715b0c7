"""The roles that a list's columns can have, and how its columns bear on each other."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from priorscope.errors import Option
from priorscope.tables import titles
from priorscope.tables.choices import ROLES
from priorscope.tables.sheet import Sheet
from priorscope.tables.titles import is_bookkeeping, titled

LINKS = ("links", "counts")
NOT_A_LIST = {Option("kind", "features"): "if each row is an object"}


@dataclass(kw_only=True)
class Roles:
    """The columns of a list. `value` has two if each row counts both directions of a link."""

    objects: list[str] = field(default_factory=list)
    value: list[str] = field(default_factory=list)
    rater: str | None = None
    group: str | None = None
    feature: str | None = None
    pile: str | None = None
    choice: str | None = None
    draw: str | None = None
    direction: str | None = None

    def to_dict(self) -> dict[str, list[str]]:
        own = {role: getattr(self, role) for role in ROLES}
        return {role: [c] if isinstance(c, str) else c for role, c in own.items() if c}

    def unused(self, sheet: Sheet) -> list[str]:
        used = {column for columns in self.to_dict().values() for column in columns}
        return [column for column in sheet.columns if column not in used]


def determines(sheet: Sheet, keys: list[str], column: str) -> bool:
    """Whether rows that agree in the `keys` agree in `column` too."""
    return levels_of(sheet, *keys, column) == levels_of(sheet, *keys)


def levels_of(sheet: Sheet, *columns: str) -> int:
    """How many different rows these columns have."""
    codes, count = np.zeros(sheet.height, int), 1
    for column in columns:
        own, levels = pd.factorize(sheet.cells[column], use_na_sentinel=False)
        codes, levels = (own, levels) if count == 1 else pd.factorize(own * count + codes)
        count = len(levels)
    return count


def repeats(sheet: Sheet, column: str) -> bool:
    return levels_of(sheet, column) <= sheet.height / 2


def is_unique(sheet: Sheet, roles: Roles) -> bool:
    """Whether a pair has one row, or one for each rater. A stray repeat doesn't matter."""
    keys = [*roles.objects, *filter(None, [roles.rater])]
    return levels_of(sheet, *keys) >= 0.9 * sheet.height


def names_each_row(sheet: Sheet, roles: Roles, others: list[str]) -> bool:
    """Whether each row has a name of its own, as in a table of features."""
    if sheet.names is not None:
        return not all(map(str.isdecimal, sheet.names))
    first = sheet.columns[0]
    named = first not in sheet.numbers or titled([first], f"{titles.RATER}|{titles.OBJECT}")
    free = first in roles.unused(sheet) and first not in others and not is_bookkeeping(first)
    return bool(named and free and levels_of(sheet, first) > 0.9 * sheet.height)
