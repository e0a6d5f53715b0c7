"""A table whose rows are cases and whose columns may hold numbers or categories."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False)
class Records:
    """`frame` has float columns and text columns, with NaN for a missing cell in either.

    Its index holds the rows' names if the file has them, else their numbers from 1. `notes` say
    what was read and left out.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
