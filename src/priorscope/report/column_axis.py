"""A table's column along an axis, on the scale on which a mixture modelled it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axis import Axis

from priorscope.arrays import Floats
from priorscope.mixtures.data import Data
from priorscope.report.style import shortened

_TICKS = 5


@dataclass(frozen=True)
class ColumnAxis:
    """A value x is placed at asinh((x − `origin`) / `width`), or at x if there is no width."""

    name: str
    origin: float = 0.0
    width: float | None = None

    def places(self, values: Floats) -> Floats:
        return np.arcsinh((values - self.origin) / self.width) if self.width else values

    def values(self, places: Floats) -> Floats:
        return self.origin + self.width * np.sinh(places) if self.width else places

    def log_jacobian(self, places: Floats) -> Floats:
        """What a log density gains on the way from the table's units to the axis."""
        return np.log(self.width * np.cosh(places)) if self.width else np.zeros_like(places)

    def label(self, axis: Axis) -> None:
        """Name the axis, and mark it in the table's units."""
        axis.set_label_text(shortened(self.name, 30) + (" (arcsinh scale)" if self.width else ""))
        if not self.width:
            return
        low, high = axis.get_data_interval()
        edges = self.values(np.linspace(low, high, 2 * _TICKS + 1))
        ticks = [_roundest(*edges[i : i + 3]) for i in range(0, 2 * _TICKS, 2)]
        axis.set_ticks(self.places(np.array(ticks)), [f"{tick:.10g}" for tick in ticks])


def column_axes(data: Data) -> list[ColumnAxis]:
    """One for each used column."""
    axes = [ColumnAxis(name) for name in data.used_names]
    if arcsinh := data.transform:
        for j, origin, width in zip(arcsinh.columns, arcsinh.origins, arcsinh.widths, strict=True):
            centre, spread = data.centre[j], data.spread[j]
            axes[j] = ColumnAxis(axes[j].name, centre + spread * origin, spread * width)
    return axes


def _roundest(low: float, middle: float, high: float) -> float:
    """`middle`, with as few digits as keep it well inside the interval."""
    rounded = (float(f"{middle:.{digits}e}") for digits in range(17))
    return next(x for x in (0.0, *rounded) if (low + middle) / 2 <= x <= (middle + high) / 2)
