"""The product of a path and a cycle."""

import math
from collections.abc import Iterator

from priorscope.forms.counting import log_ordered_groups
from priorscope.forms.product import Product


class Cylinder(Product):
    name = "cylinder"
    wraps = True

    def row_counts(self, num_nodes: int) -> list[int]:
        """Those that leave a real cycle, of three nodes or more, if any does."""
        return [rows for rows in range(1, num_nodes // 3 + 1) if num_nodes % rows == 0] or [1]

    def log_counts(self, num_objects: int) -> Iterator[tuple[int, float]]:
        """Kemp and Tenenbaum's count, which defines the score. It overcounts symmetric ones."""
        ordered = log_ordered_groups(num_objects)
        for rows in range(1, num_objects + 1):
            for columns in range(1, num_objects + 1):
                symmetries = columns * (2 if rows > 1 else 1) * (2 if columns > 2 else 1)
                yield rows * columns, ordered[rows] + ordered[columns] - math.log(symmetries)
