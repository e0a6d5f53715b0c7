"""What each column holds: numbers, counts or categories."""

import numpy as np

from priorscope.arrays import Floats
from priorscope.mixtures.components import Count
from priorscope.mixtures.components.mixed import COUNT, NUMBER

# With fewer rows, two values or whole numbers say nothing about a column's kind.
_FEWEST_ROWS = 10
_NEAR_ZERO = 2.0  # Standard deviations.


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
    counts = np.diff(np.unique(cells)).min() == 1 and cells.mean() < _NEAR_ZERO * cells.std()
    return COUNT if counts else NUMBER


def kind_name(kind: int) -> str:
    return {NUMBER: "number", COUNT: "count"}.get(kind, "category")
