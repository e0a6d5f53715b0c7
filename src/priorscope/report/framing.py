"""Fitting a drawing that was laid out in points to a journal's column, or to the caller's axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from priorscope.arrays import Floats
from priorscope.report.style import DOUBLE, FONT_SIZE, SINGLE, SMALL_PRINT, before_drawing, panel

_BORDER = 5.0


def blank_axes(ax: Axes | None) -> Axes:
    axes = panel(ax, SINGLE, SINGLE)
    axes.set_axis_off()
    return axes


def rooms(ax: Axes | None) -> list[float]:
    """The widths that a drawing may take, in points, narrowest first."""
    inches = (SINGLE, DOUBLE) if ax is None else (ax.bbox.width / ax.figure.dpi,)
    return [72 * width - 2 * _BORDER for width in inches]


def frame_sketch(axes: Axes, corners: Floats, *, own_figure: bool) -> None:
    """Show all between two corners. Text shrinks with the rest, so what was clear stays clear."""
    size = np.ptp(corners, axis=0) + 2 * _BORDER
    if own_figure:
        # Only what would be illegible on a page is drawn wider than one.
        legible = max(72 * DOUBLE, size[0] * SMALL_PRINT / FONT_SIZE)
        width = 72 * SINGLE if size[0] <= 72 * SINGLE + 1e-6 else legible
        size[0] = max(size[0], width)
        assert isinstance(axes.figure, Figure)
        axes.figure.set_layout_engine("none")
        axes.figure.set_size_inches(width / 72, size[1] * width / size[0] / 72)
        axes.set_position((0, 0, 1, 1))
    low, high = corners.mean(axis=0) - size / 2, corners.mean(axis=0) + size / 2
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")

    legend = axes.get_legend()
    texts = [*axes.texts, *(legend.get_texts() if legend else ())]
    fonts = [float(text.get_fontsize()) for text in texts]
    areas = {own: own.get_sizes() for own in axes.collections if isinstance(own, PathCollection)}

    def shrink() -> None:
        scale = min(1.0, axes.bbox.width * 72 / axes.figure.dpi / np.ptp(axes.get_xlim()))
        for text, font in zip(texts, fonts, strict=True):
            text.set_fontsize(round(scale * font, 2))
        for dots, area in areas.items():
            dots.set_sizes(scale**2 * area)

    before_drawing(axes, shrink)
