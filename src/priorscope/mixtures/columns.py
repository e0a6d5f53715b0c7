"""What each column holds: numbers, counts or categories."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.mixtures.components import Count
from priorscope.mixtures.components.mixed import COUNT, NUMBER
from priorscope.tables.cells import written

Categories = Mapping[str, tuple[str, ...]]

_MOST_LEVELS = 50
_FEW_LEVELS = 5
# With fewer rows, two values or whole numbers say nothing about a column's kind.
_FEWEST_ROWS = 10
_LEAST_DISPERSION, _LEAST_SKEW = 0.7, 0.3
_NEAR_ZERO = 2.0  # Standard deviations.


def text_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that are neither numbers nor numbers stored as objects."""
    others = frame.select_dtypes(exclude=["number", "bool"])
    return [name for name, cells in others.items() if not _holds_numbers(cells)]


def find_categories(frame: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The levels of each text column whose values repeat, unlike names, dates or remarks."""
    found = {}
    for name, cells in frame[text_columns(frame)].items():
        levels = sorted(set(map(written, cells.dropna().unique())))
        repeats = len(levels) <= min(_MOST_LEVELS, max(_FEW_LEVELS, cells.count() // 3))
        if repeats and cells.dtype.kind not in "mM":
            found[str(name)] = tuple(levels)
    return found


def coded(frame: pd.DataFrame, categories: Categories) -> pd.DataFrame:
    """`frame` with each category as its level's number. An unknown one is missing."""
    if not categories:
        return frame
    frame = frame.copy()
    for place, (name, cells) in enumerate(list(frame.items())):
        if (levels := categories.get(str(name))) is not None:
            codes = pd.Index(levels).get_indexer(cells.astype(object).map(written))
            frame.isetitem(place, np.where((codes < 0) | cells.isna(), np.nan, codes))
    return frame


def column_kind(cells: Floats) -> int:
    """`NUMBER`, `COUNT`, or 2 for a column of two values. NaN is a missing cell.

    Whole numbers are counts only if they pile up near zero as counts do. Ratings and ages don't,
    and a normal suits large counts well enough.
    """
    cells = cells[~np.isnan(cells)]
    low, high = cells.min(), cells.max()
    two_valued = low < high and ((cells == low) | (cells == high)).all()
    if two_valued and (len(cells) >= _FEWEST_ROWS or (low, high) == (0, 1)):
        return 2
    if len(cells) < _FEWEST_ROWS or low == high or not Count.accepts(cells).all():
        return NUMBER
    mean, deviation = cells.mean(), cells.std()
    counts = (
        np.diff(np.unique(cells)).min() == 1
        and mean < _NEAR_ZERO * deviation
        and deviation**2 > _LEAST_DISPERSION * mean
        and np.mean((cells - mean) ** 3) > _LEAST_SKEW * deviation**3
    )
    return COUNT if counts else NUMBER


def kind_name(kind: int) -> str:
    return {NUMBER: "number", COUNT: "count"}.get(kind, "category")


def _holds_numbers(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind in "mM":
        return False
    try:
        cells.dropna().astype(float)
    except (TypeError, ValueError):
        return False
    return True
