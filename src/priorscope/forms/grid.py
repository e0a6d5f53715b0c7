"""The product of two paths."""

import math
from collections.abc import Iterator

from priorscope.forms.counting import log_ordered_groups
from priorscope.forms.product import Product


class Grid(Product):
    name = "grid"
    wraps = False

    def row_counts(self, num_nodes: int) -> list[int]:
        return [rows for rows in range(1, math.isqrt(num_nodes) + 1) if num_nodes % rows == 0]

    def log_counts(self, num_objects: int) -> Iterator[tuple[int, float]]:
        ordered = log_ordered_groups(num_objects)
        yield 1, 0.0
        for columns in range(2, num_objects + 1):
            b = ordered[columns]
            yield columns, b - math.log(2)
            for rows in range(2, columns):
                yield rows * columns, ordered[rows] + b - math.log(4)
            # (B² − 2B)/8 + B/2, because a square can also be turned over its diagonals.
            yield columns**2, 2 * b + math.log1p(2 * math.exp(-b)) - math.log(8)
