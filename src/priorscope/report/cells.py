"""Tables as people and spreadsheets should see them."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` with its index as a column, unless the index only counts rows."""
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        return frame
    names = [name or "" for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def show(value: Any) -> str:
    """A cell as text, with about four significant digits."""
    if value is None or value is pd.NA or (isinstance(value, Real) and math.isnan(value)):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{value:.2f}" if 100 <= abs(float(value)) < 1e9 else f"{value:.4g}"
    return str(value)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    table = flat(frame).astype(object).map(_inert)
    return table.to_csv(index=False, header=list(map(_inert, table.columns)), lineterminator="\n")


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
