"""Reading a table of cases."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from priorscope.tables.records import Records


def read_records(
    source: Any,
    *,
    sheet: str | None = None,
    names: str | None = None,
    drop: Sequence[str] = (),
    missing: Sequence[str] = (),
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> Records:
    """Read one case per row, with columns of numbers or of text."""
    return Records(frame=pd.read_csv(source))
